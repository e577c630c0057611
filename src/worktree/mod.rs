//! Records what changes in a git working tree between two moments, and gives its diff, undo and redo.
//!
//! A `Recording` starts with a snapshot and finishes as a `Record`, which holds the exact bytes of each changed file
//! on both sides. It lies in `.git/aiti`, and needs none of git's objects. The caller sees to it that only one
//! recording, undo or redo runs in a tree at a time.

mod apply;
mod committed;
mod copies;
mod disk;
mod doubt;
pub mod format1;
mod git;
mod history;
mod lines;
mod listing;
mod pack;
mod patch;
mod path;
mod plan;
mod position;
mod record;
mod recording;
mod replace;
mod reversal;
mod snapshot;
mod status;
#[cfg(test)]
mod tests;

pub use apply::{AppliedFiles, Failure};
pub use disk::FileTime;
pub use doubt::Doubt;
pub use git::Repository;
pub use history::{Direction, Undone};
pub use listing::Scope;
pub use plan::{Choice, Effect, FilePreview, FileState, Preview};
pub use record::Record;
pub use recording::Recording;
pub use status::ignored_paths;
