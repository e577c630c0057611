//! A message's context: a short account of what led to it, made from the page's timeline and its server's lines. An
//! agent's steps get the same account of what they caused.
//!
//! `episode` chooses the entries, `account` ranks their lines, and `layout` fits those into the budget. `excerpt` and
//! `trace` find the telling part of a body or a stack.

mod account;
mod background;
mod claims;
mod console;
mod contradictions;
mod episode;
mod excerpt;
mod exchange;
mod failure_in_body;
mod gather;
mod json_excerpt;
mod layout;
mod moments;
mod pattern;
mod picked;
mod printed;
mod repeats;
mod requests;
mod steps;
mod tokens;
mod trace;

use std::time::Duration;

use episode::Episode;
pub(super) use gather::Memory;

use super::{
    Hub,
    page::Page,
    timeline::{Event, FrameKind},
};
use crate::{
    fault::{Fallible, Kind},
    protocol::{Attached, Attachment, CONTEXT_HEADING, ContextChoice, MessageContext, compat::SOURCE_MARK},
    time::now_ms,
};

/// Servers print a trace just after they have answered.
const LATE_LINES: Duration = Duration::from_millis(60);
/// So often a report waits that long for a trace or a body that it lacks.
const WAITS: usize = 4;

/// The text of the picked elements.
fn focus_of(attachments: &[Attachment]) -> String {
    let picks = attachments.iter().filter_map(|attachment| match &attachment.content {
        Attached::Element(element) => Some(format!("{}\n{}\n", element.name, element.text)),
        _ => None,
    });
    picks.take(20).collect::<String>().chars().take(4000).collect()
}

/// A message's text without its context and the line that names its page.
pub fn without_additions(text: &str) -> &str {
    let before = |text, mark| str::rsplit_once(text, &format!("\n{mark}")).map_or(text, |(start, _)| start);
    before(before(text, SOURCE_MARK), CONTEXT_HEADING)
}

impl Hub {
    /// The context that a message with these attachments would get. None where the page has recorded nothing.
    pub async fn message_context(&self, page: &Page, attachments: &[Attachment]) -> Option<MessageContext> {
        page.catch_up().await;
        let sent_at = page.context.lock().sent_at.clone();
        let mut episode = {
            let timeline = page.timeline.lock();
            let from = episode::start_for_message(&timeline, &sent_at);
            timeline.entries().next().map(|_| Episode::since(&timeline, from, &page.origin()))?
        };
        page.map_stacks(&mut episode).await;
        let mut sources = self.sources(page, &episode, self.project_for_message(page));
        sources.picked = focus_of(attachments);
        sources.focus += &sources.picked;
        Some(account::for_message(&episode, &sources, &page.facts().device))
    }

    /// The text of the context that the human chose for a message.
    pub async fn chosen_context(
        &self,
        page: Option<&Page>,
        choice: Option<&ContextChoice>,
        attachments: &[Attachment],
    ) -> Fallible<Option<String>> {
        match (choice, page) {
            (Some(ContextChoice::Shown(text)), _) => check_shown(text).map(|()| Some(text.clone())),
            (Some(ContextChoice::Wanted(false)), _) | (_, None) => Ok(None),
            (_, Some(page)) => Ok(self.message_context(page, attachments).await.map(|context| context.text)),
        }
    }

    /// What went wrong behind the steps that an agent began at `from`. Steps that caused nothing cost no call.
    pub async fn causes_since(&self, page: &Page, from: i64, agent_key: &str) -> Option<String> {
        let (mut has_news, mut has_failure) = (false, false);
        for entry in page.timeline.lock().entries().filter(|entry| entry.until >= from) {
            match &entry.event {
                Event::Request(request) if !request.is_routine() => {
                    has_news = true;
                    has_failure |= request.failed();
                }
                Event::Log(row) => has_news |= row.kind.is_some(),
                Event::Frame(frame) => has_news |= matches!(frame.kind, FrameKind::Sent | FrameKind::Unsent),
                _ => {}
            }
        }
        if !has_news {
            return None;
        }
        let server = self.project_for_report(agent_key, page);
        if server.is_some() && has_failure {
            tokio::time::sleep(LATE_LINES).await;
        }
        let mut waits = 1..=WAITS;
        loop {
            page.catch_up().await;
            let mut episode = Episode::since(&page.timeline.lock(), from, &page.origin());
            // The page's report tells of a build error itself.
            let sources = account::Sources { build_error: None, ..self.sources(page, &episode, server.clone()) };
            if account::may_get_more(&episode, &sources) && waits.next().is_some() {
                tokio::time::sleep(LATE_LINES).await;
                continue;
            }
            page.map_stacks(&mut episode).await;
            return account::for_report(&episode, &sources);
        }
    }
}

impl Page {
    /// If the message has a context, the next one's begins here, once a step has followed.
    pub(super) fn note_sent(&self, message: &str) {
        if message.contains(CONTEXT_HEADING) {
            self.context.lock().note_sent(now_ms());
        }
    }
}

pub fn check_shown(text: &str) -> Fallible<()> {
    if text.starts_with(CONTEXT_HEADING) && tokens::fits(text, account::MESSAGE_TOKENS) {
        return Ok(());
    }
    Err(Kind::Invalid.because(
        "`context` is not a text that POST /bridge/context gave. Leave it out for a fresh one, or give false for none.",
    ))
}
