//! What an undo or a redo would do to each file, as the tree stands. Nothing here writes.

use std::{collections::HashSet, fs, io, path::Path};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{
    apply::Failure,
    disk::{Disk, FileFacts},
    doubt::Doubt,
    history::{Direction, History, Step},
    path::TreePath,
    record::{Change, Record, Version},
    reversal::{Reversal, Target},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FileState {
    Ready,
    /// The file is already as it would become.
    NotInTree,
    /// The lines in question were edited since. `Choice::overwrite` replaces the file all the same.
    Edited,
    /// A folder or another file stands where the file belongs.
    Blocked,
    /// Its contents were too large to record, or unreadable.
    Unrecorded,
}

/// What would happen to the file.
#[derive(Debug, Clone, Copy, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "FileEffect")]
pub enum Effect {
    Remove,
    Restore,
    Change,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct FilePreview {
    pub path: String,
    pub effect: Effect,
    pub state: FileState,
    pub doubt: Option<Doubt>,
    pub chosen: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct Preview {
    pub files: Vec<FilePreview>,
    /// Some changes have left the tree with a stash or a change of branch, so no file is chosen by default.
    pub set_aside: bool,
}

/// What Undo and Redo would each do by default.
#[derive(Serialize, TS)]
pub struct UndoOffer {
    pub undo: Preview,
    pub redo: Preview,
}

/// Which files to take. A name is as `Preview` gives it, and a folder's name stands for the files in it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Choice {
    /// These, in place of the default ones.
    pub only: Option<Vec<String>>,
    pub except: Vec<String>,
    /// Also those that are left alone by default.
    pub all: bool,
    pub overwrite: bool,
    /// Also those that were changed after a crash.
    #[serde(skip)]
    pub after_crash: bool,
}

pub(super) struct PlannedFile<'a> {
    pub path: &'a TreePath,
    /// The step to reverse.
    pub step: Step,
    pub found: Option<FileFacts>,
    pub target: Target,
    pub preview: FilePreview,
}

pub(super) struct Plan<'a> {
    pub files: Vec<PlannedFile<'a>>,
    pub set_aside: bool,
}

impl Record {
    pub fn offer(&self) -> Result<UndoOffer, Failure> {
        let preview = |direction| self.preview(direction, &Choice::default());
        Ok(UndoOffer { undo: preview(Direction::Undo)?, redo: preview(Direction::Redo)? })
    }

    pub fn preview(&self, direction: Direction, choice: &Choice) -> Result<Preview, Failure> {
        let Plan { files, set_aside } = self.plan(&self.history()?, direction, choice)?;
        Ok(Preview { files: files.into_iter().map(|file| file.preview).collect(), set_aside })
    }

