//! Records what changes in a git working tree between two moments, and gives its diff, undo and redo.
//!
//! A `Recording` starts with a snapshot and finishes as a `Record`, which holds the exact bytes of each changed file
//! on both sides. It lies in `.git/aiti`, and needs none of git's objects. The caller holds `lock_tree` for a
//! recording, an undo or a redo.

mod apply;
mod committed;
mod copies;
mod coverage;
mod disk;
mod doubt;
pub mod format1;
mod git;
mod heartbeat;
mod history;
mod last_look;
mod lines;
mod listing;
mod own_versions;
mod pack;
mod patch;
mod path;
mod plan;
mod position;
mod record;
mod recording;
mod replace;
mod reported_edits;
mod reversal;
mod snapshot;
mod stand_in;
mod status;
#[cfg(test)]
mod tests;
mod tree_lock;

pub use apply::{AppliedFiles, Failure};
pub use disk::FileTime;
pub use doubt::Doubt;
pub use git::Repository;
pub use history::{Direction, Undone};
pub use listing::Scope;
pub use plan::{Choice, Effect, FilePreview, FileState, Preview, UndoOffer};
pub use record::Record;
pub use recording::{ChangedFile, Recording, Verdict};
pub use reported_edits::ReportedEdits;
pub use status::ignored_paths;
pub use tree_lock::lock_tree;
