//! What the server printed during an episode, shared out among its requests.

use std::collections::{HashMap, HashSet};

use super::{
    background::{self, SAME_PASSAGE_MS, is_from_browser, key_of, passages},
    episode::Episode,
    exchange::Exchange,
    repeats::prompted_spans,
    trace::tells_of_trouble,
};
use crate::{
    hub::{Hub, page::Page, timeline::Outcome},
    project::Project,
    protocol::{LineLevel, RequestKind, ServerLine},
};

/// Of more lines, the errors and the last ones are read.
const LINES_READ: usize = 900;
/// So long before an episode, lines still show what recurs.
const LOOK_BACK_MS: i64 = 120_000;
/// A warning outside every request is told only if it came during the latest steps.
const STEPS_WITH_WARNINGS: usize = 3;
/// An error with more lines after it did not end the server.
const LAST_LINES: usize = 40;

/// What the server printed during one request.
#[derive(Default)]
pub struct During {
    pub lines: Vec<String>,
    /// Errors that it prints at other times too.
    pub recurring: Vec<String>,
    pub overlapped: bool,
}

/// An error or a warning that came during none of the episode's requests.
pub struct Apart {
    pub at: i64,
    pub level: LineLevel,
    pub recurs: bool,
    pub lines: Vec<String>,
}

#[derive(Default)]
pub struct Printed {
    /// By the request's id.
    pub during: HashMap<String, During>,
    /// The latest error, the latest warning and the latest recurring error.
    pub apart: Vec<Apart>,
    /// Where the server no longer answers, and its last error came before the episode: that error, and what followed.
    pub last_words: Vec<String>,
}

fn texts_of(lines: &[ServerLine], page: &Page) -> Vec<String> {
    let last_start = lines.len().saturating_sub(LINES_READ / 2);
    let is_read = |(index, line): &(usize, &ServerLine)| {
        *index >= last_start || line.level != LineLevel::Log || tells_of_trouble(&line.text)
    };
    let read: Vec<_> = lines.iter().enumerate().filter(is_read).collect();
    read[read.len().saturating_sub(LINES_READ)..].iter().map(|(_, line)| page.mask_entered(&line.text)).collect()
}

/// Whether the latest request to the app's own servers found none that answers.
fn is_down(episode: &Episode) -> bool {
    let is_own = |one: &&Exchange| !one.is_aside && one.request.kind != RequestKind::Asset;
    episode.exchanges.iter().map(|one| &one.item).rfind(is_own).is_some_and(|last| {
        let is_unanswered =
            matches!(last.request.outcome, Outcome::Failed(_) | Outcome::Answered { status: 502..=504, .. });
        is_unanswered && last.has_failed()
    })
}

/// From the last error on, with the lines that came together with it.
fn last_words(lines: &[ServerLine]) -> &[ServerLine] {
    let tail = lines.len().saturating_sub(LAST_LINES);
    let Some(error) = lines[tail..].iter().rfind(|line| line.level == LineLevel::Error) else { return &[] };
    &lines[lines.iter().rposition(|line| line.at < error.at - SAME_PASSAGE_MS).map_or(0, |before| before + 1)..]
}

impl Hub {
    pub(super) fn printed_in(&self, episode: &Episode, page: &Page, project: &Project) -> Printed {
        let all = self.server_lines(project, episode.from.saturating_sub(LOOK_BACK_MS)..=i64::MAX);
        let pages = self.pages_of_project(project);
        let prompted = pages.iter().flat_map(|page| prompted_spans(&page.timeline.lock())).collect();
        let watched_since = page.timeline.lock().entries().next().map_or(i64::MAX, |first| first.at);
        let recurring = background::find(&all, prompted, watched_since);
        let echoes = passages(&all).filter(|passage| is_from_browser(&passage[0]));
        let mut taken: HashSet<_> = echoes.flatten().map(key_of).collect();

        // A line that appeared during several requests goes with a failed one, else with the latest.
        let mut exchanges: Vec<_> = episode.exchanges.iter().rev().map(|exchange| &exchange.item).collect();
        exchanges.sort_by_key(|exchange| (!exchange.is_caused, !exchange.is_trouble()));
        let ids = exchanges.into_iter().map(|one| &one.request.id).chain(episode.load.iter().map(|load| &load.item.id));
        let spans = self.request_spans(project);
        let mut printed = Printed::default();
        for id in ids {
            let (mut usual, mut own): (Vec<_>, Vec<_>) =
                spans.lines_during(&page.id, id, &all).into_iter().partition(|line| recurring.contains(&key_of(line)));
            own.retain(|line| taken.insert(key_of(line)));
            usual.retain(|line| line.level == LineLevel::Error);
            let overlapped = own.chunk_by(|one, next| one.at == next.at).any(|run| spans.at(run[0].at).len() > 1);
            let during = During { lines: texts_of(&own, page), recurring: texts_of(&usual, page), overlapped };
            printed.during.insert(id.clone(), during);
        }

        let since =
            |steps: usize| episode.steps.iter().rev().take(steps).next_back().map_or(episode.from, |one| one.at);
        let wanted = [
            (LineLevel::Error, false, since(usize::MAX)),
            (LineLevel::Warn, false, since(STEPS_WITH_WARNINGS)),
            (LineLevel::Error, true, since(usize::MAX)),
        ];
        for (level, recurs, from) in wanted {
            let is_wanted = |line: &ServerLine| {
                let key = key_of(line);
                line.level == level && line.at >= from && recurring.contains(&key) == recurs && !taken.contains(&key)
            };
            if let Some(passage) = passages(&all).rfind(|passage| is_wanted(&passage[0])) {
                printed.apart.push(Apart { at: passage[0].at, level, recurs, lines: texts_of(passage, page) });
            }
        }
        if is_down(episode) {
            let kept = self.server_lines(project, i64::MIN..=i64::MAX);
            let words = last_words(&kept);
            if words.first().is_some_and(|first| first.at < since(usize::MAX) && !taken.contains(&key_of(first))) {
                printed.last_words = texts_of(words, page);
            }
        }
        printed
    }
}