    pub(super) fn plan(&self, history: &History, direction: Direction, choice: &Choice) -> Result<Plan<'_>, Failure> {
        let all_paths: Vec<_> = self.summary.changes.iter().map(|change| change.path.to_string()).collect();
        let only = choice.only.as_ref().map(|names| select(&all_paths, names)).transpose()?;
        let except = select(&all_paths, &choice.except)?;
        let mut disk = Disk::new(&self.repository.top);
        let mut files = Vec::new();
        for change in &self.summary.changes {
            files.extend(self.plan_file(&mut disk, history, direction, change).map_err(anyhow::Error::from)?);
        }
        let is_missed = |file: &PlannedFile| file.preview.state == FileState::NotInTree && file.preview.doubt.is_none();
        let set_aside = match &self.summary.position_at_end {
            Some(end) if direction == Direction::Undo && files.iter().any(is_missed) => {
                end.was_left(&self.repository)?
            }
            _ => false,
        };
        for FilePreview { path, state, chosen, doubt, .. } in files.iter_mut().map(|file| &mut file.preview) {
            let is_included = choice.all || (choice.after_crash && *doubt == Some(Doubt::AfterCrash) && !set_aside);
            let by_default = (is_included && *state != FileState::Unrecorded) || (*chosen && !set_aside);
            *chosen = only.as_ref().map_or(by_default, |only| only.contains(path.as_str()))
                && !except.contains(path.as_str())
                && *state != FileState::NotInTree;
        }
        mark_blocked(&mut files, &mut disk);
        Ok(Plan { files, set_aside })
    }

    /// `None` if the file has no step to reverse in this direction.
    fn plan_file<'a>(
        &self,
        disk: &mut Disk,
        history: &History,
        direction: Direction,
        change: &'a Change,
    ) -> io::Result<Option<PlannedFile<'a>>> {
        let path = &change.path;
        let found = disk.file(path);
        let Some(step) = self.step_to_reverse(disk, found, history, direction, change)? else { return Ok(None) };
        let reversal = change.is_recorded().then(|| self.reversal(disk, path, found, step)).transpose()?;
        let (state, target) = match reversal {
            Some(Reversal::To(target)) => (FileState::Ready, target),
            Some(Reversal::NotInTree) => (FileState::NotInTree, Target::Stored(step.from)),
            Some(Reversal::Edited) => (FileState::Edited, Target::Stored(step.from)),
            None => (FileState::Unrecorded, Target::Stored(step.from)),
        };
        let effect = match (step.from, step.to) {
            (None, _) => Effect::Remove,
            (_, None) => Effect::Restore,
            _ => Effect::Change,
        };
        let doubt = change.doubt.filter(|_| direction == Direction::Undo);
        // A dev server keeps rewriting its logs and caches, which must not hold up the rest.
        let chosen = doubt.is_none() && (state == FileState::Ready || (state == FileState::Edited && !change.ignored));
        let preview = FilePreview { path: path.to_string(), effect, state, doubt, chosen };
        Ok(Some(PlannedFile { path, step, found, target, preview }))
    }

    fn step_to_reverse(
        &self,
        disk: &Disk,
        found: Option<FileFacts>,
        history: &History,
        direction: Direction,
        change: &Change,
    ) -> io::Result<Option<Step>> {
        let last = history.last_step(change);
        if last.direction != direction {
            return Ok(Some(last));
        }
        if direction == Direction::Redo {
            return Ok(None);
        }
        // The file is undone already, but git may have put the change back since, from a commit or a stash.
        for step in [last.reversed(), Step::of(change)] {
            let is_exactly = |version| self.is_exactly(disk, &change.path, found, version);
            if is_exactly(step.to)? && !is_exactly(last.to)? {
                return Ok(Some(step));
            }
        }
        Ok(None)
    }

    fn is_exactly(
        &self,
        disk: &Disk,
        path: &TreePath,
        found: Option<FileFacts>,
        version: Option<Version>,
    ) -> io::Result<bool> {
        Ok(found.map(|facts| facts.mode) == version.map(|version| version.mode)
            && self.matches(disk, path, found, version)?)
    }
}

/// The paths that these names stand for. A name that stands for none is an error.
fn select<'a>(paths: &'a [String], names: &[String]) -> Result<HashSet<&'a str>, Failure> {
    let exact: HashSet<_> = paths.iter().map(String::as_str).collect();
    let mut selected = HashSet::new();
    for given in names {
        let name = given.trim_start_matches("./");
        if let Some(path) = exact.get(name) {
            selected.insert(*path);
            continue;
        }
        let folder = format!("{}/", name.trim_end_matches('/'));
        let inside: Vec<_> = exact.iter().filter(|path| path.starts_with(&folder)).collect();
        if inside.is_empty() {
            return Err(Failure::UnknownFile(given.clone()));
        }
        selected.extend(inside);
    }
    Ok(selected)
}

/// A file cannot be written where something stands that is not removed along with it.
fn mark_blocked(files: &mut [PlannedFile], disk: &mut Disk) {
    let is_removal = |file: &PlannedFile| matches!(file.target, Target::Stored(None));
    let removals = files.iter().filter(|file| file.preview.chosen && is_removal(file));
    let removed: HashSet<_> = removals.map(|file| file.path.clone()).collect();
    for file in files.iter_mut().filter(|file| file.found.is_none() && !is_removal(file)) {
        let first_missing = file.path.folders().find(|folder| disk.folder(folder).is_none()).map(TreePath::new);
        let place = first_missing.as_ref().unwrap_or(file.path);
        if matches!(file.preview.state, FileState::Ready | FileState::Edited) && holds_other(disk.top, place, &removed)
        {
            file.preview.state = FileState::Blocked;
        }
    }
}

fn holds_other(top: &Path, path: &TreePath, removed: &HashSet<TreePath>) -> bool {
    match path.under(top).symlink_metadata() {
        Ok(facts) if facts.is_dir() => fs::read_dir(path.under(top)).map_or(true, |entries| {
            entries.flatten().any(|entry| holds_other(top, &path.child(&entry.file_name()), removed))
        }),
        found => found.is_ok() && !removed.contains(path),
    }
}
