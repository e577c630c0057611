//! Which files an agent's own events say that it changed. Undo tells the user's saves from the task's work by this.

use std::{
    collections::BTreeSet,
    path::{Component, Path, PathBuf},
};

use crate::worktree::Doubt;

/// What may have changed files without naming them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UnseenWriter {
    /// An `exec` task.
    ShellCommand,
    /// A tool whose effects aiti does not know, such as a subagent or one of the user's MCP servers.
    UnknownTool,
    /// The events broke off, could not be read, or came from an agent that need not report its edits.
    MissingEvents,
}

/// The edits of all attempts of one run.
#[derive(Debug, Clone, Default)]
pub struct ReportedEdits {
    files: BTreeSet<PathBuf>,
    /// The agent's shell commands that do more than read.
    commands: Vec<String>,
    unseen_writer: Option<UnseenWriter>,
}

impl ReportedEdits {
    /// A file or folder that the agent wrote, deleted or moved. A relative path starts at `folder`.
    pub fn add(&mut self, folder: &Path, path: impl AsRef<Path>) {
        let path = folder.join(path);
        // A write follows a link and a deletion does not, so both names count.
        let link = path.parent().zip(path.file_name()).map(|(parent, name)| real_path(parent).join(name));
        self.files.extend(link.into_iter().chain([real_path(&path)]));
    }

    pub fn add_command(&mut self, line: &str) {
        self.commands.push(line.to_owned());
    }

    pub fn note_unseen(&mut self, writer: UnseenWriter) {
        self.unseen_writer.get_or_insert(writer);
    }

    /// Whether the agent said that it changed this file. `path` is absolute, with no link among its folders.
    pub fn includes(&self, path: &Path) -> bool {
        path.ancestors().any(|path| self.files.contains(path))
    }

    /// Why a changed file may not be the agent's work; `None` if it counts as such. `name` starts at `top`.
    pub fn doubt_about(&self, top: &Path, name: &Path, is_deleted: bool) -> Option<Doubt> {
        if self.unseen_writer.is_some() || self.includes(&top.join(name)) {
            return None;
        }
        if self.commands.is_empty() {
            return Some(Doubt::SomeoneElses);
        }
        let is_mentioned =
            name.iter().any(|part| self.commands.iter().any(|line| mentions(line, &part.to_string_lossy())));
        // An agent that names no file works by commands alone. Restoring a deleted file takes nothing from anyone.
        (!self.files.is_empty() && !is_mentioned && !is_deleted).then_some(Doubt::Unnamed)
    }
}

/// Whether a path in the command ends with this name, or goes on from it with a pattern.
fn mentions(line: &str, name: &str) -> bool {
    let is_of_name = |letter: char| letter.is_alphanumeric() || "._-".contains(letter);
    line.match_indices(name).any(|(at, _)| {
        !line[..at].ends_with(is_of_name) && !line[at + name.len()..].trim_start_matches('/').starts_with(is_of_name)
    })
}

/// Follows links and `..` as the system does, also in a path whose end does not exist.
pub fn real_path(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
            real = dunce::canonicalize(&real).unwrap_or(real);
        }
    }
    real
}
