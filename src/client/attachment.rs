//! An agent's lasting tie to the bridge: it holds the agent's slot, and comes back when the bridge does.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, anyhow};
use eventsource_stream::Eventsource;
use futures_util::StreamExt;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::sync::{Notify, watch};

use super::{Bridge, Place};

const RETRY: Duration = Duration::from_millis(500);
/// The bridge pings every 15 s.
const SILENCE: Duration = Duration::from_secs(60);
const LOST: &str =
    "The bridge went away during the call, so its result is unknown. Check the page before you repeat an action.";
const LOST_QUESTION: &str = "The bridge went away during the call; that is not approval. A question stays open: check \
    aiti_inbox for its answer, else ask it again to go on waiting.";

#[derive(Clone)]
enum Tie {
    Joining,
    Joined(Arc<(Bridge, String)>),
    /// No bridge is running, and why none could be started.
    Apart(Option<String>),
}

pub struct Attachment {
    tie: watch::Sender<Tie>,
    wanted: Arc<Notify>,
}

struct Keeper<Ring> {
    place: Place,
    client: String,
    project: Option<String>,
    key: Option<String>,
    tie: watch::Sender<Tie>,
    ring: Ring,
}

impl<Ring: Fn(&Value)> Keeper<Ring> {
    async fn hold(&mut self, bridge: Bridge) -> anyhow::Result<()> {
        // The doctor's probe and a task's agent leave the cockpit's messages to the user's own agents.
        let aside = (self.client == "aiti-doctor" || std::env::var_os("AITI_TASK_ID").is_some()).to_string();
        let device = sysinfo::System::host_name().ok();
        let query = [
            ("client", Some(&self.client)),
            ("project", self.project.as_ref()),
            ("device", device.as_ref()),
            ("had", self.key.as_ref()),
            ("aside", Some(&aside)),
        ];
        let query: Vec<_> = query.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        let response = super::accepted(bridge.agent(Method::GET, "/bridge/agent/attach").query(&query)).await?;
        let chunks = futures_util::stream::unfold(response, |mut response| async {
            let chunk = tokio::time::timeout(SILENCE, response.chunk()).await.ok()?.transpose()?;
            Some((chunk, response))
        });
        let mut events = std::pin::pin!(chunks.eventsource());
        while let Some(Ok(event)) = events.next().await {
            let event: Value = serde_json::from_str(&event.data)?;
            match event["agentKey"].as_str() {
                Some(key) => {
                    self.key = Some(key.into());
                    self.tie.send_replace(Tie::Joined(Arc::new((bridge.clone(), key.into()))));
                }
                None => (self.ring)(&event),
            }
        }
        Ok(())
    }

    /// It starts a bridge only at first and for a call, so that `aiti stop` is not undone by an idle agent.
    async fn keep(mut self, wanted: Arc<Notify>) {
        let mut may_start = true;
        loop {
            let found = if may_start { self.place.join_or_start().await.map(Some) } else { self.place.find().await };
            let held = match found {
                Ok(Some(bridge)) => self.hold(bridge).await,
                other => other.map(drop),
            };
            let failure = held.err().filter(|_| may_start).map(|error| format!("{error:#}"));
            self.tie.send_replace(Tie::Apart(failure));
            may_start = tokio::time::timeout(RETRY, wanted.notified()).await.is_ok();
        }
    }
}

impl Attachment {
    /// `ring` hears of each undelivered message.
    pub fn start(
        place: Place,
        client: String,
        project: Option<String>,
        ring: impl Fn(&Value) + Send + Sync + 'static,
    ) -> Self {
        let (tie, wanted) = (watch::Sender::new(Tie::Joining), Arc::new(Notify::new()));
        tokio::spawn(Keeper { place, client, project, key: None, tie: tie.clone(), ring }.keep(wanted.clone()));
        Self { tie, wanted }
    }

    pub async fn joined(&self) -> anyhow::Result<Arc<(Bridge, String)>> {
        let (mut tie, mut fresh) = (self.tie.subscribe(), false);
        loop {
            match &*tie.borrow_and_update() {
                Tie::Joined(joined) => return Ok(joined.clone()),
                Tie::Apart(Some(failure)) if fresh => return Err(anyhow!("{failure}")),
                Tie::Apart(_) => self.wanted.notify_one(),
                Tie::Joining => {}
            }
            tie.changed().await?;
            fresh = true;
        }
    }

    /// A call that never reached the bridge is sent again; one that may have is not.
    pub async fn call(&self, tool: &str, args: Value, patience: Duration) -> anyhow::Result<Value> {
        let mut body = json!({ "tool": tool, "args": args, "maxWaitSeconds": patience.as_secs(), "imagePart": true });
        loop {
            let mut tie = self.tie.subscribe();
            let (bridge, key) = &*self.joined().await?;
            body["agentKey"] = json!(key);
            let bytes = serde_json::to_vec(&body)?;
            anyhow::ensure!(
                bytes.len() <= crate::limits::BODY_BYTES,
                "A request may have at most 16 MiB. Send less at a time."
            );
            let error = match super::json(bridge.agent(Method::POST, "/bridge/agent/tools/call").body(bytes)).await {
                Ok(answer) => return Ok(answer),
                Err(error) => error,
            };
            match error.downcast_ref::<reqwest::Error>() {
                Some(cause) if cause.is_connect() => {
                    tokio::time::timeout(Duration::from_secs(5), tie.changed())
                        .await
                        .context("The bridge takes no connections. Run `aiti doctor`.")??;
                }
                Some(_) if tool.starts_with("user_") => return Err(anyhow!(LOST_QUESTION)),
                Some(_) => return Err(anyhow!(LOST)),
                None => return Err(error),
            }
        }
    }
}
