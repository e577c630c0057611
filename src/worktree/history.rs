//! Which files of a record are undone. Undo and redo are one operation: each reverses a file's last step.

use std::{collections::BTreeMap, fs, io, path::Path};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{
    disk::Disk,
    doubt::Doubt,
    path::TreePath,
    record::{Change, Record, Version, read_json},
    reversal::Reversal,
};
use crate::files;

const SETTLED: &str = "history.json";
/// The history as it will be once the files are replaced. It is found only while they are, or after a kill.
const INTENDED: &str = "intended.json";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "UndoDirection")]
pub enum Direction {
    Undo,
    Redo,
}

impl Direction {
    pub fn opposite(self) -> Self {
        if self == Self::Undo { Self::Redo } else { Self::Undo }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Undone {
    Wholly,
    Partly,
}

/// How a file was last replaced. `from` is what the disk held then, with any later edits in it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub direction: Direction,
    pub from: Option<Version>,
    pub to: Option<Version>,
}

impl Step {
    /// The recorded change itself, which leaves a file as a redo would.
    pub fn of(change: &Change) -> Self {
        Self { direction: Direction::Redo, from: change.before, to: change.after }
    }

    pub fn reversed(self) -> Self {
        Self { direction: self.direction.opposite(), from: self.to, to: self.from }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct History {
    pub steps: BTreeMap<TreePath, Step>,
    /// The modes that folders had when an undo or a redo removed them.
    pub folders: BTreeMap<TreePath, u32>,
    /// The last undo or redo was killed, perhaps with only some of its files replaced.
    #[serde(skip)]
    pub cut_short: bool,
}

impl History {
    pub fn last_step(&self, change: &Change) -> Step {
        self.steps.get(&change.path).copied().unwrap_or_else(|| Step::of(change))
    }

    pub fn save_as_settled(&self, folder: &Path) -> io::Result<()> {
        files::write_private(&folder.join(SETTLED), &serde_json::to_vec(self)?)
    }

    pub fn save_as_intended(&self, folder: &Path) -> io::Result<()> {
        files::write_private(&folder.join(INTENDED), &serde_json::to_vec(self)?)
    }

    /// A rename, which needs no free space.
    pub fn settle_intended(folder: &Path) -> io::Result<()> {
        fs::rename(folder.join(INTENDED), folder.join(SETTLED))
    }

    pub fn drop_intended(folder: &Path) -> io::Result<()> {
        fs::remove_file(folder.join(INTENDED))
    }
}

impl Record {
    /// After a kill, each file is wholly as it was or wholly replaced, so the disk tells which steps were taken.
    pub(super) fn history(&self) -> anyhow::Result<History> {
        let intended: Option<History> = read_json(&self.folder.join(INTENDED))?;
        let mut history: History = read_json(&self.folder.join(SETTLED))?.unwrap_or_default();
        let Some(intended) = intended else { return Ok(history) };
        let mut disk = Disk::new(&self.repository.top);
        for change in &self.summary.changes {
            let (earlier, step) = (history.last_step(change), intended.last_step(change));
            let found = disk.file(&change.path);
            // In doubt the step counts as taken, since it alone knows what the file held before.
            if step != earlier
                && !matches!(self.reversal(&disk, &change.path, found, step.reversed())?, Reversal::To(_))
            {
                history.steps.insert(change.path.clone(), step);
            }
        }
        Ok(History { folders: intended.folders, cut_short: true, ..history })
    }

    pub fn was_cut_short(&self) -> bool {
        self.folder.join(INTENDED).exists()
    }

    pub fn undone_files(&self) -> anyhow::Result<Vec<String>> {
        let undone = self.history()?.steps.into_iter().filter(|(_, step)| step.direction == Direction::Undo);
        Ok(undone.map(|(path, _)| path.to_string()).collect())
    }

    /// The files that undo leaves alone by default do not make it partial, unless they may be the agent's work.
    pub fn undone(&self) -> anyhow::Result<Option<Undone>> {
        let history = self.history()?;
        let (undone, standing): (Vec<_>, Vec<_>) =
            self.summary.changes.iter().partition(|change| history.last_step(change).direction == Direction::Undo);
        let is_partial = standing
            .iter()
            .any(|change| matches!(change.doubt, None | Some(Doubt::Unnamed | Doubt::AfterCrash)) && !change.ignored);
        Ok((!undone.is_empty()).then_some(if is_partial { Undone::Partly } else { Undone::Wholly }))
    }
}
