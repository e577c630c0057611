//! What this process learnt from git in its last recording of a tree. Asking git is most of a snapshot's time, and a
//! prompt waits for it, so the next snapshot checks that knowledge against the disk instead.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use parking_lot::Mutex;

use super::{
    committed::Blob,
    disk::{FileFacts, FileTime, Stamp},
    git::{Repository, both},
    listing::{Listing, Scope, Visibility},
    path::TreePath,
    snapshot::{Snapshot, Source, is_quick_to_copy},
    stand_in::MOST_ENTRIES,
};
use crate::files;

const MOST_TREES: usize = 4;

static BY_TREE: Mutex<BTreeMap<PathBuf, (LastListing, KnownBlobs)>> = Mutex::new(BTreeMap::new());

/// The listing at the recording's end.
pub struct LastListing {
    pub listing: Listing,
    repository: Repository,
    listed_at: FileTime,
    scope: Scope,
}

/// A file with the same stamp, under the same commit, has the same blob.
pub struct KnownBlobs {
    commit: Option<String>,
    /// Sorted. A file that was not taken from the commit has no blob.
    files: Vec<(TreePath, Stamp, Option<String>)>,
}

pub fn remember(repository: &Repository, snapshot: &Snapshot, listing: Listing, listed_at: FileTime) {
    let files = snapshot.files.iter().map(|(path, file)| {
        let blob = if let Source::Committed(id) = &file.source { Some(id.clone()) } else { None };
        (path.clone(), file.facts.stamp, blob)
    });
    let blobs = KnownBlobs { commit: snapshot.head.commit.clone(), files: files.collect() };
    let mut by_tree = BY_TREE.lock();
    if by_tree.len() >= MOST_TREES {
        by_tree.pop_first();
    }
    let last = LastListing { listing, repository: repository.clone(), listed_at, scope: snapshot.scope.clone() };
    by_tree.insert(repository.top.clone(), (last, blobs));
}

impl Repository {
    /// The one in which the folder was last recorded, unless a repository was made or removed since, or a plain folder
    /// has grown too large.
    pub fn last_around(folder: &Path) -> Option<Self> {
        let top = files::project_root(folder);
        let (repository, file_count) =
            BY_TREE.lock().get(&top).map(|(last, _)| (last.repository.clone(), last.listing.files.len()))?;
        let is_plain = !top.join(".git").exists();
        let is_same_kind = is_plain == repository.stand_in_folder.is_some();
        (is_same_kind && repository.of_this_tree().exists() && !(is_plain && file_count > MOST_ENTRIES))
            .then_some(repository)
    }
}

pub fn take(top: &Path) -> Option<(LastListing, KnownBlobs)> {
    BY_TREE.lock().remove(top)
}

impl LastListing {
    /// Whether git would list no other file, and ignore the same ones. Which of them differ from the commit may be
    /// out of date.
    pub fn still_holds(&self, repository: &Repository, scope: &Scope) -> bool {
        let is_older = |facts: FileFacts| facts.stamp.changed < self.listed_at;
        let has_same_rules = || {
            let mut rules = self.listing.files.keys().filter(|path| path.bytes().ends_with(b".gitignore"));
            rules.all(|path| FileFacts::at(&path.under(&repository.top)).is_some_and(is_older))
                && FileFacts::at(&repository.private.with_file_name("info").join("exclude")).is_none_or(is_older)
        };
        let is_complete = || self.scope == *scope && has_same_rules() && self.find_all(&repository.top).is_some();
        both(|| self.listing.head.is_current(repository), is_complete) == (true, true)
    }

    /// `None` at the first file that is not listed, and if a large folder is gone.
    fn find_all(&self, top: &Path) -> Option<()> {
        let Listing { files, large_folders, .. } = &self.listing;
        let (mut unread, mut large_count) = (vec![None::<TreePath>], 0);
        while let Some(folder) = unread.pop() {
            for entry in fs::read_dir(folder.as_ref().map_or(top.into(), |folder| folder.under(top))).ok()? {
                let entry = entry.ok()?;
                let (name, kind) = (entry.file_name(), entry.file_type().ok()?);
                let path = match &folder {
                    None if name == ".git" => continue,
                    None => TreePath::new(name.as_encoded_bytes()),
                    Some(folder) => folder.child(&name),
                };
                if !kind.is_dir() {
                    let is_unlisted = !files.contains_key(&path) && !self.scope.excludes(&path);
                    (!is_unlisted || !(kind.is_file() || kind.is_symlink())).then_some(())?;
                } else if large_folders.contains(&path) {
                    large_count += 1;
                } else if !(self.scope.excludes(&path)
                    || files.contains_key(&path) && entry.path().join(".git").exists())
                {
                    unread.push(Some(path));
                }
            }
        }
        (large_count == large_folders.len()).then_some(())
    }
}

impl KnownBlobs {
    /// A blob for each of the listing's files, whose present state is `found`. `None` if so many were touched that git
    /// is quicker than copying them.
    pub fn of(self, listing: &Listing, found: &[Option<FileFacts>]) -> Option<Vec<Option<Blob>>> {
        (self.commit == listing.head.commit).then_some(())?;
        let (mut known, mut touched_sizes) = (self.files.into_iter().peekable(), Vec::new());
        let blob_of = |((path, visibility), facts): ((&TreePath, &Visibility), &Option<FileFacts>)| {
            while known.next_if(|(known, ..)| known < path).is_some() {}
            let stamp = facts.as_ref()?.stamp;
            let same = known.next_if(|(known, known_stamp, _)| *known_stamp == stamp && known == path);
            if same.is_none() && *visibility == Visibility::Visible && !listing.changed.contains(path) {
                touched_sizes.push(stamp.size);
            }
            Some(Blob { id: same?.2?, size: stamp.size })
        };
        let blobs = listing.files.iter().zip(found).map(blob_of).collect();
        is_quick_to_copy(touched_sizes.into_iter()).then_some(blobs)
    }
}
