//! Where a working tree stands in its repository.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::{git::Repository, status::Status};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Head {
    /// `None` if HEAD is detached.
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub commit: Option<String>,
}

impl Head {
    pub(super) fn is_current(&self, repository: &Repository) -> bool {
        let name = self.branch.as_ref().map_or("HEAD".into(), |branch| format!("refs/heads/{branch}"));
        let ask_git = || repository.git().args(["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]).text().ok();
        repository.stand_in_folder.is_some() || ask_git() == self.commit.as_ref().map(|id| format!("{id}\n{name}"))
    }
}

impl Display for Head {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let branch = self.branch.as_deref().unwrap_or("no branch");
        match &self.commit {
            Some(commit) => write!(formatter, "{branch} at {commit:.10}"),
            None => write!(formatter, "{branch} with no commit"),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Position {
    pub head: Head,
    pub(super) stash: Option<String>,
}

impl Position {
    /// Whether there was a stash or a change of branch since. Either takes changes out of the tree for a while.
    pub fn was_left(&self, repository: &Repository) -> anyhow::Result<bool> {
        let (head, stash) = (Status::of(repository)?.head, latest_stash(repository));
        let stashed = stash.is_some() && stash != self.stash;
        Ok(stashed || head.branch != self.head.branch || (head.branch.is_none() && head != self.head))
    }
}

pub fn latest_stash(repository: &Repository) -> Option<String> {
    repository.git().args(["rev-parse", "--quiet", "--verify", "refs/stash"]).text().ok()
}
