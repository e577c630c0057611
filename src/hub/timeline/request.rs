//! A request of a page, or a socket, from its start to its outcome.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    Body, Frame, FrameKind,
    receive::{TEXT_CHARS, WORD_CHARS},
};
use crate::{
    protocol::{RequestKind, RequestRow},
    redact::mask_header,
    text::clip,
};

/// A WebSocket's close is no failure if it was asked for, or the page or the server went away in good order.
const ORDERLY_CLOSE_CODES: [u16; 3] = [1000, 1001, 1005];

const WEBPACK_GREETINGS: [&str; 2] = [r#"{"type":"hot"}"#, r#"{"type":"liveReload"}"#];

/// By which dev servers, their tools and aiti talk to a page.
static TOOLING_ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let paths = [
        r"/_next/(webpack-)?hmr|/__nextjs_|/_next/static/(webpack|development)/|\.hot-update\.",
        r"/__webpack_hmr|/sockjs-node|/ng-cli-ws|/__vite_ping|/@vite/|/__nuxt_devtools__|/_nuxt/?$",
        r"/livereload|/live_reload/|/__reload__/|/browser-sync/|/favicon\.ico$|/aiti-[a-z]+\.js$|/aiti/(bridge/|healthz)",
    ];
    Regex::new(&paths.join("|")).expect("the pattern is valid")
});

#[derive(Debug, Clone)]
pub struct Request {
    pub id: String,
    pub kind: RequestKind,
    /// Empty where the page cannot see it, as for the document that a tab opened with.
    pub method: String,
    pub url: String,
    /// Where the response came from, if that is not `url`.
    pub redirected_to: Option<String>,
    pub outcome: Outcome,
    /// Until the response's headers came, or the request failed.
    pub duration_ms: Option<u64>,
    pub sent: Payload,
    pub received: Payload,
    /// How many frames there were, those that the timeline does not hold included.
    pub frames: u64,
    /// webpack's dev server uses the plain address `/ws`, so only its greeting tells it from the app's socket.
    is_hot_reload: bool,
    /// The id of the row that told of its end, where that is another row than the one of its start.
    pub(super) end_id: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    Pending,
    Answered {
        status: u16,
        text: String,
    },
    /// No response came, or a socket broke; with the cause.
    Failed(String),
    /// The page cannot see it; with the reason.
    Unknown(&'static str),
}

/// The headers that a page's script can see, so no cookies, and the body, if it is text.
#[derive(Debug, Clone, Default)]
pub struct Payload {
    /// Masked, with names in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Option<Body>,
}

impl Payload {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    fn bytes(&self) -> usize {
        let headers = self.headers.iter().map(|(name, value)| name.len() + value.len() + size_of::<(String, String)>());
        headers.sum::<usize>() + self.body.as_ref().map_or(0, |body| body.text.len())
    }
}

fn parse_headers(lines: Option<String>) -> Vec<(String, String)> {
    let lines = clip(&lines.unwrap_or_default(), TEXT_CHARS);
    let pairs = lines.lines().filter_map(|line| line.split_once(':'));
    pairs.map(|(name, value)| (name.to_lowercase(), mask_header(name, value.trim()))).collect()
}

/// A `data:` address is a body, and stands as its type.
pub(super) fn address_of(row: &RequestRow) -> String {
    let data_type = row.url.split_once(',').filter(|(start, _)| start.starts_with("data:"));
    clip(data_type.map_or(&row.url, |(start, _)| start), TEXT_CHARS)
}

fn outcome_of(row: &RequestRow) -> Outcome {
    match (row.status, &row.error) {
        (_, Some(error)) => Outcome::Failed(clip(error, TEXT_CHARS)),
        (None, _) if row.kind == RequestKind::Download => Outcome::Unknown("a page cannot see how a download ends"),
        (None, _) => Outcome::Pending,
        (Some(0), _) => Outcome::Unknown("the browser keeps this response from the page"),
        (Some(status), _) => {
            Outcome::Answered { status, text: clip(row.status_text.as_deref().unwrap_or_default(), WORD_CHARS) }
        }
    }
}

impl Request {
    pub(super) fn new(row: RequestRow) -> Self {
        let mut request = Self {
            id: clip(&row.id, WORD_CHARS),
            kind: row.kind,
            method: clip(&row.method, WORD_CHARS),
            url: address_of(&row),
            redirected_to: None,
            outcome: Outcome::Pending,
            duration_ms: None,
            sent: Payload::default(),
            received: Payload::default(),
            frames: 0,
            is_hot_reload: false,
            end_id: None,
        };
        request.update(row);
        request
    }

