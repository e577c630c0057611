//! Recording a folder that is in no repository. An empty repository elsewhere stands in, so the folder gains no file.

use std::{fs, path::Path};

use anyhow::ensure;

use super::git::Repository;
use crate::{files, process::Git};

/// What a project's `.gitignore` would name: dependencies, build output, and the files that hold secrets.
const IGNORED: [&str; 16] = [
    "node_modules",
    "bower_components",
    ".venv",
    "venv",
    "__pycache__",
    ".cache",
    ".next",
    ".nuxt",
    ".svelte-kit",
    "target",
    ".env",
    ".env.*",
    ".npmrc",
    "*.key",
    "*.pem",
    "*.log",
];
/// A larger folder, such as a home directory, is no project, and copying it would hold up the work.
pub(super) const MOST_ENTRIES: usize = 20_000;

impl Repository {
    /// Keeps git's files, and with them the records, in `store`.
    pub fn stand_in_for(folder: &Path, store: &Path) -> anyhow::Result<Self> {
        let top = dunce::canonicalize(folder)?;
        ensure!(
            is_small_enough(&top),
            "{} is no git repository, and holds over {MOST_ENTRIES} files. Run `git init` in the project's own folder",
            top.display()
        );
        let exclude = store.join("info/exclude");
        if !exclude.exists() {
            files::private_folder().recursive(true).create(store.join("info"))?;
            Git::at(store).args(["init", "--quiet", "--bare", "--template="]).bytes()?;
            files::write_private(&exclude, IGNORED.join("\n").as_bytes())?;
        }
        Ok(Self { top, index: store.join("index"), private: store.join("aiti"), stand_in_folder: Some(store.into()) })
    }
}

fn is_small_enough(top: &Path) -> bool {
    let (mut unread, mut count) = (vec![top.to_owned()], 0);
    while let Some(folder) = unread.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            count += 1;
            if count > MOST_ENTRIES {
                return false;
            }
            let is_skipped = IGNORED.iter().chain(&[".git"]).any(|name| entry.file_name() == *name);
            if !is_skipped && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                unread.push(entry.path());
            }
        }
    }
    true
}
