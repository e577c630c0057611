//! Finding a repository, and reading git's answers.

use std::{
    path::{Path, PathBuf},
    thread,
};

use serde::{Deserialize, Serialize};

use crate::process::Git;

#[derive(Clone, Serialize, Deserialize)]
pub struct Repository {
    pub top: PathBuf,
    pub index: PathBuf,
    /// Our folder inside `.git`, shared by all worktrees. Unlike the queue's folder, a clone cannot bring one.
    pub private: PathBuf,
    /// Git's folder, for a tree that is in no repository of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) stand_in_folder: Option<PathBuf>,
}

impl Repository {
    pub fn around(folder: &Path) -> Option<Self> {
        let answer =
            Git::at(folder).args(["rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir"]).text().ok()?;
        let mut paths = answer.lines().map(|line| dunce::canonicalize(folder.join(line)).ok());
        Some(Self {
            top: paths.next()??,
            index: paths.next()??.join("index"),
            private: paths.next()??.join("aiti"),
            stand_in_folder: None,
        })
    }

    pub(super) fn git(&self) -> Git {
        match &self.stand_in_folder {
            Some(folder) => Git::at(&self.top).env("GIT_DIR", folder).env("GIT_WORK_TREE", &self.top),
            None => Git::at(&self.top),
        }
    }

    /// Our folder beside the index, which each worktree has for itself and takes along when it is removed.
    pub fn of_this_tree(&self) -> PathBuf {
        self.index.with_file_name("aiti")
    }
}

/// Does two things at once, since most of a call to git is waiting.
pub fn both<A: Send, B>(one: impl FnOnce() -> A + Send, other: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|threads| {
        let (one, other) = (threads.spawn(one), other());
        (one.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), other)
    })
}

/// The items of an answer that was asked for with `-z`.
pub fn items(answer: &[u8]) -> impl Iterator<Item = &[u8]> {
    answer.split(|byte| *byte == 0).filter(|item| !item.is_empty())
}
