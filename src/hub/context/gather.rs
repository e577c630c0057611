//! What an account needs from the page and from its dev server.

use std::{collections::HashMap, time::Duration};

use futures_util::future::join_all;
use tokio::time::timeout;

use super::{account::Sources, episode::Episode, trace::Prefixes};
use crate::{
    hub::{Hub, page::Page},
    project::Project,
    protocol::{Fingerprint, FlushRequest, LogRow, MapStackRequest},
    redact::mask_entered,
    time,
};

/// A page that is blocked or paused in a debugger holds back what the bridge has for no longer.
const FLUSH_TIME: Duration = Duration::from_secs(2);
const MAPPING_TIME: Duration = Duration::from_secs(3);
const REMEMBERED_STACKS: usize = 20;
const REMEMBERED_MESSAGES: usize = 8;
const REMEMBERED_SECRETS: usize = 60;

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
}

impl Hub {
    /// `server`: the project whose lines the reader may have.
    pub(super) fn sources(&self, page: &Page, episode: &Episode, server: Option<Project>) -> Sources {
        let root =
            self.project_of(page).or(server.clone()).map(|project| format!("{project}{}", std::path::MAIN_SEPARATOR));
        let acted_on = episode.steps.iter().rev().take(3).map(|step| format!("{}\n", step.item.element));
        Sources {
            origin: page.origin(),
            prefixes: Prefixes(root.into_iter().chain([format!("{}/", page.origin())]).collect()),
            focus: acted_on.collect(),
            errors_since: page.facts().code.map_or(i64::MIN, |code| code.errors_since),
            build_error: self.build_error(page).map(|error| error.to_string()),
            printed: server.map(|project| self.printed_in(episode, page, &project)),
            picked: String::new(),
        }
    }
}
