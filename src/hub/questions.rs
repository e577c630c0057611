//! Questions: asking, waiting, and their clocks. `replies` ends them.

mod page_cards;

use std::{sync::Arc, time::Duration};

use tokio::sync::watch;

use super::{Hub, inbox::new_message, replies::DeliverTo};
use crate::{
    fault::{Fallible, Fault, Kind},
    limits,
    protocol::{Capability, Card, Clock, Message, MessageKind, Question, Reply, Sender, Status},
    secret,
    store::{self, Db, messages, questions},
    time::now_ms,
};

/// Any site can ask to be admitted, so only a few may be asking at once.
const OPEN_ADMISSIONS: usize = 5;

impl Question {
    pub fn new(card: Card, prompt: String) -> Self {
        Self {
            id: secret::id(),
            card,
            prompt,
            rejectable: true,
            agent_key: None,
            page_id: None,
            origin: None,
            asked_at: now_ms(),
            timeout_ms: None,
            clock: Clock::Unlimited,
            held_call: None,
            awaited: false,
        }
    }

    pub fn expiring(self, timeout_ms: Option<i64>) -> Self {
        Self {
            timeout_ms,
            clock: timeout_ms.map_or(Clock::Unlimited, |ms| Clock::Running { ends_at: self.asked_at + ms }),
            ..self
        }
    }

    /// `None` unless its clock is running.
    pub(super) fn ends_at(&self) -> Option<i64> {
        match self.clock {
            Clock::Running { ends_at } => Some(ends_at),
            Clock::Unlimited | Clock::Paused { .. } => None,
        }
    }

    /// How far pauses have moved the end of a running clock.
    pub fn paused_ms(&self) -> i64 {
        match (self.clock, self.timeout_ms) {
            (Clock::Running { ends_at }, Some(timeout)) => ends_at - self.asked_at - timeout,
            _ => 0,
        }
    }

    fn repeats(&self, other: &Question) -> bool {
        !self.is_permission()
            && (&self.card, &self.prompt, &self.held_call) == (&other.card, &other.prompt, &other.held_call)
            && (&self.agent_key, &self.page_id, &self.origin) == (&other.agent_key, &other.page_id, &other.origin)
            && (self.timeout_ms, self.rejectable) == (other.timeout_ms, other.rejectable)
    }

    /// Such a card stands for one request of one running agent: no other may join it, and it ends with its bridge.
    fn is_permission(&self) -> bool {
        matches!(self.card, Card::Permission { .. })
    }

    pub(super) fn is_notice(&self) -> bool {
        matches!(self.card, Card::Notice { .. })
    }

    /// A notice gets no reply that would record it, so the notice itself goes into the history.
    fn notice_message(&self) -> Option<Message> {
        let Card::Notice { title } = &self.card else { return None };
        let text = if title.is_empty() { self.prompt.clone() } else { format!("{title}\n{}", self.prompt) };
        Some(Message {
            r#ref: Some(self.id.clone()),
            page_id: self.page_id.clone(),
            status: Status::Consumed,
            ..new_message(MessageKind::AgentNotice, Sender::Agent, self.agent_key.as_deref(), text)
        })
    }
}

/// A call that waits for a reply. If it goes away without collecting one, the reply goes to the inbox.
pub struct Waiter {
    hub: Arc<Hub>,
    pub question: Question,
    /// `None` if the question had ended before the wait began.
    replied: Option<watch::Receiver<bool>>,
}

impl Waiter {
    pub async fn replied(&mut self) {
        if let Some(replied) = &mut self.replied {
            let _ = replied.wait_for(|yes| *yes).await;
        }
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        if self.replied.is_some() {
            let id = self.question.id.clone();
            self.hub.spawn_on_db_thread(move |hub, db| hub.stop_waiting(db, &id));
        }
    }
}

pub(super) fn unknown(id: &str) -> Fault {
    Kind::NotFound.because(format!(
        "There is no question `{}` for you. Pass the questionId of a pending result.",
        crate::text::clip(id, 40)
    ))
}

impl Hub {
    pub(super) fn load_questions(&self, db: &Db) -> Fallible<()> {
        for stored in questions::unfinished(db)? {
            match stored.reply {
                _ if stored.question.is_permission() => {
                    if stored.reply.is_none() {
                        questions::reply(db, &stored.question, &Reply::Cancelled, now_ms())?;
                    }
                    self.deliver_reply(db, &stored.question.id, DeliverTo::Call)?;
                }
                Some(_) => drop(self.deliver_reply(db, &stored.question.id, DeliverTo::Inbox)?),
                None => self.questions.put(stored.question),
            }
        }
        Ok(())
    }

    /// `show` opens a page's window, unless a cockpit is in view already.
    pub(super) fn tell_pages_of(&self, question: &Question, show: bool) {
        self.show_change_of(question, show && !self.cockpits.any_shown());
    }

