//! The agents' REST routes.

use std::time::{Duration, Instant};

use axum::{Extension, Json, extract::State};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    app::{App, Cancellable},
    json::{Input, JsonResult, Params, not_ok, ok},
};
use crate::{
    VERSION,
    fault::{Fallible, Kind},
    hub::{
        agents::{self, Profile},
        auth::Caller,
        inbox::AgentAnswer,
    },
    protocol::{
        AgentList, AgentView, ForAgent, OfferedTags, Output, PageView, Registration, Reply, ToCockpit, ToolAnswer,
        ToolRequest,
        compat::{DEFAULT_AGENT_ID, DEFAULT_SESSION_ID, EVERYONE, TAGS_CONSUMED_EVENT},
    },
    secret,
    tools::{self, Context},
};

impl<T> ForAgent<T> {
    /// `default_id` and `default_session` stand in for halves that the request leaves out.
    fn key(&self, caller: &Caller, default_id: Option<&str>, default_session: &str) -> Fallible<String> {
        let given = |half: &Option<String>| half.clone().filter(|half| !half.is_empty());
        match (&caller.only_agent, given(&self.agent_key), given(&self.agent_id).as_deref().or(default_id)) {
            (Some(own), ..) => Ok(own.clone()),
            (None, Some(key), _) => agents::parse_key(&key),
            (None, None, Some(id)) => {
                Ok(agents::key(id, given(&self.session_id).as_deref().unwrap_or(default_session)))
            }
            (None, None, None) => {
                Err(Kind::Invalid.because("The body names no agent. Give `agentKey`, or `agentId` and `sessionId`."))
            }
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cancel {
    #[serde(alias = "requestId")]
    cancel_id: String,
}

#[derive(Deserialize)]
pub struct HostEvent {
    event: String,
    #[serde(default)]
    payload: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reader {
    agent_key: Option<String>,
}

pub async fn register(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Input(named): Input<ForAgent<Profile>>,
) -> JsonResult {
    let key = named.key(&caller, None, &format!("s_{}", secret::hex(6)))?;
    let AgentView { agent_key, agent_id, session_id, sub_events, inbox_pending, .. } =
        app.hub.register(&key, named.body).await?;
    ok(Registration { agent_key, agent_id, session_id, registered: true, sub_events, inbox_pending })
}

pub async fn leave(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Input(named): Input<ForAgent<Profile>>,
) -> JsonResult {
    app.hub.update_agent(&named.key(&caller, None, DEFAULT_SESSION_ID)?, |record| {
        record.standing = record.standing.unlisted()
    });
    super::json::done()
}

/// Runs a tool until it ends, is cancelled by `name`, or its credential is revoked.
pub async fn run_tool(
    app: &App,
    caller: &Caller,
    name: Option<String>,
    context: Context,
    tool: &str,
    args: Value,
) -> Output {
    struct Listed<'a>(&'a App, String);
    impl Drop for Listed<'_> {
        fn drop(&mut self) {
            self.0.cancellable.lock().remove(&self.1);
        }
    }
    let started = Instant::now();
    let cancelled = caller.revoked.child_token();
    let _listed = name.map(|name| {
        app.cancellable
            .lock()
            .insert(name.clone(), Cancellable { cancelled: cancelled.clone(), asked: context.asked.clone() });
        Listed(app, name)
    });
    context.note_call(tool).await;
    cancelled.run_until_cancelled(tools::call(context, tool, args)).await.unwrap_or_else(|| {
        let took = started.elapsed().as_millis() as u64;
        let text =
            json!({ "status": "cancelled", "cancelled": true, "tookMs": took, "error": "The call was cancelled." })
                .to_string();
        Output { text, is_error: true, ..Output::default() }
    })
}

/// A task's calls can be cancelled by that task alone.
fn cancel_name(caller: &Caller, id: &str) -> String {
    format!("rest {} {id}", caller.only_agent.as_deref().unwrap_or_default())
}

pub async fn call_tool(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Input(named): Input<ForAgent<ToolRequest>>,
) -> JsonResult {
    let key = named.key(&caller, Some(DEFAULT_AGENT_ID), DEFAULT_SESSION_ID)?;
    let call = named.body;
    app.hub.update_agent(&key, |record| {
        Profile { cwd: call.cwd, source: call.source, ..Profile::default() }.apply(record)
    });
    let patience = call.max_wait_seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let context = Context::new(app.hub.clone(), app.browser.clone(), key.clone(), patience);
    let name = call.cancel_id.map(|id| cancel_name(&caller, &id));
    let Output { mut text, is_error, mut image, attached } =
        run_tool(&app, &caller, name, context, &call.tool, call.args).await;
    if let Some(image) = image.take_if(|_| !call.image_part) {
        let mut facts: Value = serde_json::from_str(&text).unwrap_or_default();
        facts["dataUrl"] = json!(format!("data:{};base64,{}", image.mime_type, image.data));
        text = facts.to_string();
    }
    ok(ToolAnswer { agent_key: key, result: text, is_error, image, images: attached })
}

/// Ends the call and withdraws its question. A call whose client merely went away leaves its question open.
pub async fn cancel(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Input(Cancel { cancel_id }): Input<Cancel>,
) -> JsonResult {
    let Some(call) = app.cancellable.lock().get(&cancel_name(&caller, &cancel_id)).cloned() else {
        return not_ok(json!({ "cancelled": false, "error": "No running call has that cancelId." }));
    };
    let asked = call.asked.lock().clone();
    if let Some(id) = asked {
        // It fails only if the human was quicker, and then the answer stands.
        let _ = app.hub.reply(id, Reply::Cancelled).await;
    }
    call.cancelled.cancel();
    ok(json!({ "cancelled": true }))
}

pub async fn answer(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Input(named): Input<ForAgent<AgentAnswer>>,
) -> JsonResult {
    let key = named.key(&caller, None, DEFAULT_SESSION_ID)?;
    app.hub.update_agent(&key, |_| {});
    ok(json!({ "message": app.hub.answer(&key, named.body).await? }))
}

pub async fn event(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Input(named): Input<ForAgent<HostEvent>>,
) -> JsonResult {
    if named.body.event != TAGS_CONSUMED_EVENT {
        let notice = format!(
            "The cockpit acts on `{TAGS_CONSUMED_EVENT}` alone. To tell the human something, use agent/answer."
        );
        return ok(json!({ "delivered": 0, "notice": notice }));
    }
    let agent_key = named.key(&caller, None, DEFAULT_SESSION_ID).unwrap_or_else(|_| EVERYONE.into());
    let tags = Option::<Vec<String>>::deserialize(&named.body.payload["tags"])
        .map_err(|_| Kind::Invalid.because("`payload.tags` is a list of tags. Leave it out to mean them all."))?;
    let tags = app.hub.picks.consume(&agent_key, tags.as_deref());
    ok(
        json!({ "tags": tags, "delivered": app.hub.cockpits.announce(ToCockpit::Consumed { agent_key, tags: tags.clone() }) }),
    )
}

pub async fn picked(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Params(reader): Params<Reader>,
) -> JsonResult {
    let (key, candidates) =
        app.hub.picks.offered(caller.only_agent.or(reader.agent_key).as_deref().unwrap_or(EVERYONE));
    ok(OfferedTags { key, count: candidates.len(), candidates })
}

pub async fn agents(State(app): State<App>, Extension(caller): Extension<Caller>) -> JsonResult {
    ok(AgentList { agents: app.hub.agents_for(&caller.only_agent.unwrap_or_default()) })
}

pub async fn pages(State(app): State<App>, Extension(caller): Extension<Caller>) -> Json<Vec<PageView>> {
    Json(
        app.hub.page_views_for(&caller.only_agent.unwrap_or_default()).into_iter().filter(|page| page.active).collect(),
    )
}

pub async fn tools() -> JsonResult {
    ok(json!({ "version": VERSION, "tools": tools::definitions() }))
}
