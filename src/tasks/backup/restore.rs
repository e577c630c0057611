//! Telling an erased queue from one that its user edited, and bringing an erased one back.

use std::{fs, path::Path, thread, time::Duration};

use anyhow::Context;

use super::{Backup, link_or_copy};
use crate::{
    files::{self, read_bounded},
    secret,
    tasks::{
        document::Document,
        layout::{CONFIG, GITIGNORE, LARGEST_QUEUE, TASKS, USER_EDITED_FILES, unwritable},
    },
};

/// An empty folder. Git deletes it with the rest, and cannot store it, so `git stash pop` does not bring it back.
const INTACT: &str = "locks/intact";
/// A random text, renewed by each restoration. It shows whether files that come out of a stash are the latest.
pub const GENERATION: &str = "locks/generation";
/// How long the queue's folders must have stood unchanged before git is taken to have finished with them.
const STILL: Duration = Duration::from_millis(500);
const LONGEST_WAIT_IN_STILLS: usize = 10;

/// Which tasks count when the folder has a `tasks.json` after an erasure.
enum Authority {
    /// It is the queue as it was erased, with the user's last edits.
    FolderAlone,
    /// Someone wrote it without seeing the queue, so it lacks tasks that nobody deleted.
    FolderThenBackup,
    /// It is an older state, from a commit or an earlier stash.
    BackupThenFolder,
}

impl Backup {
    /// Whether the queue's folder has lost files since aiti last looked.
    pub fn finds_files_missing(&self) -> bool {
        self.copy_of(TASKS).exists()
            && (!self.queue_folder.join(INTACT).is_dir() || [TASKS, CONFIG].iter().any(|name| self.is_missing(name)))
    }

    fn is_missing(&self, name: &str) -> bool {
        !self.queue_folder.join(name).exists() && self.copy_of(name).exists()
    }

    /// Git takes the marker or the `.gitignore` as well, so with both in place a missing file was deleted on purpose.
    fn is_untouched_by_git(&self) -> bool {
        self.queue_folder.join(INTACT).is_dir() && self.queue_folder.join(GITIGNORE).exists()
    }

    pub fn has_only_copy_of_tasks(&self) -> bool {
        self.is_missing(TASKS) && !self.is_untouched_by_git()
    }

    /// Makes the folder and the backup agree. The caller holds the backup's lock.
    pub fn reconcile(&self) -> anyhow::Result<()> {
        if self.finds_files_missing() {
            self.wait_until_still();
            if self.is_untouched_by_git() {
                for name in [TASKS, CONFIG].into_iter().filter(|name| self.is_missing(name)) {
                    self.forget(&self.queue_folder.join(name));
                }
                return Ok(());
            }
            self.restore().with_context(|| format!("Cannot restore the queue from {}", self.copy_of("").display()))?;
        } else if self.copy_of(TASKS).exists() {
            return Ok(());
        }
        self.save_everything();
        let generation = secret::id();
        let mark = || {
            fs::create_dir_all(self.queue_folder.join(INTACT))?;
            files::write_private(&self.queue_folder.join(GENERATION), generation.as_bytes())?;
            files::write_private(&self.folder.join(GENERATION), generation.as_bytes())
        };
        mark().with_context(|| unwritable(&self.queue_folder))
    }

    /// Files that come back while git is still deleting would be deleted again, and make git fail.
    fn wait_until_still(&self) {
        let is_still = |name: &str| {
            let modified = fs::metadata(self.queue_folder.join(name)).and_then(|facts| facts.modified());
            !modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < STILL))
        };
        for _ in 0..LONGEST_WAIT_IN_STILLS {
            if ["", "locks", "logs", "results"].into_iter().all(is_still) {
                return;
            }
            thread::sleep(STILL);
        }
    }

    fn restore(&self) -> anyhow::Result<()> {
        let generation_in = |folder: &Path| read_bounded(&folder.join(GENERATION), 1 << 20).ok().flatten();
        let (latest, found) = (generation_in(&self.folder), generation_in(&self.queue_folder));
        self.keep_briefs_as_erased()?;
        let had_tasks = !self.is_missing(TASKS);
        let was_stashed = latest.as_ref().is_some_and(|latest| self.take_out_of_stashes(latest));
        let authority = if !had_tasks {
            Authority::FolderAlone
        } else if self.is_as_committed() || (found.is_some() && found != latest) {
            Authority::BackupThenFolder
        } else if found.is_none() || was_stashed {
            Authority::FolderThenBackup
        } else {
            Authority::FolderAlone
        };
        for name in files::list_under(&self.copy_of("")) {
            let path = self.queue_folder.join(&name);
            let is_the_users = USER_EDITED_FILES.map(Path::new).contains(&name.as_path()) && path.exists();
            let is_behind_link = name
                .ancestors()
                .skip(1)
                .any(|folder| !folder.as_os_str().is_empty() && self.queue_folder.join(folder).is_symlink());
            if !is_the_users && !is_behind_link {
                link_or_copy(&self.copy_of(&name), &path).with_context(|| unwritable(&path))?;
            }
        }
        let (in_folder, in_backup) = (self.queue_folder.join(TASKS), self.copy_of(TASKS));
        let tasks = match authority {
            Authority::FolderAlone => read_tasks(&in_folder)?,
            Authority::FolderThenBackup => merged(&in_folder, &in_backup)?,
            Authority::BackupThenFolder => merged(&in_backup, &in_folder)?,
        };
        // Also when the text is the same: git makes the files that it writes readable by all.
        files::write_private(&in_folder, &tasks).with_context(|| unwritable(&in_folder))
    }

    /// Whether the project tracks `tasks.json`, and git has set it back to the last commit.
    fn is_as_committed(&self) -> bool {
        let name = format!("{}/{TASKS}", self.name_in_git);
        let committed = self.git().args(["rev-parse", "--verify", &format!("HEAD:{name}")]).text();
        committed
            .is_ok_and(|committed| self.git().args(["hash-object", "--", &name]).text().is_ok_and(|is| is == committed))
    }
}

fn read_tasks(path: &Path) -> anyhow::Result<Vec<u8>> {
    read_bounded(path, LARGEST_QUEUE)?.with_context(|| format!("{} was deleted again", path.display()))
}

/// The tasks of `first`, then those that only `second` has.
fn merged(first: &Path, second: &Path) -> anyhow::Result<Vec<u8>> {
    let bytes = read_tasks(first)?;
    let mut document = Document::read_file(first, &bytes)?;
    document.append_unknown_tasks(Document::read_file(second, &read_tasks(second)?)?)?;
    Ok(document.take_changes()?.unwrap_or(bytes))
}
