//! Running one claimed task: its attempts, each with its gates and deadline, then its result.

use std::{fs, path::PathBuf, time::Duration};

use anyhow::{Context, bail};
use serde_json::json;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::{
    Queue, Report, Status,
    controller::Progress,
    process::{Halt, Halted},
    report::GateResult,
    runtimes::{self, Job},
    schedule::Claim,
    task::Reason,
    tree::Workspace,
};
use crate::files;

const CANCEL_CHECK: Duration = Duration::from_millis(50);

pub fn scratch_folder(run_id: &str) -> PathBuf {
    std::env::temp_dir().join(format!("aiti-task-{run_id}"))
}

pub fn run(
    queue: &Queue,
    claim: &Claim,
    progress: &dyn Progress,
    stop: &CancellationToken,
    runtime: &Handle,
) -> Report {
    let task = &claim.task;
    progress.started(task);
    let mut report = Report::of(task);
    if let Err(error) = work(queue, claim, progress, stop, runtime, &mut report) {
        report.fail(None, format!("{error:#}"));
    }
    let _ = fs::remove_dir_all(scratch_folder(&claim.run_id));
    report
}

/// Stores the result, and only then gives up the claim.
pub fn conclude(queue: &Queue, claim: Claim, mut report: Report) -> anyhow::Result<Report> {
    let task = &claim.task;
    // Under the lock, so that whoever sees the result and then asks the queue gets the same answer.
    let concluded = queue.change(|document| queue.conclude(document, task, report.clone()));
    if concluded.is_err() {
        // The queue is broken or cannot be written. Once it is mended, it takes the status from this result.
        queue.publish(task, &mut report)?;
    }
    concluded
}

fn work(
    queue: &Queue,
    claim: &Claim,
    progress: &dyn Progress,
    stop: &CancellationToken,
    runtime: &Handle,
    report: &mut Report,
) -> anyhow::Result<()> {
    let Claim { task, run_id, .. } = claim;
    let log = queue.open_log(&task.id, progress)?;
    let scratch = scratch_folder(run_id);
    files::private_folder().create(&scratch).with_context(|| format!("Cannot create {}", scratch.display()))?;
    let brief = runtimes::brief(queue, task, &log)?;
    let workspace = Workspace::open(queue, task, run_id)?;
    let mut prompt = brief.clone();
    loop {
        queue.event("task.started", &task.id, &format!("Attempt {} of {}", report.attempt, report.max_attempts));
        let halt = Halt::default();
        let job = Job {
            queue,
            task,
            run_id,
            folder: &workspace.folder,
            scratch: &scratch,
            prompt: &prompt,
            log: &log,
            halt: &halt,
        };
        let outcome = runtime.block_on(async {
            tokio::select! {
                biased;
                never = watch(&job, stop) => never,
                outcome = attempt(&job, &workspace, report) => outcome,
            }
        });
        let Err(error) = outcome else { break };
        let reason = error.downcast_ref::<Halted>().and_then(|halted| halted.reason);
        let error = log.redact(&format!("{error:#}"));
        log.note(&error);
        if report.attempt >= report.max_attempts || reason.is_some_and(|reason| reason != Reason::Timeout) {
            report.fail(reason, error);
            break;
        }
        queue.event("task.retry.scheduled", &task.id, &error);
        if !task.is_shell_command() {
            prompt = format!("{brief}\n\nAn earlier attempt failed, and its changes are still in place:\n{error}");
        }
        let reported_edits = std::mem::take(&mut report.reported_edits);
        *report = Report { attempt: report.attempt + 1, reported_edits, ..Report::of(task) };
        mark(queue, &task.id, Status::Running, report.attempt);
        log.note(&format!("Attempt {} of {}", report.attempt, report.max_attempts));
    }
    report.output = log.redact(&report.output);
    workspace.close(task, report);
    report.weigh_blocked();
    report.metadata.warnings.iter().for_each(|warning| log.note(warning));
    Ok(())
}

/// Shows the phase in the queue. Work in progress is not thrown away if the queue cannot be written just now.
fn mark(queue: &Queue, id: &str, status: Status, attempts: u32) {
    let _ = queue.change(|document| document.update(id, json!({ "status": status, "attempts": attempts })).map(drop));
}

/// Halts the attempt when it is cancelled, overdue or its controller is stopping.
async fn watch(job: &Job<'_>, stop: &CancellationToken) -> anyhow::Result<()> {
    let cancelled = async {
        while !job.queue.cancel_path(&job.task.id).exists() {
            tokio::time::sleep(CANCEL_CHECK).await;
        }
    };
    let timeout = job.task.timeout();
    let (reason, message) = tokio::select! {
        biased;
        () = cancelled => (Reason::Cancelled, "Cancelled.".into()),
        () = stop.cancelled() => (Reason::Interrupted, "Interrupted: its controller was told to stop.".into()),
        () = tokio::time::sleep(timeout) => {
            (Reason::Timeout, format!("Timed out after {} s. Give it longer with --timeout.", timeout.as_secs_f64()))
        }
    };
    let _ = job.halt.set(Halted { reason: Some(reason), message });
    std::future::pending().await
}

async fn attempt(job: &Job<'_>, workspace: &Workspace, report: &mut Report) -> anyhow::Result<()> {
    let Job { queue, task, log, .. } = *job;
    runtimes::run(job, report).await?;
    if !task.gates().is_empty() {
        workspace.note_gates_begin()?;
        mark(queue, &task.id, Status::Gated, report.attempt);
        queue.event("task.gated", &task.id, "Running the quality gates");
    }
    for command in task.gates().iter().map(|gate| gate.command()) {
        queue.event("rail.check.started", &task.id, command);
        log.note(&format!("Gate: {command}"));
        let ended = runtimes::exec::shell(job, command, "", &mut String::new()).await?;
        report.gate_results.push(GateResult {
            command: command.into(),
            exit_code: ended.code,
            r#type: "mechanical".into(),
        });
        queue.event(if ended.code == 0 { "rail.check.passed" } else { "rail.check.failed" }, &task.id, command);
        if ended.code != 0 {
            bail!("The quality gate `{command}` failed. {ended}");
        }
    }
    Ok(())
}
