//! OpenAI's Codex CLI, in its own sandbox: it writes in the workspace and has no network.

use std::{collections::BTreeSet, path::Path};

use serde_json::Value;
use tokio::process::Command;

use super::{
    AgentOptions, Log, PageTools, ToolEffect, Turn,
    bounds::Bounds,
    codex_transcript::{Transcript, codex_home},
    events::{follow_events, text},
};
use crate::{
    files::read_bounded,
    limits,
    process::{Environment, Exit},
    text::quoted,
};

const CONFINEMENT: [&str; 6] = [
    r#"sandbox_mode="workspace-write""#,
    r#"approval_policy="never""#,
    "sandbox_workspace_write.network_access=false",
    "sandbox_workspace_write.writable_roots=[]",
    "sandbox_workspace_write.exclude_slash_tmp=true",
    // Keeps API keys from the commands that the model runs.
    r#"shell_environment_policy.inherit="core""#,
];

pub async fn run(options: &AgentOptions<'_>, prompt: &str, turn: &mut Turn) -> anyhow::Result<Exit> {
    let mut command = options.runner.command("codex")?;
    // Without the last setting, codex retries an unreachable model for ever.
    command.args(["exec", "--json", "--skip-git-repo-check", "-c", "features.unbounded_connection_retries=false"]);
    if options.confined {
        command.env("TMPDIR", options.scratch);
        command.args(permission_profile(options).iter().flat_map(|setting| ["-c", setting]));
        command.args(CONFINEMENT.iter().flat_map(|setting| ["-c", setting]));
    } else {
        command.arg("--dangerously-bypass-approvals-and-sandbox");
    }
    if let Some(tools) = options.page_tools {
        command.env(PageTools::TOKEN_VARIABLE, &tools.token).arg("-c").arg(format!(
            r#"mcp_servers.{}={{url={},bearer_token_env_var="{}",required=true,default_tools_approval_mode="approve",tool_timeout_sec={}}}"#,
            PageTools::SERVER_NAME,
            quoted(&tools.url),
            PageTools::TOKEN_VARIABLE,
            PageTools::CALL_TIMEOUT_SECONDS
        ));
        // The server that `aiti setup` adds would offer every tool a second time.
        if has_setting(options.runner.environment, ["mcp_servers", "aiti"]) {
            command.args(["-c", "mcp_servers.aiti.enabled=false"]);
        }
    }
    let (mut thread, mut moved_a_file) = (None, false);
    let read = |event: &Value, turn: &mut Turn, log: &dyn Log| match event["thread_id"].as_str() {
        Some(id) if event["type"] == "thread.started" => thread = Some(id.to_owned()),
        _ => {
            moved_a_file |= is_move(event, options.runner.folder);
            read_event(event, turn, log);
        }
    };
    let exit = follow_events(options, "codex", command, &options.with_system_prompt(prompt), turn, read).await;
    if !read_transcript(options, thread.as_deref(), turn).await && moved_a_file {
        turn.calls.note_gap();
    }
    exit
}

