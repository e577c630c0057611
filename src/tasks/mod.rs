//! The MACP queue and its controller. `docs/tasks.md` describes the files and the rules.

mod attempts;
mod backup;
pub mod controller;
mod document;
mod lock;
mod log;
pub mod login_shell;
mod misspelt_keys;
mod process;
mod queue;
mod recovery;
mod report;
pub mod reported_edits;
mod requests;
pub mod runtimes;
mod schedule;
pub mod supervisor;
mod task;
mod tree;

pub use process::this_program;
pub use queue::Queue;
pub use report::Report;
pub use requests::NewTask;
pub use task::{Dispatch, Status, Task};
pub use tree::{UndoRequest, describe_file};
