//! A turn that can still change: it takes the agent's events, and keeps its copy on disk nearly up to date.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{
    sync::Notify,
    time::{Instant, sleep},
};
use tokio_util::sync::CancellationToken;

use super::{
    Shared,
    changes::{self, TurnRecording},
    feed::Board,
    shown_call, stored_form,
    transcript::{Cursor, Transcript, Voice},
};
use crate::{
    agents::acp::Event,
    fault::Fallible,
    hub::Hub,
    protocol::{StoredTurn, Turn, TurnOutcome, TurnUpdate},
    store::turns,
    time::now_ms,
};

/// What a killed bridge loses of a turn at most, unless the disk is slow.
const SAVE_GAP: Duration = Duration::from_millis(250);

pub(super) struct LiveTurn {
    hub: Arc<Hub>,
    board: Board,
    tool_names: Arc<[&'static str]>,
    transcript: Mutex<Transcript>,
    /// Knows which files' text may not be shown. `None` for a turn that was stopped before it ran.
    recording: Option<Arc<TurnRecording>>,
    saved_revision: Mutex<u64>,
    unsaved: Notify,
    closed: CancellationToken,
}

/// The runner's hold on a turn. An agent may go on working after a turn's end, so it is held until the next begins.
pub(super) struct OpenTurn(pub Arc<LiveTurn>);

impl Drop for OpenTurn {
    fn drop(&mut self) {
        self.0.closed.cancel();
        self.0.board.note_turn_changed();
    }
}

impl LiveTurn {
    pub fn open(shared: &Shared, turn: Turn, recording: Option<Arc<TurnRecording>>) -> OpenTurn {
        let live = Arc::new(Self {
            hub: shared.hub.clone(),
            board: shared.board.clone(),
            tool_names: shared.tool_names.clone(),
            transcript: Mutex::new(Transcript::new(turn)),
            recording,
            saved_revision: Mutex::new(0),
            unsaved: Notify::new(),
            closed: CancellationToken::new(),
        });
        shared.board.add_turn(&live);
        tokio::spawn(live.clone().keep_saved());
        OpenTurn(live)
    }

    pub fn header(&self) -> Turn {
        self.transcript.lock().turn.clone()
    }

    pub fn is_closed(&self) -> bool {
        self.closed.is_cancelled()
    }

    pub fn update_for(&self, cursor: &mut Cursor) -> Option<TurnUpdate> {
        self.transcript.lock().update_for(cursor)
    }

    /// The recording of the files' changes, for as long as the turn runs.
    pub fn running_recording(&self) -> Option<Arc<TurnRecording>> {
        self.recording.clone().filter(|_| self.transcript.lock().turn.ended_at.is_none())
    }

    /// Takes the events that make up a turn's items, and ignores the others.
    pub fn add(&self, event: Event) {
        if let (Event::Call(call), Some(recording)) = (&event, self.running_recording()) {
            recording.note_call(call);
        }
        match event {
            Event::Text(text) => self.change(|transcript| transcript.add_chunk(Voice::Words, text)),
            Event::Thought(text) => self.change(|transcript| transcript.add_chunk(Voice::Thought, text)),
            Event::Plan(steps) => self.change(|transcript| transcript.set_plan(steps)),
            Event::Usage(usage) => self.change(|transcript| transcript.turn.usage = Some(usage)),
            Event::Call(call) => {
                let (id, shown) = (call.id.clone(), shown_call::of(call, self.recording.as_deref()));
                self.change(|transcript| transcript.set_call(id, shown));
            }
            _ => {}
        }
    }

    fn change(&self, change: impl FnOnce(&mut Transcript)) {
        let mut transcript = self.transcript.lock();
        change(&mut transcript);
        transcript.turn.updated_at = now_ms();
        self.board.note_turn_changed();
        self.unsaved.notify_one();
    }

    async fn keep_saved(self: Arc<Self>) {
        loop {
            tokio::select! {
                biased;
                () = self.unsaved.notified() => {}
                () = self.closed.cancelled() => return,
            }
            let begun = Instant::now();
            self.save(None).await;
            // A long text is written whole each time, which must not keep the store from messages.
            sleep(SAVE_GAP.max(begun.elapsed() * 5)).await;
        }
    }

    /// With `ended`, stores that in place of the turn's header, and the turn's rows of the history too.
    async fn save(self: &Arc<Self>, ended: Option<Turn>) {
        let rows = ended.as_ref().map(|turn| stored_form::rows(turn, self.transcript.lock().contents()));
        let (live, saved_before) = (self.clone(), *self.saved_revision.lock());
        let changes = move |hub: &Hub| {
            let mut saved = live.saved_revision.lock();
            let (items, revision) = live.transcript.lock().items_since(*saved);
            *saved = revision;
            let items = items.into_iter().map(|item| stored_form::item(hub, &live.tool_names, item)).collect();
            (stored_form::header(ended.unwrap_or_else(|| live.header())), items)
        };
        if let Err(fault) = self.hub.save_turn(changes, rows).await {
            *self.saved_revision.lock() = saved_before;
            tracing::warn!("{fault}");
        }
    }

    /// Ends the recording and stores the outcome. Cockpits hear of it once it is on disk.
    pub async fn end(self: &Arc<Self>, outcome: TurnOutcome, tools_missing: bool) {
        let has_changes = match &self.recording {
            Some(recording) => recording.finish().await,
            None => false,
        };
        let ended = Turn { outcome, ended_at: Some(now_ms()), has_changes, tools_missing, ..self.header() };
        self.save(Some(ended.clone())).await;
        let mut transcript = self.transcript.lock();
        transcript.turn = ended;
        transcript.end_paragraph();
        self.board.note_turn_changed();
    }
}

/// Ends the turns that a killed bridge left running. Their messages are consumed, so none runs again unasked.
pub(super) async fn end_cut_off(hub: &Arc<Hub>) -> Fallible<()> {
    for StoredTurn { turn, items } in hub.store.run(turns::running).await? {
        let has_changes = changes::recover(&hub.data, &turn.id).await;
        let turn = Turn { outcome: TurnOutcome::CutOff, ended_at: Some(turn.updated_at), has_changes, ..turn };
        let rows = stored_form::rows(&turn, items.iter().map(|item| &item.content));
        // On a full disk the bridge still starts, and the message is not queued either way.
        let saved = hub.save_turn(|_| (turn, Vec::new()), Some(rows)).await;
        saved.unwrap_or_else(|fault| tracing::warn!("{fault}"));
    }
    Ok(())
}
