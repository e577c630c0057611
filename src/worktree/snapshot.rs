//! A working tree at one moment: each watched file's stamp, and where its bytes can be had.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    committed::{self, Blob},
    copies::Copies,
    disk::{Disk, FileFacts, FileTime, FolderFacts},
    git::{Repository, both},
    last_look,
    listing::{Listing, Scope, Visibility},
    pack::{Pack, Span},
    path::TreePath,
    position::Head,
};

/// How much a snapshot copies of the files that git does not hold. Of the rest it can only tell that they changed.
pub struct Allowance {
    pub each: u64,
    all: u64,
}

const VISIBLE_BYTES: Allowance = Allowance { each: 64 << 20, all: 256 << 20 };
pub const IGNORED_BYTES: Allowance = Allowance { each: 8 << 20, all: 32 << 20 };

/// Copying all of a tree this small is quicker than asking git which files it holds.
const SMALL_TREE_FILES: usize = 200;
const SMALL_TREE_BYTES: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// A blob of the last commit.
    Committed(String),
    Copied(Span),
    /// Too large, or unreadable.
    Unrecorded,
}

#[derive(Serialize, Deserialize)]
pub struct WatchedFile {
    pub facts: FileFacts,
    pub visibility: Visibility,
    pub source: Source,
}

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub taken_at: FileTime,
    pub head: Head,
    pub scope: Scope,
    pub files: BTreeMap<TreePath, WatchedFile>,
    /// The folders that hold those files.
    pub folders: BTreeMap<TreePath, FolderFacts>,
    pub large_folders: BTreeSet<TreePath>,
    /// Submodules, and repositories that merely lie inside this one.
    pub repositories: BTreeSet<TreePath>,
    pub copies: Pack,
}

impl Snapshot {
    pub fn take(repository: &Repository, scope: Scope, now: FileTime, copies: &mut Copies) -> anyhow::Result<Self> {
        let mut disk = Disk::new(&repository.top);
        let Look { listing, found, blobs } = Look::at(repository, &scope, &mut disk)?;
        let (mut files, mut repositories) = (Vec::new(), BTreeSet::new());
        for (((path, visibility), found), blob) in listing.files.into_iter().zip(found).zip(blobs) {
            if let Some(facts) = found {
                // Git's word does not cover a file that was saved while it was being asked.
                let is_unchanged = !listing.changed.contains(&path) && facts.stamp.changed < now;
                let blob = blob.filter(|blob| is_unchanged && blob.size == facts.stamp.size);
                let source = blob.map_or(Source::Unrecorded, |blob| Source::Committed(blob.id));
                files.push((path, WatchedFile { facts, visibility, source }));
            } else if is_repository(&disk, &path) {
                repositories.insert(path);
            }
        }
        for (visibility, Allowance { each, mut all }) in
            [(Visibility::Visible, VISIBLE_BYTES), (Visibility::Ignored, IGNORED_BYTES)]
        {
            let needs_copy =
                |file: &WatchedFile| file.visibility == visibility && matches!(file.source, Source::Unrecorded);
            let mut smallest_first: Vec<_> = files.iter_mut().filter(|(_, file)| needs_copy(file)).collect();
            smallest_first.sort_by_key(|(_, file)| file.facts.stamp.size);
            for (path, file) in smallest_first {
                if file.facts.stamp.size > each.min(all) {
                    break;
                }
                all -= file.facts.stamp.size;
                file.source = copies.copy(&disk, path, &file.facts, now)?.map_or(Source::Unrecorded, Source::Copied);
            }
        }
        Ok(Self {
            taken_at: now,
            head: listing.head,
            scope,
            files: files.into_iter().collect(),
            folders: disk.seen_folders().collect(),
            large_folders: listing.large_folders,
            repositories,
            copies: copies.pack(),
        })
    }

    /// The commit whose blobs the snapshot names, if it names any.
    pub fn needed_commit(&self) -> Option<&str> {
        self.head
            .commit
            .as_deref()
            .filter(|_| self.files.values().any(|file| matches!(file.source, Source::Committed(_))))
    }

    pub fn ignored_copies(&self) -> Vec<(&TreePath, Span)> {
        let span = |file: &WatchedFile| match (file.visibility, &file.source) {
            (Visibility::Ignored, Source::Copied(span)) => Some(*span),
            _ => None,
        };
        self.files.iter().filter_map(|(path, file)| Some((path, span(file)?))).collect()
    }

    /// Whether the file would be in the snapshot, had it existed.
    pub fn would_hold(&self, path: &TreePath) -> bool {
        !path.folders().any(|folder| self.large_folders.contains(folder) || self.repositories.contains(folder))
    }
}

/// `found` and `blobs` have an item for each of the listing's files.
struct Look {
    listing: Listing,
    found: Vec<Option<FileFacts>>,
    blobs: Vec<Option<Blob>>,
}

impl Look {
    fn at(repository: &Repository, scope: &Scope, disk: &mut Disk) -> anyhow::Result<Self> {
        let (last, mut known) = last_look::take(&repository.top).unzip();
        if let Some(last) = last {
            let (holds, found) = both(|| last.still_holds(repository, scope), || disk.files(last.listing.files.keys()));
            if holds && let Some(blobs) = known.take().and_then(|known| known.of(&last.listing, &found)) {
                return Ok(Self { listing: last.listing, found, blobs });
            }
            *disk = Disk::new(disk.top);
        }
        let listing = Listing::of(repository, scope)?;
        let found = disk.files(listing.files.keys());
        let visible = listing.files.values().zip(&found).filter(|(visibility, _)| **visibility == Visibility::Visible);
        let is_small = is_quick_to_copy(visible.filter_map(|(_, facts)| Some(facts.as_ref()?.stamp.size)));
        let blobs = if let Some(blobs) = known.and_then(|known| known.of(&listing, &found)) {
            blobs
        } else {
            let mut by_path = if is_small { BTreeMap::new() } else { committed::unfiltered_blobs(repository)? };
            listing.files.keys().map(|path| by_path.remove(path)).collect()
        };
        Ok(Self { listing, found, blobs })
    }
}

pub fn is_quick_to_copy(sizes: impl Iterator<Item = u64>) -> bool {
    let (count, bytes) = sizes.fold((0, 0), |(count, bytes), size| (count + 1, bytes + size));
    count <= SMALL_TREE_FILES && bytes <= SMALL_TREE_BYTES
}

pub fn is_repository(disk: &Disk, path: &TreePath) -> bool {
    path.under(disk.top).join(".git").exists()
}
