//! The steps of a timeline: those that the page reports, and the addresses that the human opened or reloaded.

use super::{
    Entry, Event, Timeline,
    receive::{TEXT_CHARS, WORD_CHARS},
};
use crate::{
    protocol::{Action, Actor, NavigationRow, Notice, RequestKind, Step, StepRow},
    text::clip,
};

/// These limits are above what the launcher sends, so they cut only a page that is not using it.
const NOTICES: usize = 10;
const SENTENCE_CHARS: usize = 400;
const STEP_BYTES: usize = 64_000;

fn json_bytes(step: &Step) -> usize {
    serde_json::to_vec(step).map_or(0, |json| json.len())
}

pub(super) fn bytes_of(row: &StepRow) -> usize {
    json_bytes(&row.step) + row.element.len() + row.notices.iter().map(|notice| notice.text.len()).sum::<usize>()
}

fn bounded(mut row: StepRow) -> StepRow {
    if json_bytes(&row.step) > STEP_BYTES {
        row.step = Step::bare(row.step.r#do, None);
        row.not_replayable = Some("it is too large to keep".into());
    }
    let notices = row.notices.into_iter().take(NOTICES);
    StepRow {
        id: clip(&row.id, WORD_CHARS),
        element: clip(&row.element, SENTENCE_CHARS),
        not_replayable: row.not_replayable.map(|reason| clip(&reason, SENTENCE_CHARS)),
        secret: row.secret.map(|name| clip(&name, WORD_CHARS)),
        notices: notices.map(|notice| Notice { text: clip(&notice.text, SENTENCE_CHARS), ..notice }).collect(),
        ..row
    }
}

/// An address without its origin, so that the step also works on another port.
fn path_of(url: &str) -> &str {
    let after_scheme = url.split_once("://").map_or(url, |(_, rest)| rest);
    let path = after_scheme.find('/').map_or("/", |start| &after_scheme[start..]);
    // Two slashes would name a host.
    if path.starts_with("//") { url } else { path }
}

impl Timeline {
    /// Oldest first. `Entry::at` is the start of the input, and `Entry::until` its end.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = (&Entry, &StepRow)> {
        self.entries().filter_map(|entry| match &entry.event {
            Event::Step(row) => Some((entry, &**row)),
            _ => None,
        })
    }

    pub(super) fn add_step(&mut self, row: StepRow) {
        let row = bounded(row);
        let is_same = |entry: &Entry| matches!(&entry.event, Event::Step(known) if known.id == row.id);
        let known = self.entries.iter().rposition(is_same);
        let at = known.map_or_else(|| self.bridge_time(row.ts), |index| self.entries[index].at);
        let until = at.saturating_add(row.duration_ms.unwrap_or(0).into());
        let entry = Entry { until, ..Entry::new(at, Event::Step(Box::new(row))) };
        match known {
            Some(index) => self.entries[index] = entry,
            None => self.insert(entry),
        }
    }

    /// A page is told of each navigation that it starts. Any other came from the address bar or the reload button.
    pub(super) fn add_step_for_new_document(&mut self, navigation: &NavigationRow) {
        let is_its_request = |url: &String| *url == navigation.url;
        let request = self.requests().rfind(|(_, request)| {
            let is_document = request.kind == RequestKind::Document;
            is_document && is_its_request(request.redirected_to.as_ref().unwrap_or(&request.url))
        });
        let Some((entry, _)) = request.filter(|(_, request)| request.method.is_empty()) else { return };
        let value = match navigation.how.as_str() {
            "reload" => "reload",
            "navigate" => path_of(&navigation.url),
            // The page records the way back and forward itself, since only it knows the direction.
            _ => return,
        };
        let is_masked = value.contains("***") || value.chars().count() >= TEXT_CHARS;
        let row = StepRow {
            id: format!("load-{}", navigation.ts),
            ts: navigation.ts,
            duration_ms: None,
            by: if self.has_no_human { Actor::Agent } else { Actor::Human },
            step: Step::bare(Action::Navigate, Some(value)),
            element: String::new(),
            not_replayable: is_masked.then(|| "a part of its address is masked or cut".into()),
            secret: None,
            changed_page: Some(true),
            notices: Vec::new(),
        };
        // The step comes before its request, and after every step of the document that it replaced.
        let latest_step = self.steps().next_back().map_or(i64::MIN, |(step, _)| step.at);
        self.insert(Entry::new(entry.at.saturating_sub(1).max(latest_step), Event::Step(Box::new(row))));
    }
}
