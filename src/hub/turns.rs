//! The inbox of an agent that the bridge starts. A turn takes one message from it, and ends by consuming that.

use std::sync::Arc;

use tokio::sync::watch;

use super::{Hub, agent_state::Standing, agents, inbox::new_message};
use crate::{
    fault::{Fallible, Kind},
    project::Project,
    protocol::{AgentKind, Message, MessageKind, Sender, Status, Turn, TurnItem},
    secret,
    store::{self, Db, messages, turns},
    time,
};

/// What a turn leaves in the history, for search and `aiti history`. An empty text is left out.
pub struct TurnRows {
    pub answer: String,
    pub error: String,
}

/// A question that expired is no reason to start a turn.
fn asks_for_turn(message: &Message) -> bool {
    let expired = message.payload.as_ref().is_some_and(|reply| reply["status"] == "timeout");
    message.from == Sender::Window && !(message.kind == MessageKind::UserAnswer && expired)
}

pub fn conversation_key(project: &Project) -> String {
    agents::slot_key("conversation", Some(project.as_str()), 1)
}

impl Hub {
    /// From now on the project's messages go to this inbox unless another agent listens, and so do those that wait.
    pub async fn open_conversation_inbox(self: &Arc<Self>, project: &Project, name: String) -> Fallible<()> {
        let key = conversation_key(project);
        self.update_agent(&key, |record| {
            (record.kind, record.standing) = (AgentKind::Conversation, Standing::Registered);
            (record.name, record.cwd) = (Some(name), Some(project.to_string()));
        });
        let project = project.clone();
        self.on_db_thread(move |hub, db| hub.adopt(db, &key, |message| message.project().as_ref() == Some(&project)))
            .await
    }

    /// The number of messages that wait for a turn.
    pub fn queue_length(&self, key: &str) -> watch::Receiver<usize> {
        self.agents.watch_unread(key)
    }

    /// The oldest message that waits for a turn. It can be withdrawn until [`Self::begin_turn`].
    pub async fn next_for_turn(self: &Arc<Self>, key: &str) -> Fallible<Option<Message>> {
        let key = key.to_owned();
        self.on_db_thread(move |hub, db| {
            while let Some(message) = messages::open(db, &key, Status::Pending, 0, 1)?.pop() {
                if asks_for_turn(&message) {
                    return Ok(Some(message));
                }
                let skipped = messages::advance(db, &key, Some(&[message.id]), Status::Consumed)?;
                hub.publish_status(db, &key, skipped, Status::Consumed)?;
            }
            Ok(None)
        })
        .await
    }

    /// Stores the turn and marks its message as delivered, both or neither, so that no message runs twice. False if
    /// the message has left the queue.
    pub async fn begin_turn(self: &Arc<Self>, turn: Turn, message: Message) -> Fallible<bool> {
        self.on_db_thread(move |hub, db| {
            let key = conversation_key(&turn.project);
            let taken = store::atomically(db, || {
                if messages::advance(db, &key, Some(std::slice::from_ref(&message.id)), Status::Delivered)?.is_empty() {
                    return Ok(None);
                }
                turns::insert(db, &turn, &message)?;
                messages::address(db, Message { status: Status::Delivered, ..message }.in_turn(&turn), &key).map(Some)
            })?;
            taken.map_or(Ok(false), |message| {
                hub.bind_to_sender(&key, message.page_id.as_deref());
                hub.publish(db, &message).map(|()| true)
            })
        })
        .await
    }

    /// Stores what `changes` gives, which is asked on the store's thread so that writes keep their order.
    pub async fn save_turn(
        self: &Arc<Self>,
        changes: impl FnOnce(&Hub) -> (Turn, Vec<TurnItem>) + Send + 'static,
        ending: Option<TurnRows>,
    ) -> Fallible<()> {
        self.on_db_thread(move |hub, db| {
            // Redacting those calls teaches the redactor the secrets that the items may repeat.
            hub.save_activity(db)?;
            let (turn, items) = changes(hub);
            match ending {
                Some(rows) => hub.end_turn(db, &turn, &items, rows),
                None => store::atomically(db, || turns::update(db, &turn, &items)),
            }
        })
        .await
    }

    fn end_turn(&self, db: &Db, turn: &Turn, items: &[TurnItem], rows: TurnRows) -> Fallible<()> {
        // The owner may have deleted the turn while it ran.
        let Some(asked) = turns::message_of(db, &turn.id)? else { return Ok(()) };
        let key = conversation_key(&turn.project);
        let rows = [
            (MessageKind::AgentAnswer, Status::Consumed, rows.answer),
            (MessageKind::AgentError, Status::Error, rows.error),
        ];
        let rows = rows.into_iter().filter(|(.., text)| !text.is_empty()).map(|(kind, status, text)| {
            Message { status, ..new_message(kind, Sender::Agent, Some(&key), text) }
                .with_project(asked.project().or_else(|| Some(turn.project.clone())))
                .in_turn(turn)
        });
        let (stored, consumed) = store::atomically(db, || {
            turns::update(db, turn, items)?;
            let stored: Vec<_> = rows.map(|row| messages::insert(db, row)).collect::<Fallible<_>>()?;
            Ok((stored, messages::advance(db, &key, Some(std::slice::from_ref(&asked.id)), Status::Consumed)?))
        })?;
        stored.iter().for_each(|row| self.cockpits.show(row));
        self.publish_status(db, &key, consumed, Status::Consumed)
    }

    /// Queues a copy of the message that began a turn.
    pub async fn send_again(self: &Arc<Self>, turn_id: String) -> Fallible<Message> {
        self.on_db_thread(move |hub, db| {
            let first = turns::message_of(db, &turn_id)?
                .ok_or_else(|| Kind::NotFound.because("The history has no such turn. Write the message again."))?;
            let (id, at) = (secret::id(), time::now_iso());
            let copy = Message { group: id.clone(), id, at, status: Status::Pending, ..first }.out_of_turn();
            let copy = store::atomically(db, || {
                store::images::link(db, &copy)?;
                messages::insert(db, copy)
            })?;
            hub.publish(db, &copy)?;
            Ok(copy)
        })
        .await
    }
}
