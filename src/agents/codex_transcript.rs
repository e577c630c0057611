//! The transcript that codex keeps of a thread. It has what the events leave out: where a patch moved a file, a
//! rejected patch, and a command that the sandbox stopped, perhaps after its first writes.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::{
    events::text,
    tool_calls::{ToolCalls, ToolEffect},
};
use crate::process::{Environment, each_line};

/// What a command hears from the sandbox.
const SANDBOX_ERRORS: [&str; 2] = ["Read-only file system", "Operation not permitted"];
/// How codex answers a patch of which it applied nothing.
const UNAPPLIED_PATCH: [&str; 2] = ["patch rejected", "apply_patch verification failed"];
/// `apply_patch` has a record of its own, and `write_stdin` goes to a command that is judged by itself.
const HARMLESS_TOOLS: [&str; 8] = [
    "apply_patch",
    "write_stdin",
    "view_image",
    "update_plan",
    "request_user_input",
    "create_goal",
    "get_goal",
    "update_goal",
];

#[derive(Default)]
pub struct Transcript {
    /// The first thing that the sandbox stopped.
    pub blocked: Option<String>,
    pub calls: ToolCalls,
}

pub fn codex_home(environment: &Environment) -> Option<PathBuf> {
    environment.get("CODEX_HOME").map(PathBuf::from).or_else(|| Some(etcetera::home_dir().ok()?.join(".codex")))
}

impl Transcript {
    pub async fn of(thread: &str, environment: &Environment) -> Option<Self> {
        let path = find_newest_first(&codex_home(environment)?.join("sessions"), &format!("-{thread}.jsonl"))?;
        let mut transcript = Self::default();
        let read = |line: &str| match serde_json::from_str::<Value>(line) {
            Ok(entry) => transcript.read_entry(&entry["payload"]),
            Err(_) => transcript.calls.note_gap(),
        };
        each_line(tokio::fs::File::open(path).await.ok()?, read).await;
        Some(transcript)
    }

    fn read_entry(&mut self, entry: &Value) {
        let (id, name, item) = (text(&entry["call_id"]), text(&entry["name"]), &entry["item"]);
        match text(&entry["type"]) {
            "function_call" if name == "exec_command" => {
                let arguments: Value = serde_json::from_str(text(&entry["arguments"])).unwrap_or_default();
                self.calls.started(id, ToolEffect::of_shell_command(arguments["cmd"].as_str().unwrap_or("unknown")));
            }
            "function_call" | "custom_tool_call" if !HARMLESS_TOOLS.contains(&name) => {
                self.calls.started(id, ToolEffect::of_other_tool(&format!("{} {name}", text(&entry["namespace"]))));
            }
            "item_completed" if item["type"] == "FileChange" => {
                // codex applies a command that is nothing but a patch by itself, with no shell.
                self.calls.never_ran(text(&item["id"]));
                self.calls.started("", ToolEffect::editing(changed_paths(&item["changes"])));
            }
            _ => self.read_output(id, text(&entry["output"])),
        }
    }

    fn read_output(&mut self, id: &str, output: &str) {
        if UNAPPLIED_PATCH.iter().any(|words| output.starts_with(words)) {
            self.calls.never_ran(id);
        }
        let failed = output.contains("Process exited with code") && !output.contains("Process exited with code 0");
        let is_cause = |line: &&str| failed && SANDBOX_ERRORS.iter().any(|words| line.contains(words));
        let cause = if output.starts_with("patch rejected") { Some(output) } else { output.lines().find(is_cause) };
        if self.blocked.is_none() {
            self.blocked = cause.map(str::to_owned);
        }
    }
}

/// The paths in codex's map of a patch's changes, with those that files move to. Some are empty.
pub fn changed_paths(changes: &Value) -> impl Iterator<Item = &str> {
    changes.as_object().into_iter().flatten().flat_map(|(path, change)| [path.as_str(), text(&change["move_path"])])
}

/// Transcripts lie in folders named by year, month and day.
fn find_newest_first(folder: &Path, ending: &str) -> Option<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths.into_iter().rev().find_map(|path| {
        if path.to_string_lossy().ends_with(ending) { Some(path) } else { find_newest_first(&path, ending) }
    })
}
