//! Taking the queue's folder out of a stash that `git stash --all` made.
//!
//! `git stash pop` fails if a file that it holds exists. So once the queue is back, a replace ref makes git see that
//! one folder of the stash as empty. The stash itself is not rewritten, and the ref goes when the stash has gone.

use std::{fs, path::PathBuf};

use super::{Backup, restore::GENERATION};

impl Backup {
    /// Holds an empty file for each replaced tree, under the tree's name.
    fn replaced_trees(&self) -> PathBuf {
        self.folder.join("replaced-trees")
    }

    /// The trees of the queue's folder in all stashes, newest first. A stash's third parent holds its untracked files.
    fn stashed_trees(&self) -> anyhow::Result<Vec<String>> {
        let stashes = self.git().args(["stash", "list", "--format=%H"]).text()?;
        let tree =
            |stash| self.git().args(["rev-parse", "--verify", &format!("{stash}^3:{}", self.name_in_git)]).text();
        Ok(stashes.lines().filter_map(|stash| tree(stash).ok()).collect())
    }

    /// Writes out the missing files from each stash of this generation. Returns whether there was such a stash.
    pub(super) fn take_out_of_stashes(&self, generation: &[u8]) -> bool {
        let is_latest = |tree: &String| {
            let stashed = self.git().args(["cat-file", "blob", &format!("{tree}:{GENERATION}")]).bytes();
            stashed.is_ok_and(|stashed| stashed == generation)
        };
        // A queue at the top of the repository has no folder of its own.
        let trees = if self.name_in_git.is_empty() { Vec::new() } else { self.stashed_trees().unwrap_or_default() };
        let latest: Vec<_> = trees.into_iter().filter(is_latest).collect();
        for tree in &latest {
            // The backup has the queue in any case.
            if self.take_out(tree).is_err() {
                self.release(tree);
            }
        }
        !latest.is_empty()
    }

    fn take_out(&self, tree: &str) -> anyhow::Result<()> {
        let scratch = tempfile::tempdir()?;
        let with_index = || self.git().env("GIT_INDEX_FILE", scratch.path().join("index"));
        with_index().args(["read-tree", &format!("--prefix={}/", self.name_in_git), tree]).bytes()?;
        fs::create_dir_all(self.replaced_trees())?;
        fs::write(self.replaced_trees().join(tree), "")?;
        // Before any file is written, so that a pop at this moment finds nothing in its way.
        let empty = self.git().args(["mktree"]).input(b"")?.text()?;
        self.git().args(["replace", "--force", tree, &empty]).bytes()?;
        let stashed = with_index().args(["ls-files", "-z"]).bytes()?;
        let is_absent = |name: &&[u8]| {
            !name.is_empty() && self.repository.top.join(&*String::from_utf8_lossy(name)).symlink_metadata().is_err()
        };
        let absent: Vec<_> = stashed.split(|byte| *byte == 0).filter(is_absent).collect();
        with_index().args(["checkout-index", "-z", "--stdin"]).input(&absent.join(&0))?.bytes().map(drop)
    }

    fn release(&self, tree: &str) {
        let _ = self.git().args(["replace", "--delete", tree]).output();
        let _ = fs::remove_file(self.replaced_trees().join(tree));
    }

    pub(super) fn release_dropped_stashes(&self) {
        let entries = fs::read_dir(self.replaced_trees()).into_iter().flatten().flatten();
        let replaced: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        if !replaced.is_empty()
            && let Ok(stashed) = self.stashed_trees()
        {
            replaced.iter().filter(|tree| !stashed.contains(tree)).for_each(|tree| self.release(tree));
        }
    }
}
