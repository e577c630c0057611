//! A turn's hold on its project's tree: the lock, and the recording from the prompt to the turn's end.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;

use super::{
    calls::{CallEvent, Calls},
    index::{self, IndexEntry},
    notice::Untold,
    on_disk_thread,
};
use crate::{
    agents::{
        ToolEffect,
        acp::{AgentChoice, ToolCall, effect_of},
    },
    data_dir::DataDir,
    files::{lock::Lock, real_path},
    worktree::{Doubt, Record, Recording, Repository, Scope, lock_tree},
};

/// The holder is often another process, whose end sends no event.
const LOCK_RETRY_INTERVAL: Duration = Duration::from_millis(50);
/// The queue's files change whenever a task is added, and are no part of a turn.
const QUEUE_FOLDER: &str = ".mosaic/orchestrator";

pub struct TurnRecording {
    data: DataDir,
    turn_id: String,
    entry: IndexEntry,
    notice: Option<String>,
    /// For a custom agent, a file that exists once it has named an edit in this project.
    naming_mark: Option<PathBuf>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// `None` if the project cannot be recorded, and once the turn is finished.
    calls: Option<Calls>,
    lock: Option<Lock>,
    may_have_written: bool,
    is_notice_told: bool,
    is_finished: bool,
}

/// Waits for the tree, and records it. `on_wait` is called if another holds it.
///
/// A project that cannot be recorded still gets its turn, in which every edit needs the human's approval.
pub async fn begin(
    data: &DataDir,
    root: &Path,
    agent: &AgentChoice,
    turn_id: &str,
    on_wait: impl FnOnce(),
) -> Arc<TurnRecording> {
    let root = real_path(root);
    let mark_of = |command| index::path_for(data, "names-edits", &format!("{} {command:?}", root.display()));
    let naming_mark = agent.command.as_ref().map(mark_of);
    let may_be_silent = naming_mark.as_ref().is_some_and(|mark| !mark.exists());
    let entry = IndexEntry { root, repository: None, may_be_silent, problem: None };
    let (data, turn_id) = (data.clone(), turn_id.into());
    let mut turn = TurnRecording { data, turn_id, entry, notice: None, naming_mark, state: Mutex::default() };
    let mut on_wait = Some(on_wait);
    loop {
        let attempt = tokio::task::spawn_blocking(move || (turn.start_if_free(), turn));
        let has_started;
        (has_started, turn) = attempt.await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()));
        if has_started {
            return Arc::new(turn);
        }
        on_wait.take().into_iter().for_each(|tell| tell());
        tokio::time::sleep(LOCK_RETRY_INTERVAL).await;
    }
}

/// Finishes the record of a turn whose bridge died. Says whether the turn has changes to show.
pub async fn recover(data: &DataDir, turn_id: &str) -> bool {
    let (data, turn_id) = (data.clone(), turn_id.to_owned());
    let work = move || {
        let entry = IndexEntry::read(&data, &turn_id)?;
        Ok(conclude(&data, &turn_id, entry.record(&turn_id).map(Some)))
    };
    on_disk_thread(work).await.unwrap_or(false)
}

/// Says whether there is anything to show, and removes the turn's files if not.
fn conclude(data: &DataDir, turn_id: &str, record: anyhow::Result<Option<Record>>) -> bool {
    // An unfinished recording holds the files as they were, so it stays for a later try.
    let Ok(record) = record else { return true };
    let mut changes = record.iter().flat_map(|record| &record.summary.changes);
    let has_changes = changes.any(|change| !(change.ignored && change.doubt == Some(Doubt::SomeoneElses)))
        || record.as_ref().is_some_and(|record| !record.summary.removed_unwatched.is_empty());
    if !has_changes {
        record.into_iter().for_each(Record::discard);
        IndexEntry::remove(data, turn_id);
    }
    has_changes
}

impl IndexEntry {
    /// The record of a turn that has ended. It is finished first, if a crash or a full disk prevented that.
    pub fn record(&self, turn_id: &str) -> anyhow::Result<Record> {
        static FINISHING: Mutex<()> = Mutex::new(());
        let Some(repository) = &self.repository else { anyhow::bail!(self.problem.clone().unwrap_or_default()) };
        if let Some(record) = Record::open(repository, turn_id)? {
            return Ok(record);
        }
        let _alone = FINISHING.lock();
        match Recording::resume(repository, turn_id)? {
            Some(recording) if recording.is_under_way() => anyhow::bail!("The turn has not ended."),
            Some(recording) => Calls::of(recording, self)?.finish(),
            None => Record::open(repository, turn_id)?
                .ok_or_else(|| anyhow::anyhow!("Its record is gone from {}.", repository.private.display())),
        }
    }
}

