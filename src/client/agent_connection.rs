//! An agent's connection to the bridge. It holds the agent's slot, and reconnects when the bridge restarts.

use std::{sync::Arc, time::Duration};

use anyhow::{anyhow, bail};
use reqwest::Method;
use serde_json::Value;
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;

use super::{
    Bridge, BridgeLocator,
    relay_socket::{Call, CallOutcome, RelaySocket, SocketEvent},
};
use crate::protocol::{DOCTOR_CLIENT, Output};

const RECONNECT_INTERVAL: Duration = Duration::from_millis(500);
const LOST: &str =
    "The bridge went away during the call, so its result is unknown. Check the page before you repeat an action.";
const SUSPENDED: &str =
    "This call may have run, or may run when the bridge resumes. Its result is unknown, and is not approval.";
const LOST_QUESTION: &str = "The bridge went away during the call; that is not approval. A question stays open: check \
    aiti_inbox for its answer, else ask it again to go on waiting.";
const LOST_INBOX: &str = "The bridge went away during the call. No message is lost: call aiti_inbox again, with the same ack if you gave one.";

#[derive(Clone)]
enum State {
    Connecting,
    Connected(RelaySocket),
    /// No bridge is running. The text says why, if starting one was tried and failed.
    Disconnected(Option<String>),
}

pub struct AgentConnection {
    locator: BridgeLocator,
    state: watch::Sender<State>,
    /// Tells the reconnector that a call waits, so that it may start a bridge.
    call_waiting: Arc<Notify>,
}

/// The background task that keeps the socket open.
struct Reconnector<OnUnread> {
    locator: BridgeLocator,
    client: String,
    project: Option<String>,
    /// The agent's key on the last socket, so that it gets the same slot and inbox again.
    previous_key: Option<String>,
    state: watch::Sender<State>,
    on_unread: OnUnread,
}

impl<OnUnread: Fn(String)> Reconnector<OnUnread> {
    /// Returns when the socket closes.
    async fn stay_connected(&mut self, bridge: Bridge) -> anyhow::Result<()> {
        // The doctor's probe and an agent that aiti started leave the cockpit's messages to the user's own agents.
        let aside = (self.client == DOCTOR_CLIENT || crate::agents::is_under_started_agent()).to_string();
        let device = sysinfo::System::host_name().ok();
        let query = [
            ("client", Some(&self.client)),
            ("project", self.project.as_ref()),
            ("device", device.as_ref()),
            ("had", self.previous_key.as_ref()),
            ("aside", Some(&aside)),
        ];
        let query: Vec<_> = query.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        let request = bridge.agent(Method::GET, "/bridge/agent/attach").query(&query);
        RelaySocket::run(request, |notice| match notice {
            SocketEvent::Attached { key, socket } => {
                self.previous_key = Some(key);
                self.state.send_replace(State::Connected(socket));
            }
            SocketEvent::Unread { message_id } => (self.on_unread)(message_id),
        })
        .await
    }

    /// A bridge is started only at first and for a call, so that `aiti stop` is not undone by an idle agent.
    async fn run(mut self, call_waiting: Arc<Notify>) {
        let mut may_start = true;
        loop {
            let found =
                if may_start { self.locator.join_or_start().await.map(Some) } else { self.locator.find().await };
            let ended = match found {
                Ok(Some(bridge)) => self.stay_connected(bridge).await,
                other => other.map(drop),
            };
            let failure = ended.err().filter(|_| may_start).map(|error| format!("{error:#}"));
            self.state.send_replace(State::Disconnected(failure));
            may_start = tokio::time::timeout(RECONNECT_INTERVAL, call_waiting.notified()).await.is_ok();
        }
    }
}

impl AgentConnection {
    /// `on_unread` gets the id of each undelivered message.
    pub fn start(
        locator: BridgeLocator,
        client: String,
        project: Option<String>,
        on_unread: impl Fn(String) + Send + Sync + 'static,
    ) -> Self {
        let (state, call_waiting) = (watch::Sender::new(State::Connecting), Arc::new(Notify::new()));
        tokio::spawn(
            Reconnector {
                locator: locator.clone(),
                client,
                project,
                previous_key: None,
                state: state.clone(),
                on_unread,
            }
            .run(call_waiting.clone()),
        );
        Self { locator, state, call_waiting }
    }

    /// Waits for an open socket, and has a bridge started if none runs.
    pub async fn socket(&self) -> anyhow::Result<RelaySocket> {
        let (mut state, mut tried_since_asked) = (self.state.subscribe(), false);
        loop {
            match &*state.borrow_and_update() {
                State::Connected(socket) => return Ok(socket.clone()),
                State::Disconnected(Some(failure)) if tried_since_asked => return Err(anyhow!("{failure}")),
                State::Disconnected(_) => self.call_waiting.notify_one(),
                State::Connecting => {}
            }
            state.changed().await?;
            tried_since_asked = true;
        }
    }

    /// A call that never reached the bridge is sent again; one that may have is not.
    pub async fn call(&self, tool: &str, args: Value, client_leaving: &CancellationToken) -> anyhow::Result<Output> {
        let call = Call::new(tool, args)?;
        loop {
            let socket = self.socket().await?;
            let outcome = tokio::select! {
                outcome = socket.call(&call, client_leaving) => outcome,
                suspended = self.locator.suspension() => bail!("{suspended} {SUSPENDED}"),
            };
            match outcome {
                CallOutcome::Done(output) => return Ok(output),
                CallOutcome::Unsent => {}
                CallOutcome::Lost if tool.starts_with("user_") => bail!(LOST_QUESTION),
                CallOutcome::Lost if tool == "aiti_inbox" => bail!(LOST_INBOX),
                CallOutcome::Lost => bail!(LOST),
            }
        }
    }
}
