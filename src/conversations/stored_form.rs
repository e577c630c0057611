//! What the database may hold of a turn. A cockpit that watches it live gets it whole.

use std::collections::HashMap;

use crate::{
    hub::{Hub, turns::TurnRows},
    limits,
    protocol::{AgentFailure, Message, ToolKind, Turn, TurnCall, TurnContent, TurnItem, TurnOutcome},
    redact::mask_credentials,
};

pub(super) fn header(mut turn: Turn) -> Turn {
    if let TurnOutcome::Failed { failure: AgentFailure { message, output, .. } } = &mut turn.outcome {
        (*message, *output) = (mask_credentials(message), mask_credentials(output));
    }
    turn
}

/// An unknown agent may name aiti's tools in any way, and a guess is enough to withhold something.
fn page_tool_of(call: &TurnCall, tool_names: &[&str]) -> Option<String> {
    let named = || tool_names.iter().find(|name| call.tool_kind == ToolKind::Other && call.title.contains(**name));
    call.page_tool.clone().or_else(|| named().map(ToString::to_string))
}

pub(super) fn item(hub: &Hub, tool_names: &[&str], mut item: TurnItem) -> TurnItem {
    let mask = |text: &mut String| *text = hub.without_secrets(text);
    match &mut item.content {
        TurnContent::Text { text } => *text = mask_credentials(text),
        TurnContent::Thought { text } => mask(text),
        TurnContent::Plan { steps } => steps.iter_mut().for_each(|step| mask(&mut step.content)),
        TurnContent::Call(call) => match page_tool_of(call, tool_names) {
            // Only the log of tool calls knows which arguments are secret. Some agents repeat them in the title.
            Some(tool) => (call.title, call.input, call.output) = (tool, String::new(), String::new()),
            None => {
                let patches = call.edits.iter_mut().map(|edit| &mut edit.patch);
                [&mut call.title, &mut call.input, &mut call.output].into_iter().chain(patches).for_each(mask);
            }
        },
    }
    item
}

/// Gives each call of aiti's tools its redacted arguments and result, from the log of tool calls. Only their order
/// pairs the two, so a tool whose counts differ is left without.
pub(super) fn fill_page_calls(items: &mut [TurnItem], logged: &[Message]) {
    let mut details: HashMap<&str, Vec<_>> = HashMap::new();
    for row in logged {
        let tool = row.text.split(' ').next().unwrap_or_default();
        details.entry(tool).or_default().extend(row.detail.as_deref().and_then(|detail| detail.split_once('\n')));
    }
    for (tool, details) in details {
        let calls = items.iter_mut().filter_map(|item| match &mut item.content {
            TurnContent::Call(call) if call.title == tool => Some(call),
            _ => None,
        });
        let calls: Vec<_> = calls.collect();
        if calls.len() == details.len() {
            for (call, (input, output)) in calls.into_iter().zip(details) {
                (call.input, call.output) = (input.into(), output.into());
            }
        }
    }
}

pub(super) fn rows<'a>(turn: &Turn, contents: impl Iterator<Item = &'a TurnContent>) -> TurnRows {
    let words = contents.filter_map(|content| match content {
        TurnContent::Text { text } => Some(text.trim()).filter(|text| !text.is_empty()),
        _ => None,
    });
    let answer = mask_credentials(&words.collect::<Vec<_>>().join("\n\n"));
    let error = match &turn.outcome {
        TurnOutcome::Running | TurnOutcome::Done | TurnOutcome::Stopped => String::new(),
        TurnOutcome::CutOff => "This turn was cut off when the bridge ended. It was not run again.".into(),
        TurnOutcome::Refused => "The agent refused to go on. Reword the message.".into(),
        TurnOutcome::LimitReached => "The agent reached its limit for one turn. Tell it to continue.".into(),
        TurnOutcome::Failed { failure } => {
            mask_credentials(format!("{}\n\n{}", failure.message, failure.output).trim())
        }
    };
    TurnRows { answer: last_bytes(&answer, limits::MESSAGE_BYTES).into(), error }
}

/// An agent's conclusion comes last.
fn last_bytes(text: &str, limit: usize) -> &str {
    let start = (text.len().saturating_sub(limit)..text.len()).find(|index| text.is_char_boundary(*index));
    &text[start.unwrap_or(text.len())..]
}
