//! The tools that read and drive a page.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    ask::Resumable,
    context::{Body, Context, ToolResult},
    emulate, frames, popups, upload,
};
pub(super) use crate::limits::CALL_TIME;
use crate::{
    checks::NoErrors,
    fault::{Fallible, Kind},
    limits,
    protocol::{
        ActRequest, ActResult, Action, Capability, DialogsRequest, FillFormRequest, FormEntry, PageText,
        SnapshotRequest, Step,
    },
    time::now_ms,
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Snapshot {
    page_id: Option<String>,
    r#ref: Option<String>,
    selector: Option<String>,
    query: Option<String>,
    /// Default 4000
    max_tokens: Option<u64>,
    cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Act {
    steps: Vec<Step>,
    page_id: Option<String>,
    #[serde(flatten)]
    _resume: Resumable,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Dialogs {
    page_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct FillForm {
    #[schemars(with = "Option<String>")]
    dialog: Option<Value>,
    #[serde(default)]
    fields: Vec<FormEntry>,
    button: Option<String>,
    page_id: Option<String>,
    #[serde(flatten)]
    _resume: Resumable,
}

/// An outline or a report, and whether it tells of a failure.
fn text_of(result: Fallible<PageText>) -> (String, bool) {
    result.map_or_else(|fault| (fault.message, true), |PageText(text)| (text, false))
}

fn check_count(count: usize, what: &str) -> Fallible<()> {
    if count > limits::STEPS {
        return Err(Kind::TooLarge.because(format!("A call takes at most 100 {what}, not {count}. Split it.")));
    }
    Ok(())
}

pub(super) async fn snapshot(context: &mut Context, wanted: Snapshot) -> ToolResult {
    let Snapshot { page_id, r#ref, selector, query, max_tokens, cursor } = wanted;
    let page = context.page(page_id.as_deref()).await?;
    let call = page.call(SnapshotRequest { r#ref, selector, query, max_tokens, cursor }, CALL_TIME);
    let (text, failed) = text_of(context.hub.with_fresh_code(&page, call).await);
    Ok(Body::Report(text, failed))
}

pub(super) async fn act(context: &mut Context, Act { mut steps, page_id, .. }: Act) -> ToolResult {
    if steps.is_empty() {
        return Err(Kind::Invalid.because(r#"Give at least one step, such as {"do":"click","ref":"e1"}."#).into());
    }
    check_count(steps.len(), "steps")?;
    let page = context.page(page_id.as_deref()).await?;
    emulate::check_resizes(&page, &steps)?;
    let sends_input = steps.iter().any(Step::sends_input);
    if sends_input {
        context.require(&page, Capability::Control, &format!("page_act {}", json!(steps))).await?;
    }
    for step in &steps {
        if let Some(frame) = step.target.r#ref.as_deref().and_then(frames::number_in) {
            frames::require(context, &page, frame, step.sends_input(), &format!("page_act {}", json!(steps))).await?;
        }
    }
    let mut room = limits::UPLOAD_BYTES;
    for step in steps.iter_mut().filter(|step| step.r#do == Action::Upload) {
        step.value = Some(upload::read(context, &page, step.value.take(), &mut room).await?);
    }
    let (mut began_at, count, no_errors) = (0, steps.len(), NoErrors::among(&steps));
    let last = steps[count - 1].r#do;
    let followed = context.tab.as_ref().map(|tab| (tab, tab.follow_steps()));
    let call = async {
        began_at = now_ms();
        let request = ActRequest { steps, replay: None };
        let limit = request.time_limit();
        match page.call(request, limit).await? {
            ActResult::Report(report) => {
                let Some(no_errors) = no_errors else { return Ok(report) };
                page.catch_up().await;
                let missed = no_errors.missed(&page, context.tab.as_deref(), began_at, began_at);
                missed.map_or(Ok(report), |missed| {
                    let step = no_errors.step;
                    Err(Kind::Invalid
                        .because(format!("Step {step} of {count} (expect) failed, and every step ran: {missed}")))
                })
            }
            ActResult::Replayed { seen } => Ok(PageText(seen.join("\n"))),
            ActResult::Stopped { report, .. } => Err(Kind::Invalid.because(report)),
        }
    };
    let (mut text, failed) = match (context.hub.with_fresh_code(&page, call).await, followed) {
        (Err(fault), Some((tab, steps))) if fault.kind == Kind::PageLeftDuringCall && tab.has_closed_itself() => {
            popups::closing_report(steps.begun(), count, last)
        }
        (result, _) => text_of(result),
    };
    // The causes hold bodies, which need control of the page.
    if (sends_input || context.hub.controllable(&page))
        && let Some(causes) = context.hub.causes_since(&page, began_at, &context.key).await
    {
        text = format!("{text}\n{causes}");
    }
    Ok(Body::Report(text, failed))
}

pub(super) async fn dialogs(context: &mut Context, Dialogs { page_id }: Dialogs) -> ToolResult {
    let page = context.page(page_id.as_deref()).await?;
    Ok(Body::FromPage(json!(page.call(DialogsRequest {}, CALL_TIME).await?)))
}

pub(super) async fn fill_form(
    context: &mut Context,
    FillForm { dialog, fields, button, page_id, .. }: FillForm,
) -> ToolResult {
    check_count(fields.len(), "fields")?;
    let page = context.page(page_id.as_deref()).await?;
    let request = FillFormRequest { dialog, fields, button };
    context.require(&page, Capability::Control, &format!("form_fill {}", json!(request))).await?;
    let result = page.call(request, CALL_TIME).await?;
    Ok(if result.error.is_some() { Body::Failed(json!(result)) } else { Body::FromPage(json!(result)) })
}
