//! `aiti task`: the MACP queue of a project. It needs no bridge.

mod options;
mod undo;

use std::{
    ffi::OsString,
    io::{self, IsTerminal, Read, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Context;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::{
    client::BridgeLocator,
    limits,
    process::supervisor,
    tasks::{
        NewTask, Progress, Queue, Report, Task,
        controller::{self, RunPlan},
    },
    text::printable,
    worktree::{Direction, Undone},
};

#[derive(clap::Args)]
pub struct Args {
    /// The project [default: the nearest folder with a queue or a repository]
    #[arg(long, global = true, value_name = "DIR")]
    root: Option<PathBuf>,
    /// The queue's folder [default: <root>/.mosaic/orchestrator]
    #[arg(long, global = true, value_name = "DIR")]
    orch_dir: Option<PathBuf>,
    /// Print JSON
    // A global option's value spreads upward by its id, and the top level has a `json` of its own.
    #[arg(id = "task_json", long = "json", global = true)]
    json: bool,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Queue a task and print its id
    Add(Box<options::AddOptions>),
    /// Run the pending tasks; exits with 1 if one fails
    Run(options::RunOptions),
    /// List the tasks
    List,
    /// Show a task's result and its diff
    Show { id: String },
    /// Stop a task and every process that it started
    Cancel { id: String },
    /// Revert what a task changed, and keep your later edits
    Undo {
        #[command(flatten)]
        files: undo::Args,
        /// Also take the files that changed after the task was interrupted
        #[arg(long)]
        force: bool,
    },
    /// Take an undo back
    Redo(undo::Args),
    #[command(hide = true)]
    Supervise {
        parent: u32,
        #[arg(long)]
        in_terminal: bool,
        #[arg(long)]
        devtools_pipe: bool,
        #[arg(required = true, last = true)]
        command: Vec<OsString>,
    },
}

pub async fn run(args: Args, locator: BridgeLocator) -> anyhow::Result<ExitCode> {
    if let Action::Supervise { parent, in_terminal, devtools_pipe, command } = &args.action {
        return supervisor::supervise(*parent, *in_terminal, *devtools_pipe, &command[0], &command[1..]).await;
    }
    let stop = CancellationToken::new();
    if let Action::Run(_) | Action::Undo { .. } | Action::Redo(_) = args.action {
        let (signal, stop) = (supervisor::stop_signal()?, stop.clone());
        tokio::spawn(async move {
            signal.await;
            stop.cancel();
        });
    }
    tokio::task::spawn_blocking(move || perform(args, &locator, &stop)).await?
}

fn perform(args: Args, locator: &BridgeLocator, stop: &CancellationToken) -> anyhow::Result<ExitCode> {
    let root = args.root.map_or_else(|| std::env::current_dir().map(|here| Queue::root_above(&here).to_owned()), Ok)?;
    let queue = Queue::new(&root, args.orch_dir.as_deref())?;
    if !args.json && queue.will_be_restored() {
        eprintln!("aiti: Restoring the queue, whose folder was deleted. To empty a queue, delete only its tasks.json.");
    }
    let (data, words) = match args.action {
        Action::Add(options) => {
            let mut task = NewTask::from(*options);
            if task.prompt.as_deref() == Some("-") {
                let input = io::stdin().take(limits::MESSAGE_BYTES as u64 + 1);
                let prompt = io::read_to_string(input).context("The prompt must be UTF-8 text of at most 1 MiB")?;
                task.prompt = Some(prompt.trim_start_matches('\u{feff}').into());
            }
            let objection = task.objection();
            let id = queue.add(task)?;
            if let Some(objection) = objection {
                eprintln!("aiti: {id} is queued, but will fail here. {}", printable(&objection));
            }
            (json!({ "id": id }), id)
        }
        Action::Run(options) => return drain(&queue, &options.into(), locator, args.json, stop),
        Action::List => {
            let tasks = queue.entries()?;
            let earlier = queue.earlier_runs();
            let words = earlier.iter().fold(table(&queue, &tasks), |text, run| format!("{text}\n{}", run.hint()));
            let mut data = json!({ "tasks": tasks });
            if !earlier.is_empty() {
                data["earlier_runs"] = json!(earlier);
            }
            (data, words)
        }
        Action::Show { id } => show(&queue, &id)?,
        Action::Cancel { id } => {
            let cancelled = queue.cancel(&id)?;
            let words = if cancelled { format!("Cancelled {id}.") } else { format!("{id} had already ended.") };
            (json!({ "id": id, "cancelled": cancelled }), words)
        }
        Action::Undo { files, force } => undo::perform(&queue, Direction::Undo, files, force, stop)?,
        Action::Redo(files) => undo::perform(&queue, Direction::Redo, files, false, stop)?,
        Action::Supervise { .. } => unreachable!("handled before the queue is opened"),
    };
    say(&if args.json { format!("{data:#}") } else { words });
    Ok(ExitCode::SUCCESS)
}

fn say(text: &str) {
    super::say(text.replace("\r\n", "\n").trim_end());
}

/// The status, or the more telling reason for it.
fn state(task: &Value) -> &str {
    task["reason"].as_str().filter(|_| task["status"] == "failed").or(task["status"].as_str()).unwrap_or("pending")
}

fn table(queue: &Queue, tasks: &[Value]) -> String {
    if tasks.is_empty() {
        return "No tasks. Queue one with `aiti task add PROMPT`.".into();
    }
    let cell = |task: &Value, key: &str| task[key].as_str().unwrap_or("-").replace('\n', " ");
    let width = tasks.iter().map(|task| cell(task, "id").chars().count()).max().unwrap_or(0);
    let row = |task: &Value| {
        let status = cell(task, "status");
        let status = match queue.undone(&cell(task, "id")) {
            Some(Undone::Wholly) => "undone".into(),
            Some(Undone::Partly) => "partly undone".into(),
            None if state(task) == status => status,
            None => format!("failed ({})", state(task)),
        };
        format!("{:width$}  {status:20}  {:8}  {}\n", cell(task, "id"), cell(task, "runtime"), cell(task, "title"))
    };
    tasks.iter().map(row).collect()
}

fn show(queue: &Queue, id: &str) -> anyhow::Result<(Value, String)> {
    let mut details = queue.details(id)?;
    let diff = details.result.as_mut().map(|report| queue.diff(report)).unwrap_or_default();
    let mut parts = vec![table(queue, std::slice::from_ref(&details.task))];
    match &details.result {
        None => parts.push(queue.log_tail(id, 4000)),
        Some(report) => {
            parts.extend([report.output.clone(), report.error.clone().unwrap_or_default()]);
            parts.extend(
                report
                    .gate_results
                    .iter()
                    .map(|gate| format!("Gate `{}` exited with {}.", gate.command, gate.exit_code)),
            );
            parts.extend(report.branch.iter().map(|branch| format!("The work is on the branch {branch}.")));
            let undone = if report.metadata.partly_undone { "Partly undone" } else { "Undone" };
            parts.extend(report.metadata.undone_at.iter().map(|at| format!("{undone} at {at}.")));
            parts.extend(report.metadata.warnings.iter().cloned());
            for (what, names) in [
                ("Changed while it ran, but not by its agent", &report.metadata.changed_by_others),
                ("Not watched, so a change there is not in the diff", &report.metadata.unwatched),
            ] {
                parts.extend((!names.is_empty()).then(|| format!("{what}: {}", names.join(", "))));
            }
            parts.extend(report.metadata.log_path.iter().map(|path| format!("Log: {}", path.display())));
        }
    }
    parts.push(diff.clone());
    let parts: Vec<_> = parts.iter().map(|part| part.trim_end()).filter(|part| !part.is_empty()).collect();
    Ok((json!({ "task": details.task, "result": details.result, "diff": diff }), parts.join("\n\n")))
}

fn drain(
    queue: &Queue,
    plan: &RunPlan,
    locator: &BridgeLocator,
    json: bool,
    stop: &CancellationToken,
) -> anyhow::Result<ExitCode> {
    let console = Console { json, live: !json && io::stdout().is_terminal(), open_line: Mutex::default() };
    if let Some(id) = plan.id.as_ref().filter(|id| !json && queue.task(id).is_ok_and(|task| task.status.is_over())) {
        say(&format!("{id} has already ended. To run it again, add it anew, or set its status to `pending`."));
    }
    let tally = controller::run(queue, plan, locator, &console, stop)?;
    if tally.ended == 0 && !json && !stop.is_cancelled() {
        say("No pending tasks.");
    }
    Ok(if tally.failed > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// A line as each task starts and ends; in a terminal, also its output as it comes.
struct Console {
    json: bool,
    live: bool,
    /// The task whose output stopped in mid-line.
    open_line: Mutex<Option<String>>,
}

impl Console {
    fn announce(&self, text: &str) {
        let mut open_line = self.open_line.lock();
        say(&format!("{}{text}", if open_line.take().is_some() { "\n" } else { "" }));
    }
}

impl Progress for Console {
    fn started(&self, task: &Task) {
        if !self.json {
            self.announce(&format!("{} started: {}", task.id, task.title()));
        }
    }

    fn output(&self, id: &str, text: &str) {
        if !self.live {
            return;
        }
        let mut open_line = self.open_line.lock();
        let mut shown = String::new();
        for piece in text.replace("\r\n", "\n").split_inclusive('\n') {
            match open_line.take() {
                Some(open) if open == id => {}
                Some(_) => shown += &format!("\n{id} | "),
                None => shown += &format!("{id} | "),
            }
            shown += piece;
            *open_line = (!piece.ends_with('\n')).then(|| id.to_owned());
        }
        let _ = write!(io::stdout(), "{}", printable(&shown)).and_then(|()| io::stdout().flush());
    }

    fn ended(&self, report: &Report) {
        let data = json!(report);
        if self.json {
            return say(&data.to_string());
        }
        let detail = match (&report.error, report.files_changed.len()) {
            (Some(error), _) => format!(": {error}"),
            (None, 0) => String::new(),
            (None, count) => format!(", {count} changed; see `aiti task show {}`", report.task_id),
        };
        self.announce(&format!("{} {}{detail}", report.task_id, data["status"].as_str().unwrap_or_default()));
        // The live output has shown them already.
        for warning in report.metadata.warnings.iter().filter(|_| !self.live) {
            self.announce(&format!("{}: {warning}", report.task_id));
        }
    }

    fn trouble(&self, error: &anyhow::Error) {
        let _ = writeln!(io::stderr(), "{}", printable(&format!("{error:#}")));
    }
}
