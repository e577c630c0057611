//! The user's files: where a task runs, what it changed there, and how to take that back.

mod earlier_runs;
mod findings;
mod record;
mod undo;
mod workspace;
mod worktree;

pub use undo::{UndoRequest, describe_file};
pub use workspace::Workspace;
pub use worktree::usual_branch;
