//! A request as an account sees it: why it was made, what is wrong with it, and how often it was repeated.

use super::{
    failure_in_body::{Asked, holds_failure},
    moments::{Moments, Timed},
    pattern::Pattern,
    repeats::{Alike, Seen, sent_text},
};
use crate::{
    hub::timeline::{Outcome, Request, Timeline},
    protocol::RequestKind,
    time::now_ms,
};

const SENT_TWICE_MS: i64 = 1000;
/// So many of the same request within `LOOP_MS` are a loop.
const LOOP_REQUESTS: usize = 25;
const LOOP_MS: i64 = 2000;
/// Of requests that differ only in their digits or their query, so many are told.
const MOST_ALIKE: usize = 3;
const MOST_EXCHANGES: usize = 20;

/// How browsers name the error of a request that the app itself gave up.
static ABORTED: Pattern = Pattern::any_of(&[r"^(AbortError|abort$)"]);
static TELEMETRY: Pattern =
    Pattern::any_of(&[r"/(collect|track|analytics|telemetry|(web-)?vitals|envelope|beacon|rum)(/events?)?/?$"]);
static GRAPHQL_QUERY: Pattern = Pattern::any_of(&[r#""query": ?"(\\n|\s)*(query\b|\{)"#]);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Fine,
    Failed,
    /// Its status is a success, and its body says otherwise.
    FailedInBody,
    /// It has had no response for so many seconds.
    Waiting(i64),
    Aborted,
    CutByLeaving,
}

pub enum Oddity {
    /// A write.
    SentTwice {
        ms_apart: i64,
    },
    Loops,
    /// The response to a later request like it came first.
    Overtaken {
        by_url: String,
    },
}

pub struct Exchange {
    pub request: Request,
    pub health: Health,
    pub oddity: Option<Oddity>,
    /// It followed a step or a navigation, and is no poll.
    pub is_caused: bool,
    /// It goes to a server on the internet, or is telemetry.
    pub is_aside: bool,
    /// It failed, and the same method and address succeeded afterwards.
    pub is_mended: bool,
    /// How often the very same request was made.
    pub times: usize,
    /// How many more like it are not told.
    pub more_alike: usize,
}

pub fn is_write(request: &Request) -> bool {
    let is_query = request.sent.body.as_ref().is_some_and(|body| GRAPHQL_QUERY.is_in(&body.text));
    !matches!(request.method.as_str(), "" | "GET" | "HEAD" | "OPTIONS") && !is_query
}

fn health(Seen { entry, request, .. }: Seen, moments: &Moments) -> Health {
    let body = request.received.body.as_ref();
    let asked = Asked { is_write: is_write(request), url: &request.url, sent: sent_text(request) };
    match &request.outcome {
        Outcome::Failed(_) if moments.was_cut_by_leaving(entry.at, entry.until) => Health::CutByLeaving,
        Outcome::Failed(cause) if ABORTED.is_in(cause) => Health::Aborted,
        _ if request.failed() => Health::Failed,
        Outcome::Pending if request.kind != RequestKind::Beacon => {
            Health::Waiting(now_ms().saturating_sub(entry.at).max(0) / 1000)
        }
        _ if body.is_some_and(|body| holds_failure(&body.text, &asked)) => Health::FailedInBody,
        _ => Health::Fine,
    }
}

/// The page shows nothing of how it went.
pub fn is_telemetry(request: &Request) -> bool {
    let is_scripts_post = request.method == "POST" && request.kind != RequestKind::Document;
    request.kind == RequestKind::Beacon || (is_scripts_post && TELEMETRY.is_in(request.address()))
}

fn is_aside(request: &Request, origin: &str) -> bool {
    let host = |address: &str| url::Url::parse(address).ok()?.host_str().map(String::from);
    let is_local = url::Url::parse(&request.url).is_ok_and(|url| crate::net::is_loopback(&url));
    is_telemetry(request) || !(is_local || host(&request.url) == host(origin))
}

/// A request that stands for those like it.
struct Candidate<'a> {
    seen: Seen<'a>,
    alike: &'a Alike<'a>,
    is_poll: bool,
    times: usize,
    more_alike: usize,
}