impl TurnRecording {
    /// False while another holds the tree.
    fn start_if_free(&mut self) -> bool {
        let repository = index::repository_of(&self.data, self.root());
        let lock = match lock_tree(repository.as_ref().ok(), self.root()) {
            Ok(None) => return false,
            lock => lock,
        };
        let started = lock.and_then(|lock| {
            self.state.get_mut().lock = lock;
            self.record(repository?)
        });
        if let Err(error) = started {
            (self.entry.repository, self.entry.problem) = (None, Some(format!("{error:#}.")));
            self.entry.save(&self.data, &self.turn_id).unwrap_or_else(|error| tracing::warn!("{error:#}"));
        }
        self.notice = Untold::of(&self.data, self.root()).in_words();
        true
    }

    fn record(&mut self, repository: Repository) -> anyhow::Result<()> {
        let own = [repository.top.join(QUEUE_FOLDER), self.root().join(QUEUE_FOLDER), real_path(self.data.path())];
        let scope = Scope::without(&repository, own.into_iter().filter(|folder| !self.root().starts_with(folder)));
        self.entry.repository = Some(repository.clone());
        self.entry.save(&self.data, &self.turn_id)?;
        self.state.get_mut().calls =
            Some(Calls::of(Recording::start_and_save_later(&repository, &self.turn_id, scope)?, &self.entry)?);
        Ok(())
    }

    pub fn root(&self) -> &Path {
        &self.entry.root
    }

    /// What the agent has to know of the human's undos and redos, for this turn's prompt. If it is not asked for,
    /// it waits for the next turn.
    pub fn notice(&self) -> Option<&str> {
        self.state.lock().is_notice_told = true;
        self.notice.as_deref()
    }

    pub fn note_call(&self, call: &ToolCall) {
        self.note(call, CallEvent::Reported);
    }

    /// The call counts as not run, unless it is allowed.
    pub fn note_asking(&self, call: &ToolCall) {
        self.note(call, CallEvent::AsksPermission);
    }

    /// To be called before the agent hears of it.
    pub fn note_allowed(&self, call: &ToolCall) {
        self.note(call, CallEvent::Allowed);
    }

    fn note(&self, call: &ToolCall, event: CallEvent) {
        let state = &mut *self.state.lock();
        state.may_have_written |= effect_of(call) != ToolEffect::Nothing;
        let Some(calls) = &mut state.calls else { return };
        if let Err(error) = calls.note(call, event) {
            tracing::warn!("Cannot note a call in the turn's recording: {error}");
        }
    }

    fn ask(&self, path: &Path, question: fn(&Recording, &Path) -> bool) -> Option<bool> {
        Some(question(&self.state.lock().calls.as_ref()?.recording, &real_path(&self.root().join(path))))
    }

    /// Whether Undo could take back any change to this file or folder.
    pub fn covers(&self, path: &Path) -> bool {
        self.ask(path, Recording::covers).unwrap_or(false)
    }

    /// Whether the file's text is kept out of diffs. Ignored files are where secrets are kept.
    pub fn hides_text(&self, path: &Path) -> bool {
        let is_environment = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".env"));
        self.ask(path, Recording::ignores).unwrap_or(is_environment)
    }

    /// Frees the tree. Says whether the turn has changes to show.
    pub async fn finish(self: &Arc<Self>) -> bool {
        let turn = self.clone();
        let work = move || {
            let State { calls, lock: _lock, may_have_written, is_notice_told, .. } =
                std::mem::replace(&mut *turn.state.lock(), State { is_finished: true, ..State::default() });
            if is_notice_told {
                Untold::of(&turn.data, turn.root()).clear();
            }
            if let Some(mark) = turn.naming_mark.as_ref().filter(|_| calls.as_ref().is_some_and(Calls::names_files)) {
                let _ = fs::write(mark, "");
            }
            Ok(match calls {
                None if may_have_written => true,
                calls => conclude(&turn.data, &turn.turn_id, calls.map(|mut calls| calls.finish()).transpose()),
            })
        };
        on_disk_thread(work).await.unwrap_or(true)
    }
}

impl Drop for TurnRecording {
    /// A turn that is given up before it wrote leaves nothing behind. Any other is left for `recover`.
    fn drop(&mut self) {
        let state = self.state.get_mut();
        if !state.is_finished && !state.may_have_written {
            state.calls.take().into_iter().for_each(|calls| calls.recording.abandon());
            IndexEntry::remove(&self.data, &self.turn_id);
        }
    }
}
