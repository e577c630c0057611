//! The queue's folder, and the one way to change `tasks.json`: under the lock, by rename.

use std::{
    fs,
    io::{Read, Write},
    path::{Path, PathBuf},
    sync::OnceLock,
};

use anyhow::{Context, anyhow, ensure};
use parking_lot::Mutex;
use serde_json::json;

use super::{
    document::Document,
    lock::{Lock, open_to_append},
    tree::Repository,
};
pub use crate::files::read_bounded;
use crate::{files, time};

const FOLDER: &str = ".mosaic/orchestrator";
const LARGEST_FILE: usize = 64 << 20;
/// What the controller writes in the folder. `.tmp*` are files on their way to a rename.
pub const OWN_FILES: [&str; 8] =
    [".gitignore", ".tmp*", "tasks.json", "events.ndjson", "logs", "results", "locks", "worktrees"];

pub struct Queue {
    root: PathBuf,
    folder: PathBuf,
    repository: OnceLock<Option<Repository>>,
    /// The last bytes seen and their meaning, so that draining does not parse the file for every task.
    known: Mutex<Option<(Vec<u8>, Document)>>,
}

impl Queue {
    /// Creates nothing: only adding or running a task does.
    pub fn new(root: &Path, folder: Option<&Path>) -> anyhow::Result<Self> {
        let root = dunce::canonicalize(root).with_context(|| format!("Cannot open the project {}", root.display()))?;
        let folder = folder.map_or_else(|| Ok(root.join(FOLDER)), std::path::absolute)?;
        Ok(Self { root, folder, repository: OnceLock::new(), known: Mutex::default() })
    }

    /// The nearest folder that has a queue or is a repository.
    pub fn root_above(start: &Path) -> &Path {
        start.ancestors().find(|folder| folder.join(FOLDER).is_dir() || folder.join(".git").exists()).unwrap_or(start)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) fn repository(&self) -> Option<&Repository> {
        self.repository.get_or_init(|| Repository::around(&self.root)).as_ref()
    }

    pub fn log_path(&self, id: &str) -> PathBuf {
        self.folder.join("logs").join(format!("{id}.log"))
    }

    /// Held by the controller that runs the task.
    pub(super) fn run_lock_path(&self, id: &str) -> PathBuf {
        self.folder.join("locks").join(format!("{id}.run"))
    }

    /// Its presence asks that controller to stop the task.
    pub(super) fn cancel_path(&self, id: &str) -> PathBuf {
        self.folder.join("locks").join(format!("{id}.cancel"))
    }

    pub(super) fn exists(&self) -> bool {
        self.folder.join("tasks.json").exists()
    }

    fn lock(&self) -> anyhow::Result<Lock> {
        for name in ["locks", "logs", "results"] {
            let path = self.folder.join(name);
            ensure!(
                !path.is_symlink(),
                "{} is a link. Remove it; the queue writes only in its own folder.",
                path.display()
            );
            fs::create_dir_all(&path).with_context(|| format!("Cannot create {}", path.display()))?;
        }
        let lock = Lock::wait(&self.folder.join("locks/queue"))?;
        let path = self.folder.join(".gitignore");
        let mut ignore = open_to_append(&path)?;
        let mut present = String::new();
        ignore.read_to_string(&mut present).with_context(|| format!("Cannot read {}", path.display()))?;
        let rules = OWN_FILES.iter().map(|name| format!("/{name}"));
        let missing: Vec<_> = rules.filter(|rule| !present.lines().any(|line| line == rule || line == "*")).collect();
        if !missing.is_empty() {
            let gap = if present.is_empty() { "" } else { "\n" };
            ignore.write_all(format!("{gap}{}\n", missing.join("\n")).as_bytes()).with_context(|| unwritable(&path))?;
        }
        Ok(lock)
    }

    /// If `change` fails, or the file cannot be understood, the file stays as it is.
    pub(super) fn change<T>(&self, change: impl FnOnce(&mut Document) -> anyhow::Result<T>) -> anyhow::Result<T> {
        let mut known = self.known.lock();
        let _lock = self.lock()?;
        let path = self.folder.join("tasks.json");
        let (mut bytes, mut document) = match (read_bounded(&path, LARGEST_FILE)?, known.take()) {
            (None, _) => (b"[]".to_vec(), Document::empty()),
            (Some(bytes), Some(same)) if bytes == same.0 => same,
            (Some(bytes), _) => {
                let broken = |cause| anyhow!("{} is not a valid queue and was left as it is: {cause}.", path.display());
                let document = Document::read(&bytes).map_err(broken)?;
                (bytes, document)
            }
        };
        let outcome = change(&mut document)?;
        if let Some(changed) = document.take_changes() {
            self.write_file(&path, &changed).with_context(|| unwritable(&path))?;
            bytes = changed;
        }
        *known = Some((bytes, document));
        Ok(outcome)
    }

    /// Replaces a file in the queue's folder in one step.
    pub(super) fn write_file(&self, path: &Path, contents: &[u8]) -> std::io::Result<()> {
        files::write_private(path, contents)
    }

    /// Refuses a new task early enough that the tasks already there can still be updated.
    pub(super) fn check_room(&self) -> anyhow::Result<()> {
        let path = self.folder.join("tasks.json");
        let size = fs::metadata(&path).map_or(0, |file| file.len());
        ensure!(
            size < LARGEST_FILE as u64 / 2,
            "{} has reached 32 MiB. Remove finished tasks from it.",
            path.display()
        );
        Ok(())
    }

    /// Events are for onlookers and nothing is decided from them, so one that cannot be written stops nothing.
    pub(super) fn event(&self, kind: &str, id: &str, message: &str) {
        let source = if kind.starts_with("rail.") { "quality-gate" } else { "controller" };
        let event =
            json!({ "timestamp": time::now_iso(), "type": kind, "task_id": id, "source": source, "message": message });
        if let Ok(mut file) = open_to_append(&self.folder.join("events.ndjson")) {
            let _ = file.write_all(format!("{event}\n").as_bytes());
        }
    }
}

pub fn unwritable(path: &Path) -> String {
    format!("Cannot write {}. Check the free space and the permissions", path.display())
}
