//! A finished task's own changes: showing them, and reverting them all or not at all.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};

use super::{
    git::Repository,
    lines,
    recorder::{Change, Entry, Recorder},
};
use crate::{
    tasks::{Queue, Report, lock::Lock, report::Metadata},
    time,
};

const GONE: &str = "The record of this task's files is gone from .git/aiti, so it has no diff and no undo.";

fn trees(report: &Report) -> Option<&[String; 2]> {
    // They become arguments of git, and a result is only a file in the project.
    report
        .metadata
        .trees
        .as_ref()
        .filter(|trees| trees.iter().all(|tree| tree.bytes().all(|byte| byte.is_ascii_hexdigit())))
}

impl Queue {
    /// Empty if the task changed nothing, or ran outside a repository. If the record is gone, the report gets a warning.
    pub fn diff(&self, report: &mut Report) -> String {
        let (Some([before, after]), Some(repository)) =
            (trees(report).filter(|[before, after]| before != after), self.repository())
        else {
            return String::new();
        };
        let patch = repository.recorded().args(["diff-tree", "-r", "-p", "--find-renames", before, after]).bytes();
        if patch.is_err() {
            report.metadata.warnings.push(GONE.into());
        }
        String::from_utf8_lossy(&patch.unwrap_or_default()).into_owned()
    }

    /// Returns the files that were restored.
    pub fn undo(&self, id: &str, even_if_late: bool) -> anyhow::Result<Vec<String>> {
        let task = self.task(id)?;
        ensure!(task.status.is_over(), "Task `{id}` has not ended. Cancel it first.");
        let report =
            self.report(id)?.with_context(|| format!("Task `{id}` has no result, so there is nothing to undo."))?;
        if let Some(branch) = &report.branch {
            bail!(
                "Task `{id}` left your working tree alone. Its work is on the branch {branch}; delete that to drop it."
            );
        }
        let worktree = report.worktree.as_deref().map(Path::new);
        let repository = worktree.map_or_else(|| self.repository().cloned(), Repository::around);
        let (Some([before, after]), Some(repository)) = (trees(&report), repository) else {
            bail!("No files were recorded for task `{id}`: it never started, or it ran outside a git repository.");
        };
        ensure!(!report.files_changed.is_empty(), "Task `{id}` changed no files, so there is nothing to undo.");
        let _tree = Lock::if_free(&self.tree_lock_path(worktree)?)?
            .context("A task is running in this working tree. Undo when it has ended.")?;
        ensure!(report.metadata.undone_at.is_none(), "Task `{id}` was undone already.");
        ensure!(
            even_if_late || !report.metadata.recorded_late,
            "Task `{id}` was interrupted, so its diff may hold edits that you made afterwards. \
             Check it with `aiti task show {id}`, then run `aiti task undo --force {id}`."
        );
        let scratch = tempfile::tempdir_in(&repository.private)?;
        let recorder = Recorder::new(repository, scratch.path().join("index"), self.folder())?;
        let restored = revert(&recorder, before, after, &report.metadata)
            .with_context(|| format!("Task `{id}` was not undone"))?;
        let mut report = report.clone();
        report.metadata.undone_at = Some(time::now_iso());
        self.save_report(&task, &report)?;
        self.event("task.undone", id, &restored.join(", "));
        Ok(restored)
    }
}

fn revert(recorder: &Recorder, before: &str, after: &str, facts: &Metadata) -> anyhow::Result<Vec<String>> {
    recorder.start_from(after).context(GONE)?;
    let now = recorder.record()?;
    let since: HashMap<_, _> =
        recorder.changes(after, &now)?.into_iter().map(|change| (change.path, change.new)).collect();
    let top = &recorder.repository.top;
    let (mut steps, mut conflicts) = (Vec::new(), Vec::new());
    let (mut changes, kept) = (recorder.changes(before, after)?, HashSet::<&String>::from_iter(&facts.moved_in));
    changes.retain(|change| !kept.contains(&change.name()));
    let added: HashSet<_> =
        changes.iter().filter(|change| change.old.is_absent()).map(|change| top.join(change.name())).collect();
    for change in changes {
        let current = since.get(&change.path).unwrap_or(&change.new).clone();
        if current == change.old || change.is_of_repository() {
            continue;
        }
        let unseen = current.is_absent() && is_occupied(top, &change.name(), &added);
        match without(recorder, &change, &current)?.filter(|_| !unseen) {
            Some(target) => steps.push(Change { path: change.path, old: target, new: current }),
            None => conflicts.push(change.name()),
        }
    }
    ensure!(
        conflicts.is_empty(),
        "its lines have been changed since in {}. Nothing was touched; revert by hand from `aiti task show`.",
        conflicts.join(", ")
    );
    let files: Vec<_> = steps.iter().filter(|step| step.old.is_file()).map(Change::name).collect();
    let privacy = facts.privacy.about(&files).without_standing_folders(top);
    check_out(recorder, &now, &recorder.reverting(&steps)?, &steps)?;
    privacy.restore(top)?;
    Ok(steps.iter().map(Change::name).collect())
}

