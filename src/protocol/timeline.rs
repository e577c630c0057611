//! What a page reports for its timeline. Each `ts` is of the page's clock, and the page has masked each text.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::StepRow;

#[derive(Debug, Clone, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum PageEntry {
    Navigation(NavigationRow),
    Request(Box<RequestRow>),
    Frame(FrameRow),
    Log(LogRow),
    Step(Box<StepRow>),
}

/// How many entries of each type there was no room for.
#[derive(Debug, Clone, Copy, Default, Deserialize, TS)]
#[serde(default)]
pub struct Dropped {
    pub navigation: u32,
    pub request: u32,
    pub frame: u32,
    pub log: u32,
    pub step: u32,
}

/// The tab shows another address. A frame's navigations are requests only.
#[derive(Debug, Clone, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct NavigationRow {
    pub ts: i64,
    pub url: String,
    /// The browser's word: `navigate`, `reload` or `back_forward`; within a document, `push`, `replace` or `traverse`.
    pub how: String,
    pub same_document: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct LogRow {
    pub ts: i64,
    pub level: String,
    pub text: String,
    pub count: u32,
    /// For errors: `error`, `unhandledrejection`, `resource`, `policy` or `console.error`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stack: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum RequestKind {
    Fetch,
    Xhr,
    /// Also a form post.
    Document,
    /// A script, style sheet, picture or the like. Only those that failed are recorded.
    Asset,
    Beacon,
    Download,
    WebSocket,
    EventSource,
}

/// A request as far as it has come. It is sent again, whole, after each change.
#[derive(Debug, Clone, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct RequestRow {
    pub id: String,
    pub ts: i64,
    pub kind: RequestKind,
    /// Empty where the page saw only the request's end.
    pub method: String,
    pub url: String,
    /// `None` while in flight; 0 when no response came, or the browser keeps its status from the page.
    #[ts(optional = false)]
    pub status: Option<u16>,
    pub status_text: Option<String>,
    pub duration_ms: Option<f64>,
    pub error: Option<String>,
    /// Where a fetch's response came from, if it was redirected.
    pub redirected_to: Option<String>,
    /// A line for each, as `name: value`.
    pub request_headers: Option<String>,
    pub response_headers: Option<String>,
    pub request_body: Option<BodyExcerpt>,
    pub response_body: Option<BodyExcerpt>,
}

#[derive(Debug, Clone, Deserialize, TS)]
pub struct BodyExcerpt {
    pub text: String,
    /// The body goes on after `text`.
    pub cut: bool,
}

/// Something that happened on a WebSocket or an event source, or a chunk that the app read from a response.
#[derive(Debug, Clone, Deserialize, TS)]
#[ts(optional_fields)]
pub struct FrameRow {
    pub ts: i64,
    /// The id of the socket's or the response's request.
    pub request: String,
    /// Counts that request's frames from 1, those that were left out included.
    pub number: u64,
    /// The type of the socket's event, or `send`, `unsent` or `chunk`.
    pub event: String,
    pub text: Option<String>,
    /// The code with which a WebSocket closed.
    pub code: Option<u16>,
}
