//! The names of the queue's files and folders.

use std::path::{Path, PathBuf};

use crate::text::{Advice, advice};

pub const FOLDER: &str = ".mosaic/orchestrator";
pub const TASKS: &str = "tasks.json";
pub const CONFIG: &str = "config.json";
pub const EVENTS: &str = "events.ndjson";
pub const GITIGNORE: &str = ".gitignore";
pub const USER_EDITED_FILES: [&str; 3] = [TASKS, CONFIG, GITIGNORE];
pub const LARGEST_QUEUE: usize = 64 << 20;
/// What the controller writes in the folder. `.tmp*` are files on their way to a rename.
pub const OWN_FILES: [&str; 8] = [GITIGNORE, ".tmp*", TASKS, EVENTS, "logs", "results", "locks", "worktrees"];

pub fn scratch_folder(run_id: &str) -> PathBuf {
    std::env::temp_dir().join(format!("aiti-task-{run_id}"))
}

pub fn unwritable(path: &Path) -> Advice {
    advice(format!("Cannot write {}", path.display()), "Check the free space and the permissions")
}
