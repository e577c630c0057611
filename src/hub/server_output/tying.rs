//! Which requests a server's line appeared during. The pages' timelines give them, so a request counts whether it went
//! through the proxy or straight to an API on another port.

use std::sync::Arc;

use url::Url;

use crate::{
    hub::{
        page::Page,
        timeline::{Entry, Outcome, Request},
    },
    net,
    protocol::RequestKind,
    text::clip,
    time,
};

/// Servers log a request, and often its trace, after they have answered it.
const AFTER_RESPONSE_MS: i64 = 500;
/// Once another request has begun, a line is more likely that one's. A trace still takes a while to print.
const CONTESTED_MS: i64 = 20;
const CONTESTED_AFTER_FAILURE_MS: i64 = 150;
const SHOWN_URL_CHARS: usize = 120;

pub struct RequestSpan {
    page_id: String,
    id: String,
    /// As in `POST /api/save 500 (id k3x9q-4)`.
    pub label: String,
    pub(super) from: i64,
    to: i64,
    failed: bool,
}

/// In the order of their starts.
pub struct RequestSpans(Vec<RequestSpan>);

impl RequestSpan {
    /// `None` for a request that the project's servers cannot have got.
    fn of(page: &Page, entry: &Entry, request: &Request, last_seen: i64) -> Option<Self> {
        let url = Url::parse(&request.url).ok().filter(|_| !request.is_tooling())?;
        let page_url = Url::parse(&page.origin()).ok()?;
        if !net::is_loopback(&url) && url.host() != page_url.host() {
            return None;
        }
        let to = match (request.kind, &request.outcome) {
            // One that stays open would overlap every other request, so only its opening counts.
            (RequestKind::WebSocket | RequestKind::EventSource, _) => entry.at,
            _ if request.received.header("content-type").is_some_and(|kind| kind.contains("event-stream")) => {
                entry.at.saturating_add(request.duration_ms.unwrap_or(0) as i64)
            }
            (_, Outcome::Pending) => last_seen,
            _ => entry.until,
        };
        let address = request.address().strip_prefix(&page.origin()).filter(|path| path.starts_with('/'));
        let address = clip(address.unwrap_or(request.address()), SHOWN_URL_CHARS);
        let outcome = match &request.outcome {
            Outcome::Answered { status, .. } => format!(" {status}"),
            Outcome::Failed(_) => " failed".into(),
            Outcome::Pending | Outcome::Unknown(_) => String::new(),
        };
        let label = format!("{} {address}{outcome} (id {})", request.method, request.id).trim_start().into();
        Some(Self {
            page_id: page.id.clone(),
            id: request.id.clone(),
            label,
            from: entry.at,
            to,
            failed: request.failed(),
        })
    }

    pub(super) fn last_line_at(&self) -> i64 {
        self.to.saturating_add(AFTER_RESPONSE_MS)
    }
}

impl RequestSpans {
    pub(super) fn of(pages: &[Arc<Page>]) -> Self {
        let mut spans = Vec::new();
        for page in pages {
            let last_seen = if page.live() { time::now_ms() } else { page.last_seen() };
            let timeline = page.timeline.lock();
            spans.extend(timeline.requests().filter_map(|(entry, one)| RequestSpan::of(page, entry, one, last_seen)));
        }
        spans.sort_by_key(|span| span.from);
        Self(spans)
    }

    pub(super) fn find(&self, page_id: &str, id: &str) -> Option<&RequestSpan> {
        self.0.iter().find(|span| span.page_id == page_id && span.id == id)
    }

    /// The requests to which a line of this time may belong.
    pub fn at(&self, time: i64) -> Vec<&RequestSpan> {
        let begun = &self.0[..self.0.partition_point(|span| span.from <= time)];
        let latest_start = begun.last().map_or(i64::MIN, |span| span.from);
        let may_own = |span: &&RequestSpan| {
            let is_contested = latest_start >= span.to && latest_start > span.from;
            let time_after = match (is_contested, span.failed) {
                (false, _) => AFTER_RESPONSE_MS,
                (true, true) => CONTESTED_AFTER_FAILURE_MS,
                (true, false) => CONTESTED_MS,
            };
            time <= span.to.saturating_add(time_after)
        };
        begun.iter().filter(may_own).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_belongs_to_the_requests_that_run_or_have_just_ended() {
        let spans = [
            ("alone", 1000, 1100, false),
            ("slow", 2000, 2500, false),
            ("beside", 2200, 2300, false),
            ("failed", 4000, 4010, true),
            ("next", 4020, 4030, false),
            ("last", 4040, 4050, false),
        ];
        let span = |(id, from, to, failed): (&str, _, _, _)| RequestSpan {
            page_id: String::new(),
            id: id.into(),
            label: String::new(),
            from,
            to,
            failed,
        };
        let spans = RequestSpans(spans.into_iter().map(span).collect());
        let cases: [(i64, &[&str]); 8] = [
            (999, &[]),
            (1050, &["alone"]),
            (1400, &["alone"]),
            (1700, &[]),
            (2100, &["slow"]),
            (2250, &["slow", "beside"]),
            (4100, &["failed", "last"]),
            (4300, &["last"]),
        ];
        for (time, expected) in cases {
            assert_eq!(spans.at(time).iter().map(|span| &span.id).collect::<Vec<_>>(), expected, "at {time}");
        }
    }
}
