//! The agent that Send starts in each project. It is kept in the data directory, since a file in the project could come
//! with a clone. Each project has a file, so the command line and the bridge never overwrite each other's choices.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::acp::AgentChoice;
use crate::{
    fault::{Fallible, Kind},
    files, limits,
    project::Project,
    secret,
    text::explain,
};

#[derive(Serialize, Deserialize)]
struct StoredChoice {
    project: Project,
    #[serde(flatten)]
    choice: AgentChoice,
}

fn folder(data: &Path) -> PathBuf {
    data.join("agent-choices")
}

/// A file that cannot be read is left out, with a warning.
pub fn read_all(data: &Path) -> Fallible<BTreeMap<Project, AgentChoice>> {
    let entries = match fs::read_dir(folder(data)) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(BTreeMap::new()),
        entries => entries.map_err(|cause| {
            Kind::Unavailable
                .because(format!("Cannot read {}: {cause}. Check its permissions.", folder(data).display()))
        })?,
    };
    let paths =
        entries.flatten().map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|it| it == "json"));
    let read = |path: PathBuf| {
        let bytes = files::read_bounded(&path, limits::MESSAGE_BYTES);
        let stored = bytes.and_then(|bytes| files::parse_json::<StoredChoice>(&bytes.unwrap_or_default()));
        stored.inspect_err(|error| tracing::warn!("{} is ignored: {}", path.display(), explain(error))).ok()
    };
    Ok(paths.filter_map(read).map(|stored| (stored.project, stored.choice)).collect())
}

pub fn write(data: &Path, project: &Project, choice: &AgentChoice) -> Fallible<()> {
    // In lower case, for a file system that ignores case.
    let path = folder(data).join(format!("{}.json", secret::digest(&[project.as_str()]).to_lowercase()));
    let stored = StoredChoice { project: project.clone(), choice: choice.clone() };
    let save = || {
        files::private_folder().recursive(true).create(folder(data))?;
        files::write_private(&path, &serde_json::to_vec_pretty(&stored)?)
    };
    save().map_err(|cause| {
        Kind::Unavailable.because(format!(
            "Cannot write {}: {cause}. Check its permissions and the disk's free space.",
            path.display()
        ))
    })
}
