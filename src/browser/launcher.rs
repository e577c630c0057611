//! The launcher in a tab or in a frame of another origin: its injection, and the channel that stands in for its
//! WebSocket.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::{Refusal, devtools::Message, document::Document, requests, tab::Tab};
use crate::{
    assets,
    hub::page::{Page, PageSender},
    protocol::{BrowserRequest, FromDriven, FromPage, PageEntry, RequestKind, ToDriven, ToPage},
    secret,
};

/// `web/launcher/driven/channel.ts` has the same name.
const BINDING: &str = "__aitiToBridge";
const QUEUED_FRAMES: usize = 256;

/// It outlasts its documents.
pub struct Launcher {
    pub page: Arc<Page>,
    /// The number of its frame. The tab's own launcher has none.
    pub frame: Option<u32>,
    /// Both directions carry it, and only the injected script knows it, so the page's own scripts can use neither.
    pub key: Arc<str>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    document: Option<Document>,
    sender: Option<PageSender>,
    has_left_blank_page: bool,
    /// The next document has been requested, and has not come.
    is_leaving: bool,
    has_searched_for_roots: bool,
    /// The address that failed to load, while the browser's own error page stands for it.
    unreachable: Option<String>,
    /// What the last document left for the next, in case that cannot read its storage.
    handover: Option<String>,
    last_started: u64,
    /// The calls that may act on the page. Those that have ended are pruned as others come.
    acting: Vec<u64>,
}

/// A script of the build, under a name by which the launcher tells its own frames in a stack from the app's.
fn script(name: &str) -> Option<(String, String)> {
    let source = assets::get(&format!("browser/aiti-{name}.js"))?;
    Some((String::from_utf8_lossy(&source).into(), format!("\n//# sourceURL=aiti://browser/aiti-{name}.js")))
}

/// The browser's own error page has an address and a text that are not the server's.
fn mend_error_page(frame: &mut FromPage, unreachable: &str) {
    match frame {
        FromPage::Hello { facts, .. } | FromPage::Facts { facts } => {
            facts.url = unreachable.split(['?', '#']).next().unwrap_or_default().into();
        }
        FromPage::Timeline { entries, .. } => {
            for entry in entries {
                if let PageEntry::Request(row) = entry
                    && row.kind == RequestKind::Document
                {
                    row.response_body = None;
                }
            }
        }
        _ => {}
    }
}

impl Launcher {
    pub fn new(page: Arc<Page>) -> Arc<Self> {
        Arc::new(Self { page, frame: None, key: secret::token().into(), state: Mutex::default() })
    }

    pub fn for_frame(&self, number: u32) -> Arc<Self> {
        let (page, key) = (self.page.for_frame(number), self.key.clone());
        Arc::new(Self { page, frame: Some(number), key, state: Mutex::default() })
    }

