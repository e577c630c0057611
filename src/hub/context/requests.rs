//! The lines that tell of a request: its outcome, what was sent, the response, and the server's lines.

use super::{
    account::{Sources, line},
    excerpt::{Excerpt, from_json_fault, readable},
    exchange::{Exchange, Health, is_write},
    layout::{Layout, Line, Topic},
    moments::Timed,
    pattern::Pattern,
    tokens::fit,
    trace::Digest,
};
use crate::{
    hub::timeline::{Outcome, Request},
    protocol::RequestKind,
};

const URL_TOKENS: usize = 60;
const PICKED_RANK: usize = 8;
const SLOW_MS: u64 = 1000;
const REASON_SHARE: (usize, usize) = (170, 300);
/// They say what a refused request should have been.
const TELLING_RESPONSE_HEADERS: [&str; 4] = ["allow", "retry-after", "www-authenticate", "location"];

static JSON_TYPE: Pattern = Pattern::any_of(&[r"[/+]json(;|$)"]);
static CACHES: Pattern = Pattern::any_of(&[r"max-age=[1-9]"]);
/// A server's line for a request that went well, or for the browser's own.
static ACCESS_LOG: Pattern = Pattern::any_of(&[
    r#"\b(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS) /\S*( HTTP/[\d.]+"?)? [123]\d\d\b"#,
    r"/favicon\.ico",
]);

/// As in `POST /api/save`.
pub fn name_of(request: &Request, sources: &Sources) -> String {
    let how = match request.kind {
        RequestKind::WebSocket => "WebSocket",
        RequestKind::EventSource => "EventSource",
        // A reload may post a form again.
        RequestKind::Document if request.method.is_empty() => "Loading",
        _ if request.method.is_empty() => "GET",
        _ => &request.method,
    };
    format!("{} {}", fit(how, 5), fit(&readable(sources.path_of(&request.url)), URL_TOKENS))
}

pub fn outcome_of(Exchange { request, health, .. }: &Exchange, sources: &Sources) -> String {
    let is_elsewhere = sources.path_of(&request.url) == request.url;
    match (&request.outcome, health) {
        (Outcome::Answered { status, .. }, Health::FailedInBody) => format!("{status} with an error in its body"),
        (Outcome::Answered { status, .. }, _) => status.to_string(),
        (Outcome::Pending, Health::Waiting(seconds @ 2..)) => format!("no response after {seconds} s"),
        (Outcome::Pending, _) => "no response yet".into(),
        (Outcome::Failed(cause), Health::Failed)
            if is_elsewhere && matches!(request.kind, RequestKind::Fetch | RequestKind::Xhr) =>
        {
            format!("failed ({}; another origin, so CORS refused it or no server answered)", fit(cause, 25))
        }
        (_, Health::CutByLeaving) => "cut off, since the page left before the response came".into(),
        (Outcome::Failed(cause), _) => format!("failed ({})", fit(cause, 30)),
        (Outcome::Unknown(reason), _) => format!("unknown ({reason})"),
    }
}

fn heading(exchange: &Exchange, sources: &Sources) -> String {
    let Exchange { request, times, more_alike, .. } = exchange;
    let caching = request.received.header("cache-control").filter(|rule| CACHES.is_in(rule));
    let remarks = [
        request.redirected_to.as_ref().map(|url| format!("redirected to {}", fit(sources.path_of(url), URL_TOKENS))),
        request.duration_ms.filter(|ms| *ms >= SLOW_MS).map(|ms| format!("took {:.1} s", ms as f64 / 1000.0)),
        (*times > 1).then(|| format!("{times} times")),
        (*more_alike > 0).then(|| format!("{more_alike} more like it")),
        exchange.is_mended.then(|| "succeeded later".into()),
        caching.filter(|_| request.kind != RequestKind::Asset).map(|rule| format!("cache-control: {}", fit(rule, 16))),
        Some(format!("id {}", fit(&request.id, 12))),
    ];
    let remarks: Vec<_> = remarks.into_iter().flatten().collect();
    format!("  {} → {} ({})", name_of(request, sources), outcome_of(exchange, sources), remarks.join(", "))
}

/// The headers that may be why the server refused a request.
fn telling_headers(request: &Request) -> Vec<String> {
    let Outcome::Answered { status: status @ 400.., .. } = request.outcome else { return Vec::new() };
    let is_scripts = matches!(request.kind, RequestKind::Fetch | RequestKind::Xhr);
    let mut told = Vec::new();
    if is_scripts && matches!(status, 401 | 403 | 419) {
        let own = request.sent.headers.iter().filter(|(name, _)| !matches!(name.as_str(), "accept" | "content-type"));
        told.extend(own.map(|(name, value)| format!("sent {name}: {value}")));
        if told.is_empty() {
            told.push("the script sent no authorization or CSRF header".into());
        }
    }
    let is_json = request.sent.body.as_ref().is_some_and(|body| body.text.starts_with(['{', '[']));
    match request.sent.header("content-type") {
        None if is_json && is_scripts => told.push("the script set no content-type".into()),
        Some(kind)
            if status == 415 || (request.sent.body.is_some() && is_json != kind.contains("json") && is_scripts) =>
        {
            told.push(format!("sent content-type: {kind}"));
        }
        _ => {}
    }
    let received = request.received.headers.iter().filter(|(name, _)| TELLING_RESPONSE_HEADERS.contains(&&**name));
    told.extend(received.map(|(name, value)| format!("got {name}: {value}")));
    told
}

pub fn answers_json(request: &Request) -> bool {
    request.received.header("content-type").is_some_and(|kind| JSON_TYPE.is_in(kind))
}