/// Whether restoring a deleted file would displace something that the task did not add. Git does so unasked if that is ignored.
fn is_occupied(top: &Path, name: &str, added: &HashSet<PathBuf>) -> bool {
    fn holds_other(path: &Path, added: &HashSet<PathBuf>) -> bool {
        match path.symlink_metadata() {
            Ok(facts) if facts.is_dir() => {
                fs::read_dir(path).into_iter().flatten().flatten().any(|inner| holds_other(&inner.path(), added))
            }
            found => found.is_ok() && !added.contains(path),
        }
    }
    let path = top.join(name);
    let mut above = path.ancestors().skip(1).take_while(|folder| *folder != top);
    holds_other(&path, added)
        || above.any(|folder| (folder.is_symlink() || folder.is_file()) && !added.contains(folder))
}

/// The entry as it would be without the change; `None` if a later edit is in the way.
fn without(recorder: &Recorder, change: &Change, current: &Entry) -> anyhow::Result<Option<Entry>> {
    let Change { old, new, .. } = change;
    if current == new {
        return Ok(Some(old.clone()));
    }
    if ![old, new, current].iter().all(|entry| entry.is_file()) {
        return Ok(None);
    }
    let read = |entry: &Entry| recorder.git().args(["cat-file", "blob", &entry.object]).bytes();
    let Some(text) = lines::revert(&read(old)?, &read(new)?, &read(current)?) else { return Ok(None) };
    let object = recorder.git().args(["hash-object", "-w", "--stdin"]).input(&text)?.text()?;
    Ok(Some(Entry { mode: if current.mode == new.mode { &old.mode } else { &current.mode }.clone(), object }))
}

/// Git checks every file before it writes any, and refuses if one changed since `now` was recorded.
fn check_out(recorder: &Recorder, now: &str, target: &str, steps: &[Change]) -> anyhow::Result<()> {
    let mut rewritten = Vec::new();
    for step in steps.iter().filter(|step| step.old.is_file() && step.old.mode == step.new.mode) {
        let path = recorder.repository.top.join(step.name());
        let recorded = recorder.git().args(["cat-file", "blob", &step.new.object]).bytes()?;
        if let (Ok(facts), Ok(on_disk)) = (fs::metadata(&path), fs::read(&path)) {
            rewritten.push((path, facts.permissions(), &step.old.object, LineEnds::of(&on_disk, &recorded)));
        }
    }
    recorder.start_from(now)?;
    recorder.git().args(["update-index", "-q", "--refresh"]).output()?;
    recorder.git().args(["read-tree", "-m", "-u", "--no-recurse-submodules", now, target]).bytes()?;
    // Git writes a file as a fresh checkout would. The user's line ends and permissions are put back.
    for (path, permissions, object, line_ends) in rewritten {
        if let Some(line_ends) = line_ends {
            fs::write(&path, line_ends.apply(recorder.git().args(["cat-file", "blob", object]).bytes()?))?;
        }
        fs::set_permissions(&path, permissions)?;
    }
    Ok(())
}

/// How a file on disk relates to git's record of it.
#[derive(Clone, Copy)]
enum LineEnds {
    AsRecorded,
    Crlf,
}

impl LineEnds {
    /// `None` where a filter stands between the two.
    fn of(on_disk: &[u8], recorded: &[u8]) -> Option<Self> {
        [Self::AsRecorded, Self::Crlf].into_iter().find(|kind| kind.apply(recorded.to_vec()) == on_disk)
    }

    fn apply(self, recorded: Vec<u8>) -> Vec<u8> {
        match self {
            Self::AsRecorded => recorded,
            Self::Crlf => recorded.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]),
        }
    }
}
