//! An agent's lasting tie to the bridge: it holds the agent's slot, and comes back when the bridge does.

use std::{sync::Arc, time::Duration};

use anyhow::{anyhow, bail};
use reqwest::Method;
use serde_json::Value;
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;

use super::{
    Bridge, Place,
    line::{Call, Line, Notice, Outcome},
};
use crate::protocol::Output;

const RETRY: Duration = Duration::from_millis(500);
const LOST: &str =
    "The bridge went away during the call, so its result is unknown. Check the page before you repeat an action.";
const SUSPENDED: &str =
    "This call may have run, or may run when the bridge resumes. Its result is unknown, and is not approval.";
const LOST_QUESTION: &str = "The bridge went away during the call; that is not approval. A question stays open: check \
    aiti_inbox for its answer, else ask it again to go on waiting.";
const LOST_INBOX: &str = "The bridge went away during the call. No message is lost: call aiti_inbox again, with the same ack if you gave one.";

#[derive(Clone)]
enum Tie {
    Joining,
    Joined(Line),
    /// No bridge is running, and why none could be started.
    Apart(Option<String>),
}

pub struct Attachment {
    place: Place,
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

impl<Ring: Fn(String)> Keeper<Ring> {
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
        let request = bridge.agent(Method::GET, "/bridge/agent/attach").query(&query);
        Line::run(request, |notice| match notice {
            Notice::Attached { key, line } => {
                self.key = Some(key);
                self.tie.send_replace(Tie::Joined(line));
            }
            Notice::Ring { message_id } => (self.ring)(message_id),
        })
        .await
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
    /// `ring` gets the id of each undelivered message.
    pub fn start(
        place: Place,
        client: String,
        project: Option<String>,
        ring: impl Fn(String) + Send + Sync + 'static,
    ) -> Self {
        let (tie, wanted) = (watch::Sender::new(Tie::Joining), Arc::new(Notify::new()));
        tokio::spawn(
            Keeper { place: place.clone(), client, project, key: None, tie: tie.clone(), ring }.keep(wanted.clone()),
        );
        Self { place, tie, wanted }
    }

    pub async fn joined(&self) -> anyhow::Result<Line> {
        let (mut tie, mut fresh) = (self.tie.subscribe(), false);
        loop {
            match &*tie.borrow_and_update() {
                Tie::Joined(line) => return Ok(line.clone()),
                Tie::Apart(Some(failure)) if fresh => return Err(anyhow!("{failure}")),
                Tie::Apart(_) => self.wanted.notify_one(),
                Tie::Joining => {}
            }
            tie.changed().await?;
            fresh = true;
        }
    }

    /// A call that never reached the bridge is sent again; one that may have is not.
    pub async fn call(&self, tool: &str, args: Value, leaving: &CancellationToken) -> anyhow::Result<Output> {
        let call = Call::new(tool, args)?;
        loop {
            let line = self.joined().await?;
            let outcome = tokio::select! {
                outcome = line.call(&call, leaving) => outcome,
                suspended = self.place.suspension() => bail!("{suspended} {SUSPENDED}"),
            };
            match outcome {
                Outcome::Done(output) => return Ok(output),
                Outcome::Unsent => {}
                Outcome::Lost if tool.starts_with("user_") => bail!(LOST_QUESTION),
                Outcome::Lost if tool == "aiti_inbox" => bail!(LOST_INBOX),
                Outcome::Lost => bail!(LOST),
            }
        }
    }
}
