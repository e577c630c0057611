//! One WebSocket to the bridge, with the calls that are on their way over it.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use anyhow::Context;
use futures_util::{SinkExt, StreamExt};
use reqwest::{RequestBuilder, Upgraded, header};
use serde_json::Value;
use tokio::{
    sync::{mpsc, oneshot},
    time::timeout,
};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Message, Utf8Bytes,
        handshake::client::generate_key,
        protocol::{Role, WebSocketConfig},
    },
};
use tokio_util::sync::CancellationToken;

use crate::{
    limits,
    protocol::{FromRelay, Output, ToRelay},
    text::advice,
};

/// The bridge pings every 15 s, so a socket that is silent for this long is dead.
const MAX_SILENCE: Duration = Duration::from_secs(60);

/// A call as it is sent. It may be offered to one socket after another.
pub struct Call {
    id: u64,
    frame: Utf8Bytes,
}

impl Call {
    pub fn new(tool: &str, args: Value) -> anyhow::Result<Self> {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        let id = LAST_ID.fetch_add(1, Ordering::Relaxed);
        let frame = serde_json::to_string(&FromRelay::Call { id, tool: tool.into(), args })?;
        anyhow::ensure!(frame.len() <= limits::BODY_BYTES, "A request may have at most 16 MiB. Send less at a time.");
        Ok(Self { id, frame: frame.into() })
    }
}

pub enum CallOutcome {
    Done(Output),
    /// The socket closed before the call left.
    Unsent,
    /// The socket closed after the call left, so it may have run.
    Lost,
}

/// What a caller asks the socket's writing loop to do.
enum Command {
    Call(u64, Utf8Bytes, oneshot::Sender<CallOutcome>),
    StopWaitingForHuman,
    Abandon(u64),
}

#[derive(Clone)]
pub struct RelaySocket {
    commands: mpsc::UnboundedSender<Command>,
}

/// What the bridge says unasked.
pub enum SocketEvent {
    Attached { key: String, socket: RelaySocket },
    Unread { message_id: String },
}

impl RelaySocket {
    /// Dropping the future ends the call in the bridge too. Once `client_leaving` fires, the bridge stops waiting
    /// for the human.
    pub async fn call(&self, call: &Call, client_leaving: &CancellationToken) -> CallOutcome {
        struct AbandonOnDrop<'a> {
            socket: &'a RelaySocket,
            unanswered_id: Option<u64>,
        }
        impl Drop for AbandonOnDrop<'_> {
            fn drop(&mut self) {
                if let Some(id) = self.unanswered_id {
                    let _ = self.socket.commands.send(Command::Abandon(id));
                }
            }
        }
        let (answer, mut answered) = oneshot::channel();
        let _ = self.commands.send(Command::Call(call.id, call.frame.clone(), answer));
        let mut abandon = AbandonOnDrop { socket: self, unanswered_id: Some(call.id) };
        let outcome = tokio::select! {
            outcome = &mut answered => outcome,
            () = client_leaving.cancelled() => {
                let _ = self.commands.send(Command::StopWaitingForHuman);
                answered.await
            }
        };
        abandon.unanswered_id = None;
        outcome.unwrap_or(CallOutcome::Unsent)
    }

    /// Returns when the socket closes.
    pub async fn run(request: RequestBuilder, mut on_event: impl FnMut(SocketEvent)) -> anyhow::Result<()> {
        let (mut sink, mut incoming) = connect(request).await?.split();
        let (commands, mut queued_commands) = mpsc::unbounded_channel();
        let sent = parking_lot::Mutex::new(HashMap::<u64, oneshot::Sender<CallOutcome>>::new());
        let read = async {
            while let Ok(Some(Ok(message))) = timeout(MAX_SILENCE, incoming.next()).await {
                let Message::Text(text) = message else { continue };
                match serde_json::from_str(&text)
                    .context(advice("The bridge is of another version", "Run `aiti stop`"))?
                {
                    ToRelay::Attached(key) => {
                        on_event(SocketEvent::Attached { key, socket: RelaySocket { commands: commands.clone() } })
                    }
                    ToRelay::Ring(message_id) => on_event(SocketEvent::Unread { message_id }),
                    ToRelay::Done { id, output } => {
                        let _ = sent.lock().remove(&id).map(|answer| answer.send(CallOutcome::Done(output)));
                    }
                }
            }
            Ok(())
        };
        let write = async {
            while let Some(command) = queued_commands.recv().await {
                let frame = match command {
                    Command::Call(id, frame, answer) => {
                        sent.lock().insert(id, answer);
                        frame
                    }
                    Command::StopWaitingForHuman => serde_json::to_string(&FromRelay::Hurry)?.into(),
                    Command::Abandon(id) => {
                        sent.lock().remove(&id);
                        serde_json::to_string(&FromRelay::Abandon { id })?.into()
                    }
                };
                if sink.send(Message::Text(frame)).await.is_err() {
                    break;
                }
            }
            Ok(())
        };
        // Reading first, so that no call goes into a socket that is known to be closed.
        let ended = tokio::select! { biased; ended = read => ended, ended = write => ended };
        for answer in sent.into_inner().into_values() {
            let _ = answer.send(CallOutcome::Lost);
        }
        ended
    }
}

async fn connect(request: RequestBuilder) -> anyhow::Result<WebSocketStream<Upgraded>> {
    let request = request
        .header(header::CONNECTION, "upgrade")
        .header(header::UPGRADE, "websocket")
        .header(header::SEC_WEBSOCKET_VERSION, "13")
        .header(header::SEC_WEBSOCKET_KEY, generate_key());
    let upgraded = super::accepted(request).await?.upgrade().await.map_err(reqwest::Error::without_url);
    // The default buffer is cleared whole for each read. A result has no limit here, as the bridge has set its own.
    let config = WebSocketConfig::default().read_buffer_size(16 << 10).max_message_size(None).max_frame_size(None);
    Ok(WebSocketStream::from_raw_socket(
        upgraded.context("The bridge opened no WebSocket")?,
        Role::Client,
        Some(config),
    )
    .await)
}
