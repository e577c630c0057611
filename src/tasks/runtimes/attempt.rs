//! What a runtime is given.

use std::path::Path;

use crate::{
    process::Runner,
    tasks::{Queue, Task, log::TaskLog, settings::Settings},
};

/// One attempt at a task.
pub struct Attempt<'a> {
    pub queue: &'a Queue,
    pub task: &'a Task,
    pub settings: &'a Settings,
    pub runner: Runner<'a>,
    /// A folder that only the user can read, removed when the task ends.
    pub scratch: &'a Path,
    pub prompt: &'a str,
    pub log: &'a TaskLog<'a>,
}
