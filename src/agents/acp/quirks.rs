//! What particular agents need or say beyond the protocol.

use agent_client_protocol::Error;
use serde_json::Value;
use tokio::process::Command;

use super::{
    ToolCall,
    client::{Connection, Session, SessionSetup},
};
use crate::{
    agents::{AgentOptions, PageTools, ToolEffect, Turn, claude, codex, codex_transcript, events::text, opencode},
    protocol::{SettingCategory, ToolKind, ToolStatus},
};

/// The name of the server that `aiti setup` adds to an agent's configuration.
pub const SETUP_SERVER_NAME: &str = "aiti";
/// The title of the question with which `pi-conversation.js` asks for a permission.
pub const PI_QUESTION_TITLE: &str = "aiti: permission";
/// How `pi-conversation.js` begins its notice of a model error.
pub const PI_ERROR_PREFIX: &str = "Model error: ";

/// The protocol cannot confine an agent that does not ask. An agent says who it is only once it runs, so each gets the
/// settings of all that take theirs from the environment.
pub fn configure_for_task(options: &AgentOptions, command: &mut Command) -> anyhow::Result<()> {
    codex::set_acp_mode(options, command);
    opencode::configure(options, command)
}

pub async fn open_task_session(
    connection: &Connection,
    agent_name: &str,
    options: &AgentOptions<'_>,
) -> anyhow::Result<Session> {
    let is_confined_claude = options.confined && agent_name.contains("claude");
    let meta = is_confined_claude.then(|| claude::acp_session_meta(options)).transpose()?.map(Value::Object);
    let session =
        connection.new_session(&SessionSetup { cwd: options.runner.folder, mcp_servers: Vec::new(), meta }).await?;
    if options.confined {
        enter_asking_mode(&session, agent_name).await?;
    }
    Ok(session)
}

/// claude-agent-acp and Gemini CLI take their first mode from the project's settings, and only in `default` do they ask.
pub async fn enter_asking_mode(session: &Session, agent_name: &str) -> Result<(), Error> {
    match session.setting(SettingCategory::Mode) {
        Some(mode) if mode.value != "default" && ["claude", "gemini"].iter().any(|name| agent_name.contains(name)) => {
            session.change_setting(&mode.id, "default").await
        }
        _ => Ok(()),
    }
}

/// A session of codex-acp is a thread of codex, and so has a transcript.
pub async fn read_transcript(agent_name: &str, session_id: &str, options: &AgentOptions<'_>, turn: &mut Turn) {
    codex::read_transcript(options, agent_name.contains("codex").then_some(session_id), turn).await;
}

/// codex-acp and pi-acp end a turn normally after a model error, which only such an update tells of.
pub fn is_model_error(update: &Value) -> bool {
    let meta = &update["_meta"];
    meta["codex"]["threadStatus"]["type"] == "systemError"
        || (meta["piAcp"]["notify"]["level"] == "error"
            && text(&update["content"]["text"]).starts_with(PI_ERROR_PREFIX))
}

/// What a call was for, if opencode failed it by a rule without asking.
pub fn refused_unasked(call: &ToolCall) -> Option<String> {
    (call.status == ToolStatus::Failed && opencode::is_refusal(&call.output))
        .then(|| format!("{} {}", call.title, text(&call.input["filePath"])))
}

/// codex-acp gives a patch as its changes by path, and opencode as its text.
pub fn patched_paths(call: &ToolCall) -> impl Iterator<Item = &str> {
    codex_transcript::changed_paths(&call.input["changes"]).chain(opencode::patched_paths(&call.input))
}

/// codex-acp gives an MCP server's answer outside the call's content.
pub fn unlisted_output(update: &Value) -> Option<&str> {
    let raw = &update["rawOutput"];
    [raw, &raw["result"]["content"][0]["text"], &raw["error"]["message"]].into_iter().find_map(Value::as_str)
}

/// codex-acp and pi-acp give a command's output in pieces, as if to a terminal.
pub fn more_output(update: &Value) -> Option<&str> {
    ["terminal_output", "terminal_output_delta"].into_iter().find_map(|key| update["_meta"][key]["data"].as_str())
}

/// pi-acp sends this text again as a message, which would pass for the start of its first answer.
pub fn banner(opened: &Value) -> Option<&str> {
    opened["_meta"]["piAcp"]["startupInfo"].as_str()
}

/// pi knows no permissions, so its extension asks a question that holds the call.
pub fn call_behind_question(call: &Value) -> Option<Value> {
    let question = &call["rawInput"];
    let is_ours = text(&call["toolCallId"]).starts_with("pi-ui-") && question["title"] == PI_QUESTION_TITLE;
    is_ours.then(|| serde_json::from_str(text(&question["message"])).ok())?
}

/// The protocol does not say which MCP server a call goes to. Where an agent says so beyond it, that decides, since
/// the model can choose some titles.
pub fn page_tool(call: &ToolCall) -> Option<&str> {
    let (gemini, claude) = (&call.meta["gemini-cli"]["mcp"], &call.meta["claudeCode"]["toolName"]);
    let could_be_mcp =
        matches!(call.kind, ToolKind::Other | ToolKind::Read) && call.locations.is_empty() && call.edits.is_empty();
    let tool = if call.meta["is_mcp_tool_call"] == true {
        [PageTools::SERVER_NAME, SETUP_SERVER_NAME]
            .contains(&text(&call.input["server"]))
            .then(|| text(&call.input["tool"]))?
    } else if gemini.is_object() {
        (gemini["server_name"] == SETUP_SERVER_NAME).then(|| text(&gemini["tool_name"]))?
    } else {
        let name = claude.as_str().or(could_be_mcp.then_some(&call.title))?;
        let name = ["mcp__", "mcp_", "mcp."].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
        let after = |server: &str, separators: &[&str]| {
            separators.iter().find_map(|separator| name.strip_prefix(server)?.strip_prefix(separator))
        };
        // `aiti_` and `aiti-` may begin another server's name.
        after(PageTools::SERVER_NAME, &["__", "_", ".", "/", "-", ": "])
            .or_else(|| after(SETUP_SERVER_NAME, &["__", ".", "/", ": "]))?
    };
    Some(tool).filter(|tool| !tool.is_empty() && tool.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'))
}

/// opencode sends no plan. It keeps one with a tool, whose items have the shape of a plan's entries.
pub fn plan_entries(call: &ToolCall) -> Option<impl Iterator<Item = &Value>> {
    let todos = call.input["todos"].as_array().filter(|_| call.status == ToolStatus::Completed)?;
    Some(todos.iter().filter(|todo| todo["status"] != "cancelled"))
}

/// The effect of a call whose kind or paths would mislead.
pub fn effect_of(call: &ToolCall) -> Option<ToolEffect> {
    let input = &call.input;
    match call.kind {
        // claude-agent-acp and opencode call a subagent `think`, and opencode does not show its calls.
        _ if input["subagent_type"].is_string() => Some(ToolEffect::Unknown),
        _ if input["todos"].is_array() => Some(ToolEffect::Nothing),
        ToolKind::Edit | ToolKind::Delete | ToolKind::Move if input["patchText"].is_string() => {
            Some(ToolEffect::editing(opencode::patched_paths(input)))
        }
        _ => None,
    }
}
