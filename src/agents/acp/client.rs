//! A client of ACP version 1 over a pair of streams. It decides nothing itself, and offers the agent neither files nor
//! terminals.

use std::{io, path::Path, sync::Arc};

use agent_client_protocol::{
    Agent, Client, Error, Lines, UntypedMessage, is_incoming_transport_closed, on_receive_notification,
    on_receive_request,
    schema::ProtocolVersion,
    v1::{
        ConnectionTo, Responder,
        schema::{Implementation, InitializeRequest, InitializeResponse},
    },
};
use futures_util::SinkExt;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::oneshot,
};
use tokio_util::{
    codec::{FramedWrite, LinesCodec},
    sync::{CancellationToken, DropGuard},
};

use super::{
    Event,
    event::EventSender,
    failures::Blame,
    incoming::Incoming,
    lines::{self, OtherOutput},
};
use crate::{
    VERSION,
    protocol::{AgentSetting, SettingCategory, StopReason},
};

#[derive(Debug, Clone)]
pub enum PromptPart {
    Text(String),
    Image { mime_type: String, base64: String },
}

/// What opens a session, as the protocol spells it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionSetup<'a> {
    pub cwd: &'a Path,
    pub mcp_servers: Vec<Value>,
    #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
    pub meta: Option<Value>,
}

/// Carries one session. It closes when the last clone is dropped.
#[derive(Clone)]
pub struct Connection {
    agent: ConnectionTo<Agent>,
    incoming: Arc<Mutex<Incoming>>,
    closed: CancellationToken,
    _close_on_drop: Arc<DropGuard>,
}

pub struct Session {
    connection: Connection,
    pub id: String,
}

impl Connection {
    pub async fn open(
        to_agent: impl AsyncWrite + Send + 'static,
        from_agent: impl AsyncRead + Send + Unpin + 'static,
        events: EventSender,
        other_output: Arc<OtherOutput>,
    ) -> Result<Self, Error> {
        let outgoing = SinkExt::<String>::sink_map_err(FramedWrite::new(to_agent, LinesCodec::new()), io::Error::other);
        let transport = Lines::new(outgoing, lines::messages(from_agent, other_output));
        let (incoming, closed) = (Arc::new(Mutex::new(Incoming::new(events))), CancellationToken::new());
        let (for_updates, for_requests, for_end) = (incoming.clone(), incoming.clone(), incoming.clone());
        let ((hand_over, handed_over), ended) = (oneshot::channel(), closed.clone());
        let running = Client
            .v1()
            .on_receive_notification(
                async move |message: UntypedMessage, _| {
                    if message.method == "session/update" {
                        for_updates.lock().take_update(&message.params["update"]);
                    }
                    Ok(())
                },
                on_receive_notification!(),
            )
            .on_receive_request(
                async move |message: UntypedMessage, responder: Responder, _| {
                    if message.method != "session/request_permission" {
                        return responder.respond_with_error(Error::method_not_found());
                    }
                    for_requests.lock().take_permission_request(&message.params, responder);
                    Ok(())
                },
                on_receive_request!(),
            )
            .connect_with(transport, async move |agent: ConnectionTo<Agent>| {
                let _ = hand_over.send(agent.clone());
                agent.incoming_closed().await;
                Ok(())
            });
        tokio::spawn(async move {
            ended.run_until_cancelled(running).await;
            for_end.lock().end_turn();
            ended.cancel();
        });
        let _close_on_drop = Arc::new(closed.clone().drop_guard());
        Ok(Self { agent: handed_over.await.map_err(Error::into_internal_error)?, incoming, closed, _close_on_drop })
    }

    /// Resolves when the agent's output has ended, and all of it has become events.
    pub async fn closed(&self) {
        self.closed.cancelled().await;
    }

    pub async fn greet(&self) -> Result<InitializeResponse, Error> {
        let greeting = InitializeRequest::new(ProtocolVersion::V1).client_info(Implementation::new("aiti", VERSION));
        self.agent.send_request(greeting).block_task().await
    }

    pub async fn new_session(&self, setup: &SessionSetup<'_>) -> Result<Session, Error> {
        let opened = self.open_session("session/new", serde_json::to_value(setup)?).await?;
        Ok(Session { connection: self.clone(), id: String::deserialize(&opened["sessionId"])? })
    }

    pub async fn resume_session(&self, id: &str, setup: &SessionSetup<'_>) -> Result<Session, Error> {
        self.reopen_session("session/resume", id, setup).await
    }

