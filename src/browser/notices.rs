//! What the browser did for a tab and its popups. Each thing is told once, ahead of the next result from any of them.
//!
//! These are the bridge's own sentences, so they hold nothing of a page's but an origin or a cleaned file name.

use std::{collections::VecDeque, mem::take, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use super::tab::{Progress, Tab};

/// How long a popup or a download that the page has asked for may take to begin.
const BEGIN_TIME: Duration = Duration::from_secs(2);
/// How long a result waits for a new popup's page or a new download's end.
const WAIT_TIME: Duration = Duration::from_secs(4);
const POLL_INTERVAL: Duration = Duration::from_millis(5);
const KEPT: usize = 20;

#[derive(Default)]
pub(super) struct Notices(Mutex<State>);

#[derive(Default)]
struct State {
    sentences: Vec<String>,
    /// The popups that no result has named.
    opened: Vec<Arc<Tab>>,
    /// Until when each thing that was asked for is awaited.
    expected: VecDeque<Instant>,
}

impl Notices {
    pub fn add(&self, sentence: String) {
        let sentences = &mut self.0.lock().sentences;
        if sentences.len() < KEPT && !sentences.contains(&sentence) {
            sentences.push(sentence);
        }
    }

    /// The page has asked for a popup or a download. The step's result may be back before either begins.
    pub fn expect(&self) {
        let (expected, now) = (&mut self.0.lock().expected, Instant::now());
        expected.retain(|until| *until > now);
        expected.push_back(now + BEGIN_TIME);
    }

    pub fn arrived(&self) {
        self.0.lock().expected.pop_front();
    }

    pub fn opened(&self, popup: Arc<Tab>) {
        self.0.lock().opened.push(popup);
    }

    /// `opener` is `None` if the popup ends with it.
    pub fn closed(&self, popup: &Tab, opener: Option<&Tab>) {
        let is_new = self.0.lock().opened.iter().any(|new| new.page.id == popup.page.id);
        let (id, origin) = (&popup.page.id, popup.page.origin());
        if !is_new {
            self.add(match opener {
                Some(opener) => format!("Popup {id} has closed. Its opener is page {}.", opener.page.id),
                None => format!("Popup {id} has closed with its opener."),
            });
        } else if popup.launcher.has_left_blank_page() {
            self.add(format!("A popup opened at {origin}, as page {id}, and has closed again."));
        }
        self.0.lock().opened.retain(|new| new.page.id != popup.page.id);
    }

    fn is_awaiting(&self) -> bool {
        let state = self.0.lock();
        state.expected.back().is_some_and(|until| *until > Instant::now())
            || state.opened.iter().any(|popup| !is_ready(popup))
    }
}

fn is_ready(popup: &Tab) -> bool {
    *popup.progress.borrow() >= Progress::Parsed && popup.page.live()
}

impl Tab {
    pub(super) fn notices(&self) -> &Notices {
        &self.first().notices
    }

    /// Waits briefly for the popups and downloads that are new, so that a step's own result can name them.
    pub async fn take_notices(&self) -> Vec<String> {
        let (notices, deadline) = (self.notices(), Instant::now() + WAIT_TIME);
        while (notices.is_awaiting() || self.downloads().has_new()) && Instant::now() < deadline {
            sleep(POLL_INTERVAL).await;
        }
        let State { sentences, opened, .. } = take(&mut *notices.0.lock());
        let opened = opened.iter().map(|popup| {
            let (id, origin) = (&popup.page.id, popup.page.origin());
            let place = if is_ready(popup) { format!("at {origin}") } else { "which has not loaded".into() };
            format!("A popup opened as page {id}, {place}. Pass that pageId to use it.")
        });
        let refusals = self.take_refusals().into_iter().map(|refusal| refusal.to_string());
        refusals
            .chain(sentences)
            .chain(opened)
            .chain(self.downloads().take_news())
            .chain(self.take_network_notices())
            .collect()
    }
}
