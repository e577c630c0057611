//! The connected cockpits, and what is announced to them.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::sync::{broadcast, mpsc, oneshot, watch};

use super::{Hub, shared_values::SharedValues};
use crate::{
    protocol::{FromCockpit, Message, Shot, ShotOptions, ToCockpit},
    secret,
};

const CAPTURE_TIME: Duration = Duration::from_secs(8);

/// What the hub knows of one connected cockpit.
struct Viewer {
    shown: bool,
    camera: Option<String>,
    direct: mpsc::Sender<ToCockpit>,
}

pub struct Cockpits {
    events: broadcast::Sender<Arc<ToCockpit>>,
    roster: watch::Sender<()>,
    pub shared: SharedValues,
    viewers: Mutex<HashMap<String, Viewer>>,
    captures: Mutex<HashMap<String, oneshot::Sender<Option<Shot>>>>,
}

impl Default for Cockpits {
    fn default() -> Self {
        Self {
            events: broadcast::Sender::new(512),
            roster: Default::default(),
            shared: Default::default(),
            viewers: Default::default(),
            captures: Default::default(),
        }
    }
}

impl Cockpits {
    /// Returns how many cockpits are open to hear it.
    pub fn announce(&self, event: ToCockpit) -> usize {
        self.events.send(Arc::new(event)).unwrap_or(0)
    }

    pub(super) fn show(&self, message: &Message) {
        if self.any() {
            self.announce(ToCockpit::Message { message: Box::new(message.clone()) });
        }
    }

    pub fn roster_changed(&self) {
        self.roster.send_replace(());
    }

    pub fn roster_changes(&self) -> watch::Receiver<()> {
        self.roster.subscribe()
    }

    pub(super) fn any(&self) -> bool {
        self.events.receiver_count() > 0
    }

    pub(super) fn any_shown(&self) -> bool {
        self.viewers.lock().values().any(|viewer| viewer.shown)
    }

    /// Real pixels, if a cockpit holds a live capture of that page.
    pub async fn capture(&self, page_id: &str, options: ShotOptions) -> Option<Shot> {
        let camera =
            self.viewers.lock().values().find(|viewer| viewer.camera.as_deref() == Some(page_id))?.direct.clone();
        let (id, (done, shot)) = (secret::id(), oneshot::channel());
        self.captures.lock().retain(|_, waiting| !waiting.is_closed());
        self.captures.lock().insert(id.clone(), done);
        camera.try_send(ToCockpit::Capture { id, options }).ok()?;
        tokio::time::timeout(CAPTURE_TIME, shot).await.ok()?.ok()?
    }
}

/// One cockpit's connection.
pub struct Cockpit {
    hub: Arc<Hub>,
    id: String,
    pub events: broadcast::Receiver<Arc<ToCockpit>>,
    pub direct: mpsc::Receiver<ToCockpit>,
    pub roster: watch::Receiver<()>,
    pub questions: watch::Receiver<()>,
}

impl Cockpit {
    pub fn join(hub: &Arc<Hub>) -> Self {
        let (id, (sender, direct)) = (secret::id(), mpsc::channel(8));
        let all = &hub.cockpits;
        all.viewers.lock().insert(id.clone(), Viewer { shown: false, camera: None, direct: sender });
        let (mut roster, mut questions) = (all.roster.subscribe(), hub.questions.changes());
        roster.mark_changed();
        questions.mark_changed();
        Self { hub: hub.clone(), id, events: all.events.subscribe(), direct, roster, questions }
    }

    pub fn receive(&self, frame: FromCockpit) {
        let all = &self.hub.cockpits;
        match frame {
            FromCockpit::Presence { shown, camera } => {
                all.viewers
                    .lock()
                    .entry(self.id.clone())
                    .and_modify(|viewer| (viewer.shown, viewer.camera) = (shown, camera));
            }
            FromCockpit::Used { page_id } => self.hub.note_window_used(&page_id),
            FromCockpit::Share { value } => {
                if all.shared.offer(&value) {
                    all.announce(ToCockpit::Shared { values: vec![value] });
                }
            }
            FromCockpit::Captured { id, shot } => {
                if let Some(done) = all.captures.lock().remove(&id) {
                    let _ = done.send(shot);
                }
            }
        }
    }

    pub fn roster(&self) -> ToCockpit {
        let hub = &self.hub;
        let errors = hub.pages.of_human().iter().flat_map(|page| page.timeline.lock().recent_errors()).collect();
        let (pages, sites) = (hub.page_views(), hub.sites());
        let tabs = hub.browser_tabs();
        ToCockpit::Roster { agents: hub.agents(), routes: hub.routes(&pages, &sites), pages, tabs, sites, errors }
    }
}

impl Drop for Cockpit {
    fn drop(&mut self) {
        self.hub.cockpits.viewers.lock().remove(&self.id);
    }
}
