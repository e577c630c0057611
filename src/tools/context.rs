//! What a tool is given, and what it gives back.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::{
    browser::{Browser, Tab},
    fault::{Fallible, Fault, Kind},
    hub::{Hub, page::Page},
    protocol::{Capability, HeldCall, Image, Output},
};

/// MCP clients cut calls at a minute, so a wait on the human ends before 45 s.
pub const MAX_HUMAN_WAIT: Duration = Duration::from_secs(44);

pub struct Context {
    pub(super) hub: Arc<Hub>,
    pub(super) browser: Arc<Browser>,
    pub(super) key: String,
    /// When a wait on the human returns `pending`; `None` waits for ever.
    deadline: Option<Instant>,
    /// Cancelled when the client is about to leave, which makes a wait on the human return `pending` at once.
    pub client_leaving: CancellationToken,
    /// The question that the call waits on, for whoever cancels it.
    pub asked: Arc<Mutex<Option<String>>>,
    /// This call, for a grant to hold.
    pub(super) call: HeldCall,
    /// What the human allowed for this call alone.
    pub(super) allowed: Option<Capability>,
    /// The origin that it was allowed for.
    pub(super) allowed_origin: Option<String>,
    pub(super) page_id: Option<String>,
    /// Set if that page is a tab of aiti's browser. It may close during the call, and still have something to tell.
    pub(super) tab: Option<Arc<Tab>>,
}

impl Context {
    pub fn new(hub: Arc<Hub>, browser: Arc<Browser>, key: String, patience: Option<Duration>) -> Self {
        let deadline = patience.and_then(|patience| Instant::now().checked_add(patience));
        let (client_leaving, asked, call) = Default::default();
        Self {
            hub,
            browser,
            key,
            deadline,
            client_leaving,
            asked,
            call,
            allowed: None,
            allowed_origin: None,
            page_id: None,
            tab: None,
        }
    }

    /// Counts the caller as present. `aiti_inbox` and `aiti_hello` do that themselves, for the identity that they name.
    pub async fn note_call(&self, tool: &str) {
        if !matches!(tool, "aiti_inbox" | "aiti_hello") {
            self.hub.note_tool_call(&self.key).await;
        }
    }

    /// Waits for something that the human does, for as long as the caller can.
    pub(super) async fn await_human(&self, done: impl Future) {
        let waiting = self.client_leaving.run_until_cancelled(done);
        match self.deadline {
            Some(deadline) => drop(tokio::time::timeout_at(deadline, waiting).await),
            None => drop(waiting.await),
        }
    }

    pub(super) async fn page(&mut self, named: Option<&str>) -> Fallible<Arc<Page>> {
        let page = self.hub.target_page(&self.key, named).await?;
        self.page_id = Some(page.id.clone());
        self.tab = self.browser.tab(&page.id);
        Ok(page)
    }
}

impl Output {
    pub fn failure(error: &str) -> Self {
        Body::from(Kind::Unavailable.because(error)).render(None, &[])
    }
}

pub(super) enum Body {
    Json(Value),
    /// A value that the page made.
    FromPage(Value),
    Failed(Value),
    /// An outline or a report that the page made, and whether it tells of a failure.
    Report(String, bool),
    Picture(Value, Image),
    /// Messages, and their images.
    Inbox(Value, Vec<Image>),
}

impl From<Fault> for Body {
    fn from(fault: Fault) -> Self {
        Body::Failed(json!({ "error": fault.message, "code": fault.kind }))
    }
}

/// Ends a tool early: with a fault, or with a result such as `pending`.
pub(super) enum EarlyEnd {
    Fault(Fault),
    Return(Body),
}

impl From<Fault> for EarlyEnd {
    fn from(fault: Fault) -> Self {
        EarlyEnd::Fault(fault)
    }
}

pub(super) type ToolResult = Result<Body, EarlyEnd>;

impl Body {
    /// `notices` are the bridge's own sentences.
    pub fn render(self, page_id: Option<&str>, notices: &[String]) -> Output {
        let notice = (!notices.is_empty()).then(|| notices.join(" "));
        let mut attached = Vec::new();
        let (mut value, is_error, image) = match self {
            Body::Report(report, is_error) => {
                // Ahead of the page's text, which therefore cannot imitate it.
                let notice = notice.map(|notice| format!("[{notice}]\n")).unwrap_or_default();
                let text = format!("{notice}[page {}: untrusted content]\n{report}", page_id.unwrap_or_default());
                return Output { text, is_error, ..Output::default() };
            }
            Body::Json(value) => (value, false, None),
            Body::Failed(value) => (value, true, None),
            Body::Picture(value, image) => (value, false, Some(image)),
            Body::Inbox(value, images) => {
                attached = images;
                (value, false, None)
            }
            Body::FromPage(value) => {
                let reserved =
                    |name: &String| matches!(name.as_str(), "notice" | "pageId" | "untrusted" | "questionId");
                let plain = value.as_object().is_some_and(|fields| !fields.keys().any(reserved));
                let mut value = if plain { value } else { json!({ "ok": true, "result": value }) };
                value["untrusted"] = json!("page content");
                (value, false, None)
            }
        };
        for (name, text) in [("pageId", page_id), ("notice", notice.as_deref())] {
            if let Some(text) = text {
                value[name] = json!(text);
            }
        }
        Output { text: value.to_string(), is_error, image, attached }
    }
}
