//! A turn's changes as the cockpit shows them. The diff is read from the record each time, and never stored.

use serde::Serialize;
use ts_rs::TS;

use super::{index::IndexEntry, on_disk_thread};
use crate::{
    data_dir::DataDir,
    fault::Fallible,
    worktree::{Doubt, Failure, Record, UndoOffer, Undone},
};

#[derive(Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TurnChanges {
    /// Why the turn has no diff and no undo.
    problem: Option<String>,
    offer: Option<UndoOffer>,
    undone: Option<Undone>,
    diff: String,
    is_diff_cut: bool,
    /// How many files the agent changed, or may have.
    own_files: usize,
    /// How many the human or another program changed during the turn.
    other_files: usize,
    /// Removed folders whose contents were not recorded.
    lost_folders: Vec<String>,
    has_head_moved: bool,
    /// The agent named no file, so the ticked ones may include the human's saves.
    is_unsorted: bool,
}

pub async fn show(data: DataDir, turn_id: String) -> Fallible<TurnChanges> {
    on_disk_thread(move || {
        let changes = IndexEntry::read(&data, &turn_id)?.record(&turn_id).and_then(|record| describe(&record));
        Ok(changes.unwrap_or_else(|error| TurnChanges { problem: Some(format!("{error:#}")), ..Default::default() }))
    })
    .await
}

fn describe(record: &Record) -> anyhow::Result<TurnChanges> {
    let summary = &record.summary;
    let offer = record.offer().map_err(|failure| match failure {
        Failure::Untouched(error) => error,
        other => anyhow::anyhow!("{other:?}"),
    })?;
    let other_files = summary.changes.iter().filter(|change| change.doubt == Some(Doubt::SomeoneElses)).count();
    let (diff, is_diff_cut) = record.patch_to_show()?;
    Ok(TurnChanges {
        problem: None,
        offer: Some(offer),
        undone: record.undone()?,
        diff,
        is_diff_cut,
        own_files: summary.changes.len() - other_files,
        other_files,
        lost_folders: summary.removed_unwatched.iter().map(ToString::to_string).collect(),
        is_unsorted: summary.is_unsorted,
        has_head_moved: summary.head_at_start.as_ref() != summary.position_at_end.as_ref().map(|end| &end.head),
    })
}
