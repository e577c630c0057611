//! What each of an agent's tool calls may have done to the files, collected as its events come.

use serde::{Deserialize, Serialize};

use super::{PageTools, read_only_command::only_reads};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum ToolEffect {
    /// It only reads, or works on something else than files.
    Nothing,
    /// It changes these paths and no others.
    Edits(Vec<String>),
    /// A shell command that may write, with its text.
    Command(String),
    /// It may have changed any file: a subagent, one of the user's MCP servers, or a call whose event was lost.
    Unknown,
}

impl ToolEffect {
    /// An editing tool's call. Without a path, the event has a form that aiti does not know.
    pub fn editing<'a>(paths: impl IntoIterator<Item = &'a str>) -> Self {
        let paths: Vec<_> = paths.into_iter().filter(|path| !path.is_empty()).map(str::to_owned).collect();
        if paths.is_empty() { Self::Unknown } else { Self::Edits(paths) }
    }

    pub fn of_shell_command(line: &str) -> Self {
        if only_reads(line) { Self::Nothing } else { Self::Command(line.to_owned()) }
    }

    /// A tool that is none of the agent's own. The page's tools write no file of the project.
    pub fn of_other_tool(name: &str) -> Self {
        if name.contains(PageTools::SERVER_NAME) { Self::Nothing } else { Self::Unknown }
    }
}

/// A call counts from its start, since an agent that is stopped never reports how its last call ended.
#[derive(Default)]
pub struct ToolCalls(Vec<(String, ToolEffect)>);

impl ToolCalls {
    pub fn started(&mut self, id: &str, effect: ToolEffect) {
        if !matches!(effect, ToolEffect::Nothing) {
            self.0.push((id.to_owned(), effect));
        }
    }

    /// A failed edit changed nothing, whereas a command may fail half-way.
    pub fn failed(&mut self, id: &str) {
        self.0.retain(|(call, effect)| id.is_empty() || call != id || !matches!(effect, ToolEffect::Edits(_)));
    }

    pub fn never_ran(&mut self, id: &str) {
        self.0.retain(|(call, _)| id.is_empty() || call != id);
    }

    /// Some events are lost, so the list of edits may have gaps.
    pub fn note_gap(&mut self) {
        self.started("", ToolEffect::Unknown);
    }

    pub fn has_edits(&self) -> bool {
        self.0.iter().any(|(_, effect)| matches!(effect, ToolEffect::Edits(_)))
    }

    pub fn effects(&self) -> impl Iterator<Item = &ToolEffect> {
        self.0.iter().map(|(_, effect)| effect)
    }
}
