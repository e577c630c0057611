//! What the cockpit does on the human's behalf.

use std::{sync::Arc, time::Duration};

use axum::extract::State;
use serde::Deserialize;
use serde_json::json;

use super::{
    App,
    json::{Input, JsonResult, done, not_ok, ok},
    owner::origin_of,
};
use crate::{
    fault::{Fallible, Kind},
    hub::{context, page::Page, push::Push, tags},
    limits, net,
    protocol::{
        Attached, Attachment, Capability, Card, ConnectInfo, ContextPreview, ContextRequest, MessageCopies, OneMessage,
        PageRequest, Pushed, Reply,
        compat::{Delivery, EVERYONE, OfferedTag},
    },
    tools,
};

const ASSIST_TIME: Duration = Duration::from_secs(30 * 60);

#[derive(Deserialize)]
pub struct Offer {
    to: Option<String>,
    attachments: Option<Vec<Attachment>>,
    candidates: Option<Vec<OfferedTag>>,
    context: Option<String>,
}

#[derive(Deserialize)]
pub struct Redirection {
    id: String,
    to: String,
}

#[derive(Deserialize)]
pub struct OnMessage {
    id: String,
}

#[derive(Deserialize)]
pub struct Replying {
    id: String,
    reply: Reply,
}

#[derive(Deserialize)]
pub struct OnQuestion {
    id: String,
    #[serde(default)]
    paused: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Assist {
    page_id: String,
    #[serde(flatten)]
    request: PageRequest,
}

#[derive(Deserialize)]
pub struct Grant {
    origin: String,
    capability: Capability,
}

#[derive(Deserialize)]
pub struct AiUrl {
    origin: String,
    url: Option<String>,
}

pub fn page(app: &App, id: &str) -> Fallible<Arc<Page>> {
    app.hub.page(id).ok_or_else(|| Kind::PageGone.because("That page is gone. Open the app again."))
}

pub async fn push(State(app): State<App>, Input(push): Input<Push>) -> JsonResult {
    let messages = match app.hub.push(push).await {
        Err(fault) if matches!(fault.kind, Kind::NotFound) => {
            return not_ok(json!({ "error": fault.message, "delivered": [], "to": [] }));
        }
        stored => stored?,
    };
    let copies = &MessageCopies { messages };
    let addressed = || copies.messages.iter().filter(|copy| copy.agent_key.is_some());
    let agents = app.hub.agents();
    let streams = |key: Option<&String>| agents.iter().any(|agent| agent.agent_stream && Some(&agent.agent_key) == key);
    let delivered = addressed().map(|copy| Delivery::new(copy, streams(copy.agent_key.as_ref())));
    let to: Vec<_> = addressed().filter_map(|copy| copy.agent_key.as_deref()).collect();
    ok(Pushed { delivered: delivered.collect(), waiting: to.is_empty(), to, copies })
}

pub async fn redirect(State(app): State<App>, Input(Redirection { id, to }): Input<Redirection>) -> JsonResult {
    ok(MessageCopies { messages: app.hub.redirect(id, to).await? })
}

pub async fn cancel(State(app): State<App>, Input(OnMessage { id }): Input<OnMessage>) -> JsonResult {
    ok(OneMessage { message: app.hub.cancel_message(id).await? })
}

pub async fn expand(Input(push): Input<Push>) -> JsonResult {
    ok(json!({ "text": tags::expand(&push.text, &push.attachments, tags::Named::default())? }))
}

pub async fn context(State(app): State<App>, Input(request): Input<ContextRequest>) -> JsonResult {
    let page = page(&app, &request.page_id)?;
    ok(ContextPreview { context: app.hub.message_context(&page, &request.attachments).await })
}

pub async fn offer_picks(
    State(app): State<App>,
    Input(Offer { to, attachments, candidates, context }): Input<Offer>,
) -> JsonResult {
    if attachments.is_none() && candidates.is_none() {
        return Err(Kind::Invalid.because("The body has no `candidates`. To withdraw them all, give an empty list."));
    }
    context.as_deref().map_or(Ok(()), context::check_shown)?;
    let mut candidates = candidates.unwrap_or_default();
    candidates.extend(attachments.iter().flatten().map(|attachment| OfferedTag {
        tag: attachment.tag.clone(),
        describe: tags::describe(attachment, tags::Named::default()),
        context: context.clone().filter(|_| matches!(attachment.content, Attached::Element(_) | Attached::Error(_))),
        page_id: match &attachment.content {
            Attached::Element(element) => Some(element.page_id.clone()),
            Attached::Error(error) => Some(error.page_id.clone()),
            Attached::Answer(_) | Attached::Image(_) => None,
        },
    }));
    limits::check_message(&candidates.iter().map(|candidate| candidate.describe.as_str()).collect::<String>())?;
    limits::check_field(
        "candidates",
        &candidates.iter().map(|one| (&one.tag, &one.page_id, &one.context)).collect::<Vec<_>>(),
    )?;
    limits::check_field("to", &to)?;
    let (key, count) = (to.as_deref().filter(|to| !matches!(*to, "" | "all")).unwrap_or(EVERYONE), candidates.len());
    app.hub.picks.offer(key, candidates);
    ok(json!({ "key": key, "count": count }))
}

pub async fn reply(State(app): State<App>, Input(Replying { id, reply }): Input<Replying>) -> JsonResult {
    app.hub.reply(id, reply).await?;
    done()
}

pub async fn pause(State(app): State<App>, Input(OnQuestion { id, paused }): Input<OnQuestion>) -> JsonResult {
    app.hub.pause_question(id, paused).await?;
    done()
}

pub async fn perform(State(app): State<App>, Input(OnQuestion { id, .. }): Input<OnQuestion>) -> JsonResult {
    let question = app.hub.questions.get(&id)?;
    let page = page(&app, question.page_id.as_deref().unwrap_or_default())?;
    page.present().await?;
    if question.card == Card::Pick {
        app.hub.rearm_picker(&page.id, &question);
        return done();
    }
    // On a task of its own, so that the result is kept if the cockpit closes meanwhile.
    let performed = tokio::spawn(tools::perform_gesture(app.hub.clone(), question, page)).await;
    performed.map_err(|_| Kind::Unavailable.because("The bridge is stopping."))??;
    done()
}

pub async fn assist(State(app): State<App>, Input(Assist { page_id, request }): Input<Assist>) -> JsonResult {
    if !matches!(
        request,
        PageRequest::Pick(_) | PageRequest::Relocate(_) | PageRequest::MapStack(_) | PageRequest::Redraw(_)
    ) {
        return Err(Kind::Invalid.because("`op` is pick, relocate, mapStack or redraw."));
    }
    ok(json!({ "value": app.hub.assist(&*page(&app, &page_id)?, request, ASSIST_TIME).await? }))
}

pub async fn revoke(State(app): State<App>, Input(Grant { origin, capability }): Input<Grant>) -> JsonResult {
    let origin = origin_of(&origin)?;
    app.browser.revoke(&origin, capability);
    app.hub.revoke(origin, capability).await?;
    done()
}

pub async fn save_ai_url(State(app): State<App>, Input(AiUrl { origin, url }): Input<AiUrl>) -> JsonResult {
    limits::check_field("url", &url)?;
    let url = url
        .as_deref()
        .map(net::web_url)
        .transpose()
        .map_err(|error| Kind::Invalid.because(format!("`url` is wrong: {error}.")))?;
    app.hub.change_site(origin_of(&origin)?, |site| site.ai_url = url.map(Into::into)).await?;
    done()
}

pub async fn connect(State(app): State<App>) -> JsonResult {
    let agent_url = format!("{}/t/{}", app.url, app.hub.auth.agent_token());
    let command = crate::client::program::installed().map_or_else(|| "aiti".into(), |path| path.display().to_string());
    ok(ConnectInfo {
        command,
        env: app.hub.data.client_environment(),
        mcp_url: format!("{agent_url}/mcp"),
        agent_url,
        listen_prompt: tools::LISTEN_PROMPT,
        twins: app.loopback_origins.clone(),
    })
}