impl Candidate<'_> {
    fn is_caused(&self) -> bool {
        self.seen.follows_step && !self.is_poll
    }

    fn oddity(&self, from: i64, moments: &Moments) -> Option<Oddity> {
        let same = self.alike.same_calls(&self.seen, from);
        let span = |run: &[&Seen]| run[run.len() - 1].entry.at.saturating_sub(run[0].entry.at);
        if same.windows(LOOP_REQUESTS).any(|run| span(run) <= LOOP_MS) {
            return Some(Oddity::Loops);
        }
        // Once the first has ended, a second try or another step is no accident.
        let is_accident = |pair: &&[&Seen]| {
            let (first, second) = (pair[0], pair[1].entry.at);
            let is_meant = first.request.failed() || moments.stepped_between(first.entry.at, second);
            span(pair) <= SENT_TWICE_MS && (second < first.entry.until || !is_meant)
        };
        let twice = same.windows(2).rfind(is_accident).map(span).filter(|_| is_write(self.seen.request));
        let overtaken = || self.alike.overtaker(&self.seen).map(|later| later.request.url.clone());
        (twice.map(|ms_apart| Oddity::SentTwice { ms_apart }))
            .or_else(|| overtaken().map(|by_url| Oddity::Overtaken { by_url }))
            .filter(|_| self.is_caused())
    }
}

/// The one whose response came late, and the latest distinct ones. Of a poll, only the latest that has ended.
fn candidates<'a>(alike: &'a Alike, from: i64, moments: &Moments) -> Vec<Candidate<'a>> {
    let is_poll = alike.is_poll(moments);
    let is_recent = |Seen { entry, request, .. }: &&Seen| {
        let goes_on = entry.until >= from || request.outcome == Outcome::Pending;
        entry.at >= from || (goes_on && entry.at >= moments.loaded_at)
    };
    let mut recent: Vec<_> = alike.0.iter().rev().filter(is_recent).collect();
    if is_poll {
        recent.sort_by_key(|seen| seen.request.outcome == Outcome::Pending);
    }
    let overtaken = recent.iter().filter(|seen| alike.overtaker(seen).is_some()).max_by_key(|seen| seen.entry.until);
    let mut told: Vec<&Seen> = Vec::new();
    for seen in overtaken.filter(|_| !is_poll).into_iter().chain(&recent) {
        if told.len() < if is_poll { 1 } else { MOST_ALIKE } && !told.iter().any(|one| one.repeats(seen)) {
            told.push(seen);
        }
    }
    let mut untold = recent.iter().filter(|seen| !told.iter().any(|one| one.repeats(seen))).count();
    let candidate = |seen: &&Seen<'a>| {
        let times = recent.iter().filter(|other| seen.repeats(other)).count();
        Candidate { seen: **seen, alike, is_poll, times, more_alike: std::mem::take(&mut untold) }
    };
    told.iter().map(candidate).collect()
}

impl Exchange {
    /// The most telling ones, oldest first.
    pub(super) fn all_since(timeline: &Timeline, from: i64, origin: &str, moments: &Moments) -> Vec<Timed<Self>> {
        let groups = Alike::all_in(timeline);
        let mut chosen: Vec<_> = groups.iter().flat_map(|alike| candidates(alike, from, moments)).collect();
        // An id ends in a count, which orders the requests of one millisecond.
        let order = |one: &Candidate| (one.seen.entry.at, one.seen.request.id.len(), one.seen.request.id.clone());
        // Only the chosen are copied and have their bodies read.
        chosen.sort_by_cached_key(|one| {
            let request = one.seen.request;
            let is_trouble = request.failed() || request.outcome == Outcome::Pending;
            let is_telling = request.kind != RequestKind::Asset && (is_trouble || is_write(request));
            std::cmp::Reverse((is_telling, one.is_caused(), order(one)))
        });
        chosen.truncate(MOST_EXCHANGES);
        chosen.sort_by_cached_key(order);
        let exchange = |one: Candidate| {
            let Seen { entry, request, .. } = one.seen;
            let health = health(one.seen, moments);
            let is_mended = health == Health::Failed
                && timeline.requests().any(|(later, other)| {
                    let succeeded = matches!(other.outcome, Outcome::Answered { status: ..400, .. });
                    succeeded && later.at > entry.at && other.method == request.method && other.url == request.url
                });
            let exchange = Self {
                request: request.clone(),
                health,
                oddity: one.oddity(from, moments),
                is_caused: one.is_caused(),
                is_aside: is_aside(request, origin),
                is_mended,
                times: one.times,
                more_alike: one.more_alike,
            };
            moments.timed(entry.at, exchange)
        };
        let is_told = |one: &Timed<Self>| one.item.health != Health::CutByLeaving || one.item.is_trouble();
        chosen.into_iter().map(exchange).filter(is_told).collect()
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.health, Health::Failed | Health::FailedInBody)
    }

    pub fn is_trouble(&self) -> bool {
        let is_lost = match self.health {
            Health::Waiting(_) => true,
            Health::CutByLeaving => is_write(&self.request),
            _ => false,
        };
        self.has_failed() || (is_lost && self.is_caused) || self.oddity.is_some()
    }
}
