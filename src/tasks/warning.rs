//! What went wrong around a task, or lies beyond its undo. A result has each as a sentence, and by its code.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(tag = "code", rename_all = "snake_case")]
#[ts(rename = "TaskWarning")]
pub enum Warning {
    Unrecorded { names: String },
    RemovedUnwatched { names: String },
    MovedIn { names: String },
    InnerRepositories { names: String },
    IgnoredOutput { names: String },
    HeadMoved { from: String, to: String },
    NotRecorded { cause: String },
    RecordUnreadable { cause: String },
    WorktreeLeft { folder: String, cause: String },
    CutShort,
}

/// Lets the cockpit say a warning in its own language.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct CodedWarning {
    /// The place of its sentence in `warnings`.
    pub index: usize,
    #[serde(flatten)]
    pub warning: Warning,
}

impl Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unrecorded { names } => {
                write!(
                    out,
                    "These files were too large to record, or unreadable, so undo cannot restore them: {names}."
                )
            }
            Self::RemovedUnwatched { names } => {
                write!(out, "These folders are gone, and were not recorded, so undo cannot restore them: {names}.")
            }
            Self::MovedIn { names } => {
                write!(out, "Undo keeps the files that were moved here from an ignored or outside place: {names}.")
            }
            Self::InnerRepositories { names } => {
                write!(out, "The diff and undo leave out the contents of inner repositories: {names}.")
            }
            Self::IgnoredOutput { names } => {
                write!(out, "These ignored files are on no branch, and are removed with the worktree: {names}.")
            }
            Self::HeadMoved { from, to } => write!(
                out,
                "HEAD moved while the task ran, from {from} to {to}. Undo restores files only, and leaves HEAD there."
            ),
            Self::NotRecorded { cause } => write!(out, "Cannot record what the task changed: {cause}"),
            Self::RecordUnreadable { cause } => write!(out, "{cause}."),
            Self::WorktreeLeft { folder, cause } => write!(out, "The worktree {folder} was left in place: {cause}"),
            Self::CutShort => out.write_str(
                "An undo or a redo was cut short. Nothing is lost: run it again to finish, or the other to go back.",
            ),
        }
    }
}
