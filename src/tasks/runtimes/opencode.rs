//! opencode. It may edit the workspace, and has no shell and no web.

use serde_json::{Value, json};
use tokio::process::Command;

use super::{Job, PageTools, Verdict, confined, opencode_rules, text, tool_calls::Effect};
use crate::tasks::{Report, log::Log, reported_edits::UnseenWriter};

/// The confinement and the page's tools, added to what the user's environment says.
pub fn configure(job: &Job, command: &mut Command) -> anyhow::Result<()> {
    let own = std::env::var("OPENCODE_CONFIG_CONTENT").ok().and_then(|own| serde_json::from_str::<Value>(&own).ok());
    let mut config =
        own.filter(|own| own.is_object() && own.get("mcp").is_none_or(Value::is_object)).unwrap_or(json!({}));
    if confined() {
        let rules = opencode_rules::permissions(job)?;
        // A project's own settings could overrule these. Ignoring them drops its AGENTS.md too, so that is named again.
        command.env("OPENCODE_PERMISSION", rules.to_string()).env("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
        let mut instructions = config["instructions"].as_array().cloned().unwrap_or_default();
        let notes = job.project_folders().into_iter().map(|folder| folder.join("AGENTS.md"));
        instructions.extend(notes.filter(|path| path.is_file()).map(|path| path.to_string_lossy().into()));
        config["instructions"] = instructions.into();
    }
    if let Some(tools) = PageTools::reachable(job.log) {
        let headers = json!({ "Authorization": format!("Bearer {{env:{}}}", PageTools::TOKEN) });
        let timeout = PageTools::PATIENCE_SECONDS * 1000;
        config["mcp"][PageTools::SERVER] =
            json!({ "type": "remote", "url": tools.url, "oauth": false, "headers": headers, "timeout": timeout });
    }
    command.env("OPENCODE_CONFIG_CONTENT", config.to_string());
    Ok(())
}

/// Whether a tool's error says that a rule or an unanswered question stopped it.
pub fn is_refusal(error: &str) -> bool {
    ["rejected permission", "rule which prevents you"].iter().any(|words| error.contains(words))
}

pub async fn run(job: &Job<'_>, report: &mut Report) -> anyhow::Result<()> {
    let mut command = job.command("opencode")?;
    // Without a title, opencode asks the model for one.
    command.args(["run", "--format", "json", "--title", &job.task.id]);
    if !confined() {
        command.arg("--auto");
    }
    configure(job, &mut command)?;
    let outcome = job.follow("opencode", command, &job.prompt_with_instructions(), report, read_event).await;
    // opencode reports a call only when it is over, so one that was stopped has said nothing of its last.
    if report.exit_code.is_none_or(|code| !(0..=1).contains(&code)) {
        report.reported_edits.note_unseen(UnseenWriter::MissingEvents);
    }
    outcome
}

/// A call of `apply_patch`, which opencode gives some models in place of `edit` and `write`.
pub fn effect_of_patch(input: &Value) -> Effect {
    let headers = ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];
    let lines = text(&input["patchText"]).lines();
    Effect::editing(lines.filter_map(|line| headers.iter().find_map(|header| line.strip_prefix(header))).map(str::trim))
}

fn effect_of(tool: &str, input: &Value) -> Effect {
    match tool {
        "edit" | "multiedit" | "write" => Effect::editing([text(&input["filePath"])]),
        "apply_patch" => effect_of_patch(input),
        "read" | "glob" | "grep" | "list" | "skill" | "todowrite" | "webfetch" | "websearch" | "invalid" => {
            Effect::Nothing
        }
        "bash" => Effect::of_shell_command(text(&input["command"])),
        other => Effect::of_other_tool(other),
    }
}

fn read_event(event: &Value, verdict: &mut Verdict, log: &Log) {
    let part = &event["part"];
    match text(&event["type"]) {
        "text" => {
            verdict.answer = text(&part["text"]).into();
            log.line(&verdict.answer);
        }
        "tool_use" => {
            let action = format!("{} {}", text(&part["tool"]), text(&part["state"]["input"]["filePath"]));
            log.action(&action);
            // Some providers give no reason for a step that calls a tool.
            verdict.broken_steps = 0;
            let id = text(&part["id"]);
            verdict.calls.started(id, effect_of(text(&part["tool"]), &part["state"]["input"]));
            if part["state"]["status"] == "error" {
                verdict.calls.failed(id);
            }
            if is_refusal(text(&part["state"]["error"])) {
                verdict.calls.never_ran(id);
                verdict.refused = Some(action);
            }
        }
        "step_finish" => {
            verdict.finished = part["reason"] == "stop";
            verdict.broken_steps = if part["reason"] == "unknown" { verdict.broken_steps + 1 } else { 0 };
        }
        "error" => {
            let error = &event["error"];
            verdict.error = Some(error["data"]["message"].as_str().map_or_else(|| error.to_string(), str::to_owned));
        }
        _ => {}
    }
}
