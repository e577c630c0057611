//! One tab. It outlives its connections, so that a reload keeps its id, timeline and calls.

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;
use tokio::{
    sync::{mpsc, watch},
    time::Instant,
};
use tokio_util::sync::CancellationToken;

use super::{calls::Event, context, departure::Departure, own_pages::Ownership, timeline::Timeline};
use crate::{
    fault::{Fallible, Fault, Kind},
    protocol::{Capability, Claim, PageFacts, ToPage},
    text::clip,
    time::now_ms,
};

/// How long a page that left may take to come back before it counts as closed.
pub(super) const RELOAD_TIME: Duration = Duration::from_secs(8);

/// The bridge's end of a page's socket.
#[derive(Clone)]
pub struct PageSender {
    pub frames: mpsc::Sender<ToPage>,
    /// Takes a call's id, and sends it in a WebSocket ping. The browser answers that even while the page is blocked.
    pub pings: mpsc::Sender<u64>,
    pub closed: CancellationToken,
    pub epoch: u32,
}

impl PageSender {
    pub fn send(&self, frame: ToPage) {
        // A page that has stopped reading is cut off; it cannot hold the bridge's memory.
        if self.frames.try_send(frame).is_err() {
            self.closed.cancel();
        }
    }
}

#[derive(Clone)]
pub(super) enum SocketState {
    Up(PageSender),
    Down(Instant),
}

#[derive(Default)]
pub(super) struct State {
    pub facts: PageFacts,
    pub frozen: bool,
    /// The human allowed control of this tab alone.
    pub controllable: bool,
    pub focused_at: i64,
    pub window_used_at: i64,
    pub left_at: i64,
    pub departure: Departure,
    pub calls: HashMap<u64, mpsc::UnboundedSender<Event>>,
    pub last_call: u64,
    pub edit_checks: super::freshness::EditChecks,
}

pub struct Page {
    pub id: String,
    /// Only a tab of aiti's browser ever changes it.
    pub(super) origin: Mutex<String>,
    /// Set for a tab of aiti's browser.
    pub(super) ownership: Option<Ownership>,
    /// Peer and origin are loopback, and nothing forwarded the connection. So is a tab of aiti's browser taken to be,
    /// which goes only where agents may have control.
    pub local: bool,
    pub timeline: Mutex<Timeline>,
    pub(super) context: Mutex<context::Memory>,
    pub(super) state: Mutex<State>,
    pub(super) socket: watch::Sender<SocketState>,
}

impl Page {
    pub(super) fn new(id: String, origin: String, local: bool) -> Self {
        // Call ids keep growing across restarts of the bridge.
        let state = Mutex::new(State { last_call: now_ms() as u64 * 1000, focused_at: now_ms(), ..State::default() });
        Self {
            id,
            origin: Mutex::new(origin),
            ownership: None,
            local,
            timeline: Default::default(),
            context: Default::default(),
            state,
            socket: watch::Sender::new(SocketState::Down(Instant::now())),
        }
    }

    pub fn origin(&self) -> String {
        self.origin.lock().clone()
    }

    /// Makes `to_page` the page's connection, and tells the calls that wait. `back` is an `Event::Back`.
    pub(super) fn welcome(
        &self,
        to_page: PageSender,
        claim: Claim,
        ai_url: Option<String>,
        facts: PageFacts,
        back: Event,
    ) {
        self.set_facts(facts);
        let mut state = self.state.lock();
        state.frozen = false;
        state.departure = Default::default();
        to_page.send(ToPage::Welcome { claim, awaited: state.calls.keys().copied().collect(), ai_url, now: now_ms() });
        if let SocketState::Up(old) = self.socket.send_replace(SocketState::Up(to_page)) {
            old.closed.cancel();
        }
        for call in state.calls.values() {
            let _ = call.send(back.clone());
        }
    }

    pub(super) fn sender(&self) -> Option<PageSender> {
        match &*self.socket.borrow() {
            SocketState::Up(to_page) => Some(to_page.clone()),
            SocketState::Down(_) => None,
        }
    }

    pub fn live(&self) -> bool {
        matches!(*self.socket.borrow(), SocketState::Up(_))
    }

    pub(super) fn may_return(&self) -> bool {
        self.closure().is_none()
            && !matches!(*self.socket.borrow(), SocketState::Down(since) if since.elapsed() > RELOAD_TIME)
    }

    pub(super) fn last_seen(&self) -> i64 {
        if self.live() { now_ms() } else { self.state.lock().left_at }
    }

    pub fn facts(&self) -> PageFacts {
        self.state.lock().facts.clone()
    }

    pub(super) fn set_facts(&self, mut facts: PageFacts) {
        let device = &mut facts.device;
        let words = [&mut device.screen, &mut device.viewport, &mut device.lang, &mut device.tz];
        facts.frameworks.truncate(8);
        let limited = words.into_iter().chain(&mut facts.frameworks).map(|text| (text, 40));
        for (text, limit) in
            limited.chain([(&mut facts.url, 2000), (&mut facts.title, 200), (&mut device.user_agent, 400)])
        {
            *text = clip(text, limit).replace(char::is_control, " ");
        }
        self.timeline.lock().set_code(facts.code.unwrap_or_default());
        let mut state = self.state.lock();
        if facts.focused && !state.facts.focused {
            state.focused_at = now_ms();
        }
        state.facts = facts;
    }

    /// For this tab alone, until it is revoked.
    pub(super) fn allow_control(&self) {
        self.state.lock().controllable = true;
    }

    pub(super) fn revoke(&self, capability: Capability) {
        if matches!(capability, Capability::Connect | Capability::Control) {
            self.state.lock().controllable = false;
        }
        if let Some(to_page) = self.sender().filter(|_| capability == Capability::Connect && !self.local) {
            to_page.closed.cancel();
        }
    }

    pub(super) fn gone(&self) -> Fault {
        if self.is_own() {
            return self.closure().unwrap_or_else(|| {
                Kind::PageGone.because(format!(
                    "Page {} shows a document in which aiti's launcher cannot run, such as XML or one that forbids \
                     scripts. Close it with page_exec Page.close, and open another with page_open.",
                    self.id
                ))
            });
        }
        let frozen = self.state.lock().frozen;
        let kind = if frozen { Kind::PageFrozen } else { Kind::PageGone };
        kind.because(if frozen {
            format!(
                "The browser has frozen page {}, so nothing ran. Ask the human to bring its tab to the front.",
                self.id
            )
        } else if let Some(whereabouts) = self.whereabouts() {
            format!("Page {} is gone: its tab {whereabouts}. Ask the human to go back in that tab.", self.id)
        } else {
            format!(
                "Page {} is gone: its tab was closed, or went to a page without aiti. \
                 Call bridge_status and pass the pageId of an open page, open a tab of your own with \
                 page_open {{\"url\":\"{}\"}}, or ask the human to open it again.",
                self.id,
                self.origin()
            )
        })
    }

    /// Waits out a reload; fails if the page is gone.
    pub async fn present(&self) -> Fallible<()> {
        let mut socket = self.socket.subscribe();
        loop {
            let since = match &*socket.borrow_and_update() {
                SocketState::Up(_) => return Ok(()),
                SocketState::Down(since) => *since,
            };
            let stays_away = self.state.lock().frozen || self.closure().is_some();
            if stays_away || tokio::time::timeout_at(since + RELOAD_TIME, socket.changed()).await.is_err() {
                return Err(self.gone());
            }
        }
    }
}
