//! What an account needs from the page and from its dev server.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use futures_util::future::join_all;
use tokio::time::timeout;

use super::{
    account::{During, Sources},
    episode::Episode,
    trace::{Prefixes, tells_of_trouble},
};
use crate::{
    hub::{Hub, page::Page},
    protocol::{Fingerprint, FlushRequest, LineLevel, LogRow, MapStackRequest, ServerLine},
    redact::mask_entered,
    time::{self, now_ms},
};

/// A page that is blocked or paused in a debugger holds back what the bridge has for no longer.
const FLUSH_TIME: Duration = Duration::from_secs(2);
const MAPPING_TIME: Duration = Duration::from_secs(3);
const REMEMBERED_STACKS: usize = 20;
const REMEMBERED_MESSAGES: usize = 8;
const REMEMBERED_SECRETS: usize = 60;
/// Of more lines, the errors and the last ones are read.
const LINES_READ: usize = 900;

/// What a page keeps from one account to the next.
#[derive(Default)]
pub struct Memory {
    /// When its latest messages with a context were sent.
    pub(super) sent_at: Vec<i64>,
    /// By the stack as it was thrown. Mapping loads source maps, and the cockpit asks again and again.
    mapped_stacks: HashMap<String, String>,
    /// Of what the page's secret fields have held, the latest first.
    secrets: Vec<Fingerprint>,
}

impl Memory {
    pub(super) fn note_sent(&mut self, at: i64) {
        self.sent_at.insert(0, at);
        self.sent_at.truncate(REMEMBERED_MESSAGES);
    }
}

impl Page {
    /// Has the page send what it holds back of its timeline.
    pub async fn catch_up(&self) {
        if !self.live() {
            return;
        }
        if let Ok(Ok(Some(mut secrets))) = timeout(FLUSH_TIME, self.call(FlushRequest, FLUSH_TIME)).await {
            let known = &mut self.context.lock().secrets;
            secrets.truncate(REMEMBERED_SECRETS);
            known.retain(|earlier| !secrets.contains(earlier));
            known.splice(..0, secrets);
            known.truncate(REMEMBERED_SECRETS);
        }
    }

    /// A server may print what the human typed into a secret field, and its lines cannot go to the page to be masked.
    pub fn mask_entered(&self, text: &str) -> String {
        mask_entered(text, &self.context.lock().secrets)
    }

    /// A stack that the page cannot map in time stays as it is.
    async fn map_stack(&self, row: &mut LogRow) {
        let Some(stack) = row.stack.clone().filter(|stack| stack.contains("://")) else { return };
        let known = self.context.lock().mapped_stacks.get(&stack).cloned();
        if known.is_some() || !self.live() {
            row.stack = known.or(Some(stack));
            return;
        }
        let request = MapStackRequest { stack: stack.clone(), at: Some(time::iso(row.ts)) };
        if let Ok(Ok(mapped)) = timeout(MAPPING_TIME, self.call(request, MAPPING_TIME)).await {
            let mapped = crate::text::clip(&mapped, 8000);
            let stacks = &mut self.context.lock().mapped_stacks;
            if stacks.len() >= REMEMBERED_STACKS {
                stacks.clear();
            }
            row.stack = Some(mapped.clone());
            stacks.insert(stack, mapped);
        }
    }

    pub(super) async fn map_stacks(&self, episode: &mut Episode) {
        join_all(episode.console.iter_mut().map(|row| self.map_stack(&mut row.item))).await;
    }

    fn texts_of(&self, lines: &[ServerLine]) -> Vec<String> {
        let last_start = lines.len().saturating_sub(LINES_READ / 2);
        let is_read = |(index, line): &(usize, &ServerLine)| {
            *index >= last_start || line.level != LineLevel::Log || tells_of_trouble(&line.text)
        };
        let read: Vec<_> = lines.iter().enumerate().filter(is_read).collect();
        read[read.len().saturating_sub(LINES_READ)..].iter().map(|(_, line)| self.mask_entered(&line.text)).collect()
    }
}

/// The last run of lines that are errors.
fn last_error(lines: &[ServerLine]) -> &[ServerLine] {
    let runs = lines.chunk_by(|one, next| one.level == next.level && one.number + 1 == next.number);
    runs.rev().find(|run| run[0].level == LineLevel::Error).unwrap_or_default()
}

impl Hub {
    pub(super) fn sources(&self, page: &Page, episode: &Episode, with_server: bool) -> Sources {
        let root = self.project_of(page).map(|project| format!("{project}{}", std::path::MAIN_SEPARATOR));
        let acted_on = episode.steps.iter().rev().take(3).map(|step| format!("{}\n", step.item.element));
        let mut sources = Sources {
            origin: page.origin(),
            prefixes: Prefixes(root.into_iter().chain([format!("{}/", page.origin())]).collect()),
            focus: acted_on.collect(),
            errors_since: page.facts().code.map_or(i64::MIN, |code| code.errors_since),
            build_error: self.build_error(page).map(|error| error.to_string()),
            ..Sources::default()
        };
        if !with_server || !self.has_server_output(page) {
            return sources;
        }
        sources.has_server_lines = true;
        // A line that appeared during several requests goes with a failed one, else with the latest.
        let mut exchanges: Vec<_> = episode.exchanges.iter().rev().map(|exchange| &exchange.item).collect();
        exchanges.sort_by_key(|exchange| (!exchange.is_caused, !exchange.is_trouble()));
        let mut taken = HashSet::new();
        for exchange in exchanges {
            let mut during = self.server_lines_during(page, &exchange.request.id);
            during.lines.retain(|line| taken.insert((line.number, line.at)));
            let during = During { lines: page.texts_of(&during.lines), overlapped: during.overlapped };
            sources.during.insert(exchange.request.id.clone(), during);
        }
        let from = episode.steps.first().map_or(episode.from, |step| step.at);
        let all = self.server_lines(page, from, now_ms());
        let error = last_error(&all);
        if let Some(first) = error.first().filter(|first| !taken.contains(&(first.number, first.at))) {
            sources.other_server_error = Some((first.at, page.texts_of(error)));
        }
        sources
    }
}