pub fn json_fault(request: &Request) -> Option<String> {
    from_json_fault(&request.received.body.as_ref().filter(|body| answers_json(request) && !body.cut)?.text)
}

/// How an exchange stands among the others.
#[derive(Clone, Copy)]
pub struct Standing {
    /// The failures after it, so that a run of them leaves room for all else.
    pub later_troubles: usize,
    /// The picked element's text seems to come from its response.
    pub is_picked: bool,
}

fn rank_of(exchange: &Timed<Exchange>, Standing { later_troubles, is_picked }: Standing) -> usize {
    let Exchange { request, is_caused, is_aside, is_mended, .. } = &exchange.item;
    if exchange.item.is_trouble() {
        let is_minor = !is_caused || *is_mended || request.kind == RequestKind::Asset;
        return 3 + exchange.age.min(12) + 2 * later_troubles + 6 * usize::from(is_minor) + 6 * usize::from(*is_aside);
    }
    if is_picked {
        return PICKED_RANK;
    }
    let rank = if is_write(request) { 9 } else { 13 } + 2 * exchange.age.min(12);
    rank + 14 * usize::from(!is_caused) + 10 * usize::from(*is_aside)
}

/// What the server printed during the request, other than its line of the access log.
pub fn server_digest(request: &Request, sources: &Sources) -> Digest {
    digest_of(sources.during(request).map_or(&[], |during| &during.lines), request, sources)
}

fn digest_of(lines: &[String], request: &Request, sources: &Sources) -> Digest {
    let own_line = match request.outcome {
        Outcome::Answered { status, .. } => Some((sources.path_of(request.address()), format!(" {status}"))),
        _ => None,
    };
    let is_access_log = |line: &str| {
        let is_own = |(path, status): &(&str, String)| {
            line.contains(&format!("{} {path}", request.method)) && line.contains(status.as_str()) && line.len() < 120
        };
        ACCESS_LOG.is_in(line) || own_line.as_ref().is_some_and(is_own)
    };
    Digest::of_output(lines.iter().map(String::as_str).filter(|line| !is_access_log(line)), &sources.prefixes)
}

/// With `bodies_of_all` false, a request that went well gets only its server's lines.
pub fn add(layout: &mut Layout, timed: &Timed<Exchange>, standing: Standing, sources: &Sources, bodies_of_all: bool) {
    let (exchange, rank) = (&timed.item, rank_of(timed, standing));
    let request = &exchange.request;
    let topic = if request.failed() { Topic::FailedRequest } else { Topic::Request };
    let heading = line(topic, rank, heading(exchange, sources), Excerpt::Text(String::new()));
    let subject = layout.add(Line { at: timed.at, ..heading });
    let shows_bodies = bodies_of_all || exchange.is_trouble();
    let received = request.received.body.as_ref().filter(|body| shows_bodies && !body.text.trim().is_empty());
    let failure =
        received.filter(|_| exchange.has_failed()).map(|body| Excerpt::of_failure(&body.text, &sources.prefixes));
    let reason = failure.as_ref().map(|failure| failure.print(REASON_SHARE.0, &sources.focus)).unwrap_or_default();
    if let Some(body) = request.sent.body.as_ref().filter(|body| shows_bodies && !body.text.is_empty()) {
        let is_form = !body.text.contains([' ', '"']);
        let excerpt = if is_form { Excerpt::Text(readable(&body.text)) } else { Excerpt::of_data(&body.text) };
        // Of many fields, those that the refusal names are shown.
        let sent =
            Line { share: (70, 180), focus: reason.clone(), ..line(Topic::Detail, rank + 2, "    sent: ", excerpt) };
        layout.add_detail(subject, sent);
    }
    let mut detail = |topic, rank, label: &str, excerpt, share| {
        layout.add_detail(subject, Line { share, ..line(topic, rank, format!("    {label}: "), excerpt) });
    };
    let headers = telling_headers(request);
    if !headers.is_empty() {
        detail(Topic::Detail, rank + 2, "headers", Excerpt::Text(headers.join("; ")), (40, 80));
    }
    match (failure, json_fault(request), received) {
        (Some(failure), ..) => detail(Topic::Detail, rank, "response", failure, REASON_SHARE),
        (_, Some(fault), _) => {
            let rank = rank.min(6 + timed.age.min(12));
            detail(Topic::Detail, rank, "response, which is not valid JSON", Excerpt::Text(fault), (70, 100));
        }
        (.., Some(body)) => {
            let most = if standing.is_picked || (exchange.is_caused && timed.age < 3) { 260 } else { 120 };
            let least = if standing.is_picked { 160 } else { 90 };
            detail(Topic::Detail, rank + 3, "response", Excerpt::of_data(&body.text), (least, most));
        }
        _ => {}
    }
    let Some(during) = sources.during(request) else { return };
    let own = digest_of(&during.lines, request, sources);
    let is_unexplained = matches!(request.outcome, Outcome::Answered { status: 500.., .. }) && !own.tells_of_trouble();
    let printed = own.without(&reason);
    let trouble_rank = (rank + 1).min(6 + timed.age.min(12) + 2 * standing.later_troubles);
    if !printed.is_empty() {
        let label = if during.overlapped { "server, during this and other requests" } else { "server" };
        let (rank, share) = if printed.tells_of_trouble() { (trouble_rank, (150, 280)) } else { (rank + 4, (60, 160)) };
        detail(Topic::Server, rank, label, Excerpt::Lines(printed), share);
    }
    let recurring = digest_of(&during.recurring, request, sources).without(&reason);
    if is_unexplained && !recurring.is_empty() {
        detail(Topic::Server, trouble_rank, "server, now and at other times", Excerpt::Lines(recurring), (110, 220));
    }
}
