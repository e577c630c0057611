//! A working tree at one moment: each watched file's stamp, and where its bytes can be had.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    committed,
    copies::Copies,
    disk::{Disk, FileFacts, FileTime, FolderFacts},
    git::{Repository, both},
    known_blobs::KnownBlobs,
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
pub const SMALL_TREE_FILES: usize = 200;
pub const SMALL_TREE_BYTES: u64 = 1 << 20;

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
    pub fn take(repository: &Repository, scope: Scope, now: FileTime, mut copies: Copies) -> anyhow::Result<Self> {
        let mut disk = Disk::new(&repository.top);
        let listing = Listing::of(repository, &scope)?;
        let is_small = is_small(&listing, &mut disk);
        let ask_git = || committed::unfiltered_blobs(repository);
        let mut look = || listing.files.keys().map(|path| disk.file(path)).collect::<Vec<_>>();
        let (blobs, found) = match KnownBlobs::take(&repository.top, &listing) {
            _ if is_small => (Ok(BTreeMap::new()), look()),
            Some(known) => {
                let found = look();
                (known.still_valid(&listing, &found).map_or_else(ask_git, Ok), found)
            }
            None => both(ask_git, look),
        };
        let mut blobs = blobs?;
        let (mut files, mut repositories) = (Vec::new(), BTreeSet::new());
        for ((path, visibility), found) in listing.files.into_iter().zip(found) {
            if let Some(facts) = found {
                // Git's word does not cover a file that was saved while it was being asked.
                let is_unchanged = !listing.changed.contains(&path) && facts.stamp.changed < now;
                let blob = blobs.remove(&path).filter(|blob| is_unchanged && blob.size == facts.stamp.size);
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
            copies: copies.close()?,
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

fn is_small(listing: &Listing, disk: &mut Disk) -> bool {
    let visible = listing.files.iter().filter(|(_, visibility)| **visibility == Visibility::Visible);
    visible.clone().nth(SMALL_TREE_FILES).is_none()
        && visible.filter_map(|(path, _)| disk.file(path)).map(|facts| facts.stamp.size).sum::<u64>()
            <= SMALL_TREE_BYTES
}

pub fn is_repository(disk: &Disk, path: &TreePath) -> bool {
    path.under(disk.top).join(".git").exists()
}
