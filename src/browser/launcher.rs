//! The launcher in a tab: its injection, and the channel that stands in for its WebSocket.
//!
//! Both directions carry a key that only the injected script knows, so the page's own scripts can use neither.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::{
    Refusal,
    devtools::{self, Message},
    requests,
    tab::Tab,
};
use crate::{
    assets,
    fault::{Fallible, Kind},
    hub::page::PageSender,
    protocol::{BrowserRequest, FromDriven, FromPage, ToDriven, ToPage},
    secret,
};

/// `web/launcher/driven/channel.ts` has the same two names.
const BINDING: &str = "__aitiToBridge";
const RECEIVER: &str = "__aitiFromBridge";
const QUEUED_FRAMES: usize = 256;

pub struct Launcher {
    key: String,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    document: Option<Document>,
    has_left_blank_page: bool,
    /// The next document has been requested, and has not come.
    is_leaving: bool,
    /// The address that failed to load, while the browser's own error page stands for it.
    unreachable: Option<String>,
    /// What the last document left for the next, in case that cannot read its storage.
    handover: Option<String>,
    last_started: u64,
    /// The calls that may act on the page. Those that have ended are pruned as others come.
    acting: Vec<u64>,
}

/// The top-level document's scripting context.
#[derive(Clone)]
struct Document {
    id: Value,
    /// Unlike `id`, it is not used again by another process.
    unique_id: Value,
    sender: Option<PageSender>,
}

/// A script of the build, under a name by which the launcher tells its own frames in a stack from the app's.
fn script(name: &str) -> Option<(String, String)> {
    let source = assets::get(&format!("browser/aiti-{name}.js"))?;
    Some((String::from_utf8_lossy(&source).into(), format!("\n//# sourceURL=aiti://browser/aiti-{name}.js")))
}

impl Launcher {
    pub fn new() -> Self {
        Self { key: secret::token(), state: Mutex::default() }
    }

