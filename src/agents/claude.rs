//! Claude Code in print mode. It may edit the workspace, and has no shell and no web.

use serde_json::{Map, Value, json};

use super::{
    AgentOptions, Log, PageTools, ToolEffect, Turn, claude_instructions, claude_rules,
    events::{follow_events, text},
};
use crate::process::Exit;

pub async fn run(options: &AgentOptions<'_>, prompt: &str, turn: &mut Turn) -> anyhow::Result<Exit> {
    let mut command = options.runner.command("claude")?;
    command.args(["-p", "--output-format", "stream-json", "--verbose"]);
    let mut system: Vec<_> = options.system_prompt.map(str::to_owned).into_iter().collect();
    if options.confined {
        command.args(["--permission-mode", "acceptEdits", "--tools", &claude_rules::TOOLS.join(",")]);
        command.args(["--disallowedTools", "Bash,PowerShell,WebFetch,WebSearch,Edit(./.mosaic/**)"]);
        // Print mode trusts a project's hooks unasked. Ignoring its settings drops its rules and instructions too.
        let settings = options.private_file("settings.json", &claude_rules::settings(options)?.to_string())?;
        command.args(["--setting-sources", "user", "--settings"]).arg(settings);
        system.extend(claude_instructions::gather(options)?);
    } else {
        command.arg("--dangerously-skip-permissions");
    }
    if !system.is_empty() {
        command.arg("--append-system-prompt-file").arg(options.private_file("system.md", &system.join("\n\n"))?);
    }
    if let Some(tools) = options.page_tools {
        let headers = json!({ "Authorization": format!("Bearer {}", tools.token) });
        let server = json!({ "type": "http", "url": tools.url, "headers": headers, "timeout": PageTools::CALL_TIMEOUT_SECONDS * 1000 });
        let config = json!({ "mcpServers": { PageTools::SERVER_NAME: server } });
        command.arg("--mcp-config").arg(options.private_file("mcp.json", &config.to_string())?);
        command.args(["--strict-mcp-config", "--allowedTools", &format!("mcp__{}", PageTools::SERVER_NAME)]);
    }
    follow_events(options, "claude", command, prompt, turn, read_event).await
}

/// The same confinement for claude-agent-acp, as the `_meta` of its new session.
pub fn acp_session_meta(options: &AgentOptions) -> anyhow::Result<Map<String, Value>> {
    let restrictions = json!({ "tools": claude_rules::TOOLS, "settingSources": ["user"], "settings": claude_rules::settings(options)? });
    let instructions = claude_instructions::gather(options)?.unwrap_or_default();
    Ok(Map::from_iter([
        ("claudeCode".into(), json!({ "options": restrictions })),
        ("systemPrompt".into(), json!({ "append": instructions })),
    ]))
}

fn effect_of(tool: &str, input: &Value) -> ToolEffect {
    match tool {
        "Edit" | "MultiEdit" | "Write" => ToolEffect::editing([text(&input["file_path"])]),
        "NotebookEdit" => ToolEffect::editing([text(&input["notebook_path"])]),
        "Read" | "Glob" | "Grep" | "TodoWrite" | "ToolSearch" | "WebFetch" | "WebSearch" => ToolEffect::Nothing,
        "Bash" => ToolEffect::of_shell_command(text(&input["command"])),
        other => ToolEffect::of_other_tool(other),
    }
}

fn read_event(event: &Value, turn: &mut Turn, log: &dyn Log) {
    match text(&event["type"]) {
        "assistant" => {
            for part in event["message"]["content"].as_array().into_iter().flatten() {
                match text(&part["type"]) {
                    "text" => log.line(text(&part["text"])),
                    "tool_use" => {
                        log.action(&format!("{} {}", text(&part["name"]), text(&part["input"]["file_path"])));
                        turn.calls.started(text(&part["id"]), effect_of(text(&part["name"]), &part["input"]));
                    }
                    _ => {}
                }
            }
        }
        "user" => {
            let results = event["message"]["content"].as_array().into_iter().flatten();
            for result in results.filter(|result| result["is_error"] == true) {
                turn.calls.failed(text(&result["tool_use_id"]));
            }
        }
        "result" => {
            turn.answer = text(&event["result"]).into();
            turn.finished = event["subtype"] == "success" && event["is_error"] != true;
            if !turn.finished {
                let causes = [&event["result"], &event["errors"][0], &event["subtype"]];
                turn.error = causes.into_iter().map(text).find(|cause| !cause.is_empty()).map(str::to_owned);
            }
            let denials = event["permission_denials"].as_array().map_or(&[][..], Vec::as_slice);
            denials.iter().for_each(|denial| turn.calls.never_ran(text(&denial["tool_use_id"])));
            let denial = denials.first();
            turn.refused = denial.map(|denial| format!("{} {}", text(&denial["tool_name"]), denial["tool_input"]));
        }
        _ => {}
    }
}
