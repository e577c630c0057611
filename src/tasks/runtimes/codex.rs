//! OpenAI's Codex CLI, in its own sandbox: it writes in the workspace and has no network.

use std::{
    env,
    fs::{self, File},
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::{Job, PageTools, Verdict, confined, refusal, text};
use crate::{
    tasks::{Report, log::Log},
    text::quoted,
};

const CONFINEMENT: [&str; 5] = [
    r#"approval_policy="never""#,
    "sandbox_workspace_write.network_access=false",
    "sandbox_workspace_write.writable_roots=[]",
    "sandbox_workspace_write.exclude_slash_tmp=true",
    // Keeps API keys from the commands that the model runs.
    r#"shell_environment_policy.inherit="core""#,
];

/// What a command hears from the sandbox.
const SANDBOX_ERRORS: [&str; 2] = ["Read-only file system", "Operation not permitted"];

pub async fn run(job: &Job<'_>, report: &mut Report) -> anyhow::Result<()> {
    let mut command = job.command("codex")?;
    // Without the last setting, codex retries an unreachable model for ever.
    command.args(["exec", "--json", "--skip-git-repo-check", "-c", "features.unbounded_connection_retries=false"]);
    if confined() {
        command.args(["--sandbox", "workspace-write"]).env("TMPDIR", job.scratch);
        command.args(CONFINEMENT.iter().flat_map(|setting| ["-c", setting]));
    } else {
        command.arg("--dangerously-bypass-approvals-and-sandbox");
    }
    if let Some(tools) = PageTools::lent() {
        command.arg("-c").arg(format!(
            r#"mcp_servers.{}={{url={},bearer_token_env_var="{}",required=true,default_tools_approval_mode="approve",tool_timeout_sec={}}}"#,
            PageTools::SERVER,
            quoted(&tools.url),
            PageTools::TOKEN,
            PageTools::PATIENCE_SECONDS
        ));
        // The server that `aiti setup` adds would offer every tool a second time.
        if has_own_aiti_server() {
            command.args(["-c", "mcp_servers.aiti.enabled=false"]);
        }
    }
    let mut thread = None;
    let read = |event: &Value, verdict: &mut Verdict, log: &Log| match event["thread_id"].as_str() {
        Some(id) if event["type"] == "thread.started" => thread = Some(id.to_owned()),
        _ => read_event(event, verdict, log),
    };
    job.follow("codex", command, &job.prompt_with_instructions(), report, read).await?;
    report.blocked = thread.and_then(|thread| blocked(&thread));
    Ok(())
}

/// What the sandbox stopped in this thread, as a refusal.
pub fn blocked(thread: &str) -> Option<String> {
    confined().then(|| blocked_in(thread)).flatten().map(|what| refusal("codex", &what))
}

fn home() -> Option<PathBuf> {
    env::var_os("CODEX_HOME").map(PathBuf::from).or_else(|| Some(etcetera::home_dir().ok()?.join(".codex")))
}

/// A rejected patch has no event, nor has a command that the sandbox stops at once. Both are in the thread's transcript.
fn blocked_in(thread: &str) -> Option<String> {
    let transcript = File::open(find_newest_first(&home()?.join("sessions"), &format!("-{thread}.jsonl"))?).ok()?;
    BufReader::new(transcript).lines().map_while(Result::ok).find_map(|line| {
        let entry: Value = serde_json::from_str(&line).ok()?;
        let output = entry["payload"]["output"].as_str()?;
        let failed = output.contains("Process exited with code") && !output.contains("Process exited with code 0");
        let is_cause = |line: &&str| failed && SANDBOX_ERRORS.iter().any(|words| line.contains(words));
        let cause = if output.starts_with("patch rejected") { Some(output) } else { output.lines().find(is_cause) };
        cause.map(str::to_owned)
    })
}

/// Transcripts lie in folders named by year, month and day.
fn find_newest_first(folder: &Path, ending: &str) -> Option<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths.into_iter().rev().find_map(|path| {
        if path.to_string_lossy().ends_with(ending) { Some(path) } else { find_newest_first(&path, ending) }
    })
}

fn has_own_aiti_server() -> bool {
    let config = home()
        .and_then(|home| fs::read_to_string(home.join("config.toml")).ok()?.parse::<toml_edit::DocumentMut>().ok());
    config.is_some_and(|config| config.get("mcp_servers").is_some_and(|servers| servers.get("aiti").is_some()))
}

fn read_event(event: &Value, verdict: &mut Verdict, log: &Log) {
    let item = &event["item"];
    match (text(&event["type"]), text(&item["type"])) {
        ("turn.completed", _) => verdict.finished = true,
        ("turn.failed", _) => verdict.error = Some(text(&event["error"]["message"]).into()),
        // These also carry mere warnings and retries.
        ("error", _) => log.line(text(&event["message"])),
        ("item.completed", "error") => log.line(text(&item["message"])),
        ("item.completed", "agent_message") => {
            verdict.answer = text(&item["text"]).into();
            log.line(&verdict.answer);
        }
        ("item.started", "command_execution") => log.action(text(&item["command"])),
        ("item.started", "mcp_tool_call") => log.action(text(&item["tool"])),
        ("item.completed", "command_execution") if item["status"] == "declined" => {
            verdict.refused = Some(text(&item["command"]).into());
        }
        ("item.completed", "file_change") => {
            for change in item["changes"].as_array().into_iter().flatten() {
                log.action(&format!("{} {}", text(&change["kind"]), text(&change["path"])));
            }
        }
        _ => {}
    }
}