    fn start_waiting(self: &Arc<Self>, question: Question) -> Waiter {
        Waiter { hub: self.clone(), replied: self.questions.add_waiter(&question.id), question }
    }

    /// Stores the question. Asking one that is still open joins it, since clients repeat a broken request.
    pub async fn ask(self: &Arc<Self>, question: Question) -> Fallible<Waiter> {
        limits::check_message(&question.prompt)?;
        self.on_db_thread(move |hub, db| {
            let mut peers = hub.questions.list();
            peers.retain(|open| open.agent_key == question.agent_key && open.is_notice() == question.is_notice());
            if let Some(same) = peers.iter().find(|open| open.repeats(&question)) {
                return Ok(hub.start_waiting(same.clone()));
            }
            if question.agent_key.is_none() || question.is_notice() {
                // Nobody depends on these, so the oldest gives way.
                let room = if question.is_notice() { limits::OPEN_QUESTIONS_PER_AGENT } else { OPEN_ADMISSIONS };
                if peers.len() >= room {
                    hub.close_question(db, &peers[0].id, Reply::Cancelled)?;
                }
            } else if peers.len() >= limits::OPEN_QUESTIONS_PER_AGENT {
                return Err(Kind::TooLarge.because("You have 50 open questions. Wait for the human to answer some."));
            }
            hub.save_activity(db)?;
            let notice = store::atomically(db, || {
                questions::save(db, &question)?;
                question.notice_message().map(|message| messages::insert(db, message)).transpose()
            })?;
            hub.questions.put(question.clone());
            hub.tell_pages_of(&question, true);
            notice.inspect(|message| hub.cockpits.show(message));
            Ok(hub.start_waiting(question))
        })
        .await
    }

    pub async fn resume(self: &Arc<Self>, key: &str, id: &str) -> Fallible<Waiter> {
        let (key, id) = (key.to_owned(), id.to_owned());
        self.on_db_thread(move |hub, db| {
            let stored = questions::get(db, &id)?.filter(|stored| stored.question.agent_key.as_ref() == Some(&key));
            Ok(hub.start_waiting(stored.ok_or_else(|| unknown(&id))?.question))
        })
        .await
    }

    /// Returns when the human has admitted the origin, or declined to.
    pub async fn admit(self: &Arc<Self>, origin: &str) -> Fallible<bool> {
        let card = Card::Grant { capability: Capability::Connect };
        self.ask(Question { origin: Some(origin.into()), ..Question::new(card, String::new()) }).await?.replied().await;
        Ok(self.granted(origin, Capability::Connect))
    }

    /// Admits the origin, and with it the pages that are waiting on its card.
    pub async fn admit_unasked(self: &Arc<Self>, origin: String) -> Fallible<()> {
        self.on_db_thread(move |hub, db| {
            hub.save_site(db, &origin, |site| site.grants.extend([Capability::Connect]))?;
            let mut cards = hub.questions.list();
            cards.retain(|open| open.agent_key.is_none() && open.origin.as_ref() == Some(&origin));
            cards.iter().try_for_each(|card| hub.close_question(db, &card.id, Reply::Cancelled))
        })
        .await
    }

    pub async fn pause_question(self: &Arc<Self>, id: String, paused: bool) -> Fallible<()> {
        self.on_db_thread(move |hub, db| {
            let mut question = hub.questions.get(&id)?;
            question.clock = match (question.clock, paused) {
                (Clock::Running { ends_at }, true) => Clock::Paused { left_ms: ends_at - now_ms() },
                (Clock::Paused { left_ms }, false) => Clock::Running { ends_at: now_ms() + left_ms },
                (clock, _) => clock,
            };
            questions::save(db, &question)?;
            hub.questions.put(question);
            Ok(())
        })
        .await
    }

    pub(super) async fn expire_questions(self: Arc<Self>) {
        let mut changes = self.questions.changes();
        loop {
            let next = self.questions.next_expiry();
            // Never sooner than a tenth of a second, so that a full disk does not make this spin.
            let wait = next.map_or(Duration::MAX, |at| Duration::from_millis((at - now_ms()).max(100) as u64));
            if tokio::time::timeout(wait, changes.changed()).await.is_ok() && next.is_none_or(|at| at > now_ms()) {
                continue;
            }
            let expire = self.on_db_thread(move |hub, db| {
                let due =
                    hub.questions.list().into_iter().filter(|open| open.ends_at().is_some_and(|at| at <= now_ms()));
                due.into_iter().try_for_each(|open| hub.close_question(db, &open.id, Reply::Timeout))
            });
            if let Err(fault) = expire.await {
                tracing::warn!("{fault}");
            }
        }
    }
}
