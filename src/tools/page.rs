//! The tools that read and drive a page.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    ask::Resumable,
    context::{Body, Context, Ran},
    upload,
};
use crate::{
    fault::{Fallible, Kind},
    limits,
    protocol::{Action, Capability, Op, Step},
};

/// Enough for a dev server to compile the page that a call loads.
pub(super) const CALL_TIME: Duration = Duration::from_secs(40);
const STEP_TIME_MS: u32 = 10_000;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Snapshot {
    #[serde(skip_serializing)]
    page_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#ref: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    selector: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    query: Option<String>,
    /// Default 4000
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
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

#[derive(Serialize, Deserialize, JsonSchema)]
struct Field {
    #[serde(skip_serializing_if = "Option::is_none")]
    selector: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    #[schemars(with = "String")]
    value: Value,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct FillForm {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    dialog: Option<Value>,
    #[serde(default)]
    fields: Vec<Field>,
    #[serde(skip_serializing_if = "Option::is_none")]
    button: Option<String>,
    #[serde(skip_serializing)]
    page_id: Option<String>,
    #[serde(flatten, skip_serializing)]
    _resume: Resumable,
}

fn report(result: Fallible<Value>) -> Ran {
    Ok(match result {
        Ok(Value::String(text)) => Body::Report(text, false),
        Ok(other) => Body::Report(other.to_string(), false),
        Err(fault) => Body::Report(fault.message, true),
    })
}

fn check_count(count: usize, what: &str) -> Fallible<()> {
    if count > limits::STEPS {
        return Err(Kind::TooLarge.because(format!("A call takes at most 100 {what}, not {count}. Split it.")));
    }
    Ok(())
}

pub(super) async fn snapshot(context: &mut Context, wanted: Snapshot) -> Ran {
    let page = context.page(wanted.page_id.as_deref()).await?;
    report(page.call(Op::Snapshot, json!(wanted), CALL_TIME).await)
}

pub(super) async fn act(context: &mut Context, Act { mut steps, page_id, .. }: Act) -> Ran {
    if steps.is_empty() {
        return Err(Kind::Invalid.because(r#"Give at least one step, such as {"do":"click","ref":"e1"}."#).into());
    }
    check_count(steps.len(), "steps")?;
    let page = context.page(page_id.as_deref()).await?;
    if steps.iter().any(|step| step.r#do != Action::Wait) {
        context.require(&page, Capability::Control, &format!("page_act {}", json!(steps))).await?;
    }
    let mut room = limits::UPLOAD_BYTES;
    for step in steps.iter_mut().filter(|step| step.r#do == Action::Upload) {
        step.value = Some(upload::read(context, &page, step.value.take(), &mut room).await?);
    }
    let waits = steps.iter().map(|step| u64::from(step.waits_ms().max(STEP_TIME_MS))).sum();
    report(page.call(Op::Act, json!({ "steps": steps }), CALL_TIME + Duration::from_millis(waits)).await)
}

pub(super) async fn dialogs(context: &mut Context, Dialogs { page_id }: Dialogs) -> Ran {
    let page = context.page(page_id.as_deref()).await?;
    Ok(Body::FromPage(page.call(Op::Dialogs, json!({}), CALL_TIME).await?))
}

pub(super) async fn fill_form(context: &mut Context, form: FillForm) -> Ran {
    check_count(form.fields.len(), "fields")?;
    let page = context.page(form.page_id.as_deref()).await?;
    let args = json!(form);
    context.require(&page, Capability::Control, &format!("form_fill {args}")).await?;
    let result = page.call(Op::FillForm, args, CALL_TIME).await?;
    let Some(error) = result["error"].as_str() else { return Ok(Body::FromPage(result)) };
    Ok(Body::Failed(json!({
        "error": error, "foundDialog": result["foundDialog"], "title": result["title"], "filled": result["filled"],
        "missed": result["missed"], "clicked": false,
    })))
}
