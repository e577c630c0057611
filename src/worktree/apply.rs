//! Carrying out an undo or a redo. All that needs disk space comes before the first file is touched:
//! the files' present contents go into the record, the new ones are staged, and the intent is written down.

use std::io;

use anyhow::Context;

use super::{
    disk::{Disk, Kind},
    history::{Direction, History, Step},
    pack::PackWriter,
    plan::{Choice, FilePreview, FileState, Plan, PlannedFile},
    record::{Record, Version},
    replace::Replacement,
    reversal::Target,
};

/// The files that an undo or a redo took, and those that it did not.
pub struct AppliedFiles {
    pub changed: Vec<FilePreview>,
    pub left_alone: Vec<FilePreview>,
}

/// Only `HalfWay` leaves the tree other than it was.
#[derive(Debug)]
pub enum Failure {
    /// No file has a step to reverse in this direction.
    NothingToReverse,
    /// The changes are not in the tree, or not all of them after a stash or a change of branch.
    NotInTree(Vec<String>),
    NothingChosen(Vec<FilePreview>),
    UnknownFile(String),
    /// These chosen files are not ready.
    Obstacles(Vec<FilePreview>),
    Stopped,
    Untouched(anyhow::Error),
    /// Some files are replaced and could not be put back. Both directions can go on from there.
    HalfWay(anyhow::Error),
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::Untouched(error)
    }
}

impl Record {
    /// `stop` is heeded until the first file is touched.
    pub fn apply(
        &self,
        direction: Direction,
        choice: &Choice,
        stop: &dyn Fn() -> bool,
    ) -> Result<AppliedFiles, Failure> {
        let mut history = self.history()?;
        if history.cut_short {
            let settled = history.save_as_settled(&self.folder).and_then(|()| History::drop_intended(&self.folder));
            settled.context("Cannot update the record")?;
        }
        let Plan { files, set_aside } = self.plan(&history, direction, choice)?;
        let (chosen, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| file.preview.chosen);
        let applied = AppliedFiles {
            changed: chosen.iter().map(|file| file.preview.clone()).collect(),
            left_alone: others.into_iter().map(|file| file.preview).collect(),
        };
        // A killed run may have left nothing but its empty folders.
        if !(history.cut_short && chosen.is_empty() && !set_aside) {
            check(&applied, choice, set_aside)?;
        }
        let mut writer = self.pack().writer().context("Cannot open the record")?;
        let replacements = self.save_present(chosen, direction, &mut writer, stop)?;
        let staged = self.stage(&replacements, stop)?;
        history.steps.extend(replacements.iter().map(|file| (file.path.clone(), file.step)));
        let mut disk = Disk::new(&self.repository.top);
        let standing = self
            .folders_absent_after(direction)
            .filter_map(|path| Some((path.clone(), disk.folder(path.bytes())?.mode)));
        history.folders.extend(standing);
        writer.keep_if(|| history.save_as_intended(&self.folder)).context("Cannot update the record")?;

        let mut replaced = Vec::new();
        match self.replace(staged, &history, direction, &mut replaced) {
            Ok(()) => {
                History::settle_intended(&self.folder).map(|()| applied).map_err(|error| Failure::HalfWay(error.into()))
            }
            Err(error) if self.roll_back(replaced, &history, direction).is_some() => Err(Failure::Untouched(error)),
            Err(error) => Err(Failure::HalfWay(error)),
        }
    }

    fn roll_back(&self, replaced: Vec<Replacement>, history: &History, direction: Direction) -> Option<()> {
        let back: Vec<_> =
            replaced.into_iter().map(|file| Replacement { step: file.step.reversed(), ..file }).collect();
        let staged = self.stage(&back, &|| false).ok()?;
        self.replace(staged, history, direction.opposite(), &mut Vec::new()).ok()?;
        History::drop_intended(&self.folder).ok()
    }

    /// Puts both sides of each file's new step into the record.
    fn save_present<'a>(
        &self,
        files: Vec<PlannedFile<'a>>,
        direction: Direction,
        writer: &mut PackWriter,
        stop: &dyn Fn() -> bool,
    ) -> Result<Vec<Replacement<'a>>, Failure> {
        let disk = Disk::new(&self.repository.top);
        let mut replacements = Vec::new();
        for file in files {
            if stop() {
                return Err(Failure::Stopped);
            }
            let step = self.new_step(&disk, writer, &file, direction);
            let step = step.with_context(|| format!("Cannot keep a copy of {}", file.path))?;
            replacements.push(Replacement { path: file.path, step, expected: file.found.map(|facts| facts.stamp) });
        }
        Ok(replacements)
    }

    fn new_step(
        &self,
        disk: &Disk,
        writer: &mut PackWriter,
        file: &PlannedFile,
        direction: Direction,
    ) -> io::Result<Step> {
        let from = match file.found {
            None => None,
            Some(found) if self.matches(disk, file.path, file.found, file.step.to)? => {
                Some(Version::new(&found, file.step.to.and_then(|version| version.contents)))
            }
            Some(found) => Some(Version::new(&found, Some(writer.add(disk.open(file.path, found.kind)?)?))),
        };
        let to = match &file.target {
            Target::Stored(version) => *version,
            Target::Merged { text, mode } => {
                Some(Version { kind: Kind::File, mode: *mode, contents: Some(writer.add(&text[..])?), stamp: None })
            }
        };
        Ok(Step { direction, from, to })
    }
}

fn check(AppliedFiles { changed, left_alone }: &AppliedFiles, choice: &Choice, set_aside: bool) -> Result<(), Failure> {
    let is_possible =
        |file: &&FilePreview| file.state == FileState::Ready || (file.state == FileState::Edited && choice.overwrite);
    let obstacles: Vec<_> = changed.iter().filter(|file| !is_possible(file)).cloned().collect();
    if !obstacles.is_empty() {
        return Err(Failure::Obstacles(obstacles));
    }
    if !changed.is_empty() {
        return Ok(());
    }
    let absent: Vec<_> =
        left_alone.iter().filter(|file| file.state == FileState::NotInTree).map(|file| file.path.clone()).collect();
    Err(match absent.len() {
        _ if left_alone.is_empty() => Failure::NothingToReverse,
        count if set_aside || count == left_alone.len() => Failure::NotInTree(absent),
        _ => Failure::NothingChosen(left_alone.clone()),
    })
}
