//! Undo and redo of a task: when they are allowed, what its result then says, and why one is refused.

use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};

use super::{Workspace, findings::listed};
use crate::{
    tasks::{Queue, Report, Task},
    time,
    worktree::{
        AppliedFiles, Choice, Direction, Doubt, Failure, FilePreview, FileState, Preview, Record, UndoOffer, Undone,
    },
};

pub struct UndoRequest {
    pub direction: Direction,
    pub choice: Choice,
}

impl Queue {
    /// `None` if the task left nothing in a working tree, or its record cannot be read, which `diff` reports.
    pub fn undo_offer(&self, report: &Report) -> Option<UndoOffer> {
        let record = (report.has_changes() && report.branch.is_none()).then(|| self.record_of(report).ok())???;
        record.offer().ok()
    }

    pub fn preview_undo(&self, id: &str, request: &UndoRequest) -> anyhow::Result<Preview> {
        let (_, _, record) = self.undoable(id)?;
        record.preview(request.direction, &request.choice).map_err(|failure| refusal(id, request.direction, failure))
    }

    /// Also gives the result as it is afterwards. `stop` is heeded until the first file is touched.
    pub fn undo(
        &self,
        id: &str,
        request: &UndoRequest,
        stop: &dyn Fn() -> bool,
    ) -> anyhow::Result<(AppliedFiles, Report)> {
        self.reverse(id, request, stop).map_err(|error| {
            let earlier = if request.direction == Direction::Redo { self.earlier_runs() } else { Vec::new() };
            let hints = earlier.iter().filter(|run| run.task_id == id).map(|run| run.hint());
            hints.fold(error, |error, hint| anyhow!("{error:#}\n{hint}"))
        })
    }

    fn reverse(
        &self,
        id: &str,
        request: &UndoRequest,
        stop: &dyn Fn() -> bool,
    ) -> anyhow::Result<(AppliedFiles, Report)> {
        let UndoRequest { direction, ref choice } = *request;
        let (task, report, record) = self.undoable(id)?;
        let _tree = self.lock_tree(report.worktree.as_deref().map(Path::new))?
            .context("A task is running in this working tree, or an agent's turn or another undo is. Try again when it has ended.")?;
        let may_hide_later_edits = report.metadata.recorded_late && !record.summary.is_end_known;
        ensure!(
            direction == Direction::Redo || choice.after_crash || choice.only.is_some() || !may_hide_later_edits,
            "Task `{id}` was interrupted, so its diff may hold edits that you made afterwards. \
             Check it with `aiti task show {id}`, then run `aiti task undo --force {id}`. Redo takes that back."
        );
        if direction == Direction::Undo {
            let noted = self.note_run(&report, &record).context("Cannot update the record");
            noted.map_err(|error| refusal(id, direction, error.into()))?;
        }
        let applied = record.apply(direction, choice, stop);
        // Also after a failure, which may have left some files undone.
        let report = self.note_undone(task.as_ref(), report, &record);
        let applied = applied.map_err(|failure| refusal(id, direction, failure))?;
        let kind = if direction == Direction::Undo { "task.undone" } else { "task.redone" };
        self.event(kind, &report.task_id, &listed(applied.changed.iter().map(|file| &file.path)));
        Ok((applied, report))
    }

    /// For lists. The record has the last word, and the result repeats it.
    pub fn undone(&self, id: &str) -> Option<Undone> {
        self.report(id).ok()??.metadata.undone()
    }

    /// `id` may also name the record of an earlier run, which has no task.
    fn undoable(&self, id: &str) -> anyhow::Result<(Option<Task>, Report, Record)> {
        if let Some((report, record)) = self.earlier_run(id) {
            return Ok((None, report, record));
        }
        let task = self.task(id)?;
        ensure!(task.status.is_over(), "Task `{id}` has not ended. Cancel it first.");
        let mut report =
            self.report(id)?.with_context(|| format!("Task `{id}` has no result, so there is nothing to undo."))?;
        if let Some(branch) = &report.branch {
            bail!(
                "Task `{id}` left your working tree alone. Its work is on the branch {branch}; delete that to drop it."
            );
        }
        // A full disk at the task's end leaves its recording unfinished.
        if report.metadata.record.is_none()
            && let Some(workspace) = report.metadata.run_id.as_ref().and_then(|run| Workspace::abandoned(self, run))
        {
            workspace.close(&task, &mut report);
            report.metadata.recorded_late = true;
            self.save_report(&task, &report)?;
        }
        let record = self.record_of(&report)?.with_context(|| {
            format!("No files were recorded for task `{id}`: it never started, or it ran outside a git repository.")
        })?;
        ensure!(report.has_changes(), "Task `{id}` changed no files, so there is nothing to undo.");
        Ok((Some(task), report, record))
    }

