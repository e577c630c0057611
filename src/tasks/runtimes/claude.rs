//! Claude Code in print mode. It may edit the workspace, and has no shell and no web.

use serde_json::{Value, json};

use super::{Job, PageTools, Verdict, confined, text};
use crate::tasks::{Report, log::Log, task::given};

pub async fn run(job: &Job<'_>, report: &mut Report) -> anyhow::Result<()> {
    let mut command = job.command("claude")?;
    command.args(["-p", "--output-format", "stream-json", "--verbose"]);
    let mut system: Vec<_> = given(&job.task.system_prompt).map(str::to_owned).into_iter().collect();
    if confined() {
        command.args([
            "--permission-mode",
            "acceptEdits",
            "--disallowedTools",
            "Bash,WebFetch,WebSearch,Edit(./.mosaic/**)",
        ]);
        // Print mode trusts a project's hooks unasked. Ignoring its settings drops its CLAUDE.md too.
        command.args(["--setting-sources", "user"]);
        system.extend(
            job.project_notes("CLAUDE.md").map(|path| format!("Read {} first, and follow it.", path.display())),
        );
    } else {
        command.arg("--dangerously-skip-permissions");
    }
    if !system.is_empty() {
        command.arg("--append-system-prompt-file").arg(job.private_file("system.md", &system.join("\n\n"))?);
    }
    if let Some(tools) = PageTools::lent() {
        let headers = json!({ "Authorization": format!("Bearer {}", tools.token) });
        let server = json!({ "type": "http", "url": tools.url, "headers": headers, "timeout": PageTools::PATIENCE_SECONDS * 1000 });
        let config = json!({ "mcpServers": { PageTools::SERVER: server } });
        command.arg("--mcp-config").arg(job.private_file("mcp.json", &config.to_string())?);
        command.args(["--strict-mcp-config", "--allowedTools", &format!("mcp__{}", PageTools::SERVER)]);
    }
    job.follow("claude", command, job.prompt, report, read_event).await
}

fn read_event(event: &Value, verdict: &mut Verdict, log: &Log) {
    match text(&event["type"]) {
        "assistant" => {
            for part in event["message"]["content"].as_array().into_iter().flatten() {
                match text(&part["type"]) {
                    "text" => log.line(text(&part["text"])),
                    "tool_use" => log.action(&format!("{} {}", text(&part["name"]), text(&part["input"]["file_path"]))),
                    _ => {}
                }
            }
        }
        "result" => {
            verdict.answer = text(&event["result"]).into();
            verdict.finished = event["subtype"] == "success" && event["is_error"] != true;
            if !verdict.finished {
                let causes = [&event["result"], &event["errors"][0], &event["subtype"]];
                verdict.error = causes.into_iter().map(text).find(|cause| !cause.is_empty()).map(str::to_owned);
            }
            let denial = event["permission_denials"].get(0);
            verdict.refused = denial.map(|denial| format!("{} {}", text(&denial["tool_name"]), denial["tool_input"]));
        }
        _ => {}
    }
}
