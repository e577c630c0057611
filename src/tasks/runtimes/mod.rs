//! The programs that do a task's work, a file each. An agent is judged by its events, since several exit 0 on failure.

mod acp;
mod acp_calls;
mod bounds;
mod claude;
mod claude_instructions;
mod claude_rules;
mod codex;
mod codex_transcript;
pub(super) mod exec;
mod opencode;
mod opencode_rules;
mod pi;
mod read_only_command;
pub(super) mod template;
mod tool_calls;
mod verdict;

use std::{
    env,
    net::TcpStream,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, bail};
use serde_json::Value;
use tokio::process::Command;

use self::verdict::Verdict;
use super::{
    Dispatch, Queue, Report, Task,
    log::Log,
    login_shell::Environment,
    process::{Halt, Halted},
    task::given,
};
use crate::{
    files::{self, read_bounded},
    limits,
    text::{clip, mended_json},
};

pub const DEFAULT: &str = "codex";
/// Each is also the name of its program.
const AGENTS: [&str; 4] = ["codex", "claude", "pi", "opencode"];
/// opencode asks again without end, and each request is paid for.
const MOST_BROKEN_STEPS: u32 = 5;
const UNCONFINED: &str = "AITI_TASK_UNCONFINED";

/// One attempt at a task.
pub(super) struct Job<'a> {
    pub queue: &'a Queue,
    pub task: &'a Task,
    pub run_id: &'a str,
    pub folder: &'a Path,
    /// Private to the user, and removed when the task ends.
    pub scratch: &'a Path,
    pub prompt: &'a str,
    pub log: &'a Log<'a>,
    pub halt: &'a Halt,
}

/// The bridge's MCP endpoint, as lent to a task that the cockpit started.
pub struct PageTools {
    pub url: String,
    pub token: String,
}

impl PageTools {
    pub const URL: &str = "AITI_TASK_MCP_URL";
    pub const TOKEN: &str = "AITI_BRIDGE_TOKEN";
    /// Not `aiti`, under which the user's own configuration may have another kind of server.
    const SERVER: &str = "aiti_page";
    /// A question to the human may take long.
    const PATIENCE_SECONDS: u32 = 3600;

    pub(super) fn lent() -> Option<Self> {
        Some(Self {
            url: env::var(Self::URL).ok()?,
            token: env::var(Self::TOKEN).ok().filter(|token| !token.is_empty())?,
        })
    }

    /// The lent tools, unless their bridge has stopped while the task waited. The task then runs without them.
    fn reachable(log: &Log) -> Option<Self> {
        let tools = Self::lent()?;
        let addresses = url::Url::parse(&tools.url).ok().and_then(|url| url.socket_addrs(|| None).ok());
        let answers = |address| TcpStream::connect_timeout(address, Duration::from_secs(2)).is_ok();
        if !addresses.iter().flatten().any(answers) {
            log.note("The bridge is not running, so the agent cannot see the page.");
            return None;
        }
        Some(tools)
    }
}

/// Only the user's environment can lift the confinement; nothing in the repository can.
fn confined() -> bool {
    env::var_os(UNCONFINED).is_none_or(|value| value != "1")
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn installed(environment: &Environment) -> Vec<&'static str> {
    let search_path = environment.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH")).map(|(_, value)| value);
    AGENTS.into_iter().filter(|name| which::which_in(name, search_path, ".").is_ok()).collect()
}

/// The prompt: the description, then the brief file. An agent that has neither gets the title.
pub(super) fn brief(queue: &Queue, task: &Task, log: &Log) -> anyhow::Result<String> {
    let mut parts: Vec<_> = given(&task.description).map(str::to_owned).into_iter().collect();
    if let Some(path) = queue.brief_path(task) {
        let copy = queue.backup().and_then(|backup| backup.erased_brief(&path));
        if copy.is_some() {
            log.note(&format!("The brief {} was deleted with the queue, so its backup is used.", path.display()));
        }
        let bytes = read_bounded(copy.as_ref().unwrap_or(&path), limits::MESSAGE_BYTES)?
            .with_context(|| format!("The brief {} does not exist.", path.display()))?;
        let brief = String::from_utf8(bytes)
            .ok()
            .with_context(|| format!("The brief {} is not UTF-8. Save it as UTF-8.", path.display()))?;
        parts.push(brief.trim_start_matches('\u{feff}').to_owned());
    }
    Ok(if parts.is_empty() && !task.is_shell_command() { task.title().to_owned() } else { parts.join("\n\n") })
}

