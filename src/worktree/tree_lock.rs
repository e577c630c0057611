//! The sole right to write a working tree. Tasks, turns, undo and redo all take it, in whichever process they run.

use std::{fs, path::Path};

use anyhow::Context;

use super::git::Repository;
use crate::{
    files::{self, lock::Lock},
    secret,
};

/// `None` while another holds the tree around `folder`. In a repository, that may be a worktree yet to be made.
pub fn lock_tree(repository: Option<&Repository>, folder: &Path) -> anyhow::Result<Option<Lock>> {
    let Some(repository) = repository.filter(|repository| repository.stand_in_folder.is_none()) else {
        return Lock::folder_if_free(folder.ancestors().find(|folder| folder.exists()).unwrap_or(folder));
    };
    let tree = dunce::canonicalize(folder).map_or_else(|_| folder.to_owned(), |real| files::project_root(&real));
    let locks = repository.private.join("locks");
    fs::create_dir_all(&locks).with_context(|| format!("Cannot create {}", locks.display()))?;
    Lock::if_free(&locks.join(format!("tree-{}", secret::digest(&[&tree.to_string_lossy()]))))
}
