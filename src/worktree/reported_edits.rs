//! Which files an agent's own events say that it changed. Undo tells the user's saves from the agent's work by this.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use super::doubt::Doubt;
use crate::{agents::ToolEffect, files::real_path};

/// The edits of one turn, or of all attempts of a task's run.
#[derive(Debug, Clone, Default)]
pub struct ReportedEdits {
    files: BTreeSet<PathBuf>,
    /// The agent's shell commands that do more than read.
    commands: Vec<String>,
    /// Something may have changed files without naming them.
    has_unseen_writer: bool,
}

impl ReportedEdits {
    /// A relative path starts at `folder`.
    pub fn add(&mut self, folder: &Path, effect: &ToolEffect) {
        match effect {
            ToolEffect::Nothing => {}
            ToolEffect::Edits(paths) => paths.iter().for_each(|path| self.add_path(&folder.join(path))),
            ToolEffect::Command(line) => self.commands.push(line.clone()),
            ToolEffect::Unknown => self.note_unseen_writer(),
        }
    }

    fn add_path(&mut self, path: &Path) {
        // A write follows a link and a deletion does not, so both names count.
        let link = path.parent().zip(path.file_name()).map(|(parent, name)| real_path(parent).join(name));
        self.files.extend(link.into_iter().chain([real_path(path)]));
    }

    pub fn note_unseen_writer(&mut self) {
        self.has_unseen_writer = true;
    }

    /// Whether the agent said that it changed this file. `path` is absolute, with no link among its folders.
    pub fn includes(&self, path: &Path) -> bool {
        path.ancestors().any(|path| self.files.contains(path))
    }

    /// Why a changed file may not be the agent's work; `None` if it counts as such. `name` starts at `top`.
    pub fn doubt_about(&self, top: &Path, name: &Path, is_deleted: bool) -> Option<Doubt> {
        if self.has_unseen_writer || self.includes(&top.join(name)) {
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
