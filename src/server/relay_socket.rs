//! The WebSocket of an `aiti mcp`. It holds the agent's slot while it is open, and carries its calls, which so skip the
//! cost of a request each.

use std::{collections::HashMap, pin::pin};

use axum::{
    Extension,
    extract::{
        State, WebSocketUpgrade,
        ws::{Message, WebSocket},
    },
    response::Response,
};
use futures_util::{FutureExt, StreamExt, future::abortable, stream::FuturesUnordered};
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use super::{
    App,
    agent::run_tool,
    json::Params,
    page_socket::{bounded, frame},
    streams::{self, PING},
};
use crate::{
    fault::{Fallible, Kind},
    hub::{
        agent_state::ConnectionKind,
        agents::{self, ConnectionGuard, Profile},
        auth::Caller,
    },
    protocol::{AgentKind, DOCTOR_CLIENT, FromRelay, ToRelay},
    tools::{Context, MAX_HUMAN_WAIT},
};

#[derive(Deserialize)]
pub struct SlotRequest {
    client: String,
    project: Option<String>,
    device: Option<String>,
    /// The key that this process had before the bridge restarted.
    #[serde(rename = "had")]
    previous_key: Option<String>,
    /// It only calls tools, and takes none of the human's messages.
    #[serde(default, rename = "aside")]
    tools_only: bool,
}

impl SlotRequest {
    fn agent_kind(&self) -> AgentKind {
        match (self.tools_only, self.client.as_str()) {
            (false, _) => AgentKind::Interactive,
            (true, DOCTOR_CLIENT) => AgentKind::Probe,
            (true, _) => AgentKind::Task,
        }
    }
}

pub async fn open(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Params(wanted): Params<SlotRequest>,
    upgrade: WebSocketUpgrade,
) -> Fallible<Response> {
    let held = take_slot(&app, &caller, wanted).await?;
    Ok(bounded(upgrade).on_upgrade(|socket| serve(app, caller, held, socket)))
}

/// The slot that the process had, else the lowest free one.
async fn take_slot(app: &App, caller: &Caller, wanted: SlotRequest) -> Fallible<ConnectionGuard> {
    let kind = wanted.agent_kind();
    let previous_key = wanted.previous_key.as_deref().map(agents::parse_key).transpose()?;
    // Slots of their own, so that a task or a probe never inherits the inbox of the human's agent.
    let id = if wanted.tools_only { format!("aside-{}", wanted.client) } else { wanted.client.clone() };
    let slots = (1..).map(|slot| agents::slot_key(&id, wanted.project.as_deref(), slot));
    let held = match &caller.only_agent {
        Some(own) => app.hub.hold(own, ConnectionKind::Stream),
        None => previous_key.into_iter().chain(slots).find_map(|key| app.hub.hold(&key, ConnectionKind::Slot)),
    };
    let held = held.ok_or_else(|| Kind::Conflict.because("No slot is free."))?;
    if app.hub.agent(&held.key).kind == AgentKind::Conversation {
        return Ok(held);
    }
    if wanted.previous_key.is_none() {
        // A restarted agent inherits its inbox, but knows nothing of the page that its forerunner used.
        app.hub.update_agent(&held.key, |record| record.last_page = None);
    }
    let profile = Profile {
        name: Some(wanted.client),
        cwd: wanted.project,
        device: wanted.device,
        source: Some("mcp".into()),
        ..Profile::default()
    };
    if wanted.tools_only {
        app.hub.update_agent(&held.key, |record| {
            profile.apply(record);
            record.kind = if caller.only_agent.is_some() { AgentKind::Task } else { kind };
            record.standing = record.standing.unlisted();
        });
    } else {
        app.hub.register(&held.key, profile).await?;
    }
    Ok(held)
}

async fn serve(app: App, caller: Caller, held: ConnectionGuard, mut socket: WebSocket) {
    let key = held.key.clone();
    let mut rings = pin!(streams::doorbell(app.clone(), held));
    let mut revoked = pin!(caller.revoked.cancelled());
    let mut pings = tokio::time::interval(PING);
    let (mut calls, mut running) = (FuturesUnordered::new(), HashMap::new());
    let client_leaving = CancellationToken::new();
    let mut next = frame(&ToRelay::Attached(key.clone()));
    while socket.send(next).await.is_ok() {
        next = loop {
            tokio::select! {
                // Calls first, so that those which a revocation ends still say so.
                biased;
                Some((id, ended)) = calls.next() => {
                    running.remove(&id);
                    if let Ok(output) = ended {
                        break frame(&ToRelay::Done { id, output });
                    }
                }
                () = &mut revoked => return,
                received = socket.recv() => match received {
                    Some(Ok(Message::Text(text))) => match serde_json::from_str(&text) {
                        Ok(FromRelay::Call { id, tool, args }) => {
                            let (app, caller) = (&app, &caller);
                            let (hub, browser) = (app.hub.clone(), app.browser.clone());
                            let mut context = Context::new(hub, browser, key.clone(), Some(MAX_HUMAN_WAIT));
                            context.client_leaving = client_leaving.clone();
                            let (call, stop) =
                                abortable(async move { run_tool(app, caller, None, context, &tool, args).await });
                            running.insert(id, stop);
                            calls.push(call.map(move |ended| (id, ended)));
                        }
                        Ok(FromRelay::Hurry) => client_leaving.cancel(),
                        Ok(FromRelay::Abandon { id }) => running.get(&id).into_iter().for_each(|stop| stop.abort()),
                        Err(_) => return,
                    },
                    Some(Ok(_)) => {}
                    Some(Err(_)) | None => return,
                },
                ring = rings.next() => match ring {
                    Some(message_id) => break frame(&ToRelay::Ring(message_id)),
                    None => return,
                },
                _ = pings.tick() => break Message::Ping(Default::default()),
            }
        };
    }
}
