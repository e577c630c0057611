//! A tool call as its card shows it.

use std::path::Path;

use serde_json::Value;

use super::caution::{Judge, destination};
use crate::{
    agents::acp::ToolCall,
    conversations::changes::TurnRecording,
    data_dir::DataDir,
    protocol::{AskedAction, AskedCall, AskedPath, PathCaution, ToolKind},
    redact::mask_patterns,
    text::clip,
};

const SUMMARY_CHARS: usize = 600;
/// Of a change the paths are what counts, so its text may be cut. The cut is marked.
const CHANGE_CHARS: usize = 4000;

pub fn describe(call: &ToolCall, is_lasting: bool, recording: Option<&TurnRecording>, data: &DataDir) -> AskedCall {
    let command = call.command();
    let action = match call.kind {
        _ if command.is_some() || call.input["command"].is_array() => AskedAction::Run,
        ToolKind::Read | ToolKind::Search => AskedAction::Read,
        ToolKind::Edit => AskedAction::Edit,
        ToolKind::Delete => AskedAction::Delete,
        ToolKind::Move => AskedAction::Move,
        ToolKind::Fetch => AskedAction::Fetch,
        ToolKind::Execute | ToolKind::Think | ToolKind::SwitchMode | ToolKind::Other => AskedAction::Other,
    };
    let is_change = matches!(action, AskedAction::Edit | AskedAction::Delete | AskedAction::Move);
    let judge = recording.map(|recording| Judge::new(recording, data));
    let describe_path = |given: &str| {
        let path = recording.map_or(Path::new(""), TurnRecording::root).join(given);
        let real = destination(&path);
        let caution = judge.as_ref().map_or(Some(PathCaution::NotRecorded), |judge| judge.caution(given.as_ref()));
        let leads_to = (real != path).then(|| real.to_string_lossy().into_owned());
        AskedPath { path: given.into(), leads_to, caution: caution.filter(|_| is_change) }
    };
    let paths: Vec<_> = call.paths().into_iter().map(describe_path).collect();
    let details = details(call, command.as_deref(), &paths);
    let details = if is_change && !paths.is_empty() { clip(&details, CHANGE_CHARS) } else { details };
    AskedCall { action, title: call.title.clone(), command, paths, details, is_lasting }
}

/// All of the call that its command and its paths do not show.
fn details(call: &ToolCall, command: Option<&str>, paths: &[AskedPath]) -> String {
    let is_shown = |text: &str| command == Some(text) || paths.iter().any(|path| path.path == text);
    let in_words = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut lines: Vec<_> = match &call.input {
        Value::Null => call.edits.iter().map(|edit| edit.new_text.clone()).collect(),
        Value::Object(arguments) => {
            let unshown = arguments.iter().filter(|(_, value)| !value.as_str().is_some_and(is_shown));
            unshown.map(|(name, value)| format!("{name}: {}", in_words(value))).collect()
        }
        other => vec![in_words(other)],
    };
    lines.push(call.output.clone());
    lines.retain(|line| !line.is_empty() && !is_shown(line));
    lines.join("\n")
}

/// What the history keeps of the call.
pub fn summary(call: &AskedCall) -> String {
    let paths = call.paths.iter().map(|path| path.path.as_str()).filter(|path| !call.title.contains(path));
    let named = || [call.title.as_str()].into_iter().chain(paths).collect::<Vec<_>>().join(" ");
    clip(&mask_patterns(call.command.clone().unwrap_or_else(named).trim()), SUMMARY_CHARS)
}
