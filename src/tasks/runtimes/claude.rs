//! Claude Code in print mode. It may edit the workspace, and has no shell and no web.

use serde_json::{Map, Value, json};

use super::{Job, PageTools, Verdict, claude_instructions, claude_rules, confined, text, tool_calls::Effect};
use crate::tasks::{Report, log::Log, task::given};

pub async fn run(job: &Job<'_>, report: &mut Report) -> anyhow::Result<()> {
    let mut command = job.command("claude")?;
    command.args(["-p", "--output-format", "stream-json", "--verbose"]);
    let mut system: Vec<_> = given(&job.task.system_prompt).map(str::to_owned).into_iter().collect();
    if confined() {
        command.args(["--permission-mode", "acceptEdits", "--tools", &claude_rules::TOOLS.join(",")]);
        command.args(["--disallowedTools", "Bash,PowerShell,WebFetch,WebSearch,Edit(./.mosaic/**)"]);
        // Print mode trusts a project's hooks unasked. Ignoring its settings drops its rules and instructions too.
        let settings = job.private_file("settings.json", &claude_rules::settings(job)?.to_string())?;
        command.args(["--setting-sources", "user", "--settings"]).arg(settings);
        system.extend(claude_instructions::gather(job)?);
    } else {
        command.arg("--dangerously-skip-permissions");
    }
    if !system.is_empty() {
        command.arg("--append-system-prompt-file").arg(job.private_file("system.md", &system.join("\n\n"))?);
    }
    if let Some(tools) = PageTools::reachable(job.log) {
        let headers = json!({ "Authorization": format!("Bearer {}", tools.token) });
        let server = json!({ "type": "http", "url": tools.url, "headers": headers, "timeout": PageTools::PATIENCE_SECONDS * 1000 });
        let config = json!({ "mcpServers": { PageTools::SERVER: server } });
        command.arg("--mcp-config").arg(job.private_file("mcp.json", &config.to_string())?);
        command.args(["--strict-mcp-config", "--allowedTools", &format!("mcp__{}", PageTools::SERVER)]);
    }
    job.follow("claude", command, job.prompt, report, read_event).await
}

/// The same confinement for claude-agent-acp, as the `_meta` of its new session.
pub fn acp_session_meta(job: &Job) -> anyhow::Result<Map<String, Value>> {
    let options =
        json!({ "tools": claude_rules::TOOLS, "settingSources": ["user"], "settings": claude_rules::settings(job)? });
    let instructions = claude_instructions::gather(job)?.unwrap_or_default();
    Ok(Map::from_iter([
        ("claudeCode".into(), json!({ "options": options })),
        ("systemPrompt".into(), json!({ "append": instructions })),
    ]))
}

fn effect_of(tool: &str, input: &Value) -> Effect {
    match tool {
        "Edit" | "MultiEdit" | "Write" => Effect::editing([text(&input["file_path"])]),
        "NotebookEdit" => Effect::editing([text(&input["notebook_path"])]),
        "Read" | "Glob" | "Grep" | "TodoWrite" | "ToolSearch" | "WebFetch" | "WebSearch" => Effect::Nothing,
        "Bash" => Effect::of_shell_command(text(&input["command"])),
        other => Effect::of_other_tool(other),
    }
}

fn read_event(event: &Value, verdict: &mut Verdict, log: &Log) {
    match text(&event["type"]) {
        "assistant" => {
            for part in event["message"]["content"].as_array().into_iter().flatten() {
                match text(&part["type"]) {
                    "text" => log.line(text(&part["text"])),
                    "tool_use" => {
                        log.action(&format!("{} {}", text(&part["name"]), text(&part["input"]["file_path"])));
                        verdict.calls.started(text(&part["id"]), effect_of(text(&part["name"]), &part["input"]));
                    }
                    _ => {}
                }
            }
        }
        "user" => {
            let results = event["message"]["content"].as_array().into_iter().flatten();
            for result in results.filter(|result| result["is_error"] == true) {
                verdict.calls.failed(text(&result["tool_use_id"]));
            }
        }
        "result" => {
            verdict.answer = text(&event["result"]).into();
            verdict.finished = event["subtype"] == "success" && event["is_error"] != true;
            if !verdict.finished {
                let causes = [&event["result"], &event["errors"][0], &event["subtype"]];
                verdict.error = causes.into_iter().map(text).find(|cause| !cause.is_empty()).map(str::to_owned);
            }
            let denials = event["permission_denials"].as_array().map_or(&[][..], Vec::as_slice);
            denials.iter().for_each(|denial| verdict.calls.never_ran(text(&denial["tool_use_id"])));
            let denial = denials.first();
            verdict.refused = denial.map(|denial| format!("{} {}", text(&denial["tool_name"]), denial["tool_input"]));
        }
        _ => {}
    }
}
