//! What a dead controller left behind. Its tasks are marked as interrupted and never run again unasked.

use super::{Queue, Report, document::Document, layout::scratch_folder, task::Reason, tree::Workspace};
use crate::process::supervisor;

const INTERRUPTED: &str = "Interrupted: its controller died while it ran. It was not run again; \
    look at what it did with `aiti task show`, then add it anew.";

impl Queue {
    pub(super) fn recover(&self, document: &mut Document) -> anyhow::Result<Vec<Report>> {
        let active: Vec<_> = document.tasks().iter().filter(|task| task.status.is_active()).cloned().collect();
        let mut reports = Vec::new();
        for task in active {
            let Some(_abandoned) = self.run_lock_if_free(&task.id)? else { continue };
            let finished = self.report(&task.id).ok().flatten();
            if let Some(report) =
                finished.filter(|report| report.metadata.run_id == task.run_id && report.status.is_over())
            {
                self.close(document, &Report { task_id: task.id, ..report })?;
                continue;
            }
            let mut report = Report::failure(&task, Reason::Interrupted, INTERRUPTED);
            report.reported_edits.note_unseen_writer();
            if let Some(run_id) = &task.run_id {
                supervisor::end_processes(run_id);
                let _ = std::fs::remove_dir_all(scratch_folder(run_id));
                if let Some(workspace) = Workspace::abandoned(self, run_id) {
                    workspace.close(&task, &mut report);
                    report.metadata.recorded_late = true;
                }
            }
            reports.push(self.conclude(document, &task, report)?);
        }
        Ok(reports)
    }
}
