//! `aiti_inbox` and `aiti_hello`.

use std::{path::Path, time::Duration};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;

use super::context::{Body, Context, ToolResult};
use crate::{
    fault::{Fallible, Kind},
    files,
    hub::{
        agent_state::ConnectionKind,
        agents::{self, Profile},
    },
    protocol::AgentKind,
};

pub const LISTEN_PROMPT: &str = "Call aiti_inbox with wait 45. Do what each message asks, using the page tools, then ack \
    its id with a summary as your reply. Repeat until I tell you to stop.";
const GUIDE: &str = "When you have handled these, call aiti_inbox with ack {ids, summary}. The summary is your reply.";
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Identity {
    /// Omit: you are known
    agent_id: Option<String>,
    session_id: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
struct Acknowledgement {
    #[serde(default)]
    ids: Vec<String>,
    #[serde(default)]
    summary: String,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a list of ids, or {ids, summary}")]
enum Ack {
    Ids(Vec<String>),
    Full(Acknowledgement),
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Inbox {
    wait: Option<f64>,
    #[schemars(with = "Option<Acknowledgement>")]
    ack: Option<Ack>,
    #[serde(flatten)]
    identity: Identity,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Hello {
    name: Option<String>,
    cwd: Option<String>,
    page_id: Option<String>,
    sub_events: Option<Vec<String>>,
    #[serde(flatten)]
    identity: Identity,
}

impl Identity {
    /// The caller's own key, unless it names another for this call.
    fn key(&self, context: &Context) -> Fallible<String> {
        let (own_id, own_session) = context.key.split_once('/').unwrap_or_default();
        let key = match self.agent_id.as_deref() {
            Some(full) if full.contains('/') => agents::parse_key(full)?,
            id => agents::key(id.unwrap_or(own_id), self.session_id.as_deref().unwrap_or(own_session)),
        };
        if key != context.key && context.hub.agent(&context.key).kind != AgentKind::Interactive {
            return Err(Kind::Forbidden.because("A task speaks only for itself. Leave out agentId and sessionId."));
        }
        Ok(key)
    }
}

pub(super) async fn inbox(context: &mut Context, Inbox { wait, ack, identity }: Inbox) -> ToolResult {
    let (hub, key) = (&context.hub, identity.key(context)?);
    if hub.agent(&key).kind == AgentKind::Conversation {
        let guide = "The human's messages reach you as prompts. Reply in your own words, and do not call aiti_inbox.";
        return Ok(Body::Json(
            json!({ "agentKey": key, "registered": true, "messages": [], "queueSize": 0, "guide": guide }),
        ));
    }
    hub.register(&key, Profile::default()).await?;
    let acked = match ack {
        Some(Ack::Ids(ids)) => Some(hub.acknowledge(&key, ids, String::new()).await?),
        Some(Ack::Full(Acknowledgement { ids, summary })) => Some(hub.acknowledge(&key, ids, summary).await?),
        None => None,
    };
    if let Some(seconds) = wait.filter(|seconds| *seconds > 0.0)
        && let Some(mut held) = hub.hold(&key, ConnectionKind::Wait)
    {
        let longest = Duration::from_secs_f64(seconds.min(LONGEST_WAIT.as_secs_f64()));
        context.await_human(timeout(longest, held.unread.wait_for(|count| *count > 0))).await;
    }
    let (messages, open) = hub.pull(&key).await?;
    let (mut items, mut images) = (Vec::new(), Vec::new());
    for message in &messages {
        let mut item = json!({
            "id": message.id, "kind": message.kind, "from": message.from, "agentKey": message.agent_key,
            "agentId": message.agent_id, "sessionId": message.session_id, "pageId": message.page_id, "url": message.url,
            "text": message.text, "payload": message.payload, "at": message.at, "status": message.status,
        });
        let earlier = images.len();
        images.extend(hub.images_of(message).await?);
        if images.len() > earlier {
            // Which of the result's images are this message's, counted from 1.
            item["imageParts"] = (earlier + 1..=images.len()).collect();
        }
        items.push(item);
    }
    let mut result = json!({ "agentKey": key, "registered": true, "messages": items, "queueSize": open });
    if let Some(acked) = acked {
        result["acked"] = json!(acked);
    }
    if open > 0 {
        let rest = if open > items.len() { " More messages follow once these are acked." } else { "" };
        result["guide"] = json!(format!("{GUIDE}{rest}"));
    }
    Ok(Body::Inbox(result, images))
}

pub(super) async fn hello(
    context: &mut Context,
    Hello { name, mut cwd, page_id, sub_events, identity }: Hello,
) -> ToolResult {
    let key = identity.key(context)?;
    let page_id = match page_id {
        Some(named) => Some(context.hub.target_page(&key, Some(&named)).await?.id.clone()),
        None => None,
    };
    // Uploads come from the agent's folder, so a model may narrow it and never widen it.
    let known = context.hub.agent(&key).cwd.or(context.hub.agent(&context.key).cwd);
    let within =
        |cwd: &String| known.as_ref().is_none_or(|known| files::inside(known.as_ref(), cwd.as_ref()).is_some());
    let refused_cwd = cwd.take_if(|cwd| !Path::new(cwd).is_absolute() || !within(cwd));
    let cwd = cwd.or(known);
    // The other tools cannot name an identity, so they too go to that page.
    context.hub.update_agent(&context.key, |own| Profile { page_id: page_id.clone(), ..Profile::default() }.apply(own));
    let agent = context.hub.register(&key, Profile { name, cwd, page_id, sub_events, ..Profile::default() }).await?;
    let mut result = json!({
        "ok": true, "agentKey": agent.agent_key, "agentId": agent.agent_id, "sessionId": agent.session_id,
        "cwd": agent.cwd, "boundPageId": agent.bound_page_id, "subEvents": agent.sub_events,
        "inboxPending": agent.inbox_pending,
    });
    if refused_cwd.is_some() {
        let rule = agent.cwd.map(|known| format!(" of a folder that exists inside {known}")).unwrap_or_default();
        result["warning"] = json!(format!("`cwd` was not taken. Give the absolute path{rule}."));
    }
    if key != context.key {
        result["guide"] =
            json!("This is a second inbox. To read it, pass the same agentId and sessionId to aiti_inbox.");
    }
    Ok(Body::Json(result))
}