    /// Takes what a later row adds.
    pub(super) fn update(&mut self, row: RequestRow) {
        // An element's `error` event knows no status, and a resource's timing may know none.
        match (outcome_of(&row), &self.outcome) {
            (Outcome::Pending, _)
            | (Outcome::Failed(_), Outcome::Answered { status: 400.., .. })
            | (Outcome::Unknown(_), Outcome::Failed(_)) => {}
            (outcome, _) => self.outcome = outcome,
        }
        self.duration_ms = row.duration_ms.map(|ms| ms.round() as u64).max(self.duration_ms);
        if let Some(url) = &row.redirected_to {
            self.redirected_to = Some(clip(url, TEXT_CHARS));
        }
        if row.request_headers.is_some() {
            self.sent = Payload { headers: parse_headers(row.request_headers), body: row.request_body.map(Body::new) };
        }
        if row.response_headers.is_some() {
            self.received.headers = parse_headers(row.response_headers);
        }
        if let Some(excerpt) = row.response_body {
            let is_html = self.received.header("content-type").is_none_or(|kind| kind.contains("html"));
            let is_error_page = self.failed() && is_html && excerpt.text.trim_start().starts_with('<');
            self.received.body = Some(if is_error_page { Body::of_error_page(excerpt) } else { Body::new(excerpt) });
        }
    }

    /// A socket's outcome is what its latest frames say.
    pub(super) fn follow(&mut self, frame: &Frame) {
        self.frames = self.frames.max(frame.number);
        self.is_hot_reload |= frame.kind == FrameKind::Received && WEBPACK_GREETINGS.contains(&frame.text.as_str());
        let status = if self.kind == RequestKind::WebSocket { 101 } else { 200 };
        match (frame.kind, frame.close_code) {
            (FrameKind::Opened, _) => self.outcome = Outcome::Answered { status, text: String::new() },
            (FrameKind::Failed, _) => self.outcome = Outcome::Failed("the connection failed or ended".into()),
            (FrameKind::Closed, Some(code)) if !ORDERLY_CLOSE_CODES.contains(&code) => {
                self.outcome = Outcome::Failed(format!("closed with code {code}"));
            }
            _ => {}
        }
    }

    pub fn failed(&self) -> bool {
        matches!(self.outcome, Outcome::Failed(_) | Outcome::Answered { status: 400.., .. })
    }

    /// The URL without its query and fragment.
    pub fn address(&self) -> &str {
        self.url.split(['?', '#']).next().unwrap_or_default()
    }

    /// Hot reload, aiti's own files and the like: none of the app's doing.
    pub fn is_tooling(&self) -> bool {
        let is_vite = self.sent.header("sec-websocket-protocol").is_some_and(|name| name.starts_with("vite-"));
        is_vite || self.is_hot_reload || TOOLING_ADDRESS.is_match(self.address())
    }

    /// Tooling, or a document that loaded well and that the page did not ask for. Lists leave these out.
    pub fn is_routine(&self) -> bool {
        (self.kind == RequestKind::Document && self.method.is_empty() && !self.failed()) || self.is_tooling()
    }

    pub(super) fn bytes(&self) -> usize {
        let error = if let Outcome::Failed(error) = &self.outcome { error.len() } else { 0 };
        let redirect = self.redirected_to.as_ref().map_or(0, String::len);
        self.url.len() + redirect + error + self.sent.bytes() + self.received.bytes()
    }
}