    fn note_undone(&self, task: Option<&Task>, mut report: Report, record: &Record) -> Report {
        let saved = record.undone().and_then(|undone| {
            if undone == report.metadata.undone() {
                return Ok(());
            }
            report.metadata.undone_at = undone.map(|_| time::now_iso());
            report.metadata.partly_undone = undone == Some(Undone::Partly);
            task.map_or(Ok(()), |task| self.save_report(task, &report))
        });
        if let Err(error) = saved {
            report
                .metadata
                .warnings
                .push(format!("The files are done, but the task's result does not say so: {error:#}"));
        }
        report
    }
}

/// The file's name, and why it is not simply taken.
pub fn describe_file(file: &FilePreview) -> String {
    let why = match (file.state, file.doubt) {
        (FileState::NotInTree, _) => "this change is not in the working tree",
        (FileState::Unrecorded, _) => "too large to record, or unreadable",
        (FileState::Blocked, _) => "its place has changed since: something else stands there",
        (FileState::Edited, _) => "changed since",
        (FileState::Ready, Some(Doubt::SomeoneElses)) => "changed while the task ran, but not by its agent",
        (FileState::Ready, Some(Doubt::Unnamed)) => "not named by the agent: yours, or written by one of its commands",
        (FileState::Ready, Some(Doubt::MovedIn)) => "moved here, and perhaps the only copy",
        (FileState::Ready, Some(Doubt::Database)) => "a database that the app may be using",
        (FileState::Ready, Some(Doubt::AfterCrash)) => "changed after the task was interrupted",
        (FileState::Ready, None) => return file.path.clone(),
    };
    format!("{} ({why})", file.path)
}

fn refusal(id: &str, direction: Direction, failure: Failure) -> anyhow::Error {
    let (verb, done, other) =
        if direction == Direction::Undo { ("undo", "undone", "redo") } else { ("redo", "redone", "undo") };
    let not_done = format!("Task `{id}` was not {done}, and nothing was touched");
    let described = |files: &[FilePreview]| listed(files.iter().map(describe_file));
    anyhow!(match failure {
        Failure::NothingToReverse if direction == Direction::Undo => {
            format!("Task `{id}` was undone already. `aiti task redo {id}` takes that back.")
        }
        Failure::NothingToReverse => format!("Task `{id}` is not undone, so there is nothing to redo."),
        Failure::NotInTree(_) if direction == Direction::Redo => {
            format!("{not_done}: the files are already as they were before the undo.")
        }
        Failure::NotInTree(paths) => format!(
            "{not_done}: its changes to {} are not in the working tree. \
             If they are stashed or on another branch, bring them back and undo then. To undo other files now, use --only.",
            listed(paths)
        ),
        Failure::NothingChosen(files) => {
            format!("{not_done}: no file is chosen. Name one with --only: {}.", described(&files))
        }
        Failure::UnknownFile(name) => {
            format!("{not_done}: it did not change {name}. `aiti task {verb} --dry-run {id}` lists its files.")
        }
        Failure::Obstacles(files) => {
            let overwrite = if files.iter().any(|file| file.state == FileState::Edited) {
                format!(", or replace the later edits with --overwrite, which {other} takes back")
            } else {
                String::new()
            };
            format!("{not_done}: {}. Leave those out with --except{overwrite}.", described(&files))
        }
        Failure::Stopped => format!("{not_done}: it was told to stop."),
        Failure::Untouched(error) => {
            format!("{not_done}: {error:#}. Check the free space and the permissions, then try again.")
        }
        Failure::HalfWay(error) => format!(
            "Task `{id}` is only partly {done}: {error:#}. Nothing is lost. \
             Check the free space and the permissions, then {verb} again to finish, or {other} to go back."
        ),
    })
}