pub(super) async fn run(job: &Job<'_>, report: &mut Report) -> anyhow::Result<()> {
    let task = job.task;
    let runtime = match task.dispatch {
        _ if task.is_shell_command() => "exec",
        Some(Dispatch::Acp) => return acp::run(job, report).await,
        Some(Dispatch::Exec) => "exec",
        Some(Dispatch::Pi) => "pi",
        None if template::configured(job.queue)?.is_some() => "exec",
        None | Some(Dispatch::Yolo) => given(&task.runtime).unwrap_or(DEFAULT),
    };
    report.runtime = Some(runtime.into());
    match runtime {
        "codex" => codex::run(job, report).await,
        "claude" => claude::run(job, report).await,
        "pi" => pi::run(job, report).await,
        "opencode" => opencode::run(job, report).await,
        "exec" => exec::run(job, report).await,
        other => bail!(unknown(other)),
    }
}

/// Why a task with this runtime would fail here, if it would.
pub fn objection(runtime: &str) -> Option<String> {
    (runtime != "exec" && !AGENTS.contains(&runtime)).then(|| unknown(runtime))
}

fn unknown(runtime: &str) -> String {
    format!(
        "There is no runtime `{runtime}`. Use {} or exec, or the dispatch acp for another agent.",
        AGENTS.join(", ")
    )
}

impl Job<'_> {
    fn private_file(&self, name: &str, contents: &str) -> anyhow::Result<PathBuf> {
        let path = self.scratch.join(name);
        files::write_private(&path, contents.as_bytes()).with_context(|| format!("Cannot write {}", path.display()))?;
        Ok(path)
    }

    /// The folders in which an agent looks for the project's settings and notes, from the top of the repository down.
    fn project_folders(&self) -> Vec<&Path> {
        let top = files::project_root(self.folder);
        let mut folders: Vec<_> = self.folder.ancestors().take_while(|folder| folder.starts_with(&top)).collect();
        folders.reverse();
        folders
    }

    /// A file in one of those folders. A worktree lacks the user's ignored files, so the project's own stands in.
    fn project_file(&self, folder: &Path, name: &str) -> PathBuf {
        let path = folder.join(name);
        match path.strip_prefix(files::project_root(self.folder)) {
            Ok(within) if !path.exists() => files::project_root(self.queue.root()).join(within),
            _ => path,
        }
    }

    /// For an agent that cannot take a system prompt from a file.
    fn prompt_with_instructions(&self) -> String {
        given(&self.task.system_prompt)
            .map_or_else(|| self.prompt.to_owned(), |system| format!("{system}\n\n{}", self.prompt))
    }

    /// Runs an agent that takes `--model`, reads its prompt from standard input and prints an event a line.
    async fn follow(
        &self,
        agent: &str,
        mut command: Command,
        prompt: &str,
        report: &mut Report,
        mut read_event: impl FnMut(&Value, &mut Verdict, &Log),
    ) -> anyhow::Result<()> {
        if let Some(model) = given(&self.task.model) {
            anyhow::ensure!(!model.starts_with('-'), "`{model}` is not the name of a model.");
            command.args(["--model", model]);
        }
        let mut verdict = Verdict::default();
        let take_line = |line: &str| {
            match serde_json::from_slice(&mended_json(line.as_bytes())) {
                Ok(event @ Value::Object(_)) => read_event(&event, &mut verdict, self.log),
                _ => {
                    // An event that is cut, or too long to be read as one line.
                    if line.starts_with('{') {
                        verdict.calls.note_gap();
                    }
                    self.log.line(&clip(line, 2000));
                }
            }
            if verdict.broken_steps >= MOST_BROKEN_STEPS {
                let message =
                    format!("{agent} failed: the model's answer broke off {MOST_BROKEN_STEPS} times in a row.");
                let _ = self.halt.set(Halted { reason: None, message });
            }
        };
        let ended = self.feed(command, prompt, take_line).await;
        verdict.calls.report(self.folder, &mut report.reported_edits);
        let ended = ended?;
        report.exit_code = Some(ended.code);
        verdict.finished &= ended.code == 0;
        verdict.judge(self, agent, report, ended)
    }
}
