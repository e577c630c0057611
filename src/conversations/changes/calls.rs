//! A turn's calls that may write, and when each ran. They tell the agent's changes from the human's saves.
//!
//! Each change of a call is appended to a file of the recording, so the next bridge can judge a turn that was cut off.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};

use super::index::IndexEntry;
use crate::{
    agents::{
        ToolEffect,
        acp::{ToolCall, effect_of},
    },
    files::real_path,
    protocol::ToolStatus,
    worktree::{ChangedFile, Doubt, FileTime, Record, Recording, ReportedEdits, Verdict},
};

const JOURNAL: &str = "calls.ndjson";
/// An agent does not wait for its report of a call to be read, so the call may have begun this much earlier.
const REPORT_DELAY: Duration = Duration::from_secs(1);

/// What has just been learnt of a call.
#[derive(Clone, Copy, PartialEq)]
pub enum CallEvent {
    Reported,
    AsksPermission,
    /// The agent is yet to hear of it, so the call has certainly not begun.
    Allowed,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Call {
    id: String,
    effect: ToolEffect,
    /// It waits for a permission, was refused one, or is an edit that failed.
    is_void: bool,
    began: FileTime,
    ended: Option<FileTime>,
}

impl Call {
    /// Whether it may have written a file at that time without naming it.
    fn may_write_at(&self, time: Option<FileTime>) -> bool {
        let was_running = |time| self.began <= time && self.ended.is_none_or(|ended| time <= ended);
        !self.is_void
            && matches!(self.effect, ToolEffect::Command(_) | ToolEffect::Unknown)
            && time.is_none_or(was_running)
    }

    fn named(&self) -> &[String] {
        match &self.effect {
            ToolEffect::Edits(paths) if !self.is_void => paths,
            _ => &[],
        }
    }
}

pub struct Calls {
    pub recording: Recording,
    root: PathBuf,
    may_be_silent: bool,
    turn_began: FileTime,
    by_id: HashMap<String, Call>,
}

impl Calls {
    /// Reads the calls so far, if the recording was resumed.
    pub fn of(recording: Recording, entry: &IndexEntry) -> io::Result<Self> {
        let journal = fs::read(recording.folder().join(JOURNAL)).unwrap_or_default();
        let calls = journal.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Call>(line).ok());
        let by_id = calls.map(|call| (call.id.clone(), call)).collect();
        let (root, may_be_silent) = (entry.root.clone(), entry.may_be_silent);
        Ok(Self { turn_began: recording.now()?, recording, root, may_be_silent, by_id })
    }

    pub fn note(&mut self, reported: &ToolCall, event: CallEvent) -> io::Result<()> {
        let (effect, earlier) = (effect_of(reported), self.by_id.get(&reported.id).cloned());
        if earlier.is_none() && effect == ToolEffect::Nothing {
            return Ok(());
        }
        let now = self.recording.now()?;
        let has_ended = event == CallEvent::Reported && reported.is_over();
        let began = match &earlier {
            _ if event == CallEvent::Allowed => now,
            Some(earlier) => earlier.began,
            None if has_ended => self.turn_began,
            None => now - REPORT_DELAY,
        };
        let is_void = match (event, reported.status) {
            (CallEvent::AsksPermission, _) => true,
            (CallEvent::Allowed, _) | (_, ToolStatus::Completed) => false,
            (_, ToolStatus::Failed) if matches!(effect, ToolEffect::Edits(_)) => true,
            _ => earlier.as_ref().is_some_and(|earlier| earlier.is_void),
        };
        let ended = has_ended.then(|| earlier.as_ref().and_then(|earlier| earlier.ended).unwrap_or(now));
        let call = Call { id: reported.id.clone(), effect, is_void, began, ended };
        if earlier.as_ref() == Some(&call) {
            return Ok(());
        }
        if has_ended {
            self.keep_versions_after(&call);
            if earlier.is_none() {
                self.forget_versions_of_edits_to_come(reported);
            }
        } else {
            self.keep_versions_before(&call, reported, event)?;
        }
        self.put(call)
    }

    fn put(&mut self, call: Call) -> io::Result<()> {
        let line = [serde_json::to_vec(&call)?, b"\n".into()].concat();
        self.by_id.insert(call.id.clone(), call);
        File::options().create(true).append(true).open(self.recording.folder().join(JOURNAL))?.write_all(&line)
    }

    fn file(&self, path: &str) -> PathBuf {
        real_path(&self.root.join(path))
    }

