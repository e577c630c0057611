//! Keeps every session of a tab at the tab's settings: the page's, and those of frames and workers that come later.

use std::{sync::Arc, time::Duration};

use futures_util::future::{join_all, try_join_all};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{
    Viewport,
    devtools::{Message, Session},
    mock_log::MockLog,
    screenshot::Piece,
    settings::{Connection, Role, Settings},
    tab::Tab,
};
use crate::fault::Fallible;

/// A busy frame or worker takes its settings when it can, and does not hold up the call.
const FRAME_TIME: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Emulation {
    state: Mutex<State>,
    /// Held by a change of settings and by a screenshot, since the browser undoes the one that overlaps the other.
    pub turn: tokio::sync::Mutex<()>,
    pub log: Mutex<MockLog>,
    /// Set while a screenshot is being taken in pieces.
    pub pieces: Mutex<Option<Vec<Piece>>>,
}

#[derive(Default)]
struct State {
    settings: Settings,
    sessions: Vec<(Session, Role)>,
}

impl Emulation {
    pub fn new(settings: Settings) -> Self {
        let emulation = Self::default();
        drop(emulation.switch_to(settings));
        emulation
    }

    pub fn auto_attach(&self) -> Value {
        self.state.lock().settings.auto_attach()
    }

    /// Call before the session's target runs. A refusal is no fault: a process takes its locale from one session only.
    pub fn adopt(&self, session: &Session, role: Role) {
        let mut state = self.state.lock();
        for (method, params) in state.settings.commands_since(&Settings::default(), role) {
            session.tell(method, params);
        }
        state.sessions.push((session.clone(), role));
    }

    /// The commands are queued by this call. Only the page's own session can fail it.
    fn switch_to(&self, settings: Settings) -> impl Future<Output = Fallible<()>> + use<> {
        let mut state = self.state.lock();
        let (mut to_page, mut to_others) = (Vec::new(), Vec::new());
        for (session, role) in &state.sessions {
            let commands = settings.commands_since(&state.settings, *role).into_iter();
            let sent = if *role == Role::Page { &mut to_page } else { &mut to_others };
            sent.extend(commands.map(|(method, params)| session.send(method, params)));
        }
        self.log.lock().note_connection(settings.network);
        state.settings = settings;
        async {
            try_join_all(to_page).await?;
            let _ = tokio::time::timeout(FRAME_TIME, join_all(to_others)).await;
            Ok(())
        }
    }
}

impl Tab {
    pub fn settings(&self) -> Settings {
        self.emulation.state.lock().settings.clone()
    }

    /// If `edit` fails or the browser refuses a setting, all stay as they were.
    pub async fn change_settings(&self, edit: impl FnOnce(&mut Settings) -> Fallible<()>) -> Fallible<()> {
        let _turn = self.emulation.turn.lock().await;
        let (before, mut after) = (self.settings(), self.settings());
        edit(&mut after)?;
        self.end_held_requests(&after.mocks);
        self.emulation.switch_to(after).await.inspect_err(|_| drop(self.emulation.switch_to(before)))
    }

    pub(super) async fn resize(&self, viewport: Viewport) -> Fallible<Value> {
        let edit = |settings: &mut Settings| {
            settings.viewport = Some(viewport);
            Ok(())
        };
        self.change_settings(edit).await.map(|()| json!(viewport))
    }

    /// What each result of this tab begins with, so that nobody takes a setting's effect for the server's.
    pub(super) fn take_network_notices(&self) -> Vec<String> {
        let Settings { network, mocks, .. } = self.settings();
        let mut notices = self.first().emulation.log.lock().take_notices(mocks.len());
        notices.extend(match network {
            Connection::Online => None,
            Connection::Slow => Some("This tab's network is slowed by Emulation.set.".into()),
            Connection::Offline => Some("This tab is offline by Emulation.set.".into()),
        });
        notices
    }

    /// Returns whether the event needs nothing more.
    pub(super) fn on_emulation_event(self: &Arc<Self>, event: &Message) -> bool {
        match event.method.as_str() {
            "Fetch.requestPaused" => self.on_mockable_request(event),
            "Target.attachedToTarget" if event.text("/targetInfo/type").ends_with("worker") => {
                let worker = self.instance.session.of_target(event.text("/sessionId"));
                self.emulation.adopt(&worker, Role::Worker);
                worker.tell("Runtime.runIfWaitingForDebugger", json!({}));
            }
            "Target.detachedFromTarget" => {
                let gone = Some(event.text("/sessionId"));
                self.emulation.state.lock().sessions.retain(|(session, _)| session.id.as_deref() != gone);
                return false;
            }
            _ => return false,
        }
        true
    }
}