    pub async fn load_session(&self, id: &str, setup: &SessionSetup<'_>) -> Result<Session, Error> {
        self.reopen_session("session/load", id, setup).await
    }

    async fn reopen_session(&self, method: &str, id: &str, setup: &SessionSetup<'_>) -> Result<Session, Error> {
        let mut params = serde_json::to_value(setup)?;
        params["sessionId"] = id.into();
        // Until the next prompt, since some agents answer first and replay afterwards.
        self.incoming.lock().is_replaying = true;
        self.open_session(method, params).await?;
        Ok(Session { connection: self.clone(), id: id.into() })
    }

    async fn open_session(&self, method: &str, params: Value) -> Result<Value, Error> {
        self.change_settings(method, params, Incoming::take_opened_session).await
    }

    /// `note` runs before the agent's next message is read, which may change the settings again.
    async fn change_settings(
        &self,
        method: &str,
        params: Value,
        note: impl FnOnce(&mut Incoming, &Value) + Send + 'static,
    ) -> Result<Value, Error> {
        let ((tell, told), incoming) = (oneshot::channel(), self.incoming.clone());
        self.agent.prepare_request(UntypedMessage::new(method, params)?).on_receiving_result(move |answer| {
            if let Ok(answer) = &answer {
                let mut incoming = incoming.lock();
                note(&mut incoming, answer);
                incoming.send_settings();
            }
            let _ = tell.send(answer);
            std::future::ready(Ok(()))
        })?;
        told.await.map_err(Error::into_internal_error)?
    }

    /// Whether an error comes from the agent's end, and is no answer of its own.
    pub fn is_lost(&self, error: &Error) -> bool {
        is_incoming_transport_closed(error) || self.closed.is_cancelled() || self.agent.termination().is_some()
    }
}

impl Session {
    pub fn settings(&self) -> Vec<AgentSetting> {
        self.connection.incoming.lock().settings.list()
    }

    pub fn setting(&self, category: SettingCategory) -> Option<AgentSetting> {
        self.connection.incoming.lock().settings.of_category(category)
    }

    pub async fn change_setting(&self, id: &str, value: &str) -> Result<(), Error> {
        let (method, mut params) = self.connection.incoming.lock().settings.request_to_change(id, value);
        params["sessionId"] = self.id.as_str().into();
        let (id, value) = (id.to_owned(), value.to_owned());
        let note = move |Incoming { settings, .. }: &mut Incoming, answer: &Value| {
            settings.note_value(&id, &value);
            settings.replace_options(answer);
        };
        self.connection.change_settings(method, params, note).await.map(drop)
    }

    /// The turn ends with `Event::TurnEnded`, unless the connection closes first.
    pub fn prompt(&self, parts: Vec<PromptPart>, blame: Blame) {
        let blocks = parts.into_iter().map(|part| match part {
            PromptPart::Text(text) => json!({ "type": "text", "text": text }),
            PromptPart::Image { mime_type, base64 } => {
                json!({ "type": "image", "mimeType": mime_type, "data": base64 })
            }
        });
        let params = json!({ "sessionId": self.id, "prompt": blocks.collect::<Vec<_>>() });
        let incoming = self.connection.incoming.clone();
        incoming.lock().begin_turn();
        let request = self.connection.agent.prepare_request(UntypedMessage { method: "session/prompt".into(), params });
        let _ = request.on_receiving_result(move |answer| {
            let mut incoming = incoming.lock();
            let turn = incoming.end_turn();
            match answer.map(|answer| StopReason::deserialize(&answer["stopReason"]).or(Err(answer))) {
                Err(error) if is_incoming_transport_closed(&error) => {}
                Err(error) => incoming.send(Event::TurnEnded(Err(blame.for_error(&error)))),
                Ok(Err(answer)) => incoming.send(Event::TurnEnded(Err(blame.for_unknown_ending(&answer.to_string())))),
                Ok(Ok(StopReason::EndTurn)) if turn.has_model_error => {
                    incoming.send(Event::TurnEnded(Err(blame.for_model_error(&turn.last_words))));
                }
                Ok(Ok(reason)) => incoming.send(Event::TurnEnded(Ok(reason))),
            }
            std::future::ready(Ok(()))
        });
    }

    pub fn cancel(&self) {
        let notice = UntypedMessage { method: "session/cancel".into(), params: json!({ "sessionId": self.id }) };
        let _ = self.connection.agent.send_notification(notice);
        self.connection.incoming.lock().cancel_turn();
    }
}

#[cfg(test)]
mod tests;
