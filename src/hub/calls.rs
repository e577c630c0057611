//! A call to a page. It runs at most once, unless repeating it is harmless; a lost result is reported as unknown.

use std::time::Duration;

use serde_json::Value;
use tokio::{
    sync::mpsc,
    time::{Instant, timeout_at},
};

use super::page::{Page, RELOAD_TIME};
use crate::{
    fault::{Fallible, Kind},
    protocol::{Operation, PageRequest, ToPage},
    text::clip,
    time::now_ms,
};

/// The launcher drops a call that reaches it later than five seconds, so one that is not taken by now never runs.
const START_TIME: Duration = Duration::from_secs(6);
/// How long a ping may then take to show whether a `Started` was still on its way.
const PONG_TIME: Duration = Duration::from_secs(4);

/// What the bridge knows of a call that it has sent.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Sent,
    /// No `Started` came in time, so the browser was pinged.
    Pinged,
    Started,
}

#[derive(Clone)]
pub(super) enum Event {
    Started,
    /// All that the page sent before the browser got the call's ping has been read.
    Pong,
    Progress(String),
    Ended(Result<Value, String>),
    Left,
    Back {
        last_call: u64,
        running: Vec<u64>,
    },
}

/// Tells the page to stop a call that nobody waits for any more.
struct Sent<'a> {
    page: &'a Page,
    id: u64,
    events: mpsc::UnboundedReceiver<Event>,
}

impl Drop for Sent<'_> {
    fn drop(&mut self) {
        let unfinished = self.page.state.lock().calls.remove(&self.id).is_some();
        if let Some(to_page) = self.page.sender().filter(|_| unfinished) {
            to_page.send(ToPage::Cancel { id: self.id });
        }
    }
}

impl Page {
    pub fn awaits(&self, id: u64) -> bool {
        self.state.lock().calls.contains_key(&id)
    }

    pub fn has_calls(&self) -> bool {
        !self.state.lock().calls.is_empty()
    }

    pub fn receive_pong(&self, id: u64) {
        self.tell_call(id, Event::Pong);
    }

    pub(super) fn tell_call(&self, id: u64, event: Event) {
        let mut state = self.state.lock();
        let call =
            if matches!(event, Event::Ended(_)) { state.calls.remove(&id) } else { state.calls.get(&id).cloned() };
        if let Some(call) = call {
            let _ = call.send(event);
        }
    }

    pub(super) fn tell_calls(&self, event: &Event) {
        for call in self.state.lock().calls.values() {
            let _ = call.send(event.clone());
        }
    }

    pub async fn call<Request: Operation>(&self, request: Request, limit: Duration) -> Fallible<Request::Response> {
        serde_json::from_value(self.relay(request.into(), limit).await?).map_err(|error| {
            Kind::Unavailable.because(format!(
                "Page {} ran the call, but its result is unreadable: {}. Ask the human to reload it.",
                self.id,
                clip(&error.to_string(), 200)
            ))
        })
    }

    /// Like `call`, for a caller that passes the response on unread.
    pub async fn relay(&self, request: PageRequest, limit: Duration) -> Fallible<Value> {
        // A page that reloads on every attempt must not hold the call for ever.
        for _ in 0..5 {
            self.present().await?;
            if let Some(sent) = self.send(&request, limit)
                && let Some(value) = self.follow(sent, request.repeatable(), limit).await?
            {
                return Ok(value);
            }
        }
        Err(Kind::Unavailable.because(format!("Page {} keeps reloading. Read page_logs for the cause.", self.id)))
    }

    fn send(&self, request: &PageRequest, limit: Duration) -> Option<Sent<'_>> {
        // Under the lock, so that calls leave in the order of their ids and none misses a change of socket.
        let mut state = self.state.lock();
        let to_page = self.sender()?;
        state.last_call += 1;
        let (id, (sender, events)) = (state.last_call, mpsc::unbounded_channel());
        state.calls.insert(id, sender);
        to_page.send(ToPage::Call { id, request: request.clone(), now: now_ms(), limit_ms: limit.as_millis() as u64 });
        Some(Sent { page: self, id, events })
    }

    /// `None` if the call is to be sent again.
    async fn follow(&self, mut sent: Sent<'_>, repeatable: bool, limit: Duration) -> Fallible<Option<Value>> {
        let begun = Instant::now();
        let (mut stage, mut left, mut progress) = (Stage::Sent, None, String::new());
        let mut kind = Kind::Unavailable;
        let cause = loop {
            let allowed = match stage {
                Stage::Sent => START_TIME,
                Stage::Pinged => START_TIME + PONG_TIME,
                Stage::Started => limit,
            };
            let deadline = left.map_or(begun + allowed, |left| left + RELOAD_TIME);
            match timeout_at(deadline, sent.events.recv()).await.ok().flatten() {
                Some(Event::Started) => stage = Stage::Started,
                Some(Event::Pong) if stage == Stage::Pinged => {
                    return Err(Kind::PageUnresponsive.because(format!(
                        "Page {} does not respond, so nothing ran. Its tab is frozen, busy, paused in a debugger \
                         or showing a dialog. Ask the human to look at it, then try again.",
                        self.id
                    )));
                }
                Some(Event::Pong) => {}
                Some(Event::Progress(text)) => progress = text + "\n",
                Some(Event::Ended(result)) => return result.map(Some).map_err(|error| Kind::Invalid.because(error)),
                Some(Event::Left) if repeatable => return Ok(None),
                Some(Event::Left) if stage != Stage::Started && self.state.lock().frozen => return Err(self.gone()),
                Some(Event::Left) if self.closure().is_some() => {
                    kind = Kind::PageLeftDuringCall;
                    break "was closed or crashed during the call".to_owned();
                }
                Some(Event::Left) => left = Some(Instant::now()),
                Some(Event::Back { running, .. }) if running.contains(&sent.id) => {
                    (stage, left) = (Stage::Started, None)
                }
                Some(Event::Back { last_call, .. }) if repeatable || last_call < sent.id => return Ok(None),
                Some(Event::Back { .. }) => break "reloaded during the call".to_owned(),
                None if left.is_some() => {
                    kind = Kind::PageLeftDuringCall;
                    let unexplained = "was closed, or went to a page without aiti, during the call";
                    break self.whereabouts().unwrap_or_else(|| unexplained.into());
                }
                None => match stage {
                    Stage::Sent => {
                        stage = Stage::Pinged;
                        // A ping that cannot be queued gets no answer, which leaves the effect unknown.
                        let _ = self.sender().map(|to_page| to_page.pings.try_send(sent.id));
                    }
                    Stage::Pinged => break "has a stalled connection, and did not confirm the call".to_owned(),
                    Stage::Started => break format!("did not finish within {} s", limit.as_secs()),
                },
            }
        };
        let advice =
            if repeatable { "Try again." } else { "Its effect is unknown: check the page before you repeat it." };
        Err(kind.because(format!("{progress}Page {} {cause}. {advice}", self.id)))
    }
}
