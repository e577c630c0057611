//! The one error type below the transports. Its message gives the cause and the next step.

use serde::Serialize;
use ts_rs::TS;

pub type Fallible<T> = Result<T, Fault>;

/// An error's stable code: HTTP takes its status from it, and the cockpit its words. A message may be reworded freely,
/// but a released code never changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "ErrorCode")]
pub enum Kind {
    Invalid,
    Unauthorized,
    Forbidden,
    NotFound,
    Conflict,
    TooLarge,
    Unavailable,
    // The rest are refusals that a human commonly meets, so `web/cockpit/refusals.ts` has words for each.
    SignInLinkSpent,
    UnknownPairingCode,
    TextTooLong,
    PageGone,
    PageFrozen,
    PageUnresponsive,
    PageLeftDuringCall,
    MessageNotWaiting,
    QuestionClosed,
    FileOutsideProject,
    NoEditor,
    TreeBusy,
    FilesChanged,
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    pub kind: Kind,
    pub message: String,
}

impl Kind {
    pub fn because(self, message: impl Into<String>) -> Fault {
        Fault { kind: self, message: message.into() }
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        Kind::Unavailable.because(format!(
            "The bridge's database failed ({error}), so this was not stored. \
             Check that the disk of the data directory has free space, then try again."
        ))
    }
}
