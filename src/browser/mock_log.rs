//! What the rules of `Network.mock` have done in a tab, kept so that no result passes it off as the server's.

use std::collections::{HashMap, VecDeque};

use super::{devtools::Session, mock_rule::MockRule, settings::Connection, tab::Tab};
use crate::{
    hub::timeline::{Outcome, Timeline},
    time::now_ms,
};

const KEPT: usize = 1000;
const URL_CHARS: usize = 500;
/// How far the page's clock may be from the bridge's.
const CLOCK_SLACK_MS: i64 = 5;
/// What the page writes in place of a secret in an address, and where it cuts one.
const MASKS: [&str; 2] = ["***", "…"];

struct Hit {
    at: i64,
    method: String,
    url: String,
    rule: String,
}

/// A request that hangs.
pub(super) struct Held {
    pub session: Session,
    pub id: String,
    pub rule: MockRule,
}

/// A popup notes its hits in the log of the first tab, since it may close before any result of its own.
#[derive(Default)]
pub(super) struct MockLog {
    hits: VecDeque<Hit>,
    /// How many of the last hits no result has told of.
    untold: usize,
    /// The origin of a frame in which a rule did not answer, if no result has told of it.
    pub ungranted: Option<String>,
    pub held: VecDeque<Held>,
    /// From when, and until when.
    offline: Vec<(i64, Option<i64>)>,
}

impl MockLog {
    pub fn note_hit(&mut self, method: &str, url: &str, rule: &MockRule) {
        if self.hits.len() == KEPT {
            self.hits.pop_front();
        }
        let url = url.chars().take(URL_CHARS).collect();
        self.hits.push_back(Hit { at: now_ms(), method: method.into(), url, rule: rule.to_string() });
        self.untold = self.hits.len().min(self.untold + 1);
    }

    /// Returns the oldest, if there are too many. The browser does not say when a page has given one up.
    pub fn hold(&mut self, request: Held) -> Option<Held> {
        self.held.push_back(request);
        if self.held.len() > KEPT { self.held.pop_front() } else { None }
    }

    pub fn note_connection(&mut self, connection: Connection) {
        match (self.offline.last_mut(), connection == Connection::Offline) {
            (Some((_, until @ None)), false) => *until = Some(now_ms()),
            (Some((_, Some(_))) | None, true) => self.offline.push((now_ms(), None)),
            _ => {}
        }
    }

    pub fn take_notices(&mut self, rules: usize) -> Vec<String> {
        let mut counts: Vec<(&str, usize)> = Vec::new();
        for hit in self.hits.range(self.hits.len() - std::mem::take(&mut self.untold)..) {
            match counts.iter_mut().find(|(rule, _)| *rule == hit.rule) {
                Some((_, count)) => *count += 1,
                None => counts.push((&hit.rule, 1)),
            }
        }
        let hits: Vec<_> = counts.iter().map(|(rule, count)| format!("{rule} ({count}×)")).collect();
        let mocked = match (hits.is_empty(), rules) {
            (false, _) => Some(format!("Mocked by aiti, so the server saw none of these: {}.", hits.join(", "))),
            (true, 0) => None,
            (true, 1) => Some("This tab has a mock rule.".into()),
            (true, _) => Some(format!("This tab has {rules} mock rules.")),
        };
        let ungranted = self.ungranted.take().map(|origin| {
            format!("A mock did not answer in a frame of {origin}, which needs the human's grant. The server did.")
        });
        mocked.into_iter().chain(ungranted).collect()
    }
}

/// `shown` is an address of the timeline, which may be masked or cut, and may have a fragment.
fn is_same_address(shown: &str, sent: &str) -> bool {
    let shown = shown.split('#').next().unwrap_or_default();
    match MASKS.iter().filter_map(|mask| shown.find(mask)).min() {
        Some(end) => sent.starts_with(&shown[..end]) || shown.starts_with(sent),
        None => shown == sent || (sent.len() == URL_CHARS && shown.starts_with(sent)),
    }
}

impl Tab {
    /// By a request's id, why its outcome is not the server's. The page cannot tell a mocked failure from a real one.
    pub fn mocked_requests(&self, timeline: &Timeline) -> HashMap<String, String> {
        let mut mocked = HashMap::new();
        for hit in &self.first().emulation.log.lock().hits {
            let fitting = timeline.requests().filter(|(entry, request)| {
                entry.at <= hit.at + CLOCK_SLACK_MS
                    && (matches!(request.outcome, Outcome::Pending | Outcome::Unknown(_))
                        || entry.until + CLOCK_SLACK_MS >= hit.at)
                    && request.method.eq_ignore_ascii_case(&hit.method)
                    && is_same_address(request.redirected_to.as_ref().unwrap_or(&request.url), &hit.url)
                    && !mocked.contains_key(&request.id)
            });
            if let Some((_, request)) = fitting.max_by_key(|(entry, _)| entry.at.min(hit.at)) {
                mocked.insert(request.id.clone(), hit.rule.clone());
            }
        }
        let log = self.emulation.log.lock();
        for (entry, request) in timeline.requests() {
            let overlaps = |(from, until): &(i64, Option<i64>)| {
                entry.until >= *from && until.is_none_or(|until| entry.at <= until)
            };
            if matches!(request.outcome, Outcome::Failed(_)) && log.offline.iter().any(overlaps) {
                mocked.entry(request.id.clone()).or_insert_with(|| "the tab was offline".into());
            }
        }
        mocked
    }
}