    /// The commands that start the launcher in each document, ahead of the page's scripts and whatever its policy.
    pub fn injection(&self) -> [(&'static str, Value); 3] {
        let (source, name) = script("launcher").expect("web/browser/build.mjs makes this file");
        let source = format!("(KEY=>{{\"use strict\";{source}\n}})({}){name}", json!(self.key));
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

    pub fn has_left_blank_page(&self) -> bool {
        self.state.lock().has_left_blank_page
    }
}

impl Tab {
    pub(super) fn on_new_document(&self, context: &Value) {
        let document = Document { id: context["id"].clone(), unique_id: context["uniqueId"].clone(), sender: None };
        let before = self.launcher.state.lock().document.replace(document);
        if let Some(sender) = before.and_then(|document| document.sender) {
            self.hub.leave_page(&self.page, &sender);
            sender.closed.cancel();
        }
    }

    /// A page cannot tell a dropped navigation from a slow one.
    pub(super) fn on_loading_stopped(&self) {
        let mut state = self.launcher.state.lock();
        if let (true, Some(document)) = (std::mem::take(&mut state.is_leaving), &state.document) {
            self.post(document, &ToDriven::Stayed);
        }
    }

    pub(super) fn on_launcher_message(self: &Arc<Self>, event: &Message, is_main_session: bool) {
        let Some(text) = event.text("/payload").strip_prefix(&self.launcher.key) else { return };
        let Ok(message) = serde_json::from_str(text) else { return };
        let document = self.launcher.state.lock().document.clone();
        let document = document.filter(|document| is_main_session && document.id == event.params["executionContextId"]);
        match (message, document) {
            (FromDriven::RefusedAddress, _) => self.refuse(Refusal::NotWeb),
            (FromDriven::Downloading, _) => self.notices().expect(),
            (FromDriven::Copied { content }, _) => *self.first().clipboard.lock() = content,
            (FromDriven::Step(step), _) => *self.step.lock() = step,
            (_, None) => {}
            (FromDriven::Arrived, Some(document)) => {
                let handover = self.launcher.state.lock().handover.clone();
                self.post(&document, &ToDriven::Greeting { handover, visible: self.instance.visible });
            }
            (FromDriven::Handover { json }, _) => self.launcher.state.lock().handover = Some(json),
            (FromDriven::Frame(frame), Some(document)) => self.on_frame(document, *frame),
            (FromDriven::Load { id, part }, Some(document)) => {
                let (source, name) = script(&part).unwrap_or_else(|| ("let part".into(), String::new()));
                let exports = format!("(()=>{{\"use strict\";{source}\nreturn part}})()");
                drop(self.evaluate(&document, &ToDriven::Value { id }, &exports, &name));
            }
            (FromDriven::Ask { id, request }, Some(document)) => self.on_request(document, id, request),
        }
    }

    /// Each request is a task of its own, since the events that it causes must be read meanwhile.
    fn on_request(self: &Arc<Self>, document: Document, id: u32, request: BrowserRequest) {
        let is_free = matches!(request, BrowserRequest::ReadClipboard);
        if !is_free && !self.launcher.state.lock().acting.iter().any(|call| self.page.awaits(*call)) {
            let error = "aiti's browser takes requests only while an agent's call acts in this tab.".into();
            return self.post(&document, &ToDriven::Failure { id, error });
        }
        let tab = self.clone();
        tokio::spawn(async move {
            let message = match requests::answer(&tab, request).await {
                Ok(value) => ToDriven::Answer { id, value },
                Err(fault) => ToDriven::Failure { id, error: fault.message },
            };
            tab.post(&document, &message);
        });
    }

    fn on_frame(self: &Arc<Self>, document: Document, mut frame: FromPage) {
        let mut state = self.launcher.state.lock();
        if let FromPage::Hello { facts, .. } | FromPage::Facts { facts } = &mut frame
            && let Some(url) = &state.unreachable
        {
            facts.url = url.split(['?', '#']).next().unwrap_or_default().into();
        }
        match frame {
            FromPage::Hello { last_call, running, facts, .. } => {
                let sender = self.carry_frames(document.clone());
                state.document = Some(Document { sender: Some(sender.clone()), ..document });
                state.handover = None;
                // A document that got no handover must not be sent a call that the one before it had begun.
                let last_call = last_call.max(state.last_started);
                drop(state);
                self.hub.join_own_page(&self.page, facts, last_call, running, sender);
            }
            // Nobody here is the human.
            FromPage::Picked { .. } => {}
            frame => {
                if let FromPage::Started { id } = frame {
                    state.last_started = id;
                }
                drop(state);
                self.hub.receive_from_page(&self.page, frame);
            }
        }
    }

    /// Takes the hub's frames to one document.
    fn carry_frames(self: &Arc<Self>, document: Document) -> PageSender {
        let ((frames, mut outgoing), (pings, mut pinged)) =
            (mpsc::channel(QUEUED_FRAMES), mpsc::channel(QUEUED_FRAMES));
        let (tab, closed) = (self.clone(), CancellationToken::new());
        let sender = PageSender { frames, pings, closed: closed.clone(), epoch: 0 };
        tokio::spawn(async move {
            loop {
                tokio::select! {
                    biased;
                    () = closed.cancelled() => return,
                    Some(frame) = outgoing.recv() => tab.post_frame(&document, frame),
                    // Nothing lingers on the way from the page, as it may on a network.
                    Some(id) = pinged.recv() => tab.page.receive_pong(id),
                }
            }
        });
        sender
    }

    fn post_frame(&self, document: &Document, frame: ToPage) {
        match &frame {
            ToPage::Cards { .. } => return,
            ToPage::Call { id, request, .. } if !request.repeatable() => {
                let acting = &mut self.launcher.state.lock().acting;
                acting.retain(|id| self.page.awaits(*id));
                acting.push(*id);
            }
            _ => {}
        }
        self.post(document, &ToDriven::Frame { json: json!(frame).to_string() });
    }

    fn post(&self, document: &Document, message: &ToDriven) {
        drop(self.evaluate(document, message, "0", ""));
    }

    /// Gives the launcher a function that is made from source. A syntax error is the fault's message.
    pub(super) async fn compile(&self, id: u32, function: &str) -> Fallible<Value> {
        let document = self.launcher.state.lock().document.clone().ok_or_else(devtools::closed)?;
        let evaluated = self.evaluate(&document, &ToDriven::Value { id }, function, "").await?;
        match evaluated.pointer("/exceptionDetails/exception/description").and_then(Value::as_str) {
            Some(error) => Err(Kind::Invalid.because(error)),
            None => Ok(Value::Null),
        }
    }

    /// Hands the launcher a message, and the value of an expression that the page's policy has no say in.
    fn evaluate(
        &self,
        document: &Document,
        message: &ToDriven,
        expression: &str,
        source_name: &str,
    ) -> impl Future<Output = Fallible<Value>> + use<> {
        let (key, message) = (json!(self.launcher.key), json!(json!(message).to_string()));
        self.send(
            "Runtime.evaluate",
            json!({
                "expression": format!("{RECEIVER}({key},{message},{expression}\n){source_name}"),
                "uniqueContextId": document.unique_id,
                // Else the app's own code could evaluate for as long as this runs.
                "allowUnsafeEvalBlockedByCSP": false,
            }),
        )
    }
}
