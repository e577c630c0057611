//! opencode. It may edit the workspace, and has no shell and no web.

use serde_json::{Value, json};
use tokio::process::Command;

use super::{Job, PageTools, Verdict, confined, text};
use crate::tasks::{Report, log::Log};

pub fn confine(command: &mut Command) {
    command.env("OPENCODE_PERMISSION", r#"{"bash":"deny","webfetch":"deny","external_directory":"deny"}"#);
}

/// Whether a tool's error says that a rule or an unanswered question stopped it.
pub fn is_refusal(error: &str) -> bool {
    ["rejected permission", "rule which prevents you"].iter().any(|words| error.contains(words))
}

pub async fn run(job: &Job<'_>, report: &mut Report) -> anyhow::Result<()> {
    let mut command = job.command("opencode")?;
    // Without a title, opencode asks the model for one.
    command.args(["run", "--format", "json", "--title", &job.task.id]);
    if confined() {
        confine(&mut command);
    } else {
        command.arg("--auto");
    }
    if let Some(tools) = PageTools::lent() {
        let headers = json!({ "Authorization": format!("Bearer {{env:{}}}", PageTools::TOKEN) });
        let timeout = PageTools::PATIENCE_SECONDS * 1000;
        let server =
            json!({ "type": "remote", "url": tools.url, "oauth": false, "headers": headers, "timeout": timeout });
        let own =
            std::env::var("OPENCODE_CONFIG_CONTENT").ok().and_then(|own| serde_json::from_str::<Value>(&own).ok());
        let mut config =
            own.filter(|own| own.is_object() && own.get("mcp").is_none_or(Value::is_object)).unwrap_or_default();
        config["mcp"][PageTools::SERVER] = server;
        command.env("OPENCODE_CONFIG_CONTENT", config.to_string());
    }
    job.follow("opencode", command, &job.prompt_with_instructions(), report, read_event).await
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
            if is_refusal(text(&part["state"]["error"])) {
                verdict.refused = Some(action);
            }
        }
        "step_finish" => verdict.finished = part["reason"] == "stop",
        "error" => {
            let error = &event["error"];
            verdict.error = Some(error["data"]["message"].as_str().map_or_else(|| error.to_string(), str::to_owned));
        }
        _ => {}
    }
}
