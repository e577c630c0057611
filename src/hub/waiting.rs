//! Messages that no agent has read yet: an arriving agent takes those of its project, and the human may redirect or
//! cancel any of them.

use std::{collections::HashSet, sync::Arc, time::Duration};

use parking_lot::Mutex;

use super::{
    Hub,
    agent_state::{AgentRecord, ConnectionKind},
    routing::SentFrom,
};
use crate::{
    fault::{Fallible, Kind},
    project::Project,
    protocol::{AgentKind, Message, Route, Status},
    secret,
    store::{self, Db, messages},
};

const HAND_OVER_INTERVAL: Duration = Duration::from_secs(1);

/// The projects for whose first agent a message waits; `None` stands for any agent.
#[derive(Default)]
pub(super) struct AwaitedProjects(Mutex<HashSet<Option<Project>>>);

impl AwaitedProjects {
    /// Notes those of the new messages that wait for an agent.
    pub fn add(&self, messages: &[Message]) {
        let waiting = messages.iter().filter(|message| message.agent_key.is_none() && !message.undecided());
        self.0.lock().extend(waiting.map(Message::project));
    }
}

impl Hub {
    /// The messages that go to the first agent of their project.
    fn adoptable(db: &Db) -> Fallible<Vec<Message>> {
        let mut waiting = messages::unaddressed(db)?;
        waiting.retain(|message| !message.undecided());
        Ok(waiting)
    }

    pub(super) fn load_awaited_projects(&self, db: &Db) -> Fallible<()> {
        let projects = Self::adoptable(db)?.iter().map(Message::project).collect();
        *self.awaited_projects.0.lock() = projects;
        Ok(())
    }

    /// Whether a message may be waiting for an agent in this folder. It reads no disk, since each tool call asks.
    pub(super) fn awaited(&self, cwd: Option<&str>) -> bool {
        let projects = self.awaited_projects.0.lock().clone();
        projects.iter().any(|project| self.may_take(project.as_ref(), cwd))
    }

    /// Gives the agent the messages of its project that were written while no agent was there.
    pub(super) fn adopt_waiting(&self, db: &Db, key: &str) -> Fallible<()> {
        let agent = self.agent(key);
        if agent.kind != AgentKind::Interactive || !self.awaited(agent.cwd.as_deref()) {
            return Ok(());
        }
        self.adopt(db, key, |message| self.may_take(message.project().as_ref(), agent.cwd.as_deref()))
    }

    pub(super) fn adopt(&self, db: &Db, key: &str, fits: impl Fn(&Message) -> bool) -> Fallible<()> {
        let agent = self.agent(key);
        let mut waiting = Self::adoptable(db)?;
        waiting.retain(fits);
        let adopted: Vec<_> = store::atomically(db, || {
            self.save_agent(db, key)?;
            waiting
                .into_iter()
                .map(|message| messages::address(db, message.provisional_if(agent.standing.calls_only()), key))
                .collect()
        })?;
        adopted.iter().for_each(|message| self.cockpits.show(message));
        self.load_awaited_projects(db)?;
        self.recount(db, key)
    }

    /// Gives an agent that reads its inbox the unread messages of its project that went to one which only calls tools.
    pub(super) fn take_over_provisional(&self, db: &Db, key: &str) -> Fallible<()> {
        let AgentRecord { kind: AgentKind::Interactive, cwd, .. } = self.agent(key) else { return Ok(()) };
        let holders = self.agents.select(|key, holder| {
            (holder.record.standing.calls_only() && *holder.unread.borrow() > 0).then(|| key.to_owned())
        });
        let fits = |project: Option<Project>| {
            project.is_none_or(|project| cwd.as_ref().is_some_and(|cwd| project.overlaps(cwd)))
        };
        for holder in holders {
            let mut unread = messages::open(db, &holder, Status::Pending, 0, u32::MAX)?;
            unread.retain(|message| message.provisional() && fits(message.project()));
            for message in unread {
                if !messages::in_group(db, &message.group)?.iter().any(|copy| copy.agent_key.as_deref() == Some(key)) {
                    self.take_over(db, message, &holder, key)?;
                }
            }
        }
        Ok(())
    }

