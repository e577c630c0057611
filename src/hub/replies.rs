//! Ending a question. Its reply reaches the agent once: through a waiting call, else through the inbox.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Hub, inbox::new_message, page::Page, questions::unknown};
use crate::{
    fault::{Fallible, Kind},
    limits,
    protocol::{Capability, Card, Message, Picked, Question, Reply, Shot, Status},
    store::{self, Db, messages, questions, questions::Stored},
    text::quoted,
    time::now_ms,
};

/// Checks that a value answers the card, and adds what follows from it.
fn checked(card: &Card, mut value: Value) -> Fallible<Value> {
    let custom = value["custom"].as_str().map(str::to_owned);
    let valid = match card {
        Card::Confirm => value["approved"].is_boolean() || custom.is_some(),
        Card::Input { .. } => value["text"].is_string(),
        Card::Presence => value["present"].is_boolean(),
        Card::Grant { .. } => value["approved"] == true,
        Card::Screenshot { .. } => serde_json::from_value::<Shot>(value.clone()).is_ok(),
        Card::Pick | Card::Notice { .. } | Card::Gesture { .. } => value.is_object(),
        Card::Choose { choices, multiple } => {
            let label = |index: &Value| choices.get(index.as_u64()? as usize);
            let (field, chosen) = if *multiple {
                let labels =
                    value["indexes"].as_array().and_then(|all| all.iter().map(label).collect::<Option<Vec<_>>>());
                ("labels", labels.map(|labels| json!(labels)))
            } else {
                ("label", label(&value["index"]).map(|label| json!(label)))
            };
            // An answer of the human's own stands alone, or beside the options that they ticked.
            let valid = chosen.is_some() || (custom.is_some() && value["indexes"].is_null());
            if let Some(chosen) = chosen {
                value[field] = chosen;
            }
            if let Some(text) = custom {
                (value["index"], value["label"], value["custom"]) = (json!(-1), json!(text), json!(true));
            }
            valid
        }
    };
    if !matches!(card, Card::Screenshot { .. } | Card::Gesture { .. }) {
        limits::check_message(&value.to_string())?;
    }
    valid.then_some(value).ok_or_else(|| {
        Kind::Invalid.because("That value does not answer this card. docs/http-api.md gives each shape.")
    })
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
        let tool = question.held_call.as_ref().and_then(|call| call["tool"].as_str()).unwrap_or("page_exec");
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
        ..new_message("user_answer", "window", Some(key), text)
    })
}

impl Hub {
    pub async fn reply(self: &Arc<Self>, id: String, reply: Reply) -> Fallible<()> {
        self.serially(move |hub, db| hub.settle(db, &id, reply)).await
    }

    pub(super) fn settle(&self, db: &Db, id: &str, reply: Reply) -> Fallible<()> {
        let question = self.open_question(id)?;
        let reply = match reply {
            Reply::Answered { value } => Reply::Answered { value: checked(&question.card, value)? },
            Reply::Rejected { .. } if !question.rejectable => {
                return Err(Kind::Invalid.because("This question cannot be rejected. Answer it."));
            }
            Reply::Rejected { reason } => limits::check_message(&reason).map(|()| Reply::Rejected { reason })?,
            other => other,
        };
        if let Reply::Answered { value } = &reply {
            self.apply_grant(db, &question, value["always"] == true)?;
        }
        questions::reply(db, &question, &reply, now_ms())?;
        self.questions.lock().entry(id.into()).and_modify(|open| open.replied.send_modify(|replied| *replied = true));
        self.questions_changed(&question, false);
        // The reply is stored. Should this fail, the next start hands it over.
        self.finish_if_unawaited(db, id).unwrap_or_else(|fault| tracing::warn!("{fault}"));
        Ok(())
    }

    fn apply_grant(&self, db: &Db, question: &Question, always: bool) -> Fallible<()> {
        let capability = match question.card {
            Card::Grant { capability } => capability,
            Card::Screenshot { .. } => Capability::Screenshot,
            _ => return Ok(()),
        };
        if let Some(origin) = question.origin.as_ref().filter(|_| always || capability == Capability::Connect) {
            self.save_site(db, origin, |site| site.grants.extend([capability]))?;
        } else if let Some(page) =
            question.page_id.as_ref().and_then(|id| self.page(id)).filter(|_| capability == Capability::Control)
        {
            page.state.lock().controllable = true;
            self.cockpits.roster_changed();
        }
        Ok(())
    }

    pub(super) fn stop_waiting(&self, db: &Db, id: &str) -> Fallible<()> {
        self.questions.lock().entry(id.into()).and_modify(|open| open.waiters -= 1);
        self.cockpits.questions.send_replace(());
        self.finish_if_unawaited(db, id)
    }

    fn finish_if_unawaited(&self, db: &Db, id: &str) -> Fallible<()> {
        let mut all = self.questions.lock();
        if all.get(id).is_some_and(|open| !open.is_open() && open.waiters == 0) {
            all.remove(id);
            drop(all);
            self.hand_over(db, id, false)?;
        }
        Ok(())
    }

    /// Writes the reply into the history: as consumed if a call returns it, else as a message to deliver.
    pub(super) fn hand_over(&self, db: &Db, id: &str, to_a_call: bool) -> Fallible<Stored> {
        let stored = questions::get(db, id)?.ok_or_else(|| unknown(id))?;
        let Some(reply) = &stored.reply else { return Ok(stored) };
        if !stored.handed {
            self.save_activity(db)?;
            let status = if to_a_call { Status::Consumed } else { Status::Pending };
            let message = store::atomically(db, || {
                questions::mark_handed(db, id)?;
                reply_message(&stored.question, reply)
                    .map(|message| messages::insert(db, Message { status, ..message }))
                    .transpose()
            })?;
            message.map_or(Ok(()), |message| self.publish(db, &message))?;
        } else if let (true, Some(key), Some(told)) =
            (to_a_call, &stored.question.agent_key, messages::in_group(db, id)?.pop())
        {
            let moved = store::atomically(db, || messages::advance(db, key, Some(&[told.id]), Status::Consumed))?;
            self.publish_status(db, key, moved, Status::Consumed)?;
        }
        Ok(stored)
    }

    /// Takes the reply, if there is one yet, for a call to return.
    pub async fn collect(self: &Arc<Self>, id: &str) -> Fallible<Stored> {
        let id = id.to_owned();
        self.serially(move |hub, db| {
            let stored = hub.hand_over(db, &id, true)?;
            store::private::erase_reply(db, &id).unwrap_or_else(|fault| tracing::warn!("{fault}"));
            Ok(stored)
        })
        .await
    }

    /// True once per grant, so that the call which it held runs once.
    pub async fn spend(self: &Arc<Self>, id: &str) -> Fallible<bool> {
        let id = id.to_owned();
        self.serially(move |_, db| questions::spend(db, &id)).await
    }

    /// The one answer that a page may give: a pick that was asked of this very page.
    pub(super) fn answer_with_pick(self: &Arc<Self>, page: &Page, id: String, element: Picked) {
        if self.open_question(&id).is_ok_and(|open| open.card == Card::Pick && open.page_id.as_ref() == Some(&page.id))
        {
            // No XPath reaches into a shadow root or a frame.
            let selector = if element.xpath.is_empty() { &element.selector } else { &element.xpath }.clone();
            let value = json!({ "selector": selector, "payload": Picked { page_id: page.id.clone(), ..element } });
            self.later(move |hub, db| hub.settle(db, &id, Reply::Answered { value }));
        }
    }
}
