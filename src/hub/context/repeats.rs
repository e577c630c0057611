//! Requests that are alike: a poll, a retry, the pages of a list, the keystrokes of a search.

use std::{collections::HashMap, ops::RangeInclusive};

use super::{json_excerpt, moments::Moments};
use crate::{
    hub::timeline::{Entry, Event, Outcome, Request, Timeline},
    protocol::RequestKind,
};

/// A request that begins this soon after a step or a navigation is taken to be its doing. It covers a debounce.
const AFTER_STEP_MS: i64 = 1500;
/// The same after the response to such a request.
const AFTER_RESPONSE_MS: i64 = 200;
/// Requests that begin closer together were made side by side.
const SIDE_BY_SIDE_MS: i64 = 15;
const FASTEST_POLL_MS: i64 = 100;
/// What a server prints this soon after a step or a response may still be its doing.
const LATE_LINES_MS: i64 = 500;

#[derive(Clone, Copy)]
pub struct Seen<'a> {
    pub entry: &'a Entry,
    pub request: &'a Request,
    pub follows_step: bool,
}

/// Oldest first.
pub struct Alike<'a>(pub Vec<Seen<'a>>);

pub fn sent_text(request: &Request) -> &str {
    request.sent.body.as_ref().map_or("", |body| &body.text)
}

/// What tells calls apart where all go to one address, as those of GraphQL, JSON-RPC and server actions do.
fn operation(request: &Request) -> String {
    let named = |name: &str| {
        let body = Some(sent_text(request)).filter(|body| body.contains(&format!("\"{name}\"")))?;
        let value = json_excerpt::parse(body)?.get(name)?.as_str()?.to_owned();
        Some(value).filter(|value| name != "query" || value.contains('{'))
    };
    let in_body = ["operationName", "query", "method", "action"].into_iter().find_map(named);
    in_body.or(request.sent.header("next-action").map(String::from)).unwrap_or_default()
}

/// The times at which the server may print what a step, a load or a request other than a poll made it do.
pub fn prompted_spans(timeline: &Timeline) -> Vec<RangeInclusive<i64>> {
    let (moments, groups) = (Moments::of(timeline), Alike::all_in(timeline));
    let requests = groups.iter().filter(|alike| !alike.is_poll(&moments)).flat_map(|alike| &alike.0);
    let is_step_or_load = |entry: &&Entry| match &entry.event {
        Event::Request(request) => request.kind == RequestKind::Document,
        event => matches!(event, Event::Step(_)),
    };
    let span = |entry: &Entry| {
        let end = match &entry.event {
            Event::Request(request) if matches!(request.kind, RequestKind::WebSocket | RequestKind::EventSource) => {
                entry.at
            }
            Event::Request(request) if request.outcome == Outcome::Pending => i64::MAX,
            _ => entry.until,
        };
        entry.at..=end.saturating_add(LATE_LINES_MS)
    };
    requests.map(|seen| seen.entry).chain(timeline.entries().filter(is_step_or_load)).map(span).collect()
}

impl Seen<'_> {
    pub fn is_answered(&self) -> bool {
        matches!(self.request.outcome, Outcome::Answered { .. }) && self.request.frames == 0
    }

    fn is_same_call(&self, other: &Seen) -> bool {
        let (one, other) = (self.request, other.request);
        one.method == other.method && one.url == other.url && sent_text(one) == sent_text(other)
    }

    pub fn repeats(&self, other: &Seen) -> bool {
        self.is_same_call(other) && self.request.outcome == other.request.outcome
    }
}

impl<'a> Alike<'a> {
    pub fn all_in(timeline: &'a Timeline) -> Vec<Self> {
        let mut groups: HashMap<_, Vec<Seen>> = HashMap::new();
        let (mut step_reach, mut responses) = (i64::MIN, Vec::<i64>::new());
        for entry in timeline.entries() {
            match &entry.event {
                Event::Step(_) | Event::Navigation(_) => {
                    step_reach = step_reach.max(entry.until.saturating_add(AFTER_STEP_MS));
                    responses.clear();
                }
                Event::Request(request) if !request.is_routine() => {
                    let group = groups.entry((entry.group, operation(request))).or_default();
                    let follows_response = |end: &i64| (0..=AFTER_RESPONSE_MS).contains(&entry.at.saturating_sub(*end));
                    // A long poll follows its own response without end.
                    let goes_on = group.last().is_some_and(|last| follows_response(&last.entry.until));
                    let follows_step = entry.at <= step_reach || (!goes_on && responses.iter().any(follows_response));
                    responses.extend(follows_step.then_some(entry.until));
                    group.push(Seen { entry, request, follows_step });
                }
                _ => {}
            }
        }
        groups.into_values().map(Self).collect()
    }

    /// Whether the page makes these by itself: several with no step before them, or at an even pace.
    pub fn is_poll(&self, moments: &Moments) -> bool {
        let keeps_pace = |three: &[Seen]| {
            let [first, second, third] = [0, 1, 2].map(|index| three[index].entry.at);
            let (gap, next_gap) = (second.saturating_sub(first), third.saturating_sub(second));
            let is_unprompted = !moments.stepped_between(first, second) || !moments.stepped_between(second, third);
            let is_typed = three[1].request.url.len() != three[2].request.url.len();
            gap >= FASTEST_POLL_MS && gap.abs_diff(next_gap) <= gap.unsigned_abs() / 8 && is_unprompted && !is_typed
        };
        self.0.iter().filter(|seen| !seen.follows_step).count() >= 2 || self.0.windows(3).any(keeps_pace)
    }

    /// A later request with other arguments, whose response came before that to `seen`.
    pub fn overtaker(&self, seen: &Seen) -> Option<&Seen<'a>> {
        self.0.iter().rev().take(3).filter(|_| seen.is_answered()).find(|later| {
            let is_later = later.entry.at > seen.entry.at.saturating_add(SIDE_BY_SIDE_MS);
            is_later && later.entry.until < seen.entry.until && later.is_answered() && !seen.is_same_call(later)
        })
    }

    /// All that are the same call as `seen`, whatever their outcome, from `from` up to `seen` itself.
    pub fn same_calls(&self, seen: &Seen, from: i64) -> Vec<&Seen<'a>> {
        let is_same = |other: &&Seen| (from..=seen.entry.at).contains(&other.entry.at) && seen.is_same_call(other);
        self.0.iter().filter(is_same).collect()
    }
}
