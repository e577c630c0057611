//! The folder in which a task runs, recorded before and after.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::{git::Repository, privacy::Privacy, recorder::Recorder, worktree::Worktree};
use crate::{
    files, secret,
    tasks::{Queue, Report, Task, task::given},
    text::clip,
};

const MOVED_IN: &str = "Undo keeps the files that were moved here from an ignored or outside place";
const REPOSITORIES: &str = "The diff and undo leave out the contents of inner repositories";

pub struct Workspace {
    pub folder: PathBuf,
    /// `None` outside a git repository.
    recording: Option<Recording>,
}

struct Recording {
    recorder: Recorder,
    start: Start,
    /// Holds the recorder's index and `start.json`.
    run_folder: PathBuf,
}

/// Kept on disk while the task runs, so that another process can finish the job after a crash.
#[derive(Serialize, Deserialize)]
struct Start {
    repository: Repository,
    tree: String,
    ignored: Vec<String>,
    privacy: Privacy,
    created: Option<Worktree>,
}

impl Queue {
    /// One task at a time holds a working tree, whichever queue it comes from.
    pub(in crate::tasks) fn tree_lock_path(&self, worktree: Option<&Path>) -> anyhow::Result<PathBuf> {
        let folder = worktree.unwrap_or(self.root());
        let tree = match dunce::canonicalize(folder) {
            Ok(real) => files::project_root(&real),
            Err(_) => folder.to_owned(),
        };
        let locks = self.repository().map_or(self.folder(), |repository| &repository.private).join("locks");
        fs::create_dir_all(&locks).with_context(|| format!("Cannot create {}", locks.display()))?;
        Ok(locks.join(format!("tree-{}", secret::digest(&[&tree.to_string_lossy()]))))
    }
}

impl Workspace {
    /// `None` for a task that runs in the project's own working tree.
    pub fn worktree_of(queue: &Queue, task: &Task) -> Option<PathBuf> {
        let named = given(&task.worktree).map(|path| match (path.strip_prefix("~/"), etcetera::home_dir()) {
            (Some(rest), Ok(home)) => home.join(rest),
            _ => queue.root().join(path),
        });
        named.or_else(|| given(&task.branch).map(|_| queue.folder().join("worktrees").join(&task.id)))
    }

    pub fn open(queue: &Queue, task: &Task, run_id: &str) -> anyhow::Result<Self> {
        let (folder, repository, created) = match Self::worktree_of(queue, task) {
            None => (queue.root().to_owned(), queue.repository().cloned(), None),
            Some(path) if path.exists() => (path.clone(), Repository::around(&path), None),
            Some(path) => {
                let main =
                    queue.repository().context("A task needs a git repository to have a worktree of its own.")?;
                let created = Worktree::create(main, &path, task)?;
                let folder = path.join(queue.root().strip_prefix(&main.top)?).components().collect();
                (folder, Repository::around(&path), Some(created))
            }
        };
        let begin = |repository: Repository| {
            let run_folder = repository.private.join("runs").join(run_id);
            fs::create_dir_all(&run_folder)?;
            let recorder = Recorder::new(repository.clone(), run_folder.join("index"), queue.folder())?;
            let tree = recorder.record()?;
            let start = Start { repository, tree, ignored: recorder.ignored()?, privacy: recorder.privacy()?, created };
            fs::write(run_folder.join("start.json"), serde_json::to_vec(&start)?)?;
            anyhow::Ok(Recording { recorder, start, run_folder })
        };
        let recording =
            repository.map(begin).transpose().context("Cannot record the working tree, so the task was not started")?;
        Ok(Self { folder, recording })
    }

    /// The workspace of a run whose controller died, if the run got as far as having one.
    pub fn abandoned(queue: &Queue, run_id: &str) -> Option<Self> {
        let run_folder = queue.repository()?.private.join("runs").join(run_id);
        let resume = || {
            let start: Start = serde_json::from_slice(&fs::read(run_folder.join("start.json")).ok()?).ok()?;
            // A new index, since the dead controller's git may have left the old one locked.
            let recorder =
                Recorder::new(start.repository.clone(), run_folder.join(secret::id()), queue.folder()).ok()?;
            recorder.start_from(&start.tree).ok()?;
            Some(Self {
                folder: start.repository.top.clone(),
                recording: Some(Recording { recorder, start, run_folder: run_folder.clone() }),
            })
        };
        let workspace = resume();
        if workspace.is_none() {
            let _ = fs::remove_dir_all(&run_folder);
        }
        workspace
    }

    /// Puts what changed into the report, and a created worktree's work on its branch.
    pub fn close(self, task: &Task, report: &mut Report) {
        let Some(Recording { recorder, start, run_folder }) = self.recording else { return };
        match recorder.record_since(&start.tree, &start.ignored) {
            Ok((after, changes)) => {
                report.files_changed = changes.iter().map(|change| change.name()).collect();
                report.metadata.trees = Some([start.tree, after]);
                report.metadata.privacy = start.privacy.about(&report.files_changed);
                // By the file system's own clock, which lags behind the system's.
                let begun = fs::metadata(run_folder.join("start.json")).and_then(|file| file.modified());
                let moved_in = begun.map(|begun| recorder.moved_in(&changes, begun)).unwrap_or_default();
                let inner = changes.iter().filter(|change| change.is_of_repository()).map(|change| change.name());
                for (what, names) in [(MOVED_IN, &moved_in), (REPOSITORIES, &inner.collect())] {
                    if !names.is_empty() {
                        report.metadata.warnings.push(format!("{what}: {}.", clip(&names.join(", "), 500)));
                    }
                }
                report.metadata.moved_in = moved_in;
            }
            Err(error) => report.metadata.warnings.push(format!("Cannot record what the task changed: {error:#}")),
        }
        let path = || Some(self.folder.to_string_lossy().into_owned());
        match start.created.map(|worktree| worktree.keep_and_remove(task)) {
            None => report.worktree = given(&task.worktree).or(given(&task.branch)).and_then(|_| path()),
            Some(Ok(branch)) => report.branch = branch,
            Some(Err(error)) => {
                report.worktree = path();
                report
                    .metadata
                    .warnings
                    .push(format!("The worktree {} was left in place: {error:#}", self.folder.display()));
            }
        }
        let _ = fs::remove_dir_all(run_folder);
    }
}