    /// The commands that start the launcher in each document, ahead of the page's scripts and whatever its policy.
    pub fn injection(&self) -> [(&'static str, Value); 3] {
        let (source, name) = script("launcher").expect("web/browser/build.mjs makes this file");
        let source = format!("(KEY=>{{\"use strict\";{source}\n}})({}){name}", json!(*self.key));
        [
            ("Runtime.enable", json!({})),
            ("Runtime.addBinding", json!({ "name": BINDING })),
            ("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source })),
        ]
    }

    pub fn note_navigation(&self, unreachable: Option<&str>) {
        let mut state = self.state.lock();
        (state.has_left_blank_page, state.is_leaving) = (true, false);
        state.unreachable = unreachable.map(Into::into);
    }

    pub fn note_document_request(&self) {
        self.state.lock().is_leaving = true;
    }

    pub fn is_top_document(&self, context_id: &Value) -> bool {
        self.state.lock().document.as_ref().is_some_and(|document| document.id == *context_id)
    }

    pub fn has_left_blank_page(&self) -> bool {
        self.state.lock().has_left_blank_page
    }

    /// Whether the next document was requested, and is no longer.
    pub fn take_leaving(&self) -> bool {
        std::mem::take(&mut self.state.lock().is_leaving)
    }

    pub fn tell_that_it_stays(&self) {
        let state = self.state.lock();
        state.document.as_ref().filter(|_| !state.is_leaving).inspect(|document| document.post(&ToDriven::Stayed));
    }

    /// Returns the connection of the document before it.
    pub fn set_document(&self, document: Option<Document>) -> Option<PageSender> {
        let mut state = self.state.lock();
        (state.document, state.has_searched_for_roots) = (document, false);
        state.sender.take()
    }

    pub fn document(&self) -> Option<Document> {
        self.state.lock().document.clone()
    }

    pub fn is_acting(&self) -> bool {
        self.state.lock().acting.iter().any(|call| self.page.awaits(*call))
    }

    /// True once in each document, since the search is costly.
    pub fn take_search_for_roots(&self) -> bool {
        !std::mem::replace(&mut self.state.lock().has_searched_for_roots, true)
    }

    /// Takes the hub's frames to one document.
    fn carry_frames(self: &Arc<Self>, document: Document) -> PageSender {
        let ((frames, mut outgoing), (pings, mut pinged)) =
            (mpsc::channel(QUEUED_FRAMES), mpsc::channel(QUEUED_FRAMES));
        let (launcher, closed) = (self.clone(), CancellationToken::new());
        let sender = PageSender { frames, pings, closed: closed.clone(), epoch: 0 };
        tokio::spawn(async move {
            loop {
                tokio::select! {
                    biased;
                    () = closed.cancelled() => return,
                    Some(frame) = outgoing.recv() => launcher.post_frame(&document, frame),
                    // Nothing lingers on the way from the page, as it may on a network.
                    Some(id) = pinged.recv() => launcher.page.receive_pong(id),
                }
            }
        });
        sender
    }

    fn post_frame(&self, document: &Document, frame: ToPage) {
        match &frame {
            ToPage::Cards { .. } => return,
            ToPage::Call { id, request, .. } if !request.repeatable() => {
                let acting = &mut self.state.lock().acting;
                acting.retain(|id| self.page.awaits(*id));
                acting.push(*id);
            }
            _ => {}
        }
        document.post(&ToDriven::Frame { json: json!(frame).to_string() });
    }
}

impl Tab {
    pub(super) fn on_launcher_message(self: &Arc<Self>, event: &Message) {
        let Some(text) = event.text("/payload").strip_prefix(&*self.launcher.key) else { return };
        let Ok(message) = serde_json::from_str(text) else { return };
        let own_document = self.launcher.document().filter(|document| document.has_sent(event));
        let sender = match own_document {
            Some(document) => Some((self.launcher.clone(), document)),
            None => self.launcher_of_frame(event, &message),
        };
        match (message, sender) {
            (FromDriven::RefusedAddress, _) => self.refuse(Refusal::NotWeb),
            (FromDriven::Downloading, _) => self.notices().expect(),
            (FromDriven::Copied { content }, _) => *self.first().clipboard.lock() = content,
            (FromDriven::Enclosed, _) | (_, None) => {}
            (FromDriven::Error { text }, Some((launcher, _))) => {
                if self.may_act_in(&launcher) {
                    self.note_exception(&text);
                }
            }
            (FromDriven::Step(step), Some((launcher, _))) => {
                if launcher.frame.is_none() {
                    *self.step.lock() = step;
                }
            }
            (FromDriven::Arrived, Some((launcher, document))) => {
                let (handover, visible) = (launcher.state.lock().handover.clone(), self.instance.visible);
                let takes_any_input = visible && self.may_act_in(&launcher);
                document.post(&ToDriven::Greeting { handover, visible, frame: launcher.frame, takes_any_input });
            }
            (FromDriven::Handover { json }, Some((launcher, _))) => launcher.state.lock().handover = Some(json),
            (FromDriven::Frame(frame), Some((launcher, document))) => self.on_frame(&launcher, document, *frame),
            (FromDriven::Load { id, part }, Some((_, document))) => {
                let (source, name) = script(&part).unwrap_or_else(|| ("let part".into(), String::new()));
                let exports = format!("(()=>{{\"use strict\";{source}\nreturn part}})()");
                drop(document.evaluate(&ToDriven::Value { id }, &exports, &name));
            }
            (FromDriven::Ask { id, request }, Some((launcher, document))) => {
                self.on_request(launcher, document, id, request);
            }
        }
    }

    /// Each request is a task of its own, since the events that it causes must be read meanwhile.
    fn on_request(self: &Arc<Self>, launcher: Arc<Launcher>, document: Document, id: u32, request: BrowserRequest) {
        if !requests::is_allowed(self, &launcher, &request) {
            let error = match launcher.frame {
                Some(_) => "In a frame of another origin, aiti's browser does this only for a step of page_act.",
                None => "aiti's browser takes requests only while an agent's call acts in this tab.",
            };
            return document.post(&ToDriven::Failure { id, error: error.into() });
        }
        let tab = self.clone();
        tokio::spawn(async move {
            document.post(&match requests::answer(&tab, &launcher, &document, request).await {
                Ok(value) => ToDriven::Answer { id, value },
                Err(fault) => ToDriven::Failure { id, error: fault.message },
            });
        });
    }

    fn on_frame(&self, launcher: &Arc<Launcher>, document: Document, mut frame: FromPage) {
        let mut state = launcher.state.lock();
        if let Some(url) = &state.unreachable {
            mend_error_page(&mut frame, url);
        }
        match frame {
            FromPage::Hello { last_call, running, facts, .. } => {
                let sender = launcher.carry_frames(document);
                (state.sender, state.handover) = (Some(sender.clone()), None);
                // A document that got no handover must not be sent a call that the one before it had begun.
                let last_call = last_call.max(state.last_started);
                drop(state);
                match launcher.frame {
                    Some(_) => launcher.page.welcome_own(facts, last_call, running, sender),
                    None => self.hub.join_own_page(&self.page, facts, last_call, running, sender),
                }
            }
            // Nobody here is the human.
            FromPage::Picked { .. } => {}
            frame => {
                if let FromPage::Started { id } = frame {
                    state.last_started = id;
                }
                drop(state);
                match launcher.frame {
                    Some(_) => self.receive_from_foreign_frame(launcher, frame),
                    None => self.hub.receive_from_page(&self.page, frame),
                }
            }
        }
    }
}
