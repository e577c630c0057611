//! The `user_*` tools.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::context::{Body, Context, ToolResult};
use crate::{
    fault::Kind,
    limits,
    protocol::{Card, Question},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct AskOptions {
    timeout: Option<f64>,
    #[serde(default)]
    r#async: bool,
    page_id: Option<String>,
    #[serde(flatten)]
    _resume: Resumable,
}

// Puts `questionId` in a tool's schema. A call that has one never reaches the handler.
// As a doc comment, this would be in the schema of each such tool too.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Resumable {
    #[serde(rename = "questionId")]
    _question_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Confirm {
    prompt: String,
    rejectable: Option<bool>,
    #[serde(flatten)]
    options: AskOptions,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Choose {
    choices: Vec<String>,
    #[serde(default)]
    multiple: bool,
    #[serde(flatten)]
    asked: Confirm,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Input {
    #[serde(default)]
    default_value: String,
    #[serde(flatten)]
    asked: Confirm,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Presence {
    #[serde(default)]
    prompt: String,
    #[serde(flatten)]
    options: AskOptions,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Notify {
    body: String,
    #[serde(default)]
    title: String,
    timeout: Option<f64>,
    #[serde(rename = "async")]
    _async: Option<bool>,
    page_id: Option<String>,
}

fn timeout_ms(given: Option<f64>) -> Option<i64> {
    given.filter(|ms| *ms > 0.0).map(|ms| (ms as i64).clamp(5_000, 600_000))
}

impl Context {
    /// A question needs no page, but the one it is about shows that a card is waiting.
    async fn question_about(
        &mut self,
        card: Card,
        prompt: String,
        named: Option<&str>,
    ) -> crate::fault::Fallible<Question> {
        let page = match (named, &card) {
            (_, Card::Pick) => {
                let page = self.page(named).await?;
                super::open::require_human(&page, "A pick")?;
                page.present().await?;
                Some(page)
            }
            (Some(_), _) => Some(self.page(named).await?),
            (None, _) => self.hub.default_page(&self.key).ok(),
        };
        Ok(self.question(card, prompt, page.as_deref()))
    }
}

async fn ask_card(context: &mut Context, card: Card, Confirm { prompt, rejectable, options }: Confirm) -> ToolResult {
    let question = context.question_about(card, prompt, options.page_id.as_deref()).await?;
    let question =
        Question { rejectable: rejectable.unwrap_or(true), ..question }.expiring(timeout_ms(options.timeout));
    if !options.r#async {
        return context.ask(question).await;
    }
    let id = context.hub.ask(question).await?.question.id.clone();
    Ok(Body::Json(json!({ "status": "async", "questionId": id, "message": "The answer will come to aiti_inbox." })))
}

pub(super) async fn confirm(context: &mut Context, asked: Confirm) -> ToolResult {
    ask_card(context, Card::Confirm, asked).await
}

pub(super) async fn pick(context: &mut Context, asked: Confirm) -> ToolResult {
    ask_card(context, Card::Pick, asked).await
}

pub(super) async fn choose(context: &mut Context, Choose { choices, multiple, asked }: Choose) -> ToolResult {
    if !(2..=8).contains(&choices.len()) {
        return Err(Kind::Invalid
            .because(format!("Give 2 to 8 choices, not {}. For free text use user_input.", choices.len()))
            .into());
    }
    limits::check_message(&choices.concat())?;
    ask_card(context, Card::Choose { choices, multiple }, asked).await
}

pub(super) async fn input(context: &mut Context, Input { default_value, asked }: Input) -> ToolResult {
    limits::check_message(&default_value)?;
    ask_card(context, Card::Input { default_value }, asked).await
}

pub(super) async fn presence(context: &mut Context, Presence { prompt, options }: Presence) -> ToolResult {
    ask_card(context, Card::Presence, Confirm { prompt, rejectable: Some(false), options }).await
}

pub(super) async fn notify(context: &mut Context, notice: Notify) -> ToolResult {
    limits::check_message(&notice.title)?;
    let card = Card::Notice { title: notice.title.clone() };
    let question = context.question_about(card, notice.body, notice.page_id.as_deref()).await?;
    context.hub.ask(question.expiring(timeout_ms(notice.timeout))).await?;
    Ok(Body::Json(json!({ "status": "sent", "notified": true, "title": notice.title })))
}
