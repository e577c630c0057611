//! Which files an agent's own events say that it changed. Undo tells the user's saves from the task's work by this.

use std::{
    collections::BTreeSet,
    path::{Component, Path, PathBuf},
};

/// What may have changed files without naming them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UnseenWriter {
    /// An `exec` task, or a command of the agent's that does more than read.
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

    pub fn note_unseen(&mut self, writer: UnseenWriter) {
        self.unseen_writer.get_or_insert(writer);
    }

    /// Whether the agent said that it changed this file. `path` is absolute, with no link among its folders.
    pub fn includes(&self, path: &Path) -> bool {
        path.ancestors().any(|path| self.files.contains(path))
    }

    /// `None` if the events name every file that the task changed, so that any other change is someone else's.
    pub fn unseen_writer(&self) -> Option<UnseenWriter> {
        self.unseen_writer
    }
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
