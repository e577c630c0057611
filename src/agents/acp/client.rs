//! A client of ACP version 1 over a pair of streams. It knows no particular agent, and decides nothing itself.

use std::{io, path::Path};

use agent_client_protocol::{
    Agent, Client, Lines, UntypedMessage, on_receive_notification, on_receive_request,
    schema::ProtocolVersion,
    v1::{
        ConnectionTo,
        schema::{
            ContentBlock, Implementation, InitializeRequest, NewSessionRequest, NewSessionResponse,
            PermissionOptionKind, PromptRequest, RequestPermissionOutcome, RequestPermissionRequest,
            RequestPermissionResponse, SelectedPermissionOutcome, SetSessionConfigOptionRequest, SetSessionModeRequest,
            StopReason, TextContent,
        },
    },
};
use anyhow::Context;
use futures_util::{SinkExt, TryStreamExt};
use serde_json::{Map, Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec};

use crate::{VERSION, agents::events::text, limits, text::mended_json};

/// A `session/update`. Calls stay JSON, since agents add kinds and fields that the protocol's crate does not know.
pub enum Update<'a> {
    /// A piece of the agent's message.
    Text(&'a str),
    CallStarted(&'a Value),
    /// Only the fields that changed.
    CallChanged(&'a Value),
    Other(&'a Value),
}

/// Hears what the agent sends. The agent's later messages wait until a method has returned.
pub trait Listener: Sync {
    fn update(&self, update: Update);
    /// Whether the call may run. Without `can_allow_once`, a yes also holds for later calls, which are then not asked.
    fn permits(&self, call: &Value, can_allow_once: bool) -> impl Future<Output = bool> + Send;
}

pub struct Connection {
    agent: ConnectionTo<Agent>,
    /// What the agent calls itself, if it says.
    pub agent_name: Option<String>,
}

pub struct Session {
    agent: ConnectionTo<Agent>,
    opened: NewSessionResponse,
}

/// Greets the agent, and keeps the connection for as long as `talk` runs.
pub async fn connect<T>(
    to_agent: impl AsyncWrite + Send + 'static,
    from_agent: impl AsyncRead + Send + 'static,
    listener: &impl Listener,
    talk: impl AsyncFnOnce(Connection) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let outgoing = SinkExt::<String>::sink_map_err(FramedWrite::new(to_agent, LinesCodec::new()), io::Error::other);
    let incoming =
        FramedRead::new(from_agent, LinesCodec::new_with_max_length(limits::BODY_BYTES)).map_err(io::Error::other);
    // Launchers and shims print a banner now and then.
    let incoming = incoming.try_filter(|line| std::future::ready(line.trim_start().starts_with('{')));
    let incoming = incoming.map_ok(|line| String::from_utf8_lossy(&mended_json(line.as_bytes())).into_owned());
    Client
        .v1()
        .on_receive_notification(
            async |notification: UntypedMessage, _| {
                listener.update(Update::read(&notification.params["update"]));
                Ok(())
            },
            on_receive_notification!(),
        )
        .on_receive_request(
            async |request: RequestPermissionRequest, responder, _| {
                responder.respond(RequestPermissionResponse::new(decide(listener, &request).await))
            },
            on_receive_request!(),
        )
        .connect_with(Lines::new(outgoing, incoming), async |agent: ConnectionTo<Agent>| {
            let greeting =
                InitializeRequest::new(ProtocolVersion::V1).client_info(Implementation::new("aiti", VERSION));
            let agent_name = agent.send_request(greeting).block_task().await?.agent_info.map(|agent| agent.name);
            Ok(talk(Connection { agent, agent_name }).await)
        })
        .await?
}

async fn decide(listener: &impl Listener, request: &RequestPermissionRequest) -> RequestPermissionOutcome {
    use PermissionOptionKind::{AllowAlways, AllowOnce, RejectAlways, RejectOnce};
    let option_of = |kind| request.options.iter().find(|option| option.kind == kind);
    let is_permitted = listener.permits(&json!(request.tool_call), option_of(AllowOnce).is_some()).await;
    let kinds = if is_permitted { [AllowOnce, AllowAlways] } else { [RejectOnce, RejectAlways] };
    kinds.into_iter().find_map(option_of).map_or(RequestPermissionOutcome::Cancelled, |option| {
        RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id.clone()))
    })
}

impl<'a> Update<'a> {
    fn read(update: &'a Value) -> Self {
        match text(&update["sessionUpdate"]) {
            "agent_message_chunk" => Self::Text(text(&update["content"]["text"])),
            "tool_call" => Self::CallStarted(update),
            "tool_call_update" => Self::CallChanged(update),
            _ => Self::Other(update),
        }
    }
}

impl Connection {
    pub async fn new_session(&self, folder: &Path, meta: Option<Map<String, Value>>) -> anyhow::Result<Session> {
        let opened = self.agent.send_request(NewSessionRequest::new(folder).meta(meta)).block_task().await?;
        Ok(Session { agent: self.agent.clone(), opened })
    }
}

impl Session {
    pub fn id(&self) -> String {
        self.opened.session_id.to_string()
    }

    /// Does nothing if the agent has no modes, or opened the session in this one.
    pub async fn set_first_mode(&self, mode: &'static str) -> anyhow::Result<()> {
        if self.opened.modes.as_ref().is_some_and(|modes| json!(modes.current_mode_id) != mode) {
            self.agent.send_request(SetSessionModeRequest::new(self.id(), mode)).block_task().await?;
        }
        Ok(())
    }

    pub async fn set_model(&self, model: &str) -> anyhow::Result<()> {
        let mut options = self.opened.config_options.iter().flatten();
        let option = options.find(|option| json!(option.category) == "model" || json!(option.id) == "model");
        let option = option.context("it offers no choice of model. Leave out --model, and set it in the agent")?;
        self.agent
            .send_request(SetSessionConfigOptionRequest::new(self.id(), option.id.clone(), model))
            .block_task()
            .await?;
        Ok(())
    }

    /// Returns when the agent's turn is over.
    pub async fn prompt(&self, prompt: String) -> anyhow::Result<StopReason> {
        let request = PromptRequest::new(self.id(), vec![ContentBlock::Text(TextContent::new(prompt))]);
        Ok(self.agent.send_request(request).block_task().await?.stop_reason)
    }
}

#[cfg(test)]
mod tests;
