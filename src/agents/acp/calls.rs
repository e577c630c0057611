//! Judging an ACP agent's tool call: whether to grant it, and what it may have done to the files.

use std::{collections::BTreeSet, path::Path};

use serde_json::Value;

use super::quirks;
use crate::agents::{ToolEffect, bounds::Bounds, events::text};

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
    let named = places.map(|place| &place["path"]).chain(arguments).map(text).chain(quirks::patched_paths(call));
    named.filter(|path| !path.trim().is_empty()).collect()
}

/// Whether the call is work on the workspace's files. A call that does not say which files could mean any.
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

pub fn effect_of(call: &Value) -> ToolEffect {
    quirks::effect_of(call).unwrap_or_else(|| match text(&call["kind"]) {
        "read" | "search" | "think" | "fetch" | "switch_mode" => ToolEffect::Nothing,
        "move" if paths_of(call).len() < 2 => ToolEffect::Unknown,
        "edit" | "delete" | "move" => ToolEffect::editing(paths_of(call)),
        "execute" => ToolEffect::of_shell_command(call["rawInput"]["command"].as_str().unwrap_or("unknown")),
        _ => ToolEffect::of_other_tool(text(&call["title"])),
    })
}
