//! The folder in which a task runs, recorded before and after.

use std::{
    cell::OnceCell,
    fs,
    path::{Path, PathBuf},
};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::{findings::listed, worktree::Worktree};
use crate::{
    files::{lock::Lock, real_path},
    tasks::{Queue, Report, Task, layout::OWN_FILES, task::given, warning::Warning},
    worktree::{FileTime, Record, Recording, Repository, Scope, format1, lock_tree},
};

pub struct Workspace {
    pub folder: PathBuf,
    /// `None` outside a git repository.
    run: Option<Run>,
}

struct Run {
    id: String,
    start: Start,
    state: RunState,
}

enum RunState {
    /// This process saw the whole run, so the agent's events are known.
    Watched { recording: Box<Recording>, gates_began: OnceCell<FileTime> },
    /// Its controller died, or could not finish the recording.
    Abandoned { scope: Scope },
    /// Its controller died between closing the workspace and storing the result.
    Closed,
}

/// `runs/<id>/start.json`: kept while the task runs, so that another process can finish the job after a crash.
#[derive(Serialize, Deserialize)]
struct Start {
    repository: Repository,
    created: Option<Worktree>,
    #[serde(flatten, skip_serializing)]
    format_1: Option<Format1Start>,
}

#[derive(Deserialize)]
struct Format1Start {
    tree: String,
    ignored: Vec<String>,
    privacy: format1::PrivateModes,
}

impl Queue {
    /// `None` while a task of any queue, a turn or an undo holds the tree.
    pub(in crate::tasks) fn lock_tree(&self, worktree: Option<&Path>) -> anyhow::Result<Option<Lock>> {
        lock_tree(self.repository(), worktree.unwrap_or(self.root()))
    }

    /// Keeps the queue's files out of a record, even where the user tracks them.
    fn scope(&self, repository: &Repository) -> Scope {
        let folder = real_path(self.folder());
        Scope::without(repository, OWN_FILES.map(|name| folder.join(name)))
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
            // What is ignored in a worktree of the task's own reaches no branch, so it is no part of the work.
            let scope = Scope { skip_ignored: created.is_some(), ..queue.scope(&repository) };
            let start = Start { repository, created, format_1: None };
            let run_folder = run_folder(&start.repository, run_id);
            fs::create_dir_all(&run_folder)?;
            fs::write(run_folder.join("start.json"), serde_json::to_vec(&start)?)?;
            let recording = Recording::start(&start.repository, run_id, scope)
                .inspect_err(|_| drop(fs::remove_dir_all(&run_folder)))?;
            let state = RunState::Watched { recording: recording.into(), gates_began: OnceCell::new() };
            anyhow::Ok(Run { id: run_id.into(), start, state })
        };
        let run =
            repository.map(begin).transpose().context("Cannot record the working tree, so the task was not started")?;
        Ok(Self { folder, run })
    }

    /// The workspace of a run whose controller died, if the run got as far as having one.
    pub fn abandoned(queue: &Queue, run_id: &str) -> Option<Self> {
        let repository = queue.repository().filter(|_| run_id.bytes().all(|byte| byte.is_ascii_alphanumeric()))?;
        let (start, state) = match fs::read(run_folder(repository, run_id).join("start.json")) {
            Ok(bytes) => {
                let start: Start = serde_json::from_slice(&bytes).ok()?;
                let scope = queue.scope(&start.repository);
                (start, RunState::Abandoned { scope })
            }
            Err(_) => {
                Record::open(repository, run_id).ok()??;
                (Start { repository: repository.clone(), created: None, format_1: None }, RunState::Closed)
            }
        };
        Some(Self { folder: start.repository.top.clone(), run: Some(Run { id: run_id.into(), start, state }) })
    }

    /// A gate names no files, so whatever changes from here on counts as the task's work.
    pub fn note_gates_begin(&self) -> anyhow::Result<()> {
        if let Some(Run { state: RunState::Watched { recording, gates_began }, .. }) = &self.run {
            let _ = gates_began.set(recording.now().context("Cannot write in .git/aiti")?);
        }
        Ok(())
    }

    /// Puts what changed into the report, and a created worktree's work on its branch.
    pub fn close(self, task: &Task, report: &mut Report) {
        let has_worktree = given(&task.worktree).or(given(&task.branch)).is_some();
        // A closed run does not say which worktree it had, and its record must not be undone in another.
        let Some(run) = self.run.filter(|run| !(has_worktree && matches!(run.state, RunState::Closed))) else {
            return;
        };
        let record = run.finish(report);
        let Run { id, start: Start { repository, created, .. }, .. } = run;
        match &record {
            Ok(None) => {}
            Ok(Some(record)) => {
                report.note_record(&id, record);
                if created.is_none() {
                    report.note_moved_head(record);
                }
            }
            Err(error) => report.metadata.warn(Warning::NotRecorded { cause: format!("{error:#}") }),
        }
        // An unfinished recording holds the files as they were, so it stays for undo to finish.
        let is_done = record.is_ok() || created.is_some();
        let path = || Some(self.folder.to_string_lossy().into_owned());
        match created.map(|worktree| worktree.keep_and_remove(task, &repository)) {
            None => report.worktree = path().filter(|_| has_worktree),
            Some(Ok(removed)) => {
                report.branch = removed.branch;
                if !removed.ignored.is_empty() {
                    report.metadata.warn(Warning::IgnoredOutput { names: listed(removed.ignored) });
                }
            }
            Some(Err(error)) => {
                report.worktree = path();
                let folder = self.folder.display().to_string();
                report.metadata.warn(Warning::WorktreeLeft { folder, cause: format!("{error:#}") });
            }
        }
        if is_done {
            Recording::discard(&repository, &id);
            let _ = fs::remove_dir_all(run_folder(&repository, &id));
        }
    }
}

fn run_folder(repository: &Repository, run_id: &str) -> PathBuf {
    repository.private.join("runs").join(run_id)
}

impl Run {
    /// `None` if the controller died before it had recorded the tree, and so before the task did anything.
    fn finish(&self, report: &Report) -> anyhow::Result<Option<Record>> {
        let (id, repository, edits) = (&self.id, &self.start.repository, &report.reported_edits);
        match (&self.state, &self.start.format_1) {
            (RunState::Watched { recording, gates_began }, _) => {
                let doubt_about = |name: &Path, changed_at: Option<FileTime>| {
                    let before_gates = gates_began.get().is_none_or(|began| changed_at.is_some_and(|at| at < *began));
                    edits.doubt_about(&repository.top, name, changed_at.is_none()).filter(|_| before_gates)
                };
                recording.finish(doubt_about).map(Some)
            }
            (RunState::Abandoned { scope }, Some(Format1Start { tree, ignored, privacy })) => {
                let ignored = ignored.iter().map(|name| name.trim_end_matches('/').to_owned());
                let trees = format1::Trees {
                    before: tree,
                    after: &format1::tree_now(repository, tree)?,
                    private_modes: privacy,
                    moved_in: &[],
                    scope: Scope { excluded: ignored.chain(scope.excluded.clone()).collect(), skip_ignored: true },
                    undone: false,
                };
                format1::convert(repository, id, &trees).map(Some)
            }
            (RunState::Abandoned { .. }, None) | (RunState::Closed, _) => match Recording::resume(repository, id)? {
                Some(recording) => recording.finish(|_, _| None).map(Some),
                None => Record::open(repository, id),
            },
        }
    }
}
