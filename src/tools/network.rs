//! `page_network`: the requests and sockets of a page's timeline.

use std::collections::{BTreeMap, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    context::{Context, ToolResult},
    records::{Counts, flushed, is_zero, of_page, parse_since},
};
use crate::{
    fault::{Fallible, Kind},
    hub::timeline::{Entry, FrameKind, Lane, Outcome, Payload, Request, Timeline, eviction_order},
    protocol::RequestKind,
    text::clip,
    time,
};

/// In a list that is too long, a poll or a ticker keeps so many rows before anything else has to go.
const LISTED_ALIKE: usize = 3;
const SHOWN_BODY_CHARS: usize = 16_000;
const WITHHELD: &str = "Headers, bodies and frames of a page that is not on loopback need the human's grant of \
    control. A page_act call asks for it; then call again.";

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Network {
    url: Option<String>,
    status: Option<u16>,
    #[serde(default)]
    error_only: bool,
    id: Option<String>,
    since: Option<String>,
    limit: Option<usize>,
    page_id: Option<String>,
}

#[derive(Serialize)]
struct RequestList<'a> {
    requests: Vec<ListedRequest<'a>>,
    #[serde(flatten)]
    counts: Counts,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ListedRequest<'a> {
    id: &'a str,
    ts: String,
    kind: RequestKind,
    method: &'a str,
    url: &'a str,
    status: Option<u16>,
    status_text: &'a str,
    duration_ms: Option<u64>,
    size: Option<u64>,
    error: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unknown: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    redirected_to: Option<&'a str>,
    /// Why the outcome is aiti's and not the server's.
    #[serde(skip_serializing_if = "Option::is_none")]
    mocked: Option<&'a str>,
    #[serde(skip_serializing_if = "is_zero")]
    frame_count: usize,
}

#[derive(Serialize)]
struct RequestDetail<'a> {
    #[serde(flatten)]
    row: ListedRequest<'a>,
    #[serde(flatten)]
    contents: Contents<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Contents<'a> {
    Withheld {
        withheld: &'a str,
    },
    Shown {
        request: ShownPayload<'a>,
        response: ShownPayload<'a>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        frames: Vec<ListedFrame<'a>>,
    },
}

#[derive(Serialize)]
struct ShownPayload<'a> {
    headers: BTreeMap<&'a str, &'a str>,
    body: Option<String>,
}

#[derive(Serialize)]
struct ListedFrame<'a> {
    number: u64,
    ts: String,
    kind: FrameKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    event: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<u16>,
    #[serde(skip_serializing_if = "str::is_empty")]
    text: &'a str,
}

fn status_of(request: &Request) -> Option<u16> {
    match request.outcome {
        Outcome::Answered { status, .. } => Some(status),
        Outcome::Failed(_) => Some(0),
        Outcome::Pending | Outcome::Unknown(_) => None,
    }
}

/// The reason for each mocked request, by its id.
type Mocked = HashMap<String, String>;

fn listed<'a>((entry, request): (&'a Entry, &'a Request), mocked: &'a Mocked) -> ListedRequest<'a> {
    let outcome = &request.outcome;
    ListedRequest {
        id: &request.id,
        ts: time::iso(entry.at),
        kind: request.kind,
        method: &request.method,
        url: &request.url,
        status: status_of(request),
        status_text: if let Outcome::Answered { text, .. } = outcome { text } else { "" },
        duration_ms: request.duration_ms,
        size: request.received.header("content-length").and_then(|length| length.parse().ok()),
        error: if let Outcome::Failed(error) = outcome { Some(error) } else { None },
        unknown: if let Outcome::Unknown(reason) = outcome { Some(reason) } else { None },
        redirected_to: request.redirected_to.as_deref(),
        mocked: mocked.get(&request.id).map(String::as_str),
        frame_count: request.frames as usize,
    }
}

fn shown(payload: &Payload) -> ShownPayload<'_> {
    let body = payload.body.clone().map(|body| body.start(SHOWN_BODY_CHARS)).map(|body| match body.cut {
        true => format!("{}… [cut after {} characters]", body.text, body.text.chars().count()),
        false => body.text,
    });
    let headers = payload.headers.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    ShownPayload { headers, body }
}

/// At most `limit` of them, in their order.
fn thinned<'a, Item>(all: &[(&'a Entry, &'a Item)], limit: usize) -> impl Iterator<Item = (&'a Entry, &'a Item)> {
    let mut order = eviction_order(all.iter().map(|(entry, _)| *entry), LISTED_ALIKE);
    let mut kept = order.split_off(all.len().saturating_sub(limit));
    kept.sort_unstable();
    kept.into_iter().map(|index| all[index])
}

fn list<'a>(timeline: &'a Timeline, mocked: &'a Mocked, wanted: &Network, since: i64, limit: usize) -> RequestList<'a> {
    let is_listed = |request: &Request| wanted.url.is_some() || !request.is_routine();
    let listable: Vec<_> = timeline.requests().filter(|(_, request)| is_listed(request)).collect();
    let matches = |(entry, request): &(&Entry, &Request)| {
        wanted.url.as_ref().is_none_or(|part| request.url.contains(part))
            && status_of(request) >= wanted.status
            && (!wanted.error_only || request.failed())
            && entry.until >= since
    };
    let matching: Vec<_> = listable.iter().copied().filter(matches).collect();
    let counts = Counts {
        buffer_size: listable.len(),
        older_matches: matching.len().saturating_sub(limit),
        dropped: timeline.dropped(Lane::Requests),
    };
    RequestList { requests: thinned(&matching, limit).map(|row| listed(row, mocked)).collect(), counts }
}

fn find<'a>(timeline: &'a Timeline, id: &str) -> Fallible<(&'a Entry, &'a Request)> {
    timeline.requests().find(|(_, request)| request.id == id).ok_or_else(|| {
        Kind::NotFound.because(format!(
            "This page has no request `{}`, or has dropped it for newer ones. Call page_network without `id` for the list.",
            clip(id, 60)
        ))
    })
}

fn contents<'a>(timeline: &'a Timeline, request: &'a Request, since: i64, limit: usize) -> Contents<'a> {
    let frames: Vec<_> =
        timeline.frames().filter(|(entry, frame)| frame.request == request.id && entry.at >= since).collect();
    let frames = thinned(&frames, limit).map(|(entry, frame)| ListedFrame {
        number: frame.number,
        ts: time::iso(entry.at),
        kind: frame.kind,
        event: frame.event.as_deref(),
        code: frame.close_code,
        text: &frame.text,
    });
    Contents::Shown { request: shown(&request.sent), response: shown(&request.received), frames: frames.collect() }
}

pub(super) async fn network(context: &mut Context, wanted: Network) -> ToolResult {
    let since = parse_since(wanted.since.as_deref())?;
    let limit = wanted.limit.unwrap_or(30).min(100);
    let page = flushed(context, wanted.page_id.as_deref()).await?;
    let may_read_contents = context.hub.controllable(&page);
    let tab = context.browser.tab(&page.id);
    let timeline = page.timeline.lock();
    let mocked = tab.map(|tab| tab.mocked_requests(&timeline)).unwrap_or_default();
    let Some(id) = &wanted.id else { return of_page(&page, list(&timeline, &mocked, &wanted, since, limit)) };
    let (entry, request) = find(&timeline, id)?;
    let contents = match may_read_contents {
        true => contents(&timeline, request, since, limit),
        false => Contents::Withheld { withheld: WITHHELD },
    };
    of_page(&page, RequestDetail { row: listed((entry, request), &mocked), contents })
}
