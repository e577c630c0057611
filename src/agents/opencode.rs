//! opencode. It may edit the workspace, and has no shell and no web.

use serde_json::{Value, json};
use tokio::process::Command;

use super::{
    AgentOptions, Log, PageTools, ToolEffect, Turn,
    events::{follow_events, text},
    opencode_rules,
};
use crate::process::{Environment, Exit};

/// The user's own `OPENCODE_CONFIG_CONTENT`, to which aiti adds.
pub fn inline_config(environment: &Environment) -> Value {
    let own = environment.text("OPENCODE_CONFIG_CONTENT").and_then(|own| serde_json::from_str::<Value>(own).ok());
    own.filter(|own| own.is_object() && own.get("mcp").is_none_or(Value::is_object)).unwrap_or(json!({}))
}

/// The confinement and the page's tools, added to what the user's environment says.
pub fn configure(options: &AgentOptions, command: &mut Command) -> anyhow::Result<()> {
    let mut config = inline_config(options.runner.environment);
    if options.confined {
        let rules = opencode_rules::permissions(options)?;
        // A project's own settings could overrule these. Ignoring them drops its AGENTS.md too, so that is named again.
        command.env("OPENCODE_PERMISSION", rules.to_string()).env("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
        let mut instructions = config["instructions"].as_array().cloned().unwrap_or_default();
        let notes = options.project_folders().into_iter().map(|folder| folder.join("AGENTS.md"));
        instructions.extend(notes.filter(|path| path.is_file()).map(|path| path.to_string_lossy().into()));
        config["instructions"] = instructions.into();
    }
    if let Some(tools) = options.page_tools {
        command.env(PageTools::TOKEN_VARIABLE, &tools.token);
        let headers = json!({ "Authorization": format!("Bearer {{env:{}}}", PageTools::TOKEN_VARIABLE) });
        let timeout = PageTools::CALL_TIMEOUT_SECONDS * 1000;
        config["mcp"][PageTools::SERVER_NAME] =
            json!({ "type": "remote", "url": tools.url, "oauth": false, "headers": headers, "timeout": timeout });
    }
    command.env("OPENCODE_CONFIG_CONTENT", config.to_string());
    Ok(())
}

/// Whether a tool's error says that a rule or an unanswered question stopped it.
pub fn is_refusal(error: &str) -> bool {
    ["rejected permission", "rule which prevents you"].iter().any(|words| error.contains(words))
}

pub async fn run(options: &AgentOptions<'_>, prompt: &str, turn: &mut Turn) -> anyhow::Result<Exit> {
    let mut command = options.runner.command("opencode")?;
    // Without a title, opencode asks the model for one.
    command.args(["run", "--format", "json", "--title", options.title]);
    if !options.confined {
        command.arg("--auto");
    }
    configure(options, &mut command)?;
    let exit = follow_events(options, "opencode", command, &options.with_system_prompt(prompt), turn, read_event).await;
    // opencode reports a call only when it is over, so one that was stopped has said nothing of its last.
    if !matches!(exit, Ok(Exit { code: 0 | 1, .. })) {
        turn.calls.note_gap();
    }
    exit
}

/// The paths in a call of `apply_patch`, which opencode gives some models in place of `edit` and `write`.
pub fn patched_paths(input: &Value) -> impl Iterator<Item = &str> {
    let headers = ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];
    let lines = text(&input["patchText"]).lines();
    lines.filter_map(move |line| headers.iter().find_map(|header| line.strip_prefix(header))).map(str::trim)
}

fn effect_of(tool: &str, input: &Value) -> ToolEffect {
    match tool {
        "edit" | "multiedit" | "write" => ToolEffect::editing([text(&input["filePath"])]),
        "apply_patch" => ToolEffect::editing(patched_paths(input)),
        "read" | "glob" | "grep" | "list" | "skill" | "todowrite" | "webfetch" | "websearch" | "invalid" => {
            ToolEffect::Nothing
        }
        "bash" => ToolEffect::of_shell_command(text(&input["command"])),
        other => ToolEffect::of_other_tool(other),
    }
}

fn read_event(event: &Value, turn: &mut Turn, log: &dyn Log) {
    let part = &event["part"];
    match text(&event["type"]) {
        "text" => {
            turn.answer = text(&part["text"]).into();
            log.line(&turn.answer);
        }
        "tool_use" => {
            let action = format!("{} {}", text(&part["tool"]), text(&part["state"]["input"]["filePath"]));
            log.action(&action);
            // Some providers give no reason for a step that calls a tool.
            turn.broken_steps = 0;
            let id = text(&part["id"]);
            turn.calls.started(id, effect_of(text(&part["tool"]), &part["state"]["input"]));
            if part["state"]["status"] == "error" {
                turn.calls.failed(id);
            }
            if is_refusal(text(&part["state"]["error"])) {
                turn.calls.never_ran(id);
                turn.refused = Some(action);
            }
        }
        "step_finish" => {
            turn.finished = part["reason"] == "stop";
            turn.broken_steps = if part["reason"] == "unknown" { turn.broken_steps + 1 } else { 0 };
        }
        "error" => {
            let error = &event["error"];
            turn.error = Some(error["data"]["message"].as_str().map_or_else(|| error.to_string(), str::to_owned));
        }
        _ => {}
    }
}