/// The same sandbox with the queue read-only, which only a permission profile can say. It outranks `sandbox_mode`
/// given in the same way, whereas `--sandbox` would switch it off.
fn permission_profile(options: &AgentOptions) -> [String; 2] {
    // A name that no configuration file can know, and so add rules to.
    let name = format!("aiti-{}", options.runner.run_id);
    let Bounds { workspace, protected_folders, .. } = options.bounds();
    // The queue's parent too, or it could be moved aside with the queue in it.
    let parent = Some(workspace.join(".mosaic")).filter(|folder| folder.is_dir() && !folder.is_symlink());
    // From the workspace, since codex takes a path with `[` or `*` in it for a pattern.
    let folders = protected_folders.iter().chain(&parent).filter_map(|folder| folder.strip_prefix(&workspace).ok());
    let rules: BTreeSet<_> = folders.map(|folder| format!(r#"{}="read""#, quoted(&folder.to_string_lossy()))).collect();
    let rules = Vec::from_iter(rules).join(",");
    let filesystem = format!(r#"{{":slash_tmp"="read",":workspace_roots"={{{rules}}}}}"#);
    [
        format!(r#"default_permissions="{name}""#),
        format!(r#"permissions.{name}={{extends=":workspace",filesystem={filesystem}}}"#),
    ]
}

/// Adds what only the thread's transcript says to the turn. Returns whether there is a transcript.
pub async fn read_transcript(options: &AgentOptions<'_>, thread: Option<&str>, turn: &mut Turn) -> bool {
    let Some(thread) = thread else { return false };
    let Some(Transcript { blocked, calls }) = Transcript::of(thread, options.runner.environment).await else {
        return false;
    };
    turn.transcript_calls = calls;
    turn.stopped_by_sandbox = blocked.filter(|_| options.confined);
    true
}

/// In `workspace-write`, codex-acp would write anywhere under /tmp unasked; in `read-only` it asks for each edit.
pub fn set_acp_mode(options: &AgentOptions, command: &mut Command) {
    command.env("INITIAL_AGENT_MODE", if options.confined { "read-only" } else { "agent-full-access" });
}

/// An event calls a move an update of the old path, and does not give the new one.
fn is_move(event: &Value, folder: &Path) -> bool {
    let mut changes = event["item"]["changes"].as_array().into_iter().flatten();
    event["type"] == "item.completed"
        && changes.any(|change| change["kind"] == "update" && !folder.join(text(&change["path"])).exists())
}

/// Whether a table of the user's `config.toml` has that key.
pub fn has_setting(environment: &Environment, [table, key]: [&str; 2]) -> bool {
    let read = || {
        let bytes = read_bounded(&codex_home(environment)?.join("config.toml"), limits::BODY_BYTES).ok()??;
        str::from_utf8(&bytes).ok()?.parse::<toml_edit::DocumentMut>().ok()
    };
    read().is_some_and(|config| config.get(table).is_some_and(|table| table.get(key).is_some()))
}

fn effect_of(item: &Value) -> ToolEffect {
    match text(&item["type"]) {
        "file_change" => {
            ToolEffect::editing(item["changes"].as_array().into_iter().flatten().map(|change| text(&change["path"])))
        }
        "command_execution" => ToolEffect::of_shell_command(text(&item["command"])),
        "mcp_tool_call" => ToolEffect::of_other_tool(text(&item["server"])),
        "" | "agent_message" | "reasoning" | "error" | "todo_list" | "web_search" => ToolEffect::Nothing,
        other => ToolEffect::of_other_tool(other),
    }
}

fn read_event(event: &Value, turn: &mut Turn, log: &dyn Log) {
    let item = &event["item"];
    turn.calls.started(text(&item["id"]), effect_of(item));
    match (text(&event["type"]), text(&item["type"])) {
        ("turn.completed", _) => turn.finished = true,
        ("turn.failed", _) => turn.error = Some(text(&event["error"]["message"]).into()),
        // These also carry mere warnings and retries.
        ("error", _) => log.line(text(&event["message"])),
        ("item.completed", "error") => log.line(text(&item["message"])),
        ("item.completed", "agent_message") => {
            turn.answer = text(&item["text"]).into();
            log.line(&turn.answer);
        }
        ("item.started", "command_execution") => log.action(text(&item["command"])),
        ("item.started", "mcp_tool_call") => log.action(text(&item["tool"])),
        ("item.completed", "command_execution") if item["status"] == "declined" => {
            turn.calls.never_ran(text(&item["id"]));
            turn.refused = Some(text(&item["command"]).into());
        }
        ("item.completed", "file_change") => {
            for change in item["changes"].as_array().into_iter().flatten() {
                log.action(&format!("{} {}", text(&change["kind"]), text(&change["path"])));
            }
        }
        _ => {}
    }
}
