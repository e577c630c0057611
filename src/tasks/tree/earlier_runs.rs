//! Undone runs whose task was deleted or run again. Their records may hold the only copy of the user's files.

use std::{fs, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::findings::listed;
use crate::{
    files,
    tasks::{Queue, Report},
    worktree::Record,
};

/// `.git/aiti/undone/<record>`: what it takes to open a record once no result names it.
#[derive(Serialize, Deserialize)]
struct Note {
    task_id: String,
    worktree: Option<String>,
}

#[derive(Serialize)]
pub struct EarlierRun {
    pub task_id: String,
    /// Stands for the task's id in `undo` and `redo`.
    pub record: String,
    pub files: Vec<String>,
}

impl EarlierRun {
    pub fn hint(&self) -> String {
        let Self { task_id, record, files } = self;
        format!(
            "An earlier run of `{task_id}` was undone ({}). `aiti task redo {record}` takes that back.",
            listed(files)
        )
    }
}

impl Queue {
    fn notes_folder(&self) -> Option<PathBuf> {
        Some(self.repository()?.of_this_tree().join("undone"))
    }

    pub(super) fn note_run(&self, report: &Report, record: &Record) -> anyhow::Result<()> {
        if let Some(folder) = self.notes_folder().filter(|folder| !folder.join(&record.id).exists()) {
            let note = Note { task_id: report.task_id.clone(), worktree: report.worktree.clone() };
            files::private_folder().recursive(true).create(&folder)?;
            files::write_private(&folder.join(&record.id), &serde_json::to_vec(&note)?)?;
        }
        Ok(())
    }

    /// A result that names the record and its task, and nothing else. `None` while the task's own result names it.
    pub(super) fn earlier_run(&self, record_id: &str) -> Option<(Report, Record)> {
        let note = fs::read(files::inside(&self.notes_folder()?, record_id.as_ref())?).ok()?;
        let Note { task_id, worktree } = serde_json::from_slice(&note).ok()?;
        let current = self.report(&task_id).ok().flatten().and_then(|report| report.metadata.record_id());
        if current.as_deref() == Some(record_id) && self.task(&task_id).is_ok_and(|task| task.status.is_over()) {
            return None;
        }
        let mut report = Report { task_id, worktree, ..Report::default() };
        report.metadata.record = Some(record_id.into());
        let record = self.record_of(&report).ok()??;
        Some((report, record))
    }

    pub fn earlier_runs(&self) -> Vec<EarlierRun> {
        let undone = |name: PathBuf| {
            let (report, record) = self.earlier_run(name.to_str()?)?;
            let files = record.undone_files().ok().filter(|files| !files.is_empty())?;
            Some(EarlierRun { task_id: report.task_id, record: record.id, files })
        };
        self.notes_folder().iter().flat_map(|folder| files::list_under(folder)).filter_map(undone).collect()
    }
}
