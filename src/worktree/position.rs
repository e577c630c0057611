//! Where a working tree stands in its repository.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::git::{Git, Repository};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Head {
    /// `None` if HEAD is detached.
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub commit: Option<String>,
}

impl Head {
    pub fn of(repository: &Repository) -> Self {
        let branch = Git::at(&repository.top).args(["symbolic-ref", "--quiet", "--short", "HEAD"]).text().ok();
        Self { branch, commit: resolve(repository, "HEAD") }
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
    stash: Option<String>,
}

impl Position {
    pub fn of(repository: &Repository) -> Self {
        Self { head: Head::of(repository), stash: resolve(repository, "refs/stash") }
    }

    /// Whether there was a stash or a change of branch since. Either takes changes out of the tree for a while.
    pub fn was_left(&self, repository: &Repository) -> bool {
        let now = Self::of(repository);
        let stashed = now.stash.is_some() && now.stash != self.stash;
        stashed || now.head.branch != self.head.branch || (now.head.branch.is_none() && now.head != self.head)
    }
}

fn resolve(repository: &Repository, name: &str) -> Option<String> {
    Git::at(&repository.top).args(["rev-parse", "--quiet", "--verify", name]).text().ok()
}
