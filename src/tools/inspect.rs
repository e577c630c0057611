//! `page_inspect`: why an element looks as it does, and the state behind it.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    ask::Resumable,
    context::{Body, Context, ToolResult},
    frames,
    page::CALL_TIME,
};
use crate::{
    fault::Kind,
    hub::sources::complete_sources,
    protocol::{Capability, InspectRequest, Inspection, Source, Target},
};

const DEFAULT_TOKENS: u32 = 1500;
const FEWEST_TOKENS: u32 = 200;
const MOST_TOKENS: u32 = 20_000;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Inspect {
    #[serde(flatten)]
    target: Target,
    path: Option<String>,
    max_tokens: Option<u32>,
    page_id: Option<String>,
    #[serde(flatten)]
    _resume: Resumable,
}

fn names_state(path: &str) -> bool {
    path != "css" && !path.starts_with("css.")
}

fn source_line(source: &Source, used_at: Option<&Source>) -> Option<String> {
    let place = |source: &Source| Some(source.to_string()).filter(|place| !place.is_empty());
    let component = source.component.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
    let used_at = used_at.and_then(place).map(|place| format!(", used at {place}")).unwrap_or_default();
    Some(format!("source: {}{component}{used_at}", place(source)?))
}

pub(super) async fn inspect(context: &mut Context, wanted: Inspect) -> ToolResult {
    let Inspect { target, path, max_tokens, page_id, .. } = wanted;
    if [&target.r#ref, &target.selector, &target.text, &target.role, &target.name].iter().all(|part| part.is_none()) {
        return Err(Kind::Invalid
            .because("Give page_inspect a target: a ref, selector, text, or role and name.")
            .into());
    }
    let page = context.page(page_id.as_deref()).await?;
    let holder = frames::holder_of(context, &page, target.r#ref.as_deref(), "page_inspect").await?;
    let asked_state = path.as_deref().filter(|path| names_state(path));
    if let Some(path) = asked_state {
        context.require(&page, Capability::Control, &format!("page_inspect: read the app's state at {path}")).await?;
    }
    let request = InspectRequest {
        target,
        with_state: asked_state.is_some() || context.hub.controllable(&page),
        path,
        max_tokens: max_tokens.unwrap_or(DEFAULT_TOKENS).clamp(FEWEST_TOKENS, MOST_TOKENS),
    };
    let (result, notice) = context.hub.after_edits(&page, holder.call(request, CALL_TIME)).await;
    let notice = notice.map(|notice| notice + "\n").unwrap_or_default();
    let Inspection { title, mut source, mut used_at, details } = match result {
        Ok(inspection) => inspection,
        Err(fault) => return Ok(Body::Report(notice + &fault.message, true)),
    };
    complete_sources(context.hub.project_of(&page), source.iter_mut().chain(used_at.iter_mut()).collect()).await;
    let source = source.and_then(|source| source_line(&source, used_at.as_ref()));
    let lines: Vec<String> = std::iter::once(title).chain(source).chain(details).collect();
    Ok(Body::Report(notice + &lines.join("\n"), false))
}
