//! An agent's tool call as a turn shows it: bounded, with its edits as patches.

use std::{path::Path, time::Duration};

use similar::TextDiff;

use super::changes::TurnRecording;
use crate::{
    agents::acp::ToolCall,
    protocol::{FileEdit, TurnCall, TurnEdit},
    text::clip,
};

const TITLE_CHARS: usize = 1000;
const TEXT_CHARS: usize = 16_000;
const MOST_FILES: usize = 100;
/// An edit of a larger file, or with a longer patch, is listed by its path alone. The turn's own diff has it.
const FILE_BYTES: usize = 1 << 20;
const PATCH_BYTES: usize = 64 << 10;
/// After this the patch is still right, but may not be the shortest.
const DIFF_TIME: Duration = Duration::from_millis(50);

fn patch(FileEdit { old_text, new_text, .. }: &FileEdit) -> Option<String> {
    let old_text = old_text.as_deref().unwrap_or_default();
    if old_text.len().max(new_text.len()) > FILE_BYTES {
        return None;
    }
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(old_text, new_text.as_str());
    Some(diff.unified_diff().missing_newline_hint(false).to_string()).filter(|patch| patch.len() <= PATCH_BYTES)
}

/// A call on an ignored file, such as `.env`, is shown without the file's text.
pub(super) fn of(call: ToolCall, recording: Option<&TurnRecording>) -> TurnCall {
    let is_private = call.paths().iter().any(|path| recording.is_some_and(|tree| tree.hides_text(Path::new(path))));
    let from_root = |path: &String| {
        let inside = recording.and_then(|tree| Path::new(path).strip_prefix(tree.root()).ok()?.to_str());
        clip(inside.filter(|rest| !rest.is_empty()).unwrap_or(path), TITLE_CHARS)
    };
    let mut locations: Vec<_> = call.locations.iter().take(MOST_FILES).map(from_root).collect();
    let mut edits = Vec::new();
    for edit in call.edits.iter().take(MOST_FILES) {
        let path = from_root(&edit.path);
        match patch(edit).filter(|_| !is_private) {
            Some(patch) => edits.push(TurnEdit { path, patch }),
            None if locations.contains(&path) => {}
            None => locations.push(path),
        }
    }
    // An edit's arguments repeat its patch.
    let shows_arguments = !is_private && edits.is_empty() && !call.input.is_null();
    let input = call.command().or_else(|| shows_arguments.then(|| call.input.to_string())).unwrap_or_default();
    TurnCall {
        title: clip(&call.title, TITLE_CHARS),
        tool_kind: call.kind,
        status: call.status,
        input: clip(&input, TEXT_CHARS),
        output: if is_private { String::new() } else { clip(&call.output, TEXT_CHARS) },
        page_tool: call.page_tool,
        locations,
        edits,
    }
}
