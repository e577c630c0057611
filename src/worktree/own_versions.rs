//! A file as it was just before and just after an agent's edits. With these in place of the recording's two ends, the
//! lines that the user saved in that same file meanwhile are in neither the diff nor the undo.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{
    disk::{FileFacts, FileTime, Kind},
    lines,
    pack::Pack,
    record::{Change, Version},
};
use crate::secret;

/// Versions are taken while the agent's events are being read, so a larger file is left to the recording's two ends.
const LARGEST_FILE: u64 = 1 << 20;

/// They lie in the recording's folder, so they outlast a crash.
pub struct OwnVersions {
    file: PathBuf,
    before: PathBuf,
    after: PathBuf,
}

impl OwnVersions {
    /// `file` is absolute, with no link in it.
    pub(super) fn of(recording_folder: &Path, file: &Path) -> Self {
        let name = secret::digest(&[&file.components().collect::<PathBuf>().to_string_lossy()]);
        let [before, after] = ["before", "after"].map(|side| recording_folder.join(format!("{side}-{name}")));
        Self { file: file.into(), before, after }
    }

    pub fn changed_at(&self) -> Option<FileTime> {
        FileFacts::at(&self.file).map(|facts| facts.stamp.changed)
    }

    pub fn present_text(&self) -> Option<Vec<u8>> {
        FileFacts::at(&self.file).filter(|facts| facts.kind == Kind::File && facts.stamp.size <= LARGEST_FILE)?;
        fs::read(&self.file).ok()
    }

    /// The agent is about to edit the file, and whatever in `text` differs from its last edit is the user's.
    pub fn note_before_edit(&self, text: &[u8]) -> io::Result<()> {
        let Ok(after) = fs::read(&self.after) else { return replace(&self.before, text) };
        let before = fs::read(&self.before).ok().filter(|_| after != text);
        before.and_then(|before| lines::revert(&before, &after, text)).map_or(Ok(()), |without_agent| {
            replace(&self.before, &without_agent).and_then(|()| replace(&self.after, text))
        })
    }

    /// The agent has just changed the file.
    pub fn note_after_edit(&self) {
        // A stale version would pass the agent's latest edit off as the user's.
        if self.present_text().is_none_or(|text| replace(&self.after, &text).is_err()) {
            self.forget();
        }
    }

    /// The file after the agent's last edit.
    pub fn kept_text(&self) -> Option<String> {
        fs::read_to_string(&self.after).ok()
    }

    /// Leaves the file to the recording's two ends.
    pub fn forget(&self) {
        let _ = (fs::remove_file(&self.before), fs::remove_file(&self.after));
    }

    /// Puts the versions into the change, and says whether it did.
    pub(super) fn narrow(&self, change: &mut Change, pack: &Pack) -> io::Result<bool> {
        let plain = |side: Option<Version>| side.filter(|version| version.kind == Kind::File)?.contents;
        let (Some(end), Ok(after)) = (plain(change.after), fs::read(&self.after)) else { return Ok(false) };
        let start = plain(change.before);
        let before = start.and_then(|_| fs::read(&self.before).ok());
        // An edit that seems to have changed nothing was not reported at the time when it happened.
        let is_empty = match (&before, start) {
            (Some(before), _) => *before == after,
            (None, Some(start)) => pack.holds(start, &after[..])?,
            (None, None) => false,
        };
        if is_empty {
            return Ok(false);
        }
        for (side, span, text) in [(&mut change.before, start, before), (&mut change.after, Some(end), Some(after))] {
            if let (Some(version), Some(span), Some(text)) = (side, span, text)
                && !pack.holds(span, &text[..])?
            {
                let mut writer = pack.writer()?;
                *version = Version { contents: Some(writer.add(&text[..])?), stamp: None, ..*version };
                writer.keep()?;
            }
        }
        Ok(true)
    }
}

/// In one step, but not flushed: it has to outlast the process, not the machine.
fn replace(path: &Path, text: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
    file.write_all(text)?;
    file.persist(path)?;
    Ok(())
}