    /// Keeps each file of an edit as it is now, unless the agent may have written what it holds.
    fn keep_versions_before(&self, call: &Call, reported: &ToolCall, event: CallEvent) -> io::Result<()> {
        for path in call.named() {
            let versions = self.recording.own_versions(&self.file(path));
            let (Some(text), changed_at) = (versions.present_text(), versions.changed_at()) else { continue };
            let is_shown_as_old = reported
                .edits
                .iter()
                .any(|edit| edit.path == *path && edit.old_text.as_ref().is_some_and(|old| old.as_bytes() == text));
            let is_yet_to_edit =
                event == CallEvent::Allowed || is_shown_as_old || changed_at.is_some_and(|at| at < call.began);
            let may_be_by_another_call =
                self.by_id.values().filter(|other| other.id != call.id).any(|other| {
                    other.may_write_at(changed_at) || (other.ended.is_none() && other.named().contains(path))
                });
            if is_yet_to_edit && !may_be_by_another_call {
                versions.note_before_edit(&text)?;
            }
        }
        Ok(())
    }

    /// Keeps the files that the call named, and those of other edits that it may have changed again.
    fn keep_versions_after(&self, call: &Call) {
        let edited = self.by_id.values().filter(|_| call.may_write_at(None)).flat_map(Call::named);
        for path in call.named().iter().chain(edited) {
            let versions = self.recording.own_versions(&self.file(path));
            let is_in_time = |at| call.began <= at && call.ended.is_none_or(|ended| at <= ended);
            let is_own_and_over = call.named().contains(path) && self.recording.crashed_by().is_none();
            if is_own_and_over || versions.changed_at().is_none_or(is_in_time) {
                versions.note_after_edit();
            }
        }
    }

    /// A simple agent reports an edit as done, and only then makes it.
    fn forget_versions_of_edits_to_come(&self, reported: &ToolCall) {
        for edit in &reported.edits {
            let versions = self.recording.own_versions(&self.file(&edit.path));
            if !versions.kept_text().is_some_and(|text| text.contains(&edit.new_text)) {
                versions.forget();
            }
        }
    }

    /// Whether the agent named a file, as one does that reports its edits.
    pub fn names_files(&self) -> bool {
        self.by_id.values().any(|call| !call.named().is_empty())
    }

    pub fn finish(&mut self) -> anyhow::Result<Record> {
        let end = self.recording.crashed_by().map_or_else(|| self.recording.now(), Ok)?;
        let open: Vec<_> = self.by_id.values().filter(|call| call.ended.is_none()).cloned().collect();
        for call in open {
            let call = Call { ended: Some(end), ..call };
            self.keep_versions_after(&call);
            self.by_id.insert(call.id.clone(), call);
        }
        let mut edits = ReportedEdits::default();
        self.by_id.values().filter(|call| !call.is_void).for_each(|call| edits.add(&self.root, &call.effect));
        self.recording.finish_with(|files| self.judge(&edits, files))
    }

    /// If the calls of an agent that may be silent explain no change at all, the changes are most likely its work
    /// all the same. Not so if it was refused something, which shows that it asks before it acts.
    fn judge(&self, edits: &ReportedEdits, files: &[ChangedFile]) -> Verdict {
        let doubts: Vec<_> = files.iter().map(|file| self.doubt_about(edits, &file.name, file.changed_at)).collect();
        let is_any_explained = files.iter().zip(&doubts).any(|(file, doubt)| doubt.is_none() && !file.ignored);
        if !self.may_be_silent || is_any_explained || self.by_id.values().any(|call| call.is_void) {
            return Verdict { doubts, is_unsorted: false };
        }
        // A dev server writes ignored files at any time.
        let is_source =
            |file: &ChangedFile| !file.ignored && self.recording.top().join(&file.name).starts_with(&self.root);
        let doubts =
            files.iter().zip(doubts).map(|(file, doubt)| doubt.and((!is_source(file)).then_some(Doubt::Unnamed)));
        Verdict { doubts: doubts.collect(), is_unsorted: files.iter().any(is_source) }
    }

    /// A task's rule, and besides: what changed while no command ran is not a command's work.
    fn doubt_about(&self, edits: &ReportedEdits, name: &Path, changed_at: Option<FileTime>) -> Option<Doubt> {
        let top = self.recording.top();
        let path = top.join(name);
        if edits.includes(&path) {
            return None;
        }
        // After a crash, a later save hides whether a command had changed the file too.
        let is_after_crash = self.recording.crashed_by().is_some_and(|crash| changed_at.is_some_and(|at| at > crash));
        let written_at = changed_at.filter(|_| !is_after_crash);
        if !self.by_id.values().any(|call| call.may_write_at(written_at)) {
            return Some(Doubt::SomeoneElses);
        }
        let of_another_project = (!path.starts_with(&self.root)).then_some(Doubt::Unnamed);
        edits.doubt_about(top, name, changed_at.is_none()).or(of_another_project)
    }
}
