//! The questions in memory: those that are open, and those with a reply that a waiting call has yet to take.

use std::collections::HashMap;

use parking_lot::Mutex;
use tokio::sync::watch;

use crate::{
    fault::{Fallible, Kind},
    protocol::Question,
};

struct Entry {
    question: Question,
    waiters: usize,
    replied: watch::Sender<bool>,
}

impl Entry {
    fn is_open(&self) -> bool {
        !*self.replied.borrow()
    }
}

#[derive(Default)]
pub struct OpenQuestions {
    by_id: Mutex<HashMap<String, Entry>>,
    changed: watch::Sender<()>,
}

impl OpenQuestions {
    /// Oldest first.
    pub fn list(&self) -> Vec<Question> {
        let view = |entry: &Entry| Question { awaited: entry.waiters > 0, ..entry.question.clone() };
        let mut open: Vec<_> = self.by_id.lock().values().filter(|entry| entry.is_open()).map(view).collect();
        open.sort_by_key(|question| question.asked_at);
        open
    }

    pub fn get(&self, id: &str) -> Fallible<Question> {
        let open = self.by_id.lock().get(id).filter(|entry| entry.is_open()).map(|entry| entry.question.clone());
        open.ok_or_else(|| Kind::QuestionClosed.because("This question is closed already."))
    }

    /// Returns once the question is closed. Unlike a `Waiter`, it has no claim on the reply.
    pub async fn closed(&self, id: &str) {
        let replied = self.by_id.lock().get(id).map(|entry| entry.replied.subscribe());
        if let Some(mut replied) = replied {
            let _ = replied.wait_for(|yes| *yes).await;
        }
    }

    /// Fires whenever `list` may have changed.
    pub(super) fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub(super) fn next_expiry(&self) -> Option<i64> {
        self.by_id.lock().values().filter(|entry| entry.is_open()).filter_map(|entry| entry.question.ends_at()).min()
    }

    /// Adds the question, or replaces the one with its id and keeps that one's waiters.
    pub(super) fn put(&self, question: Question) {
        let mut by_id = self.by_id.lock();
        let (waiters, replied) = by_id.remove(&question.id).map(|old| (old.waiters, old.replied)).unwrap_or_default();
        by_id.insert(question.id.clone(), Entry { question, waiters, replied });
        self.changed.send_replace(());
    }

    fn change<T>(&self, id: &str, work: impl FnOnce(&mut Entry) -> T) -> Option<T> {
        let result = self.by_id.lock().get_mut(id).map(work);
        self.changed.send_replace(());
        result
    }

    /// The receiver tells of the reply. `None` if that has been delivered already.
    pub(super) fn add_waiter(&self, id: &str) -> Option<watch::Receiver<bool>> {
        self.change(id, |entry| {
            entry.waiters += 1;
            entry.replied.subscribe()
        })
    }

    pub(super) fn remove_waiter(&self, id: &str) {
        self.change(id, |entry| entry.waiters -= 1);
    }

    pub(super) fn mark_replied(&self, id: &str) {
        self.change(id, |entry| entry.replied.send_replace(true));
    }

    /// Forgets a question that has its reply and no waiter, and says whether it did.
    pub(super) fn remove_if_unawaited(&self, id: &str) -> bool {
        let mut by_id = self.by_id.lock();
        by_id.get(id).is_some_and(|entry| !entry.is_open() && entry.waiters == 0) && by_id.remove(id).is_some()
    }
}
