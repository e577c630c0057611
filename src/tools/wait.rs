//! Waiting on the human: `pending`, resuming, and grants.

use serde_json::{Value, json};

use super::{
    context::{Body, Context, EarlyEnd, ToolResult},
    picture,
};
use crate::{
    fault::Kind,
    hub::{page::Page, questions::Waiter},
    protocol::{Capability, Card, CardAnswer, HeldCall, Question, Reply},
    redact::card,
    text::clip,
};

const PENDING: &str = "The human has not answered yet; that is not approval. Call this tool with only this questionId \
    to keep waiting. You may also stop: the answer will come to aiti_inbox.";

impl Context {
    pub(super) fn question(&self, card: Card, prompt: String, page: Option<&Page>) -> Question {
        Question {
            agent_key: Some(self.key.clone()),
            // The human sees no tab of aiti's browser, so a card about one shows on their own pages.
            page_id: page.filter(|page| !page.is_own()).map(|page| page.id.clone()),
            origin: page.map(|page| page.origin()),
            ..Question::new(card, prompt)
        }
    }

    /// The value that the human answered, and how long that took. Any other end stops the tool.
    async fn answered(&mut self, waiter: &mut Waiter) -> Result<(Value, i64), EarlyEnd> {
        let question = waiter.question.clone();
        *self.asked.lock() = Some(question.id.clone());
        self.await_human(waiter.replied()).await;
        let stored = self.hub.take_reply(&question.id).await?;
        let took = stored.replied_at.unwrap_or(question.asked_at) - question.asked_at;
        Err(EarlyEnd::Return(match stored.reply {
            Some(Reply::Answered { value }) => return Ok((value, took)),
            None => Body::Json(json!({ "status": "pending", "questionId": question.id, "message": PENDING })),
            Some(Reply::Rejected { reason })
                if matches!(question.card, Card::Grant { .. } | Card::Gesture { .. } | Card::Screenshot { .. }) =>
            {
                Body::Failed(
                    json!({ "status": "rejected", "reason": reason, "error": "The human refused, so nothing ran. Do not try again unasked." }),
                )
            }
            Some(Reply::Rejected { reason }) => Body::Json(json!({ "status": "rejected", "reason": reason })),
            Some(Reply::Cancelled) => Body::Failed(
                json!({ "status": "cancelled", "cancelled": true, "tookMs": took, "error": "The question was withdrawn." }),
            ),
            Some(Reply::Timeout) => Body::Failed(json!({
                "status": "timeout", "tookMs": took, "timeoutMs": question.timeout_ms,
                "pausedMs": stored.question.paused_ms(),
                "error": "The human did not answer in time and may be away. That is not approval. You may stop here.",
            })),
        }))
    }

    pub(super) async fn ask(&mut self, question: Question) -> ToolResult {
        let waiter = self.hub.ask(question).await?;
        self.result(waiter).await
    }

    async fn result(&mut self, mut waiter: Waiter) -> ToolResult {
        let (value, took) = self.answered(&mut waiter).await?;
        Ok(match waiter.question.card {
            Card::Gesture { .. } | Card::Screenshot { .. } | Card::Input { .. } if value.get("error").is_some() => {
                Body::Failed(value)
            }
            Card::Screenshot { .. } => match CardAnswer::read(&waiter.question.card, &value) {
                Some(CardAnswer::Screenshot { shot, comment, .. }) => picture::result(shot, comment)?,
                _ => return Err(picture::unusable().into()),
            },
            Card::Gesture { .. } => Body::FromPage(value["result"].clone()),
            Card::Pick => Body::Json(json!({
                "status": "answered", "selector": value["selector"], "value": value, "tookMs": took, "untrusted": "page content",
            })),
            _ => Body::Json(json!({ "status": "answered", "value": value, "tookMs": took })),
        })
    }

    async fn use_grant(&mut self, mut waiter: Waiter, capability: Capability) -> Result<(), EarlyEnd> {
        self.answered(&mut waiter).await?;
        if !self.hub.consume_grant(&waiter.question.id).await? {
            return Err(Kind::Conflict
                .because("The call that this grant allowed has run already. Check the page before you repeat it.")
                .into());
        }
        self.allowed = Some(capability);
        self.allowed_origin.clone_from(&waiter.question.origin);
        Ok(())
    }

    /// Returns once this call may use the capability on the page.
    pub(super) async fn require(&mut self, page: &Page, capability: Capability, what: &str) -> Result<(), EarlyEnd> {
        let held = match capability {
            Capability::Control => self.hub.controllable(page),
            _ if page.needs_no_grant() => true,
            _ => self.allowed == Some(capability) || self.hub.granted(&page.origin(), capability),
        };
        if held {
            return Ok(());
        }
        let mut call = self.call.clone();
        call.args["pageId"] = json!(page.id);
        let question = self.question(Card::Grant { capability }, clip(what, 600), Some(page));
        let waiter = self.hub.ask(Question { held_call: Some(call), ..question }).await?;
        self.use_grant(waiter, capability).await
    }

    /// Returns once this call may take a tab of aiti's browser to the origin.
    pub(super) async fn require_origin(&mut self, origin: String, what: &str) -> Result<(), EarlyEnd> {
        let capability = Capability::Control;
        let question = self.question(Card::Grant { capability }, clip(what, 600), None);
        let question = Question { held_call: Some(self.call.clone()), origin: Some(origin), ..question };
        let waiter = self.hub.ask(question).await?;
        self.use_grant(waiter, capability).await
    }
}

/// Goes on waiting. After a grant it returns the call that the grant held; all else stops the tool with a result.
pub(super) async fn resume(context: &mut Context, id: &str) -> Result<HeldCall, EarlyEnd> {
    let waiter = context.hub.resume(&context.key, id).await?;
    context.page_id.clone_from(&waiter.question.page_id);
    match (waiter.question.card.clone(), waiter.question.held_call.clone()) {
        (Card::Grant { capability }, Some(call)) => {
            context.use_grant(waiter, capability).await?;
            if call.withheld { Err(Kind::Conflict.because(card::CALL_NOT_KEPT).into()) } else { Ok(call) }
        }
        _ => Err(EarlyEnd::Return(context.result(waiter).await?)),
    }
}
