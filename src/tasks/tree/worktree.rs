//! A git worktree that the controller makes for one task.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use crate::{
    files::lock::Lock,
    process::Git,
    secret,
    tasks::{Task, task::given},
    worktree::{Repository, ignored_paths},
};

#[derive(Serialize, Deserialize)]
pub struct Worktree {
    main: Repository,
    path: PathBuf,
    branch: String,
    /// Where the branch began, if it was made for this task.
    new_at: Option<String>,
}

pub struct Removed {
    /// `None` if the branch was new and got no work.
    pub branch: Option<String>,
    /// The ignored files and folders that went with the worktree.
    pub ignored: BTreeSet<String>,
}

/// Git trips over a worktree that another git is half-way through adding or removing.
fn one_at_a_time(main: &Repository) -> anyhow::Result<Lock> {
    Lock::wait(&main.private.join("locks/worktrees"))
}

/// The branch of a task that names none.
pub fn usual_branch(id: &str) -> String {
    let plain = id.replace(|letter: char| !letter.is_alphanumeric() && letter != '_', "-");
    // `a.b` must not build on the branch of `a-b`.
    if plain == id { format!("aiti/{id}") } else { format!("aiti/{plain}-{}", &secret::digest(&[id])[..6]) }
}

impl Worktree {
    pub fn create(main: &Repository, path: &Path, task: &Task) -> anyhow::Result<Self> {
        let git = || Git::at(&main.top);
        let branch = given(&task.branch).map_or_else(|| usual_branch(&task.id), str::to_owned);
        let valid = git().args(["check-ref-format", "--branch", &branch]).text().is_ok_and(|name| name == branch);
        ensure!(valid, "`{branch}` is not a valid branch name.");
        let _lock = one_at_a_time(main)?;
        let add = git().args(["worktree", "add", "--quiet"]);
        let (add, new_at) = if git().args(["rev-parse", "--verify", &format!("refs/heads/{branch}")]).text().is_ok() {
            (add.args([path]).args([&branch]), None)
        } else {
            let head = git().args(["rev-parse", "--verify", "HEAD"]).text().ok();
            let head =
                head.context("A worktree starts from the last commit, and this repository has none. Commit first.")?;
            (add.args(["-b", &branch]).args([path]).args([&head]), Some(head))
        };
        add.bytes().context("Cannot create the task's worktree")?;
        Ok(Self { main: main.clone(), path: path.to_owned(), branch, new_at })
    }

    /// Commits here because a confined agent cannot.
    pub fn keep_and_remove(self, task: &Task, own: &Repository) -> anyhow::Result<Removed> {
        let git = || Git::at(&self.path);
        let on_branch =
            git().args(["symbolic-ref", "HEAD"]).text().is_ok_and(|head| head == format!("refs/heads/{}", self.branch));
        ensure!(on_branch && self.path.join(".git").is_file(), "it is no longer on the branch {}", self.branch);
        git().args(["add", "--all"]).bytes()?;
        if !git().args(["diff", "--cached", "--quiet"]).output()?.status.success() {
            let known = git().args(["config", "user.email"]).text().is_ok();
            let identity = if known { &[][..] } else { &["-c", "user.name=aiti", "-c", "user.email=aiti@localhost"] };
            let message = format!("{}\n\nTask: {}", task.title(), task.id);
            git()
                .args(identity)
                .args(["-c", "maintenance.auto=false", "commit", "--quiet", "--no-gpg-sign", "-m", &message])
                .bytes()?;
        }
        let unused = self.new_at == Some(git().args(["rev-parse", "HEAD"]).text()?);
        let ignored = ignored_paths(own)?;
        let _lock = one_at_a_time(&self.main)?;
        // Without --force, git refuses if anything here is not on the branch.
        Git::at(&self.main.top).args(["worktree", "remove"]).args([&self.path]).bytes()?;
        let dropped = unused && Git::at(&self.main.top).args(["branch", "-D", &self.branch]).bytes().is_ok();
        Ok(Removed { branch: (!dropped).then_some(self.branch), ignored })
    }
}
