//! `page_exec`: a command runs at once, or after the card that it needs.

use std::{sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{
    ask::Resumable,
    commands::{self, Needs},
    context::{Body, Context, ToolResult},
    emulate, frames, open,
    own_picture::{self, Subject},
    page::CALL_TIME,
    picture, popups, schema,
};
use crate::{
    fault::{Fallible, Kind},
    hub::{Hub, page::Page},
    protocol::{Capability, Card, ExecRequest, Question, Reply, ShotOptions},
    redact::card,
    text::clip,
};

const GESTURE_TIME: Duration = Duration::from_secs(300);
const SCREENSHOT_MS: i64 = 280_000;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Exec {
    /// Such as Runtime.evaluate
    cmd: String,
    #[serde(default)]
    args: Map<String, Value>,
    page_id: Option<String>,
    #[serde(flatten)]
    _resume: Resumable,
}

#[derive(Deserialize)]
struct Screenshot {
    #[serde(default)]
    reason: String,
    timeout: Option<i64>,
    #[serde(flatten)]
    options: ShotOptions,
    #[serde(flatten)]
    subject: Subject,
}

pub(super) async fn exec(context: &mut Context, Exec { cmd, args, page_id, .. }: Exec) -> ToolResult {
    let command = commands::find(&cmd)?;
    command.check(&args)?;
    let (cmd, args) = (command.name, Value::Object(args));
    let page = context.page(page_id.as_deref()).await?;
    // The clipboard of a tab of aiti's browser is its own, so reading it needs no human.
    let needs = if cmd == "Browser.paste" && page.is_own() { Needs::Control } else { command.needs };
    match needs {
        Needs::OwnTab if cmd == "Page.requestOrigin" => {
            return popups::request_origin(context, &page, schema::parse(cmd, args)?).await;
        }
        Needs::OwnTab if cmd == "Page.close" => return open::close(context, &page),
        Needs::OwnTab => return emulate::run(context, &page, cmd, args).await,
        Needs::Gesture => open::require_human(&page, cmd)?,
        _ => {}
    }
    if command.needs != Needs::Control {
        page.present().await?;
    }
    if command.needs == Needs::Screenshot {
        return screenshot(context, &page, emulate::parse(cmd, args)?).await;
    }
    let what = format!("{cmd} {args}");
    context.require(&page, Capability::Control, &what).await?;
    if command.needs == Needs::Storage {
        context.require(&page, Capability::Storage, cmd).await?;
    }
    if needs == Needs::Gesture {
        let question = context.question(Card::Gesture { cmd: cmd.into(), args }, clip(&what, 300), Some(&page));
        return context.ask(question).await;
    }
    let place = args["ref"].as_str().or(args["contextId"].as_str());
    let page = frames::holder_of(context, &page, place, &what).await?;
    Ok(Body::FromPage(page.call(ExecRequest { cmd: cmd.into(), args }, CALL_TIME).await?))
}

async fn screenshot(
    context: &mut Context,
    page: &Page,
    Screenshot { reason, timeout, mut options, subject }: Screenshot,
) -> ToolResult {
    if !matches!(options.format.as_str(), "png" | "jpeg") {
        return Err(Kind::Invalid.because("A screenshot's `format` is png or jpeg.").into());
    }
    options.max_width = options.max_width.clamp(16, picture::LONGEST_SIDE);
    if !subject.is_viewport()? || page.is_own() {
        let tab = emulate::own_tab(context, page, "A screenshot of an element or of the whole page").await?;
        context.require(page, Capability::Screenshot, &reason).await?;
        return Ok(own_picture::take(&tab, &subject, &options).await?);
    }
    if !context.hub.granted(&page.origin(), Capability::Screenshot) {
        let question = context.question(Card::Screenshot { options }, reason, Some(page));
        let timeout = timeout.filter(|ms| *ms > 0).map_or(SCREENSHOT_MS, |ms| ms.clamp(5_000, 3_600_000));
        return context.ask(question.expiring(Some(timeout))).await;
    }
    let shot = match context.hub.cockpits.capture(&page.id, options.clone()).await {
        Some(shot) => shot,
        None => page.call(options, CALL_TIME).await?,
    };
    Ok(picture::result(shot, None)?)
}

/// Runs a gesture card's command, which the human just clicked for, and closes the card with its result.
pub async fn perform_gesture(hub: Arc<Hub>, question: Question, page: Arc<Page>) -> Fallible<()> {
    let Card::Gesture { cmd, args } = question.card else {
        return Err(Kind::Invalid.because("This card has nothing to perform. Reply to it."));
    };
    if !hub.consume_grant(&question.id).await? {
        return Err(Kind::Conflict.because("This was started already. Finish it in the page, or reject the card."));
    }
    if question.held_call.as_ref().is_some_and(|call| call.withheld) {
        return hub.reply(question.id, Reply::Answered { value: json!({ "error": card::CALL_NOT_KEPT }) }).await;
    }
    let performed = tokio::select! {
        performed = page.call(ExecRequest { cmd, args }, GESTURE_TIME) => performed,
        // Dropping the call takes its button off the page.
        () = hub.questions.closed(&question.id) => return Ok(()),
    };
    let value = match performed {
        Ok(result) => json!({ "result": result }),
        Err(fault) => json!({ "error": fault.message }),
    };
    hub.reply(question.id, Reply::Answered { value }).await
}
