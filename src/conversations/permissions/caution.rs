//! Which changes to a path need the human's approval.

use std::path::{Path, PathBuf};

use crate::{
    agents::Bounds, conversations::changes::TurnRecording, data_dir::DataDir, files::real_path, protocol::PathCaution,
};

/// Agents, editors, shells and git act on these files and folders as soon as they are written, so Undo comes too late.
const SETTINGS: [&str; 18] = [
    ".claude",
    ".claude.json",
    ".codex",
    ".copilot",
    ".cursor",
    ".gemini",
    ".opencode",
    ".pi",
    ".mcp.json",
    "opencode.json",
    "opencode.jsonc",
    ".github/copilot",
    ".github/hooks",
    ".github/mcp.json",
    ".githooks",
    ".husky",
    ".envrc",
    ".vscode",
];

pub struct Judge<'a> {
    recording: &'a TurnRecording,
    bounds: Bounds,
}

impl<'a> Judge<'a> {
    pub fn new(recording: &'a TurnRecording, data: &DataDir) -> Self {
        Self { recording, bounds: Bounds::new(recording.root(), &[data.path()]) }
    }

    /// `None` if the path lies in the project, and Undo can take back whatever is done to it.
    pub fn caution(&self, given: &Path) -> Option<PathCaution> {
        let root = self.recording.root();
        let path = root.join(given);
        let real = destination(&path);
        // A write follows a link and a deletion does not, so both places count.
        let link =
            path.parent().zip(path.file_name()).map_or(real.clone(), |(folder, name)| real_path(folder).join(name));
        let is_outside = |place: &Path| !place.starts_with(root) || given.starts_with("~");
        if is_outside(&real) || is_outside(&link) {
            return Some(PathCaution::OutsideProject);
        }
        if [&path, &real, &link].iter().any(|place| place.strip_prefix(root).is_ok_and(is_settings)) {
            return Some(PathCaution::Settings);
        }
        (!self.bounds.allows_change(given) || !self.recording.covers(given)).then_some(PathCaution::NotRecorded)
    }
}

/// Where a write to the path lands, even through a link to a file that is yet to be made.
pub fn destination(path: &Path) -> PathBuf {
    let real = real_path(path);
    real.read_link().map_or(real.clone(), |target| real_path(&real.with_file_name(target)))
}

/// Whether the path is, or lies in, such a file or folder. To move `.github` is to move what it holds.
fn is_settings(path: &Path) -> bool {
    // Some file systems ignore case, and Windows drops trailing dots and spaces.
    let names = path.iter().map(|name| name.to_string_lossy().to_lowercase().trim_end_matches(['.', ' ']).to_owned());
    let path = format!("/{}/", names.collect::<Vec<_>>().join("/"));
    path.ends_with("/.github/")
        || SETTINGS.iter().chain(&[".git", ".mosaic"]).any(|settings| path.contains(&format!("/{settings}/")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_are_known_at_any_depth_and_in_any_case() {
        let settings = [".claude/settings.json", "app/.Gemini/x", ".git/hooks/pre-commit", ".mcp.json.", ".github"];
        let ordinary = ["src/claude.js", ".gitignore", ".github/workflows/ci.yml", "my.pi", "AGENTS.md", ".env"];
        settings.iter().for_each(|path| assert!(is_settings(path.as_ref()), "{path}"));
        ordinary.iter().for_each(|path| assert!(!is_settings(path.as_ref()), "{path}"));
    }
}
