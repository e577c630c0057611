//! The user's files: where a task runs, what it changed there, and how to take that back.

mod git;
mod lines;
mod privacy;
mod recorder;
mod undo;
mod workspace;
mod worktree;

pub use git::{GIT_LOCATION_VARIABLES, Git, Repository};
pub use privacy::Privacy;
pub use workspace::Workspace;
pub use worktree::usual_branch;
