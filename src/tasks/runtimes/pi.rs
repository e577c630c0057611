//! The pi coding agent. It has no sandbox, so it gets no shell, and an extension keeps its edits in the workspace.

use serde_json::{Value, json};

use super::{
    Job, PageTools, Verdict,
    bounds::{Bounds, PROTECTED_NAME_PATTERN},
    confined, text,
    tool_calls::Effect,
};
use crate::tasks::{Report, log::Log, task::given};

const EXTENSION: &str = include_str!("pi-extension.js");
/// How the extension's refusal begins.
const REFUSAL: &str = "Outside the task's workspace";

pub async fn run(job: &Job<'_>, report: &mut Report) -> anyhow::Result<()> {
    let mut command = job.command("pi")?;
    command.args(["--mode", "json", "--no-session", "--no-approve"]);
    if confined() {
        command.args(["--tools", &format!("read,edit,write,grep,find,ls,mcp__{}__*", PageTools::SERVER)]);
    }
    if let Some(system) = given(&job.task.system_prompt) {
        command.arg("--append-system-prompt").arg(job.private_file("system.md", system)?);
    }
    let server = PageTools::reachable(job.log).map(|tools| {
        let headers = json!({ "Authorization": format!("Bearer {}", tools.token) });
        json!({ "url": tools.url, "headers": headers, "exposure": "direct", "timeout": PageTools::PATIENCE_SECONDS })
    });
    let folders = Bounds::of(job).protected_folders;
    let settings = json!({
        "refusal": confined().then_some(REFUSAL),
        "protectedName": PROTECTED_NAME_PATTERN,
        "protectedFolders": folders.iter().map(|folder| folder.to_string_lossy()).collect::<Vec<_>>(),
        "serverName": PageTools::SERVER,
        "server": server,
    });
    job.private_file("pi-settings.json", &settings.to_string())?;
    command.arg("--extension").arg(job.private_file("pi-extension.js", EXTENSION)?);
    job.follow("pi", command, job.prompt, report, read_event).await
}

fn effect_of(tool: &str, arguments: &Value) -> Effect {
    let path = text(&arguments["path"]);
    match tool {
        // pi gives these beginnings a meaning of its own.
        "edit" | "write" if path.starts_with(['~', '@']) || path.starts_with("file:") => Effect::editing([]),
        "edit" | "write" => Effect::editing([path]),
        "read" | "grep" | "find" | "ls" => Effect::Nothing,
        "bash" => Effect::of_shell_command(text(&arguments["command"])),
        other => Effect::of_other_tool(other),
    }
}

fn read_event(event: &Value, verdict: &mut Verdict, log: &Log) {
    let message = &event["message"];
    match text(&event["type"]) {
        "message_update" if event["assistantMessageEvent"]["type"] == "text_delta" => {
            log.stream(text(&event["assistantMessageEvent"]["delta"]));
        }
        "tool_execution_start" => {
            log.action(&format!("{} {}", text(&event["toolName"]), text(&event["args"]["path"])));
            verdict.calls.started(text(&event["toolCallId"]), effect_of(text(&event["toolName"]), &event["args"]));
        }
        "tool_execution_end" if event["isError"] == true => {
            let complaint = text(&event["result"]["content"][0]["text"]);
            log.action(complaint);
            verdict.calls.failed(text(&event["toolCallId"]));
            if complaint.starts_with(REFUSAL) {
                verdict.calls.never_ran(text(&event["toolCallId"]));
                verdict.refused = Some(complaint.into());
            }
        }
        // The last one decides, since pi retries after an error.
        "message_end" if message["role"] == "assistant" => {
            verdict.answer =
                message["content"].as_array().into_iter().flatten().map(|part| text(&part["text"])).collect();
            verdict.finished = message["stopReason"] == "stop";
            verdict.error = match text(&message["stopReason"]) {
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
