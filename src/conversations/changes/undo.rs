//! Undo and redo of a turn, and why one is refused.

use serde::Serialize;

use super::{index::IndexEntry, notice::Untold, on_disk_thread};
use crate::{
    data_dir::DataDir,
    fault::{Fallible, Fault, Kind},
    text::clip,
    worktree::{Choice, Direction, Failure, FilePreview, lock_tree},
};

#[derive(Serialize)]
pub struct ChangedFiles {
    files: Vec<String>,
}

pub async fn reverse(data: DataDir, turn_id: String, direction: Direction, choice: Choice) -> Fallible<ChangedFiles> {
    on_disk_thread(move || {
        let entry = IndexEntry::read(&data, &turn_id)?;
        let untouched = |error: anyhow::Error| Kind::Conflict.because(format!("Nothing was touched. {error:#}"));
        let _tree = lock_tree(entry.repository.as_ref(), &entry.root).map_err(untouched)?.ok_or_else(|| {
            Kind::TreeBusy.because("An agent or a task is working in this project. Try again when it has ended.")
        })?;
        let record = entry.record(&turn_id).map_err(untouched)?;
        let applied = record.apply(direction, &choice, &|| false).map_err(|failure| refusal(direction, failure))?;
        let files: Vec<_> = applied.changed.into_iter().map(|file| file.path).collect();
        let paths = files.iter().map(|name| record.top().join(name));
        if let Err(error) = Untold::of(&data, &entry.root).add(&turn_id, direction, paths) {
            tracing::warn!("The agent cannot be told of an undo: {error}");
        }
        Ok(ChangedFiles { files })
    })
    .await
}

fn refusal(direction: Direction, failure: Failure) -> Fault {
    let listed = |names: Vec<String>| clip(&names.join(", "), 500);
    let named = |files: Vec<FilePreview>| listed(files.into_iter().map(|file| file.path).collect());
    let (kind, cause) = match failure {
        Failure::NothingToReverse if direction == Direction::Undo => {
            (Kind::FilesChanged, "the turn is undone already".into())
        }
        Failure::NothingToReverse => (Kind::FilesChanged, "the turn is not undone".into()),
        Failure::NotInTree(paths) => (
            Kind::FilesChanged,
            format!(
                "the changes to {} are not in the working tree. If they are stashed, bring them back",
                listed(paths)
            ),
        ),
        Failure::NothingChosen(files) => {
            (Kind::FilesChanged, format!("no file is chosen. Name one in `only`: {}", named(files)))
        }
        Failure::UnknownFile(name) => (Kind::Invalid, format!("the turn did not change {}", clip(&name, 500))),
        Failure::Obstacles(files) => (
            Kind::FilesChanged,
            format!("{} changed since. Leave that out with `except`, or pass `overwrite`", named(files)),
        ),
        Failure::Stopped => (Kind::Conflict, "it was told to stop".into()),
        Failure::Untouched(error) => {
            (Kind::Unavailable, format!("{error:#}. Check the free space and the permissions, then try again"))
        }
        Failure::HalfWay(error) => {
            return Kind::Unavailable.because(format!(
                "Only some files were replaced: {error:#}. Nothing is lost. \
                 Check the free space and the permissions, then try again to finish."
            ));
        }
    };
    kind.because(format!("Nothing was touched: {cause}."))
}
