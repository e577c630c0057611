//! What `git status` says about a working tree. One call answers what would otherwise take five.

use std::collections::BTreeSet;

use anyhow::Context;

use super::{
    git::{Repository, items},
    path::TreePath,
    position::Head,
};

#[derive(Default)]
pub struct Status {
    pub head: Head,
    /// The tracked files that differ from the last commit, in the index or on disk.
    pub changed: BTreeSet<TreePath>,
    pub untracked: Vec<TreePath>,
    pub ignored_files: Vec<TreePath>,
    pub ignored_folders: Vec<TreePath>,
}

impl Status {
    pub fn of(repository: &Repository) -> anyhow::Result<Self> {
        let answer = repository
            .git()
            .args(["--no-optional-locks", "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind"])
            .args(["--no-renames", "--ignore-submodules=all", "--untracked-files=all", "--ignored=matching"])
            .bytes()?;
        let mut status = Self::default();
        for line in items(&answer) {
            let after_fields = |count: usize| {
                let rest = line.splitn(count + 1, |byte| *byte == b' ').nth(count);
                rest.context("git status gave an answer of an unknown form")
            };
            let value_unless = |none: &str| {
                anyhow::Ok(Some(String::from_utf8_lossy(after_fields(2)?).into_owned()).filter(|value| value != none))
            };
            match line {
                _ if line.starts_with(b"# branch.oid ") => status.head.commit = value_unless("(initial)")?,
                _ if line.starts_with(b"# branch.head ") => status.head.branch = value_unless("(detached)")?,
                [b'1', ..] => status.changed.extend([TreePath::new(after_fields(8)?)]),
                [b'u', ..] => status.changed.extend([TreePath::new(after_fields(10)?)]),
                [b'?', b' ', name @ ..] => status.untracked.push(TreePath::new(name)),
                [b'!', b' ', name @ .., b'/'] => status.ignored_folders.push(TreePath::new(name)),
                [b'!', b' ', name @ ..] => status.ignored_files.push(TreePath::new(name)),
                _ => {}
            }
        }
        Ok(status)
    }
}

/// The ignored files and folders of a tree. A folder ends with a slash.
pub fn ignored_paths(repository: &Repository) -> anyhow::Result<BTreeSet<String>> {
    let Status { ignored_files, ignored_folders, .. } = Status::of(repository)?;
    let folders = ignored_folders.iter().map(|path| format!("{path}/"));
    Ok(ignored_files.iter().map(TreePath::to_string).chain(folders).collect())
}
