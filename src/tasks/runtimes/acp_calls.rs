//! Judging an ACP agent's tool call: whether to grant it, and what it may have done to the files.

use std::{collections::BTreeSet, path::Path};

use serde_json::Value;

use super::{bounds::Bounds, text, tool_calls::Effect};

/// The names under which agents' tools take a path, beside those that end in `path` or `paths`.
const PATH_ARGUMENTS: [&str; 5] = ["file", "files", "filename", "dir", "directory"];
const MOVE_ARGUMENTS: [&str; 5] = ["source", "destination", "from", "to", "target"];

/// `locations` is an optional hint for display, so the diffs and the tool's own arguments count too.
pub fn paths_of(call: &Value) -> BTreeSet<&str> {
    let places = [&call["locations"], &call["content"]].into_iter().filter_map(Value::as_array).flatten();
    let is_path = |name: &str| {
        let name = name.to_lowercase();
        name.trim_end_matches('s').ends_with("path")
            || PATH_ARGUMENTS.contains(&name.as_str())
            || (call["kind"] == "move" && MOVE_ARGUMENTS.contains(&name.as_str()))
    };
    let arguments = call["rawInput"].as_object().into_iter().flatten().filter(|(name, _)| is_path(name));
    let arguments =
        arguments.flat_map(|(_, value)| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    // codex-acp gives a patch as its changes by path.
    let patched = call["rawInput"]["changes"].as_object().into_iter().flatten();
    let patched = patched.flat_map(|(path, change)| [path.as_str(), text(&change["move_path"])]);
    let named = places.map(|place| &place["path"]).chain(arguments).map(text).chain(patched);
    named.filter(|path| !path.trim().is_empty()).collect()
}

/// Work on the workspace's files. A call that does not say which files could mean any.
pub fn is_within(bounds: &Bounds, call: &Value) -> bool {
    let paths = paths_of(call);
    let are_all = |fewest: usize, allows: fn(&Bounds, &Path) -> bool| {
        paths.len() >= fewest && paths.iter().all(|path| allows(bounds, Path::new(path)))
    };
    match text(&call["kind"]) {
        "think" => are_all(0, Bounds::allows),
        "read" | "search" => are_all(1, Bounds::allows),
        "edit" | "delete" => are_all(1, Bounds::allows_change),
        "move" => are_all(2, Bounds::allows_change),
        _ => false,
    }
}

pub fn effect_of(call: &Value) -> Effect {
    let input = &call["rawInput"];
    match text(&call["kind"]) {
        // claude-agent-acp and opencode call a subagent `think`, and opencode does not show its calls.
        _ if input["subagent_type"].is_string() => Effect::of_other_tool("subagent"),
        _ if input["todos"].is_array() => Effect::Nothing,
        "read" | "search" | "think" | "fetch" | "switch_mode" => Effect::Nothing,
        "edit" | "delete" | "move" if input["patchText"].is_string() => super::opencode::effect_of_patch(input),
        "move" if paths_of(call).len() < 2 => Effect::editing([]),
        "edit" | "delete" | "move" => Effect::editing(paths_of(call)),
        "execute" => Effect::of_shell_command(input["command"].as_str().unwrap_or("unknown")),
        _ => Effect::of_other_tool(text(&call["title"])),
    }
}
