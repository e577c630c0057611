//! Judging a task's tool call: whether to grant it, and what it may have done to the files.

use std::path::Path;

use super::{ToolCall, quirks};
use crate::{
    agents::{ToolEffect, bounds::Bounds},
    protocol::ToolKind::{Delete, Edit, Execute, Fetch, Move, Other, Read, Search, SwitchMode, Think},
};

/// Whether the call is work on the workspace's files. A call that does not say which files could mean any.
pub fn is_within(bounds: &Bounds, call: &ToolCall) -> bool {
    let paths = call.paths();
    let are_all = |fewest: usize, allows: fn(&Bounds, &Path) -> bool| {
        paths.len() >= fewest && paths.iter().all(|path| allows(bounds, Path::new(path)))
    };
    match call.kind {
        Think => are_all(0, Bounds::allows),
        Read | Search => are_all(1, Bounds::allows),
        Edit | Delete => are_all(1, Bounds::allows_change),
        Move => are_all(2, Bounds::allows_change),
        Execute | Fetch | SwitchMode | Other => false,
    }
}

pub fn effect_of(call: &ToolCall) -> ToolEffect {
    quirks::effect_of(call).unwrap_or_else(|| match call.kind {
        _ if call.page_tool.is_some() => ToolEffect::Nothing,
        Read | Search | Think | Fetch | SwitchMode => ToolEffect::Nothing,
        Move if call.paths().len() < 2 => ToolEffect::Unknown,
        Edit | Delete | Move => ToolEffect::editing(call.paths()),
        Execute => ToolEffect::of_shell_command(call.command().as_deref().unwrap_or("unknown")),
        Other => ToolEffect::of_other_tool(&call.title),
    })
}
