//! Running one claimed task: its attempts, each with its gates and deadline, then its result.

use std::{cell::Cell, fs, time::Duration};

use anyhow::{Context, bail};
use serde_json::json;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::{
    Progress, Queue, Report, Status, Task,
    borrowed_tools::BorrowedTools,
    layout::scratch_folder,
    log::TaskLog,
    report::GateResult,
    runtimes::{self, Attempt, Runtime},
    schedule::ClaimedTask,
    settings::Settings,
    task::{Reason, given},
    tree::Workspace,
};
use crate::{
    agents::Log,
    client::BridgeLocator,
    files::{self, read_bounded},
    limits,
    process::{NotOnPath, Runner, StopRequest, Stopped},
    project::Project,
};

const CANCEL_CHECK_INTERVAL: Duration = Duration::from_millis(50);

pub fn run(
    queue: &Queue,
    claim: &ClaimedTask,
    progress: &dyn Progress,
    stop: &CancellationToken,
    tokio: &Handle,
    bridge: &BridgeLocator,
) -> Report {
    let task = &claim.task;
    progress.started(task);
    let mut report = Report::of(task);
    if let Err(error) = run_attempts(queue, claim, progress, stop, tokio, bridge, &mut report) {
        report.fail(None, format!("{error:#}"));
    }
    let _ = fs::remove_dir_all(scratch_folder(&claim.run_id));
    report
}

/// Stores the result, and only then gives up the claim.
pub fn conclude(queue: &Queue, claim: ClaimedTask, mut report: Report) -> anyhow::Result<Report> {
    let task = &claim.task;
    // Under the lock, so that whoever sees the result and then asks the queue gets the same answer.
    let concluded = queue.change(|document| queue.conclude(document, task, report.clone()));
    if concluded.is_err() {
        // The queue is broken or cannot be written. Once it is mended, it takes the status from this result.
        queue.publish(task, &mut report)?;
    }
    concluded
}

fn run_attempts(
    queue: &Queue,
    claim: &ClaimedTask,
    progress: &dyn Progress,
    stop: &CancellationToken,
    tokio: &Handle,
    bridge: &BridgeLocator,
    report: &mut Report,
) -> anyhow::Result<()> {
    let ClaimedTask { task, runtime, run_id, .. } = claim;
    let mut settings = Settings::for_task(&task.id);
    // The app does not show what is changed in a worktree.
    let wants_tools =
        matches!(runtime, Runtime::Agent(_) | Runtime::Acp(_)) && Workspace::worktree_of(queue, task).is_none();
    let project = Project::new(queue.root().to_string_lossy());
    let borrowed = (wants_tools && settings.page_tools.is_none())
        .then(|| tokio.block_on(BorrowedTools::borrow(bridge, project, &task.id)))
        .flatten();
    if let Some(BorrowedTools { tools, instructions, .. }) = &borrowed {
        (settings.page_tools, settings.tool_instructions) = (Some(tools.clone()), Some(instructions.clone()));
    }
    let log = queue.open_log(&task.id, progress, settings.page_tools.as_ref())?;
    let scratch = scratch_folder(run_id);
    files::private_folder().create(&scratch).with_context(|| format!("Cannot create {}", scratch.display()))?;
    let takes_prompt = !matches!(runtime, Runtime::Shell(_));
    let brief = brief(queue, task, &log)?.unwrap_or_else(|| if takes_prompt { task.title() } else { "" }.into());
    let workspace = Workspace::open(queue, task, run_id)?;
    let mut prompt = brief.clone();
    loop {
        queue.event("task.started", &task.id, &format!("Attempt {} of {}", report.attempt, report.max_attempts));
        let (stop_request, stop_reason) = (StopRequest::default(), Cell::new(None));
        let runner = Runner {
            run_id,
            folder: &workspace.folder,
            environment: &settings.environment,
            stop: &stop_request,
            on_stderr_line: &|line| log.line(line),
        };
        let attempt =
            Attempt { queue, task, settings: &settings, runner, scratch: &scratch, prompt: &prompt, log: &log };
        let result = tokio.block_on(async {
            tokio::select! {
                biased;
                never = stop_when_due(&attempt, stop, &stop_reason) => never,
                result = run_with_gates(runtime, &attempt, &workspace, report) => result,
            }
        });
        let Err(error) = result else { break };
        let reason = stop_reason.get().filter(|_| error.is::<Stopped>());
        let next_step = if error.is::<NotOnPath>() { " Install it, or choose another --runtime." } else { "" };
        let error = log.redact(&format!("{error:#}{next_step}"));
        log.note(&error);
        if report.attempt >= report.max_attempts || reason.is_some_and(|reason| reason != Reason::Timeout) {
            report.fail(reason, error);
            break;
        }
        queue.event("task.retry.scheduled", &task.id, &error);
        if takes_prompt {
            prompt = format!("{brief}\n\nAn earlier attempt failed, and its changes are still in place:\n{error}");
        }
        let reported_edits = std::mem::take(&mut report.reported_edits);
        *report = Report { attempt: report.attempt + 1, reported_edits, ..Report::of(task) };
        show_phase(queue, &task.id, Status::Running, report.attempt);
        log.note(&format!("Attempt {} of {}", report.attempt, report.max_attempts));
    }
    report.output = log.redact(&report.output);
    workspace.close(task, report);
    report.weigh_blocked();
    report.metadata.warnings.iter().for_each(|warning| log.note(warning));
    Ok(())
}

