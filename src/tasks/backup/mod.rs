//! A second copy of the queue's files in git's own folder, where `git clean` and `git stash --all` do not reach.
//!
//! The copies are hard links where the file system allows, so they cost no space and follow every append.

mod briefs;
mod restore;
mod stash;

use std::{
    collections::HashSet,
    ffi::OsStr,
    fs::{self, File},
    io::{self, Seek},
    path::{Path, PathBuf},
};

use super::{
    document::Document,
    layout::{EVENTS, USER_EDITED_FILES},
};
use crate::{
    files::{self, lock::Lock, real_path},
    process::Git,
    secret,
    worktree::Repository,
};

pub struct Backup {
    repository: Repository,
    queue_folder: PathBuf,
    /// The queue's folder as git names it: from the top of the repository, with forward slashes.
    name_in_git: String,
    /// Holds `files/` with the copies, `locks/`, and the briefs.
    folder: PathBuf,
}

impl Backup {
    /// `None` for a queue outside any repository, which git cannot erase. Creates nothing.
    pub fn of(queue_folder: &Path, project: Option<&Repository>) -> Option<Self> {
        let real = real_path(queue_folder);
        let repository = match project.filter(|project| real.starts_with(&project.top)) {
            Some(project) => project.clone(),
            None => Repository::around(real.ancestors().find(|folder| folder.is_dir())?)?,
        };
        let name_in_git = real.strip_prefix(&repository.top).ok()?.to_string_lossy().replace('\\', "/");
        // Beside the index, since each worktree has a queue of its own.
        let folder =
            repository.index.with_file_name("aiti").join("queues").join(&secret::digest(&[&name_in_git])[..16]);
        Some(Self { repository, queue_folder: queue_folder.to_owned(), name_in_git, folder })
    }

    fn git(&self) -> Git {
        Git::at(&self.repository.top)
    }

    pub fn locks_folder(&self) -> PathBuf {
        self.folder.join("locks")
    }

    pub fn lock(&self) -> anyhow::Result<Lock> {
        files::private_folder().recursive(true).create(self.locks_folder())?;
        Lock::wait(&self.locks_folder().join("queue"))
    }

    /// `name` starts at the queue's folder.
    pub fn copy_of(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.join("files").join(name)
    }

    fn copy_of_path(&self, path: &Path) -> Option<PathBuf> {
        Some(self.copy_of(path.strip_prefix(&self.queue_folder).ok()?))
    }

    /// Copies a file of the queue's folder. A failure stops no task: the next change tries again.
    pub fn save(&self, path: &Path) {
        if let Some(copy) = self.copy_of_path(path) {
            let _ = link_or_copy(path, &copy);
        }
    }

    /// For a file that someone else may have written.
    pub fn save_if_changed(&self, path: &Path) {
        if self.copy_of_path(path).is_some_and(|copy| differ(path, &copy)) {
            self.save(path);
        }
    }

    /// Completes both copies of a log from the file that its task wrote, which git may have deleted or replaced.
    pub fn complete_log(&self, path: &Path, mut written: &File) -> io::Result<()> {
        let length = written.metadata()?.len();
        for target in self.copy_of_path(path).into_iter().chain([path.to_owned()]) {
            if fs::metadata(&target).is_ok_and(|facts| facts.len() < length) {
                written.rewind()?;
                replace_with_contents(&target, written)?;
            }
        }
        Ok(())
    }

    pub fn forget(&self, path: &Path) {
        if let Some(copy) = self.copy_of_path(path) {
            let _ = fs::remove_file(copy);
        }
    }

    /// Drops what the user has deleted along with its task, and what a stash that is gone has left.
    pub fn prune(&self, document: &Document) {
        let ids: HashSet<_> = document.tasks().iter().map(|task| OsStr::new(&task.id)).collect();
        for name in files_of_tasks(&self.copy_of("")) {
            if !name.file_stem().is_some_and(|id| ids.contains(id)) && !self.queue_folder.join(&name).exists() {
                let _ = fs::remove_file(self.copy_of(name));
            }
        }
        self.release_dropped_stashes();
    }

    fn save_everything(&self) {
        for name in
            files_of_tasks(&self.queue_folder).chain(USER_EDITED_FILES.map(PathBuf::from)).chain([EVENTS.into()])
        {
            self.save_if_changed(&self.queue_folder.join(name));
        }
    }
}

/// The logs and results in a queue's folder or its backup, named from there.
fn files_of_tasks(base: &Path) -> impl Iterator<Item = PathBuf> {
    let in_folder =
        |folder| files::list_under(&base.join(folder)).into_iter().map(move |name| Path::new(folder).join(name));
    ["logs", "results"].into_iter().flat_map(in_folder)
}

fn differ(file: &Path, copy: &Path) -> bool {
    let stamp = |path: &Path| fs::metadata(path).ok().map(|facts| (facts.len(), facts.modified().ok()));
    stamp(file) != stamp(copy)
}

/// Replaces `to` in one step. A symbolic link is not followed, since a cloned repository may bring one.
fn link_or_copy(from: &Path, to: &Path) -> io::Result<()> {
    let facts = from.symlink_metadata()?;
    let Some(folder) = to.parent().filter(|_| facts.is_file()) else { return Ok(()) };
    fs::create_dir_all(folder)?;
    let link = folder.join(format!(".tmp{}", secret::id()));
    if fs::hard_link(from, &link).is_err() {
        // A linked worktree may lie on another file system than its repository.
        return replace_with_contents(to, &File::open(from)?)?.set_modified(facts.modified()?);
    }
    let renamed = fs::rename(&link, to);
    // A rename between two names of one file leaves both.
    let _ = fs::remove_file(link);
    renamed
}

fn replace_with_contents(path: &Path, mut source: &File) -> io::Result<File> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    io::copy(&mut source, &mut file)?;
    Ok(file.persist(path)?)
}
