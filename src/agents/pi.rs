//! The pi coding agent. It has no sandbox, so it gets no shell, and an extension keeps its edits in the workspace.

use serde_json::{Value, json};

use super::{
    AgentOptions, Log, PageTools, ToolEffect, Turn,
    bounds::PROTECTED_NAME_PATTERN,
    events::{follow_events, text},
};
use crate::process::Exit;

const EXTENSION: &str = include_str!("pi-extension.js");
/// How the extension's refusal begins.
const REFUSAL: &str = "Outside the task's workspace";

pub async fn run(options: &AgentOptions<'_>, prompt: &str, turn: &mut Turn) -> anyhow::Result<Exit> {
    let mut command = options.runner.command("pi")?;
    command.args(["--mode", "json", "--no-session", "--no-approve"]);
    if options.confined {
        command.args(["--tools", &format!("read,edit,write,grep,find,ls,mcp__{}__*", PageTools::SERVER_NAME)]);
    }
    if let Some(system) = options.system_prompt {
        command.arg("--append-system-prompt").arg(options.private_file("system.md", system)?);
    }
    let folders = options.bounds().protected_folders;
    let settings = json!({
        "refusal": options.confined.then_some(REFUSAL),
        "protectedName": PROTECTED_NAME_PATTERN,
        "protectedFolders": folders.iter().map(|folder| folder.to_string_lossy()).collect::<Vec<_>>(),
        "serverName": PageTools::SERVER_NAME,
        "server": options.page_tools.map(mcp_server),
    });
    options.private_file("pi-settings.json", &settings.to_string())?;
    command.arg("--extension").arg(options.private_file("pi-extension.js", EXTENSION)?);
    follow_events(options, "pi", command, prompt, turn, read_event).await
}

/// The page's tools, as pi's extensions register a server.
pub fn mcp_server(tools: &PageTools) -> Value {
    let headers = json!({ "Authorization": format!("Bearer {}", tools.token) });
    json!({ "url": tools.url, "headers": headers, "exposure": "direct", "timeout": PageTools::CALL_TIMEOUT_SECONDS })
}

fn effect_of(tool: &str, arguments: &Value) -> ToolEffect {
    let path = text(&arguments["path"]);
    match tool {
        // pi gives these beginnings a meaning of its own.
        "edit" | "write" if path.starts_with(['~', '@']) || path.starts_with("file:") => ToolEffect::editing([]),
        "edit" | "write" => ToolEffect::editing([path]),
        "read" | "grep" | "find" | "ls" => ToolEffect::Nothing,
        "bash" => ToolEffect::of_shell_command(text(&arguments["command"])),
        other => ToolEffect::of_other_tool(other),
    }
}

fn read_event(event: &Value, turn: &mut Turn, log: &dyn Log) {
    let message = &event["message"];
    match text(&event["type"]) {
        "message_update" if event["assistantMessageEvent"]["type"] == "text_delta" => {
            log.stream(text(&event["assistantMessageEvent"]["delta"]));
        }
        "tool_execution_start" => {
            log.action(&format!("{} {}", text(&event["toolName"]), text(&event["args"]["path"])));
            turn.calls.started(text(&event["toolCallId"]), effect_of(text(&event["toolName"]), &event["args"]));
        }
        "tool_execution_end" if event["isError"] == true => {
            let complaint = text(&event["result"]["content"][0]["text"]);
            log.action(complaint);
            turn.calls.failed(text(&event["toolCallId"]));
            if complaint.starts_with(REFUSAL) {
                turn.calls.never_ran(text(&event["toolCallId"]));
                turn.refused = Some(complaint.into());
            }
        }
        // The last one decides, since pi retries after an error.
        "message_end" if message["role"] == "assistant" => {
            turn.answer = message["content"].as_array().into_iter().flatten().map(|part| text(&part["text"])).collect();
            turn.finished = message["stopReason"] == "stop";
            turn.error = match text(&message["stopReason"]) {
                "stop" | "toolUse" => None,
                other => Some(
                    message["errorMessage"]
                        .as_str()
                        .map_or_else(|| format!("it stopped for the reason `{other}`"), str::to_owned),
                ),
            };
        }
        _ => {}
    }
}