    fn take_over(&self, db: &Db, message: Message, holder: &str, key: &str) -> Fallible<()> {
        let moved = store::atomically(db, || {
            self.save_agent(db, key)?;
            messages::address(db, message.into_settled(), key)
        })?;
        self.publish(db, &moved)?;
        self.recount(db, holder)
    }

    /// Whether a message that the bridge gives this agent is provisional: the agent only calls tools, or was preferred
    /// to the project's conversation on the guess that it will listen again.
    pub(super) fn may_never_read(&self, key: &str, project: Option<&Project>) -> bool {
        self.agent(key).standing.calls_only()
            || (!self.agents.is_listening(key) && self.conversation_of(project).is_some())
    }

    /// Where that guess was wrong, gives the conversation the messages that nobody has read.
    pub async fn hand_over_from_former_listeners(self: Arc<Self>) {
        loop {
            tokio::time::sleep(HAND_OVER_INTERVAL).await;
            for holder in self.agents.take_former_listeners() {
                self.spawn_on_db_thread(move |hub, db| hub.hand_over_to_conversations(db, &holder));
            }
        }
    }

    fn hand_over_to_conversations(&self, db: &Db, holder: &str) -> Fallible<()> {
        for message in messages::open(db, holder, Status::Pending, 0, u32::MAX)? {
            let Some(key) = self.conversation_of(message.project().as_ref()).filter(|_| message.provisional()) else {
                continue;
            };
            let is_unread = |copy: &Message| copy.status == Status::Pending && copy.agent_key.as_ref() != Some(&key);
            if messages::in_group(db, &message.group)?.iter().all(is_unread) {
                self.take_over(db, message, holder, &key)?;
            }
        }
        Ok(())
    }

    fn unread_push(&self, db: &Db, id: &str) -> Fallible<Message> {
        // A stream has a message before it is marked as delivered.
        let streamed = |key: &String| self.reads_inbox(key) && self.agents.holds(key, ConnectionKind::Stream);
        let unread = messages::unread_push(db, id)?.filter(|message| !message.agent_key.as_ref().is_some_and(streamed));
        unread.ok_or_else(|| {
            Kind::MessageNotWaiting
                .because("That message is not waiting: an agent has it, or it was cancelled. Send a new one.")
        })
    }

    /// Moves an unread message to the agents that `to` names, as in a push, and returns their copies.
    pub async fn redirect(self: &Arc<Self>, id: String, to: String) -> Fallible<Vec<Message>> {
        self.on_db_thread(move |hub, db| {
            let message = hub.unread_push(db, &id)?.into_settled();
            let project = message.project();
            let source = SentFrom { page_id: message.page_id.as_deref(), project: project.as_ref() };
            let Route::Agents { mut keys } = hub.route(Some(&to), source, true)? else {
                return Err(Kind::NotFound.because("No agent is there to take it. Connect one, or give its key."));
            };
            let mut siblings = messages::in_group(db, &message.group)?;
            siblings.retain(|copy| copy.id != id && copy.status != Status::Cancelled);
            keys.retain(|key| !siblings.iter().any(|copy| copy.agent_key.as_ref() == Some(key)));
            let Some((first, others)) = keys.split_first() else {
                return Err(
                    Kind::Conflict.because("That agent has a copy already. Choose another, or cancel this one.")
                );
            };
            let copies = store::atomically(db, || {
                keys.iter().try_for_each(|key| hub.save_agent(db, key))?;
                let mut copies = vec![messages::address(db, message.clone(), first)?];
                for key in others {
                    let copy = Message { id: secret::id(), agent_key: Some(key.clone()), ..message.clone() };
                    copies.push(messages::insert(db, copy)?);
                }
                Ok(copies)
            })?;
            copies.iter().try_for_each(|copy| hub.publish(db, copy))?;
            message.agent_key.iter().try_for_each(|former| hub.recount(db, former))?;
            Ok(copies)
        })
        .await
    }

    /// The message stays in the history, and no agent gets it.
    pub async fn cancel_message(self: &Arc<Self>, id: String) -> Fallible<Message> {
        self.on_db_thread(move |hub, db| {
            let cancelled = messages::cancel(db, hub.unread_push(db, &id)?)?;
            hub.publish(db, &cancelled)?;
            Ok(cancelled)
        })
        .await
    }
}
