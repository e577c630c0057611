//! Finding a finished task's record, and showing it.

use std::path::Path;

use anyhow::Context;

use crate::{
    tasks::{Queue, Report, warning::Warning},
    worktree::{Record, Repository, Scope, format1},
};

const GONE: &str = "The record of this task's files is gone from .git/aiti, so it has no diff and no undo";

impl Queue {
    /// `None` if the task never started, or ran outside a repository.
    pub(super) fn record_of(&self, report: &Report) -> anyhow::Result<Option<Record>> {
        let metadata = &report.metadata;
        let worktree = report.worktree.as_deref().map(Path::new);
        let Some(repository) = worktree.map_or_else(|| self.repository().cloned(), Repository::around) else {
            return Ok(None);
        };
        let Some(id) = metadata.record_id() else { return Ok(None) };
        let (None, Some([before, after])) = (&metadata.record, &metadata.trees) else {
            return Record::open(&repository, &id)?.context(GONE).map(Some);
        };
        let trees = format1::Trees {
            before,
            after,
            private_modes: &metadata.privacy,
            moved_in: &metadata.moved_in,
            scope: Scope::default(),
            undone: metadata.undone_at.is_some(),
        };
        let converted = || format1::convert(&repository, &id, &trees).context(GONE);
        Record::open(&repository, &id)?.map_or_else(converted, Ok).map(Some)
    }

    /// Empty if the task changed nothing, or ran outside a repository. The report gets a warning if the record is gone,
    /// or if an undo was cut short.
    pub fn diff(&self, report: &mut Report) -> String {
        if !report.has_changes() {
            return String::new();
        }
        let read = |record: Record| anyhow::Ok((record.patch()?, record.was_cut_short()));
        let (patch, warning) = match self.record_of(report).and_then(|record| record.map(read).transpose()) {
            Ok(Some((patch, true))) => (patch, Some(Warning::CutShort)),
            Ok(found) => (found.unwrap_or_default().0, None),
            Err(error) => (String::new(), Some(Warning::RecordUnreadable { cause: format!("{error:#}") })),
        };
        if let Some(warning) = warning {
            report.metadata.warn(warning);
        }
        patch
    }
}
