//! An agent's tool call, put together from the updates that describe it.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;

use super::quirks;
use crate::{
    agents::events::text,
    process::keep_tail,
    protocol::{FileEdit, ToolKind, ToolStatus},
};

/// The names under which agents' tools take a path, beside those that end in `path` or `paths`.
const PATH_ARGUMENTS: [&str; 5] = ["file", "files", "filename", "dir", "directory"];
const MOVE_ARGUMENTS: [&str; 5] = ["source", "destination", "from", "to", "target"];
/// Each piece makes an event with the whole call, so the output kept is short.
const STREAMED_OUTPUT_BYTES: usize = 16 << 10;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ToolCall {
    pub id: String,
    pub title: String,
    pub kind: ToolKind,
    pub status: ToolStatus,
    pub locations: Vec<String>,
    pub edits: Vec<FileEdit>,
    pub output: String,
    /// The tool's own arguments, in whatever shape it takes them.
    pub input: Value,
    /// The tool's name, if the call goes to the MCP server that aiti gave the agent.
    pub page_tool: Option<String>,
    /// What the agent adds beyond the protocol.
    pub meta: Value,
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

impl ToolCall {
    /// Some agents number their calls.
    pub(super) fn id_in(update: &Value) -> String {
        let id = &update["toolCallId"];
        id.as_number().map_or_else(|| text(id).into(), ToString::to_string)
    }

    /// An update has only the fields that changed. One of a kind or shape that aiti does not know counts as absent.
    pub(super) fn apply(&mut self, update: &Value) {
        self.id = Self::id_in(update);
        if let Some(title) = update["title"].as_str() {
            self.title = title.into();
        }
        if !update["kind"].is_null() {
            self.kind = ToolKind::deserialize(&update["kind"]).unwrap_or_default();
        }
        self.status = ToolStatus::deserialize(&update["status"]).unwrap_or(self.status);
        if update["locations"].is_array() {
            self.locations = items(&update["locations"]).map(|place| text(&place["path"]).into()).collect();
        }
        if update["content"].is_array() {
            self.replace_content(&update["content"]);
        }
        if !update["rawInput"].is_null() {
            self.input = update["rawInput"].clone();
        }
        for (key, value) in update["_meta"].as_object().into_iter().flatten() {
            self.meta[key] = value.clone();
        }
        if let Some(output) = quirks::unlisted_output(update).filter(|_| self.output.is_empty()) {
            self.output = output.into();
        }
        if let Some(piece) = quirks::more_output(update) {
            keep_tail(&mut self.output, piece, STREAMED_OUTPUT_BYTES);
        }
        if !self.is_over() || self.page_tool.is_none() {
            self.page_tool = quirks::page_tool(self).map(str::to_owned);
        }
    }

    fn replace_content(&mut self, content: &Value) {
        let edits = items(content).filter(|part| part["path"].is_string()).map(|diff| FileEdit {
            path: text(&diff["path"]).into(),
            old_text: diff["oldText"].as_str().map(str::to_owned),
            new_text: text(&diff["newText"]).into(),
        });
        let edits: Vec<_> = edits.collect();
        // opencode's last update has only "Wrote file successfully."
        if !edits.is_empty() {
            self.edits = edits;
        }
        self.output = items(content).filter_map(|part| part["content"]["text"].as_str()).collect::<Vec<_>>().join("\n");
    }

    pub fn is_over(&self) -> bool {
        matches!(self.status, ToolStatus::Completed | ToolStatus::Failed)
    }

    /// `locations` is an optional hint for display, so the diffs and the tool's own arguments count too.
    pub fn paths(&self) -> BTreeSet<&str> {
        let is_path = |name: &str| {
            let name = name.to_lowercase();
            name.trim_end_matches('s').ends_with("path")
                || PATH_ARGUMENTS.contains(&name.as_str())
                || (self.kind == ToolKind::Move && MOVE_ARGUMENTS.contains(&name.as_str()))
        };
        let arguments = self.input.as_object().into_iter().flatten().filter(|(name, _)| is_path(name));
        let arguments =
            arguments.flat_map(|(_, value)| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        let shown = self.locations.iter().chain(self.edits.iter().map(|edit| &edit.path)).map(String::as_str);
        let named = shown.chain(arguments.map(text)).chain(quirks::patched_paths(self));
        named.filter(|path| !path.trim().is_empty()).collect()
    }

    /// The shell command that the call runs.
    pub fn command(&self) -> Option<String> {
        match &self.input["command"] {
            _ if self.page_tool.is_some() => None,
            Value::String(line) => Some(line.clone()),
            Value::Array(words) => shlex::try_join(words.iter().map(text)).ok(),
            // Gemini CLI gives no arguments, and has the whole command as the title.
            _ => (self.kind == ToolKind::Execute && self.input.is_null()).then(|| self.title.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn merged(updates: &Value) -> ToolCall {
        let mut call = ToolCall::default();
        items(updates).for_each(|update| call.apply(update));
        call
    }

    #[test]
    fn only_a_call_to_the_given_server_is_a_page_tool() {
        let codex = |server| json!({ "kind": "execute", "rawInput": { "server": server, "tool": "page_act" }, "_meta": { "is_mcp_tool_call": true } });
        let gemini = |server| json!({ "title": "page_act (aiti MCP Server)", "_meta": { "gemini-cli": { "mcp": { "server_name": server, "tool_name": "page_act" } } } });
        let claude =
            |tool| json!({ "title": "mcp__aiti_page__page_act", "_meta": { "claudeCode": { "toolName": tool } } });
        for (updates, is_ours) in [
            (json!([codex("aiti_page"), { "kind": "execute", "status": "pending" }]), true),
            (json!([codex("other")]), false),
            (json!([{ "kind": "execute", "rawInput": { "server": "aiti_page", "tool": "page_act" } }]), false),
            (json!([gemini("aiti")]), true),
            (json!([gemini("other")]), false),
            (json!([claude("mcp__aiti_page__page_act")]), true),
            (json!([claude("Skill")]), false),
            (json!([claude("mcp__aiti__page_act")]), true),
            (json!([codex("aiti")]), true),
            (json!([claude("mcp__aiti_x__page_act")]), false),
            (json!([{ "title": "aiti_page_page_act" }, { "title": "", "status": "completed" }]), true),
            (json!([{ "title": "aiti_page_page_act" }, { "kind": "execute" }]), false),
            (json!([{ "title": "aiti_page_page_act", "locations": [{ "path": "/etc" }] }]), false),
            (json!([{ "title": "aiti_page_page_act; rm x" }]), false),
            (json!([{ "title": "page_act" }]), false),
        ] {
            assert_eq!(merged(&updates).page_tool.as_deref(), is_ours.then_some("page_act"), "{updates}");
        }
    }

    #[test]
    fn a_command_is_read_in_each_agents_shape() {
        for (update, command) in [
            (json!({ "kind": "execute", "title": "Run", "rawInput": { "command": "ls -a" } }), Some("ls -a")),
            (json!({ "kind": "execute", "rawInput": { "command": ["sh", "-c", "ls -a"] } }), Some("sh -c 'ls -a'")),
            (json!({ "kind": "execute", "title": "ls -a" }), Some("ls -a")),
            (json!({ "kind": "execute", "title": "Run", "rawInput": { "script": "ls" } }), None),
            (json!({ "kind": "read", "title": "ls -a" }), None),
        ] {
            assert_eq!(merged(&json!([update])).command().as_deref(), command, "{update}");
        }
    }
}
