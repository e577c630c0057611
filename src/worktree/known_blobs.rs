//! What this process's last snapshot of a tree learnt from git. A file with the same stamp, under the same commit, has
//! the same blob, so the next snapshot need not ask again. That is most of its time, and a prompt waits for it.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
};

use parking_lot::Mutex;

use super::{
    committed::Blob,
    disk::{FileFacts, Stamp},
    listing::{Listing, Visibility},
    path::TreePath,
    snapshot::{SMALL_TREE_BYTES, SMALL_TREE_FILES, Snapshot, Source},
};

const MOST_TREES: usize = 4;

static BY_TREE: Mutex<BTreeMap<PathBuf, KnownBlobs>> = Mutex::new(BTreeMap::new());

pub struct KnownBlobs {
    commit: String,
    /// `None` for a file that was not taken from the commit.
    files: HashMap<TreePath, (Stamp, Option<String>)>,
}

impl KnownBlobs {
    pub fn remember(top: &Path, snapshot: &Snapshot) {
        let Some(commit) = snapshot.needed_commit() else { return };
        let files = snapshot.files.iter().map(|(path, file)| {
            let blob = if let Source::Committed(id) = &file.source { Some(id.clone()) } else { None };
            (path.clone(), (file.facts.stamp, blob))
        });
        let known = Self { commit: commit.into(), files: files.collect() };
        let mut by_tree = BY_TREE.lock();
        if by_tree.len() >= MOST_TREES {
            by_tree.pop_first();
        }
        by_tree.insert(top.into(), known);
    }

    pub fn take(top: &Path, listing: &Listing) -> Option<Self> {
        BY_TREE.lock().remove(top).filter(|known| Some(&known.commit) == listing.head.commit.as_ref())
    }

    /// `found` is the present state of the listing's files. `None` if so many were touched that git is quicker than
    /// copying them.
    pub fn still_valid(mut self, listing: &Listing, found: &[Option<FileFacts>]) -> Option<BTreeMap<TreePath, Blob>> {
        let (mut blobs, mut touched_sizes) = (Vec::new(), Vec::new());
        for ((path, visibility), facts) in listing.files.iter().zip(found) {
            let Some(FileFacts { stamp, .. }) = facts else { continue };
            match self.files.remove_entry(path).filter(|(_, (known, _))| known == stamp) {
                Some((path, (_, id))) => blobs.extend(id.map(|id| (path, Blob { id, size: stamp.size }))),
                None if *visibility == Visibility::Visible && !listing.changed.contains(path) => {
                    touched_sizes.push(stamp.size);
                }
                None => {}
            }
        }
        let are_few = touched_sizes.len() <= SMALL_TREE_FILES && touched_sizes.iter().sum::<u64>() <= SMALL_TREE_BYTES;
        are_few.then(|| blobs.into_iter().collect())
    }
}