/// The task's description, then its brief file. `None` if it has neither.
fn brief(queue: &Queue, task: &Task, log: &TaskLog) -> anyhow::Result<Option<String>> {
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
    Ok((!parts.is_empty()).then(|| parts.join("\n\n")))
}

/// Shows the phase in the queue. Work in progress is not thrown away if the queue cannot be written just now.
fn show_phase(queue: &Queue, id: &str, status: Status, attempts: u32) {
    let _ = queue.change(|document| document.update(id, json!({ "status": status, "attempts": attempts })).map(drop));
}

/// Stops the attempt when it is cancelled, overdue or its controller is stopping.
async fn stop_when_due(
    attempt: &Attempt<'_>,
    stop: &CancellationToken,
    stop_reason: &Cell<Option<Reason>>,
) -> anyhow::Result<()> {
    let cancelled = async {
        while !attempt.queue.cancel_path(&attempt.task.id).exists() {
            tokio::time::sleep(CANCEL_CHECK_INTERVAL).await;
        }
    };
    let timeout = attempt.task.timeout();
    let (reason, message) = tokio::select! {
        biased;
        () = cancelled => (Reason::Cancelled, "Cancelled.".into()),
        () = stop.cancelled() => (Reason::Interrupted, "Interrupted: its controller was told to stop.".into()),
        () = tokio::time::sleep(timeout) => {
            (Reason::Timeout, format!("Timed out after {} s. Give it longer with --timeout.", timeout.as_secs_f64()))
        }
    };
    stop_reason.set(attempt.runner.stop.set(Stopped(message)).ok().map(|()| reason));
    std::future::pending().await
}

async fn run_with_gates(
    runtime: &Runtime,
    attempt: &Attempt<'_>,
    workspace: &Workspace,
    report: &mut Report,
) -> anyhow::Result<()> {
    let Attempt { queue, task, log, .. } = *attempt;
    runtimes::run(runtime, attempt, report).await?;
    if !task.gates().is_empty() {
        workspace.note_gates_begin()?;
        show_phase(queue, &task.id, Status::Gated, report.attempt);
        queue.event("task.gated", &task.id, "Running the quality gates");
    }
    for command in task.gates().iter().map(|gate| gate.command()) {
        queue.event("rail.check.started", &task.id, command);
        log.note(&format!("Gate: {command}"));
        let exit = runtimes::shell::execute(attempt, command, "", &mut String::new()).await?;
        report.gate_results.push(GateResult {
            command: command.into(),
            exit_code: exit.code,
            r#type: "mechanical".into(),
        });
        queue.event(if exit.code == 0 { "rail.check.passed" } else { "rail.check.failed" }, &task.id, command);
        if exit.code != 0 {
            bail!("The quality gate `{command}` failed. {exit}");
        }
    }
    Ok(())
}
