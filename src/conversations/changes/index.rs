//! Where each turn's record is: `turns/<id>.json` in the data directory.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use crate::{
    data_dir::DataDir,
    fault::{Fallible, Kind},
    files, secret,
    worktree::Repository,
};

#[derive(Serialize, Deserialize)]
pub struct IndexEntry {
    pub root: PathBuf,
    /// `None` if the project could not be recorded.
    pub repository: Option<Repository>,
    /// The agent is none that aiti knows, and has yet to name a file that it changed. ACP does not oblige it to.
    pub may_be_silent: bool,
    /// Why the turn has no record.
    pub problem: Option<String>,
}

pub fn folder(data: &DataDir) -> PathBuf {
    data.path().join("turns")
}

/// A file or folder for something that turns share, such as their project.
pub fn path_for(data: &DataDir, kind: &str, subject: &str) -> PathBuf {
    folder(data).join(format!("{kind}-{}", secret::digest(&[subject])))
}

pub fn stand_in_of(data: &DataDir, root: &Path) -> PathBuf {
    path_for(data, "folder", &root.to_string_lossy())
}

/// The repository that holds the project, else a stand-in.
pub fn repository_of(data: &DataDir, root: &Path) -> anyhow::Result<Repository> {
    Repository::last_around(root)
        .or_else(|| Repository::around(root))
        .map_or_else(|| Repository::stand_in_for(root, &stand_in_of(data, root)), Ok)
}

pub fn turn_ids(data: &DataDir) -> Vec<String> {
    let entries = fs::read_dir(folder(data)).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(".json")?.to_owned())).collect()
}

fn path(data: &DataDir, turn_id: &str) -> PathBuf {
    folder(data).join(format!("{turn_id}.json"))
}

impl IndexEntry {
    /// Not flushed, since the prompt waits for it.
    pub fn save(&self, data: &DataDir, turn_id: &str) -> anyhow::Result<()> {
        files::private_folder().recursive(true).create(folder(data)).with_context(|| data.unwritable())?;
        fs::write(path(data, turn_id), serde_json::to_vec(self)?).with_context(|| data.unwritable())
    }

    pub fn read(data: &DataDir, turn_id: &str) -> Fallible<Self> {
        let is_id = turn_id.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let entry = is_id.then(|| serde_json::from_slice(&fs::read(path(data, turn_id)).ok()?).ok()).flatten();
        entry.ok_or_else(|| Kind::NotFound.because("That turn changed no files, or there is no such turn."))
    }

    pub fn remove(data: &DataDir, turn_id: &str) {
        let _ = fs::remove_file(path(data, turn_id));
    }
}
