//! Taking the queue's files out of a stash that `git stash --all` made.
//!
//! `git stash pop` fails if a file that it holds exists, even with the same contents. So once the queue is back, a
//! replace ref makes git see the stash without those files. Rewriting the stash instead could not be done in one step,
//! and would race with the user's own `git stash`. The ref goes when the stash has gone.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{Backup, restore::GENERATION};
use crate::tasks::layout::{OWN_FILES, USER_EDITED_FILES};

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

    /// Hides the queue's files in `tree`, and writes out those that are missing. The user's other files stay stashed.
    fn take_out(&self, tree: &str) -> anyhow::Result<()> {
        let scratch = tempfile::tempdir()?;
        let [whole, rest] = ["whole", "rest"].map(|name| scratch.path().join(name));
        let with = |index: &Path| self.git().env("GIT_INDEX_FILE", index);
        let prefix = format!("{}/", self.name_in_git);
        with(&whole).args(["read-tree", &format!("--prefix={prefix}"), tree]).bytes()?;
        let stashed = with(&whole).args(["ls-files", "-z"]).bytes()?;
        let stashed = stashed.split(|byte| *byte == 0).filter_map(|name| str::from_utf8(name).ok());
        let ours: Vec<_> =
            stashed.filter(|name| name.strip_prefix(&prefix).is_some_and(|name| self.keeps(name))).collect();

        // Before any file is written, so that a pop at this moment finds nothing in its way.
        with(&rest).args(["read-tree", tree]).bytes()?;
        let in_tree: Vec<_> = ours.iter().map(|name| &name[prefix.len()..]).collect();
        let removal = ["update-index", "--force-remove", "-z", "--stdin"];
        with(&rest).args(removal).input(in_tree.join("\0").as_bytes())?.bytes()?;
        let replacement = with(&rest).args(["write-tree"]).text()?;
        fs::create_dir_all(self.replaced_trees())?;
        fs::write(self.replaced_trees().join(tree), "")?;
        self.git().args(["replace", "--force", tree, &replacement]).bytes()?;

        let is_absent = |name: &&str| self.repository.top.join(name).symlink_metadata().is_err();
        let absent: Vec<_> = ours.into_iter().filter(is_absent).collect();
        with(&whole).args(["checkout-index", "-z", "--stdin"]).input(absent.join("\0").as_bytes())?.bytes().map(drop)
    }

    /// Whether the backup has this file of the queue's folder, or is about to take it in.
    fn keeps(&self, name: &str) -> bool {
        OWN_FILES.iter().chain(&USER_EDITED_FILES).any(|own| Path::new(name).starts_with(own))
            || self.copy_of(name).exists()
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
