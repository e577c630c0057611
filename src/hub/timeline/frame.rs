//! What went over a WebSocket, an event source or a streamed response.

use serde::Serialize;

use super::receive::{TEXT_CHARS, WORD_CHARS};
use crate::{protocol::FrameRow, redact::mask_body, text::clip};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FrameKind {
    Opened,
    Sent,
    /// The app sent it on a socket that was not open, so it never left.
    Unsent,
    /// A message, an event, or a chunk that the app read from a response.
    Received,
    /// The connection failed. An event source then tries again by itself.
    Failed,
    Closed,
}

#[derive(Debug, Clone)]
pub struct Frame {
    /// The `Request::id` of its socket or response.
    pub request: String,
    /// Counts that request's frames from 1, so a gap shows frames that were left out.
    pub number: u64,
    pub kind: FrameKind,
    /// The name of an event source's event, unless that is `message`.
    pub event: Option<String>,
    /// Binary data stands as its type. For `Closed`, the reason.
    pub text: String,
    pub close_code: Option<u16>,
}

impl From<FrameRow> for Frame {
    fn from(FrameRow { request, number, event, text, code, .. }: FrameRow) -> Self {
        // An event source's events may have any name, and always have a text.
        let (kind, event) = match (event.as_str(), &text) {
            _ if code.is_some() => (FrameKind::Closed, None),
            ("open", None) => (FrameKind::Opened, None),
            ("error", None) => (FrameKind::Failed, None),
            ("send", _) => (FrameKind::Sent, None),
            ("unsent", _) => (FrameKind::Unsent, None),
            ("message" | "chunk", _) => (FrameKind::Received, None),
            (name, _) => (FrameKind::Received, Some(clip(name, WORD_CHARS))),
        };
        let text = mask_body(&clip(&text.unwrap_or_default(), TEXT_CHARS));
        Self { request: clip(&request, WORD_CHARS), number, kind, event, text, close_code: code }
    }
}
