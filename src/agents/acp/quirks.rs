//! What codex-acp, claude-agent-acp and opencode need or say beyond the protocol.

use serde_json::Value;
use tokio::process::Command;

use super::client::{Connection, Session};
use crate::agents::{AgentOptions, ToolEffect, Turn, claude, codex, codex_transcript, events::text, opencode};

/// The protocol cannot confine an agent that does not ask. An agent says who it is only once it runs, so each gets the
/// settings of all that take theirs from the environment.
pub fn configure(options: &AgentOptions, command: &mut Command) -> anyhow::Result<()> {
    codex::set_acp_mode(options, command);
    opencode::configure(options, command)
}

pub async fn open_session(
    connection: &Connection,
    agent_name: &str,
    options: &AgentOptions<'_>,
) -> anyhow::Result<Session> {
    if !(options.confined && agent_name.contains("claude")) {
        return connection.new_session(options.runner.folder, None).await;
    }
    let session = connection.new_session(options.runner.folder, Some(claude::acp_session_meta(options)?)).await?;
    // claude-agent-acp takes its first mode from the project's settings, and only in `default` does it ask.
    session.set_first_mode("default").await?;
    Ok(session)
}

/// A session of codex-acp is a thread of codex, and so has a transcript.
pub async fn read_transcript(agent_name: &str, session_id: &str, options: &AgentOptions<'_>, turn: &mut Turn) {
    codex::read_transcript(options, agent_name.contains("codex").then_some(session_id), turn).await;
}

/// codex-acp ends a turn normally after a model error, and says so only in such an update.
pub fn is_model_error(update: &Value) -> bool {
    update["sessionUpdate"] == "session_info_update"
        && update["_meta"]["codex"]["threadStatus"]["type"] == "systemError"
}

/// What a call was for, if opencode failed it by a rule without asking.
pub fn refused_unasked(call: &Value) -> Option<String> {
    (call["status"] == "failed" && opencode::is_refusal(&call["content"].to_string()))
        .then(|| format!("{} {}", text(&call["title"]), text(&call["rawInput"]["filePath"])))
}

/// codex-acp gives a patch as its changes by path.
pub fn patched_paths(call: &Value) -> impl Iterator<Item = &str> {
    codex_transcript::changed_paths(&call["rawInput"]["changes"])
}

/// The effect of a call whose kind or paths would mislead.
pub fn effect_of(call: &Value) -> Option<ToolEffect> {
    let input = &call["rawInput"];
    match text(&call["kind"]) {
        // claude-agent-acp and opencode call a subagent `think`, and opencode does not show its calls.
        _ if input["subagent_type"].is_string() => Some(ToolEffect::Unknown),
        _ if input["todos"].is_array() => Some(ToolEffect::Nothing),
        "edit" | "delete" | "move" if input["patchText"].is_string() => Some(opencode::effect_of_patch(input)),
        _ => None,
    }
}
