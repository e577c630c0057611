//! What a caller decides about an agent's run.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::bounds::Bounds;
use crate::{files, process::Runner};

pub struct AgentOptions<'a> {
    /// Its folder is the agent's workspace.
    pub runner: Runner<'a>,
    /// The user's own copy of the project. It differs from the workspace when the agent has a worktree.
    pub project: &'a Path,
    /// A folder that only the user can read, and that the caller removes afterwards.
    pub scratch: &'a Path,
    /// Names the session in the agent's own history.
    pub title: &'a str,
    pub model: Option<&'a str>,
    pub system_prompt: Option<&'a str>,
    pub page_tools: Option<&'a PageTools>,
    /// Whether the agent is kept to its workspace.
    pub confined: bool,
    /// Folders that a confined agent may not change, even inside its workspace.
    pub protected_folders: &'a [&'a Path],
    /// Where undo keeps its copies of the project's files, which a confined agent may not read.
    pub undo_folder: Option<&'a Path>,
    pub log: &'a dyn Log,
}

/// Takes what an agent says and does, while it happens.
pub trait Log: Sync {
    /// Text as it comes, perhaps part of a line.
    fn stream(&self, text: &str);
    fn line(&self, text: &str);
    /// A tool that the agent uses.
    fn action(&self, text: &str);
}

/// The bridge's MCP endpoint, through which an agent sees the page.
#[derive(Clone)]
pub struct PageTools {
    pub url: String,
    pub token: String,
}

impl PageTools {
    /// Carries the token to an agent that reads it from its environment.
    pub const TOKEN_VARIABLE: &str = "AITI_BRIDGE_TOKEN";
    /// Not `aiti`, under which the user's own configuration may have another kind of server.
    pub(super) const SERVER_NAME: &str = "aiti_page";
    /// A question to the human may take long.
    pub(super) const CALL_TIMEOUT_SECONDS: u32 = 3600;
}

impl AgentOptions<'_> {
    pub(super) fn bounds(&self) -> Bounds {
        Bounds::new(self.runner.folder, self.protected_folders)
    }

    /// The folders in which an agent looks for the project's settings and notes.
    pub(super) fn project_folders(&self) -> Vec<&Path> {
        folders_from_top(self.runner.folder)
    }

    /// A file in one of those folders. A worktree lacks the user's ignored files, so the project's own stands in.
    pub(super) fn project_file(&self, folder: &Path, name: &str) -> PathBuf {
        let path = folder.join(name);
        match path.strip_prefix(files::project_root(self.runner.folder)) {
            Ok(within) if !path.exists() => files::project_root(self.project).join(within),
            _ => path,
        }
    }

    /// The prompt for an agent that cannot take a system prompt from a file.
    pub(super) fn with_system_prompt(&self, prompt: &str) -> String {
        self.system_prompt.map_or_else(|| prompt.to_owned(), |system| format!("{system}\n\n{prompt}"))
    }

    pub(super) fn private_file(&self, name: &str, contents: &str) -> anyhow::Result<PathBuf> {
        let path = self.scratch.join(name);
        files::write_private(&path, contents.as_bytes()).with_context(|| format!("Cannot write {}", path.display()))?;
        Ok(path)
    }
}

/// From the top of the repository down to `folder`.
pub(super) fn folders_from_top(folder: &Path) -> Vec<&Path> {
    let top = files::project_root(folder);
    let mut folders: Vec<_> = folder.ancestors().take_while(|folder| folder.starts_with(&top)).collect();
    folders.reverse();
    folders
}
