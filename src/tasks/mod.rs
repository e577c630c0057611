//! The MACP queue and its controller. `docs/tasks.md` describes the files and the rules.

mod attempts;
mod backup;
mod borrowed_tools;
pub mod cockpit;
pub mod controller;
mod document;
mod layout;
mod log;
mod misspelt_keys;
mod queue;
mod recovery;
mod report;
mod requests;
mod runtimes;
mod schedule;
mod settings;
mod task;
mod tree;
mod warning;

pub use log::Progress;
pub use queue::Queue;
pub use report::Report;
pub use requests::NewTask;
pub use task::{Dispatch, Status, Task};
pub use tree::{UndoRequest, describe_file};
