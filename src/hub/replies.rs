//! Ending a question. Its reply reaches the agent once: through a waiting call, else through the inbox.

use std::sync::Arc;

use serde_json::json;

use super::{Hub, answers, inbox::new_message, page::Page, questions::unknown, sources::complete_picks};
use crate::{
    fault::{Fallible, Kind},
    limits,
    protocol::{Capability, Card, CardAnswer, Message, MessageKind, Picked, Question, Reply, Sender, Status},
    store::{self, Db, messages, questions, questions::QuestionRow},
    text::quoted,
    time::now_ms,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum DeliverTo {
    /// A tool call returns the reply, so its message is stored as consumed.
    Call,
    Inbox,
}

/// The reply as a message; `None` where there is nothing to tell.
fn reply_message(question: &Question, reply: &Reply) -> Option<Message> {
    let key = question.agent_key.as_deref().filter(|_| !question.is_notice() && !matches!(reply, Reply::Cancelled))?;
    let Question { id, prompt, .. } = question;
    let mut payload = json!(reply);
    let mut text = format!("Reply to your question {}: {payload}", quoted(&crate::text::clip(prompt, 300)));
    if let (Reply::Answered { .. }, Card::Grant { .. } | Card::Screenshot { .. } | Card::Gesture { .. }) =
        (reply, &question.card)
    {
        payload["value"] = json!({ "approved": true });
        let tool = question.held_call.as_ref().map_or("page_exec", |call| &call.tool);
        text = format!(
            "The human agreed to {}. Call {tool} with {{\"questionId\":\"{id}\"}} for the result.",
            quoted(prompt)
        );
    }
    payload["questionId"] = json!(id);
    Some(Message {
        group: id.clone(),
        r#ref: Some(id.clone()),
        page_id: question.page_id.clone(),
        detail: Some(prompt.clone()),
        payload: Some(payload),
        ..new_message(MessageKind::UserAnswer, Sender::Window, Some(key), text)
    })
}

impl Hub {
    pub async fn reply(self: &Arc<Self>, id: String, reply: Reply) -> Fallible<()> {
        self.on_db_thread(move |hub, db| hub.close_question(db, &id, reply)).await
    }

    pub(super) fn close_question(&self, db: &Db, id: &str, reply: Reply) -> Fallible<()> {
        let question = self.questions.get(id)?;
        let reply = match reply {
            Reply::Answered { value } => {
                let (answer, value) = answers::checked(&question.card, value)?;
                self.apply_grant(db, &question, &answer)?;
                Reply::Answered { value }
            }
            Reply::Rejected { .. } if !question.rejectable => {
                return Err(Kind::Invalid.because("This question cannot be rejected. Answer it."));
            }
            Reply::Rejected { reason } => limits::check_message(&reason).map(|()| Reply::Rejected { reason })?,
            other => other,
        };
        questions::reply(db, &question, &reply, now_ms())?;
        self.questions.mark_replied(id);
        self.tell_pages_of(&question, false);
        // The reply is stored. Should this fail, the next start delivers it.
        self.deliver_if_unawaited(db, id).unwrap_or_else(|fault| tracing::warn!("{fault}"));
        Ok(())
    }

    fn apply_grant(&self, db: &Db, question: &Question, answer: &CardAnswer) -> Fallible<()> {
        let capability = match question.card {
            Card::Grant { capability } => capability,
            Card::Screenshot { .. } => Capability::Screenshot,
            _ => return Ok(()),
        };
        let always = matches!(
            answer,
            CardAnswer::Grant { always: Some(true), .. } | CardAnswer::Screenshot { always: Some(true), .. }
        );
        if let Some(origin) = question.origin.as_ref().filter(|_| always || capability == Capability::Connect) {
            self.save_site(db, origin, |site| site.grants.extend([capability]))?;
        } else if let Some(page) =
            question.page_id.as_ref().and_then(|id| self.page(id)).filter(|_| capability == Capability::Control)
        {
            page.allow_control();
            self.cockpits.roster_changed();
        }
        Ok(())
    }

    pub(super) fn stop_waiting(&self, db: &Db, id: &str) -> Fallible<()> {
        self.questions.remove_waiter(id);
        self.deliver_if_unawaited(db, id)
    }

    fn deliver_if_unawaited(&self, db: &Db, id: &str) -> Fallible<()> {
        if self.questions.remove_if_unawaited(id) {
            self.deliver_reply(db, id, DeliverTo::Inbox)?;
        }
        Ok(())
    }

    /// Writes the reply into the history, once. A call that takes a reply which is in the inbox consumes it there.
    pub(super) fn deliver_reply(&self, db: &Db, id: &str, to: DeliverTo) -> Fallible<QuestionRow> {
        let stored = questions::get(db, id)?.ok_or_else(|| unknown(id))?;
        let Some(reply) = &stored.reply else { return Ok(stored) };
        if !stored.handed {
            self.save_activity(db)?;
            let status = if to == DeliverTo::Call { Status::Consumed } else { Status::Pending };
            let message = store::atomically(db, || {
                questions::mark_handed(db, id)?;
                reply_message(&stored.question, reply)
                    .map(|message| messages::insert(db, Message { status, ..message }))
                    .transpose()
            })?;
            message.map_or(Ok(()), |message| self.publish(db, &message))?;
        } else if let (DeliverTo::Call, Some(key), Some(told)) =
            (to, &stored.question.agent_key, messages::in_group(db, id)?.pop())
        {
            let moved = store::atomically(db, || messages::advance(db, key, Some(&[told.id]), Status::Consumed))?;
            self.publish_status(db, key, moved, Status::Consumed)?;
        }
        Ok(stored)
    }

    /// Takes the reply, if there is one yet, for a call to return.
    pub async fn take_reply(self: &Arc<Self>, id: &str) -> Fallible<QuestionRow> {
        let id = id.to_owned();
        self.on_db_thread(move |hub, db| {
            let stored = hub.deliver_reply(db, &id, DeliverTo::Call)?;
            store::private::erase_reply(db, &id).unwrap_or_else(|fault| tracing::warn!("{fault}"));
            Ok(stored)
        })
        .await
    }

    /// True once per grant, so that the call which it held runs once.
    pub async fn consume_grant(self: &Arc<Self>, id: &str) -> Fallible<bool> {
        let id = id.to_owned();
        self.on_db_thread(move |_, db| questions::mark_spent(db, &id)).await
    }

    /// The one answer that a page may give: a pick that was asked of this very page.
    pub(super) fn answer_with_pick(self: &Arc<Self>, page: &Page, id: String, mut element: Picked) {
        if self.questions.get(&id).is_ok_and(|open| open.card == Card::Pick && open.page_id.as_ref() == Some(&page.id))
        {
            let (hub, project, page_id) = (self.clone(), self.project_of(page), page.id.clone());
            tokio::spawn(async move {
                complete_picks(project, std::slice::from_mut(&mut element)).await;
                element.source.markup = None;
                // No XPath reaches into a shadow root or a frame.
                let selector = if element.xpath.is_empty() { &element.selector } else { &element.xpath }.clone();
                let value = json!({ "selector": selector, "payload": Picked { page_id, ..element } });
                hub.spawn_on_db_thread(move |hub, db| hub.close_question(db, &id, Reply::Answered { value }));
            });
        }
    }
}
