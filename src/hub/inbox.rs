//! An agent's side of its inbox: `pending`, then `delivered`, then `consumed`.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::Hub;
use crate::{
    fault::{Fallible, Kind},
    limits,
    protocol::{Message, MessageKind, Sender, Status, ToCockpit},
    secret,
    store::{self, Db, messages},
    text::clip,
    time,
};

/// One read of an inbox stays well inside what MCP clients accept. A longer message comes alone.
const PORTION_MESSAGES: u32 = 50;
const PORTION_BYTES: usize = 60_000;

pub(super) fn new_message(kind: MessageKind, from: Sender, key: Option<&str>, text: String) -> Message {
    let id = secret::id();
    Message {
        group: id.clone(),
        id,
        kind,
        from,
        agent_key: key.map(Into::into),
        text,
        at: time::now_iso(),
        ..Message::default()
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentAnswer {
    pub text: String,
    pub kind: Option<String>,
    pub payload: Option<Value>,
    /// The messages that this consumes; without it, those already delivered.
    pub reply_to: Option<Vec<String>>,
    /// Names the answer: its drafts carry the same, and sending it again stores nothing.
    pub id: Option<String>,
    /// The text so far. It is shown, and neither stored nor consumes.
    #[serde(default)]
    pub partial: bool,
    /// The turn failed. It is stored, and consumes nothing.
    #[serde(default)]
    pub failed: bool,
}

impl Hub {
    pub(super) fn recount(&self, db: &Db, key: &str) -> Fallible<()> {
        let (unread, unconsumed) = messages::count_open(db, key)?;
        self.agents.set_inbox_counts(key, unread, unconsumed);
        self.cockpits.roster_changed();
        Ok(())
    }

    /// Tells the cockpits and the recipient of a message that is on disk.
    pub(super) fn publish(&self, db: &Db, message: &Message) -> Fallible<()> {
        self.cockpits.show(message);
        message.agent_key.as_ref().map_or(Ok(()), |key| self.recount(db, key))
    }

    pub(super) fn publish_status(&self, db: &Db, key: &str, ids: Vec<String>, status: Status) -> Fallible<()> {
        if ids.is_empty() {
            return Ok(());
        }
        self.cockpits.announce(ToCockpit::Status { ids, status });
        self.recount(db, key)
    }

    /// Undelivered messages after `seq`, oldest first; with `delivered_too`, all unconsumed ones. Nothing is marked.
    pub async fn peek(self: &Arc<Self>, key: &str, after: i64, delivered_too: bool) -> Fallible<Vec<Message>> {
        if !self.reads_inbox(key) {
            return Ok(Vec::new());
        }
        let key = key.to_owned();
        self.on_db_thread(move |hub, db| {
            let mut found = messages::open(db, &key, Status::Pending, after, 8)?;
            if delivered_too {
                found.extend(messages::open(db, &key, Status::Delivered, after, 8)?);
                found.sort_by_key(|message| message.seq);
                found.truncate(8);
            }
            hub.note_handed(&key, &found);
            Ok(found)
        })
        .await
    }

    pub async fn mark_delivered(self: &Arc<Self>, key: &str, ids: Vec<String>) -> Fallible<()> {
        let key = key.to_owned();
        self.on_db_thread(move |hub, db| hub.deliver(db, &key, &ids)).await
    }

    fn deliver(&self, db: &Db, key: &str, ids: &[String]) -> Fallible<()> {
        let moved = store::atomically(db, || messages::advance(db, key, Some(ids), Status::Delivered))?;
        self.publish_status(db, key, moved, Status::Delivered)
    }

    /// The human's message to this agent that has the id, or with none the latest.
    pub async fn message_to(self: &Arc<Self>, key: &str, id: Option<String>) -> Fallible<Message> {
        let key = key.to_owned();
        let found = self.on_db_thread(move |_, db| messages::recent_push(db, &key, id.as_deref())).await?;
        found.ok_or_else(|| {
            Kind::NotFound
                .because(r#"You got no message with that id lately. Give an id from aiti_inbox, or "latest"."#)
        })
    }

    /// A portion of the unconsumed messages, unread ones preferred, and how many there are in all.
    pub async fn pull(self: &Arc<Self>, key: &str) -> Fallible<(Vec<Message>, usize)> {
        if !self.reads_inbox(key) {
            return Err(Kind::Forbidden.because("This agent gets its messages as prompts. Do not read its inbox."));
        }
        let key = key.to_owned();
        self.on_db_thread(move |hub, db| {
            let mut portion = messages::open(db, &key, Status::Pending, 0, PORTION_MESSAGES)?;
            portion.extend(messages::open(db, &key, Status::Delivered, 0, PORTION_MESSAGES - portion.len() as u32)?);
            let (mut bytes, mut images) = (0, 0);
            portion.retain(|message| {
                let first = bytes == 0;
                bytes += message.text.len() + 1;
                images += message.image_count();
                first || (bytes <= PORTION_BYTES && images <= limits::IMAGES_PER_MESSAGE)
            });
            portion.sort_by_key(|message| message.seq);
            hub.deliver(db, &key, &portion.iter().map(|message| message.id.clone()).collect::<Vec<_>>())?;
            hub.note_handed(&key, &portion);
            portion.iter_mut().for_each(|message| message.status = Status::Delivered);
            Ok((portion, hub.agents.unconsumed(&key)))
        })
        .await
    }

    /// Consumes messages and returns the ids that were still open. The summary is shown as the agent's reply.
    pub async fn acknowledge(self: &Arc<Self>, key: &str, ids: Vec<String>, summary: String) -> Fallible<Vec<String>> {
        limits::check_message(&summary)?;
        let key = key.to_owned();
        self.on_db_thread(move |hub, db| {
            hub.save_activity(db)?;
            // The same ack, sent again after a lost response, is stored once.
            let group = secret::digest(&[&key, &ids.join(","), &summary]);
            let fresh = !summary.is_empty() && (ids.is_empty() || messages::in_group(db, &group)?.is_empty());
            let (moved, reply) = store::atomically(db, || {
                let asked = messages::answered_push(db, &key, &ids)?;
                let moved = messages::advance(db, &key, Some(&ids), Status::Consumed)?;
                let reply = Message {
                    group,
                    status: Status::Consumed,
                    payload: Some(serde_json::json!({ "ackedIds": moved })),
                    ..new_message(MessageKind::AgentSummary, Sender::Agent, Some(&key), summary)
                }
                .with_project(asked.as_ref().and_then(Message::project));
                let reply = (fresh || !moved.is_empty()).then(|| messages::insert(db, reply)).transpose()?;
                Ok((moved, reply))
            })?;
            reply.inspect(|reply| hub.cockpits.show(reply));
            hub.publish_status(db, &key, moved.clone(), Status::Consumed)?;
            Ok(moved)
        })
        .await
    }

    /// `None` for a draft.
    pub async fn answer(self: &Arc<Self>, key: &str, answer: AgentAnswer) -> Fallible<Option<Message>> {
        limits::check_message(&answer.text)?;
        limits::check_field("payload", &answer.payload)?;
        let named = answer.kind.as_deref().map_or(MessageKind::AgentAnswer, MessageKind::named);
        let kind = if answer.failed { MessageKind::AgentError } else { named };
        if !kind.is_open_to_agents() {
            return Err(Kind::Invalid.because(format!("An agent cannot write the kind `{kind}`. Leave `kind` out.")));
        }
        let key = key.to_owned();
        let group = format!("{key}:{}", answer.id.as_deref().map_or_else(secret::id, |id| clip(id, 200)));
        if answer.partial {
            self.cockpits.announce(ToCockpit::Draft { agent_key: key, group, text: answer.text });
            return Ok(None);
        }
        let status = if answer.failed { Status::Error } else { Status::Consumed };
        let message = Message {
            group,
            status,
            payload: answer.payload,
            ..new_message(kind, Sender::Agent, Some(&key), answer.text)
        };
        self.on_db_thread(move |hub, db| {
            if let Some(stored) = messages::in_group(db, &message.group)?.pop() {
                return Ok(Some(stored));
            }
            hub.save_activity(db)?;
            let asked = messages::answered_push(db, &key, answer.reply_to.as_deref().unwrap_or_default())?;
            let message = message.with_project(asked.as_ref().and_then(Message::project));
            let reply_to = if answer.failed { Some(Vec::new()) } else { answer.reply_to };
            let (message, moved) = store::atomically(db, || {
                Ok((
                    messages::insert(db, message)?,
                    messages::advance(db, &key, reply_to.as_deref(), Status::Consumed)?,
                ))
            })?;
            hub.cockpits.show(&message);
            hub.publish_status(db, &key, moved, Status::Consumed)?;
            Ok(Some(message))
        })
        .await
    }
}
