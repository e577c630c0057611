//! The queue's folder, and the one way to change `tasks.json`: under the lock, by rename.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use anyhow::{Context, bail, ensure};
use parking_lot::Mutex;
use serde_json::json;

use super::{
    backup::Backup,
    document::Document,
    layout::{EVENTS, FOLDER, GITIGNORE, LARGEST_QUEUE, OWN_FILES, TASKS, USER_EDITED_FILES, unwritable},
    task::{Task, given},
};
use crate::{
    fault::Kind,
    files::{
        self,
        lock::{Lock, open_to_append},
        read_bounded,
    },
    limits, time,
    worktree::Repository,
};

pub struct Queue {
    root: PathBuf,
    folder: PathBuf,
    repository: OnceLock<Option<Repository>>,
    backup: OnceLock<Option<Backup>>,
    /// The last bytes seen and their meaning, so that draining does not parse the file for every task.
    known: Mutex<Option<(Vec<u8>, Document)>>,
}

impl Queue {
    /// Creates nothing: only adding or running a task does.
    pub fn new(root: &Path, folder: Option<&Path>) -> anyhow::Result<Self> {
        let root = dunce::canonicalize(root).with_context(|| format!("Cannot open the project {}", root.display()))?;
        let folder = folder.map_or_else(|| Ok(root.join(FOLDER)), std::path::absolute)?;
        Ok(Self { root, folder, repository: OnceLock::new(), backup: OnceLock::new(), known: Mutex::default() })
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

    pub(super) fn backup(&self) -> Option<&Backup> {
        self.backup.get_or_init(|| Backup::of(&self.folder, self.repository())).as_ref()
    }

    pub fn log_path(&self, id: &str) -> PathBuf {
        self.folder.join("logs").join(format!("{id}.log"))
    }

    /// Held by the controller that runs the task.
    pub(super) fn run_lock_path(&self, id: &str) -> PathBuf {
        self.folder.join("locks").join(format!("{id}.run"))
    }

    /// `None` while a controller holds it. A second lock, in the backup, holds after git has deleted the first.
    pub(super) fn run_lock_if_free(&self, id: &str) -> anyhow::Result<Option<Vec<Lock>>> {
        let in_backup = self.backup().map(|backup| backup.locks_folder().join(format!("{id}.run")));
        let in_backup = in_backup.and_then(|path| Lock::if_free(&path).ok());
        Ok(in_backup.into_iter().chain([Lock::if_free(&self.run_lock_path(id))?]).collect())
    }

    /// Its presence asks that controller to stop the task.
    pub(super) fn cancel_path(&self, id: &str) -> PathBuf {
        self.folder.join("locks").join(format!("{id}.cancel"))
    }

    pub(super) fn exists(&self) -> bool {
        self.folder.join(TASKS).exists() || self.backup().is_some_and(|backup| backup.copy_of(TASKS).exists())
    }

    /// Whether files have gone from the folder, as after `git clean -x`. The next `change` brings them back.
    pub(super) fn is_erased(&self) -> bool {
        self.backup().is_some_and(Backup::finds_files_missing)
    }

    /// Whether the next command will bring back tasks that are not in the folder.
    pub fn will_be_restored(&self) -> bool {
        self.backup().is_some_and(Backup::has_only_copy_of_tasks)
    }

    pub(super) fn brief_path(&self, task: &Task) -> Option<PathBuf> {
        given(&task.brief_path).map(|path| self.root.join(path))
    }

    pub(super) fn save_briefs(&self, document: &Document) {
        if let Some(backup) = self.backup() {
            let unfinished = document.tasks().iter().filter(|task| !task.status.is_over());
            backup.save_briefs(unfinished.filter_map(|task| self.brief_path(task)));
        }
    }

    /// Takes the queue's locks, with the folder whole and ready for writing.
    fn lock(&self) -> anyhow::Result<(Lock, Option<Lock>)> {
        let subfolders = ["locks", "logs", "results"].map(|name| self.folder.join(name));
        if let Some(link) = subfolders.iter().find(|path| path.is_symlink()) {
            bail!("{} is a link. Remove it; the queue writes only in its own folder.", link.display());
        }
        // A sandboxed agent may write the queue but not git's folder. The next other command saves what it changed.
        let locked = self.backup().and_then(|backup| Some((backup, backup.lock().ok()?)));
        if let Some((backup, _)) = &locked {
            backup.reconcile()?;
        }
        for path in subfolders {
            fs::create_dir_all(&path).with_context(|| format!("Cannot create {}", path.display()))?;
        }
        let lock = Lock::wait(&self.folder.join("locks/queue"))?;
        self.ignore_own_files()?;
        Ok((lock, locked.map(|(_, lock)| lock)))
    }

    fn ignore_own_files(&self) -> anyhow::Result<()> {
        let path = self.folder.join(GITIGNORE);
        let present = read_bounded(&path, limits::MESSAGE_BYTES)?.unwrap_or_default();
        let present = String::from_utf8_lossy(&present);
        let rules = OWN_FILES.iter().map(|name| format!("/{name}"));
        let missing: Vec<_> = rules.filter(|rule| !present.lines().any(|line| line == rule || line == "*")).collect();
        if !missing.is_empty() {
            let added = format!("{}{}\n", if present.is_empty() { "" } else { "\n" }, missing.join("\n"));
            open_to_append(&path)?.write_all(added.as_bytes()).with_context(|| unwritable(&path))?;
        }
        Ok(())
    }

    /// If `change` fails, or the file cannot be understood, the file stays as it is.
    pub(super) fn change<T>(&self, change: impl FnOnce(&mut Document) -> anyhow::Result<T>) -> anyhow::Result<T> {
        let mut known = self.known.lock();
        let _locks = self.lock()?;
        let path = self.folder.join(TASKS);
        let (mut bytes, mut document) = match (read_bounded(&path, LARGEST_QUEUE)?, known.take()) {
            (None, _) => (b"[]".to_vec(), Document::empty()),
            (Some(bytes), Some(same)) if bytes == same.0 => same,
            (Some(bytes), _) => {
                let document = Document::read_file(&path, &bytes)?;
                self.backup().inspect(|backup| backup.prune(&document));
                self.save_briefs(&document);
                (bytes, document)
            }
        };
        if let Some(backup) = self.backup() {
            USER_EDITED_FILES.iter().for_each(|name| backup.save_if_changed(&self.folder.join(name)));
        }
        let answer = change(&mut document)?;
        if let Some(changed) = document.take_changes()? {
            self.write_file(&path, &changed).with_context(|| unwritable(&path))?;
            bytes = changed;
        }
        *known = Some((bytes, document));
        Ok(answer)
    }

    /// Replaces a file of the queue's folder in one step, and in the backup too.
    pub(super) fn write_file(&self, path: &Path, contents: &[u8]) -> std::io::Result<()> {
        fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
        files::write_private(path, contents)?;
        self.backup().inspect(|backup| backup.save(path));
        Ok(())
    }

    /// Deletes a file of the queue's folder so that it does not come back.
    pub(super) fn remove_file(&self, path: &Path) {
        let _ = fs::remove_file(path);
        self.backup().inspect(|backup| backup.forget(path));
    }

    /// Refuses a new task early enough that the tasks already there can still be updated.
    pub(super) fn check_room(&self) -> anyhow::Result<()> {
        let path = self.folder.join(TASKS);
        let size = fs::metadata(&path).map_or(0, |file| file.len());
        ensure!(
            size < LARGEST_QUEUE as u64 / 2,
            Kind::TooLarge.because(format!("{} has reached 32 MiB. Remove finished tasks from it.", path.display()))
        );
        Ok(())
    }

    /// Events are for onlookers and nothing is decided from them, so one that cannot be written stops nothing.
    pub(super) fn event(&self, kind: &str, id: &str, message: &str) {
        let source = if kind.starts_with("rail.") { "quality-gate" } else { "controller" };
        let event =
            json!({ "timestamp": time::now_iso(), "type": kind, "task_id": id, "source": source, "message": message });
        let path = match self.backup() {
            // A new file in the folder would take the place of the earlier events.
            Some(backup) if self.is_erased() => backup.copy_of(EVENTS),
            _ => self.folder.join(EVENTS),
        };
        if let Ok(mut file) = open_to_append(&path) {
            let _ = file.write_all(format!("{event}\n").as_bytes());
            self.backup().inspect(|backup| backup.save_if_changed(&path));
        }
    }
}
