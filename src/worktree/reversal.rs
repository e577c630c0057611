//! Taking one step out of one file, around whatever was done to it since.

use std::io::{self, Read};

use super::{
    disk::{Disk, FileFacts, Kind},
    history::Step,
    lines::{self, LARGEST_TEXT},
    path::TreePath,
    record::{Record, Version},
};

/// What a file is to become.
pub(super) enum Target {
    Stored(Option<Version>),
    Merged { text: Vec<u8>, mode: u32 },
}

pub(super) enum Reversal {
    To(Target),
    NotInTree,
    Edited,
}

impl Record {
    /// The file as it would be without the step, but with every edit made since.
    pub(super) fn reversal(
        &self,
        disk: &Disk,
        path: &TreePath,
        found: Option<FileFacts>,
        step: Step,
    ) -> io::Result<Reversal> {
        let mode = match (step.from, step.to, found) {
            (Some(from), Some(to), Some(found)) if from.kind == to.kind => {
                let switched = from.mode ^ to.mode;
                (found.mode & !switched) | (from.mode & switched)
            }
            (from, ..) => from.map_or(0, |version| version.mode),
        };
        let restored = Reversal::To(Target::Stored(step.from.map(|from| Version { mode, stamp: None, ..from })));
        let is_mode_left = found.is_some_and(|found| found.mode != mode);
        match (self.matches(disk, path, found, step.from)?, self.matches(disk, path, found, step.to)?) {
            (true, true) if is_mode_left => return Ok(restored),
            (true, _) => return Ok(Reversal::NotInTree),
            (false, true) => return Ok(restored),
            (false, false) => {}
        }
        let Some(now) = found.and_then(|found| read_text(disk, path, found)) else { return Ok(Reversal::Edited) };
        let is_now = |text: &[u8]| lines::same_but_for_line_ends(text, &now);
        Ok(match (self.text_of(step.from)?, self.text_of(step.to)?) {
            (None, Some(to)) if step.from.is_none() && is_now(&to) => restored,
            (Some(from), None) if is_now(&from) => Reversal::NotInTree,
            (Some(from), Some(to)) => match lines::revert(&from, &to, &now) {
                Some(text) if text != now || is_mode_left => Reversal::To(Target::Merged { text, mode }),
                Some(_) => Reversal::NotInTree,
                None if is_now(&from) => Reversal::NotInTree,
                None => Reversal::Edited,
            },
            _ => Reversal::Edited,
        })
    }

    fn text_of(&self, version: Option<Version>) -> io::Result<Option<Vec<u8>>> {
        let span = version.filter(|version| version.kind == Kind::File).and_then(|version| version.contents);
        span.filter(|span| span.length <= LARGEST_TEXT).map(|span| self.pack().read(span)).transpose()
    }
}

fn read_text(disk: &Disk, path: &TreePath, found: FileFacts) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    let is_text = found.kind == Kind::File && found.stamp.size <= LARGEST_TEXT;
    is_text.then(|| disk.open(path, found.kind).ok()?.read_to_end(&mut text).ok())??;
    Some(text)
}
