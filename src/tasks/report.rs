//! `results/<id>.json`: how a task ended.

use std::{fs, path::PathBuf};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use ts_rs::TS;

use super::{
    Queue,
    document::Document,
    layout::unwritable,
    task::{Dispatch, Reason, Status, Task, given},
    warning::{CodedWarning, Warning},
};
use crate::{
    files::{parse_json, read_bounded},
    limits,
    text::clip,
    time,
    worktree::ReportedEdits,
    worktree::{Undone, format1::PrivateModes},
};

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(rename = "TaskResult")]
pub struct Report {
    pub task_id: String,
    pub status: Status,
    pub reason: Option<Reason>,
    pub completed_at: String,
    pub failed_at: Option<String>,
    pub attempt: u32,
    pub max_attempts: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runtime: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dispatch: Option<Dispatch>,
    pub exit_code: Option<i32>,
    pub error: Option<String>,
    pub summary: String,
    /// The agent's last message, or the end of what a command printed.
    pub output: String,
    pub files_changed: Vec<String>,
    pub gate_results: Vec<GateResult>,
    pub worktree: Option<String>,
    pub branch: Option<String>,
    pub metadata: Metadata,
    /// What a sandbox kept the agent from doing, until `weigh_blocked`.
    #[serde(skip)]
    pub(super) blocked: Option<String>,
    /// The record shows no work of the task's own. False where there is no record.
    #[serde(skip)]
    pub(super) changed_nothing: bool,
    #[serde(skip)]
    pub(super) reported_edits: ReportedEdits,
    #[serde(flatten)]
    #[ts(skip)]
    pub(super) other: Map<String, Value>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct GateResult {
    pub command: String,
    pub exit_code: i32,
    pub r#type: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(rename = "TaskMetadata")]
pub struct Metadata {
    pub run_id: Option<String>,
    pub log_path: Option<PathBuf>,
    /// The id of the record of its files, in `.git/aiti`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub record: Option<String>,
    /// The record was finished after a crash, so it may hold the user's later edits too.
    pub recorded_late: bool,
    /// Files that changed while the task ran, though its agent's events show that it left them alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed_by_others: Vec<String>,
    /// Folders in which a change would have gone unnoticed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unwatched: Vec<String>,
    pub undone_at: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partly_undone: bool,
    /// This and the next two are a record of format 1.
    pub trees: Option<[String; 2]>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moved_in: Vec<String>,
    #[serde(skip_serializing_if = "PrivateModes::is_empty")]
    #[ts(skip)]
    pub privacy: PrivateModes,
    /// What went wrong around the task, such as a worktree that had to be left in place.
    pub warnings: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warning_codes: Vec<CodedWarning>,
    #[serde(flatten)]
    #[ts(skip)]
    pub(super) other: Map<String, Value>,
}

impl Metadata {
    pub(super) fn warn(&mut self, warning: Warning) {
        self.warnings.push(warning.to_string());
        self.warning_codes.push(CodedWarning { index: self.warnings.len() - 1, warning });
    }

    /// A record of format 1 gets its id from the run and its trees.
    pub(super) fn record_id(&self) -> Option<String> {
        let run = self.run_id.as_deref().unwrap_or_default();
        self.record.clone().or_else(|| self.trees.as_ref().map(|[before, after]| format!("{run}{before}{after}")))
    }

    pub fn undone(&self) -> Option<Undone> {
        self.undone_at.as_ref().map(|_| if self.partly_undone { Undone::Partly } else { Undone::Wholly })
    }
}

impl Report {
    /// Whether any file changed while the task ran, whoever changed it.
    pub fn has_changes(&self) -> bool {
        !self.files_changed.is_empty() || !self.metadata.changed_by_others.is_empty()
    }

    pub(super) fn of(task: &Task) -> Self {
        Self {
            task_id: task.id.clone(),
            status: Status::Completed,
            attempt: task.attempts.unwrap_or(0),
            max_attempts: task.max_attempts(),
            runtime: task.runtime.clone(),
            dispatch: task.dispatch,
            metadata: Metadata { run_id: task.run_id.clone(), ..Metadata::default() },
            ..Self::default()
        }
    }

    pub(super) fn fail(&mut self, reason: Option<Reason>, error: impl Into<String>) {
        (self.status, self.reason, self.error) = (Status::Failed, reason, Some(clip(&error.into(), 4000)));
    }

    /// An agent often trips over its sandbox and gets the work done all the same. With no work done, that is the cause.
    pub(super) fn weigh_blocked(&mut self) {
        let in_vain = self.status == Status::Completed && self.changed_nothing;
        match self.blocked.take() {
            Some(what) if in_vain => self.fail(None, what),
            what => self.metadata.warnings.extend(what),
        }
    }

    pub(super) fn failure(task: &Task, reason: Reason, error: impl Into<String>) -> Self {
        let mut report = Self::of(task);
        report.fail(Some(reason), error);
        report
    }
}

impl Queue {
    pub(super) fn report_path(&self, id: &str) -> PathBuf {
        self.folder().join("results").join(format!("{id}.json"))
    }

    pub(super) fn report(&self, id: &str) -> anyhow::Result<Option<Report>> {
        let path = self.report_path(id);
        let parse =
            |bytes: Vec<u8>| parse_json(&bytes).with_context(|| format!("{} is not a valid result", path.display()));
        read_bounded(&path, limits::BODY_BYTES)?.map(parse).transpose()
    }

    pub(super) fn save_report(&self, task: &Task, report: &Report) -> anyhow::Result<()> {
        let bytes = format!("{}\n", serde_json::to_string_pretty(report)?);
        let usual = self.report_path(&task.id);
        self.write_file(&usual, bytes.as_bytes()).with_context(|| unwritable(&usual))?;
        if let Some(copy) = given(&task.result_path).map(|path| self.folder().join(path)).filter(|path| *path != usual)
        {
            let mut steps = copy.ancestors().take_while(|step| *step != self.folder());
            ensure!(
                !steps.any(|step| step.is_symlink()),
                "{} lies behind a link. Change the task's result_path.",
                copy.display()
            );
            fs::create_dir_all(copy.parent().unwrap_or(self.folder()))
                .and_then(|()| self.write_file(&copy, bytes.as_bytes()))
                .with_context(|| unwritable(&copy))?;
        }
        Ok(())
    }

    /// The result goes to disk before the queue hears of it; after a crash in between, the result decides.
    pub(super) fn publish(&self, task: &Task, report: &mut Report) -> anyhow::Result<()> {
        report.completed_at = time::now_iso();
        report.failed_at = report.error.as_ref().map(|_| report.completed_at.clone());
        report.summary = clip(report.error.as_ref().unwrap_or(&report.output).trim(), 500);
        report.metadata.log_path = Some(self.log_path(&task.id)).filter(|path| path.exists());
        self.save_report(task, report)
    }

    pub(super) fn close(&self, document: &mut Document, report: &Report) -> anyhow::Result<()> {
        let id = &report.task_id;
        // The user may have deleted the entry while the task ran.
        if document.task(id).is_ok() {
            document.update(id, json!({ "status": report.status, "reason": report.reason, "run_id": null }))?;
        }
        let kind = if report.status == Status::Completed { "task.completed" } else { "task.failed" };
        self.event(kind, id, &report.summary);
        for path in [self.run_lock_path(id), self.cancel_path(id)] {
            let _ = fs::remove_file(path);
        }
        Ok(())
    }

    pub(super) fn conclude(&self, document: &mut Document, task: &Task, mut report: Report) -> anyhow::Result<Report> {
        self.publish(task, &mut report)?;
        self.close(document, &report)?;
        Ok(report)
    }
}
