//! `aiti task undo` and `aiti task redo`.

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::{
    tasks::{Queue, UndoRequest, describe_file},
    worktree::{AppliedFiles, Choice, Direction, Effect, FilePreview, FileState, Preview, Undone},
};

#[derive(clap::Args)]
pub struct Args {
    id: String,
    /// List the files, each with its tick, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take this file or folder and no other, named as --dry-run lists it; may be repeated
    #[arg(long, value_name = "PATH", conflicts_with = "all")]
    only: Vec<String>,
    /// Leave this file or folder alone; may be repeated
    #[arg(long, value_name = "PATH")]
    except: Vec<String>,
    /// Also take the files that have no tick by default
    #[arg(long)]
    all: bool,
    /// Replace a file whose lines were edited since; the opposite command brings those edits back
    #[arg(long)]
    overwrite: bool,
}

/// Returns the answer as JSON and in words.
pub fn perform(
    queue: &Queue,
    direction: Direction,
    args: Args,
    after_crash: bool,
    stop: &CancellationToken,
) -> anyhow::Result<(Value, String)> {
    let Args { id, dry_run, only, except, all, overwrite } = args;
    let choice = Choice { only: Some(only).filter(|names| !names.is_empty()), except, all, overwrite, after_crash };
    let request = UndoRequest { direction, choice };
    if dry_run {
        let preview = queue.preview_undo(&id, &request)?;
        return Ok((json!({ "id": id, "files": preview.files }), ticked_list(&preview)));
    }
    let (AppliedFiles { changed, left_alone }, report) = queue.undo(&id, &request, &|| stop.is_cancelled())?;
    let files: Vec<_> = changed.into_iter().map(|file| file.path).collect();
    let heading = match (direction, report.metadata.undone()) {
        (Direction::Undo, Some(Undone::Wholly)) => format!("Undid {id}. `aiti task redo {id}` takes that back."),
        (Direction::Undo, _) => format!("Reverted part of {id}. `aiti task redo {id}` takes that back."),
        (Direction::Redo, None) => format!("Redid {id}."),
        (Direction::Redo, Some(_)) => format!("Brought back part of {id}."),
    };
    let kept = left_alone.iter().map(|file| format!("Left alone: {}", describe_file(file)));
    let is_possible = |file: &FilePreview| file.state == FileState::Ready && file.doubt.is_some();
    let rest =
        left_alone.iter().any(is_possible).then(|| format!("To revert one too: `aiti task undo {id} --only PATH`."));
    let kept = kept.chain(rest);
    let warnings = report.metadata.warnings;
    let lines: Vec<_> = [heading].into_iter().chain(files.clone()).chain(kept).chain(warnings.clone()).collect();
    Ok((json!({ "id": id, "files": files, "left_alone": left_alone, "warnings": warnings }), lines.join("\n")))
}

fn ticked_list(Preview { files, set_aside }: &Preview) -> String {
    let line = |file: &FilePreview| {
        let effect = match file.effect {
            Effect::Remove => "remove",
            Effect::Restore => "restore",
            Effect::Change => "change",
        };
        format!("[{}] {effect:7}  {}", if file.chosen { 'x' } else { ' ' }, describe_file(file))
    };
    let note = match (files.is_empty(), set_aside) {
        (true, _) => Some("No file would change."),
        (false, true) => {
            Some("Some of its changes are stashed or on another branch, so no file has a tick by default.")
        }
        (false, false) => None,
    };
    files.iter().map(line).chain(note.map(str::to_owned)).collect::<Vec<_>>().join("\n")
}
