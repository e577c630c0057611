//! One agent's state: its [`Standing`], which it declares and which outlives the bridge, and its [`Presence`], which
//! follows from its connections and the clock.

use serde::{Deserialize, Serialize};
use tokio::sync::{broadcast, watch};

use crate::{
    project::Project,
    protocol::{AgentKind, AgentView, compat},
    time::now_ms,
};

const PRESENT_MS: i64 = 10 * 60_000;
/// An agent that listens by waiting calls again within moments.
const BETWEEN_WAITS_MS: i64 = 10_000;
const LISTED_MS: i64 = 60 * 60_000;

/// Whether an agent takes messages. Registering, or reading the inbox, leads from any standing to `Registered`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredStanding", into = "StoredStanding")]
pub enum Standing {
    /// Known only by its key, as when a message is addressed to it.
    #[default]
    Unregistered,
    /// It has called tools, and has never registered or asked for its messages. It may be a single `aiti call`.
    CallsOnly,
    Registered,
    /// It said goodbye, or connected only to call tools for a task or a probe.
    Unlisted {
        was_calls_only: bool,
    },
}

impl Standing {
    pub fn takes_messages(self) -> bool {
        matches!(self, Self::CallsOnly | Self::Registered)
    }

    /// Whether it may never read its inbox, so that another agent may take its messages over.
    pub fn calls_only(self) -> bool {
        matches!(self, Self::CallsOnly | Self::Unlisted { was_calls_only: true })
    }

    pub fn after_tool_call(self) -> Self {
        if self == Self::Unregistered || self.calls_only() { Self::CallsOnly } else { Self::Registered }
    }

    pub fn unlisted(self) -> Self {
        Self::Unlisted { was_calls_only: self.calls_only() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Presence {
    /// It holds a connection.
    Connected,
    /// It works without a connection, and called lately.
    Calling,
    /// Its stream dropped lately, and a stream's client reconnects.
    Returning,
    Away,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ConnectionKind {
    /// `aiti mcp` holds its slot.
    Slot,
    /// A stream that delivers messages.
    Stream,
    /// A waiting `aiti_inbox`.
    Wait,
}

/// What is stored about an agent. Its serialized names are the database's; clients get an [`AgentView`].
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AgentRecord {
    pub name: Option<String>,
    pub cwd: Option<String>,
    pub device: Option<String>,
    pub source: Option<String>,
    pub bound_page: Option<String>,
    pub last_page: Option<String>,
    /// Another project, a page of which it asked for by id.
    pub visited_project: Option<Project>,
    /// The project of the latest message that it was handed while it had no folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handed_project: Option<Project>,
    pub sub_events: Vec<String>,
    #[serde(flatten)]
    pub standing: Standing,
    #[serde(rename = "task", with = "stored_kind")]
    pub kind: AgentKind,
    /// The slot or stream that it held last, unless it has called without one since.
    #[serde(rename = "link")]
    pub last_connection: Option<ConnectionKind>,
    pub last_seen: i64,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct StoredStanding {
    registered: bool,
    calls_only: bool,
    left: bool,
}

impl From<Standing> for StoredStanding {
    fn from(standing: Standing) -> Self {
        let left = matches!(standing, Standing::Unlisted { .. });
        Self { registered: standing.takes_messages(), calls_only: standing.calls_only(), left }
    }
}

impl From<StoredStanding> for Standing {
    fn from(stored: StoredStanding) -> Self {
        match stored {
            StoredStanding { left: true, calls_only, .. } => Self::Unlisted { was_calls_only: calls_only },
            StoredStanding { registered: false, .. } => Self::Unregistered,
            StoredStanding { calls_only: true, .. } => Self::CallsOnly,
            StoredStanding { .. } => Self::Registered,
        }
    }
}

/// A probe and a conversation are stored as tasks, since each is given its kind again whenever it is used.
mod stored_kind {
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::protocol::AgentKind;

    pub fn serialize<S: Serializer>(kind: &AgentKind, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bool(*kind != AgentKind::Interactive)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<AgentKind, D::Error> {
        Ok(if bool::deserialize(deserializer)? { AgentKind::Task } else { AgentKind::Interactive })
    }
}

pub(super) struct Agent {
    pub record: AgentRecord,
    /// How many it holds of each [`ConnectionKind`].
    pub connections: [usize; 3],
    /// The number of undelivered messages. Its receivers also wake for each new one.
    pub unread: watch::Sender<usize>,
    pub unconsumed: usize,
    /// When it last ended a wait in `aiti_inbox`, or answered after one. `None` once it has stopped listening.
    pub listened_at: Option<i64>,
    pub page_events: broadcast::Sender<compat::StreamEvent>,
}

impl Agent {
    pub fn new(record: AgentRecord) -> Self {
        Self {
            record,
            connections: [0; 3],
            unread: watch::Sender::new(0),
            unconsumed: 0,
            listened_at: None,
            page_events: broadcast::Sender::new(16),
        }
    }

    pub fn holds(&self, kind: ConnectionKind) -> bool {
        self.connections[kind as usize] > 0
    }

    pub fn connected(&self) -> bool {
        self.connections != [0; 3]
    }

    pub fn seen_lately(&self) -> bool {
        now_ms() - self.record.last_seen < PRESENT_MS
    }

    pub fn presence(&self) -> Presence {
        match self.record.last_connection {
            _ if self.connected() => Presence::Connected,
            None if self.seen_lately() => Presence::Calling,
            Some(ConnectionKind::Stream) if self.seen_lately() => Presence::Returning,
            _ => Presence::Away,
        }
    }

    pub fn present(&self) -> bool {
        self.starts_on_demand() || matches!(self.presence(), Presence::Connected | Presence::Calling)
    }

    pub fn starts_on_demand(&self) -> bool {
        self.record.kind == AgentKind::Conversation && self.record.standing.takes_messages()
    }

    pub fn listening(&self) -> bool {
        self.starts_on_demand() || self.holds(ConnectionKind::Stream) || self.holds(ConnectionKind::Wait)
    }

    /// It listens, or is about to again, so that no other agent should be started beside it.
    pub fn attends(&self) -> bool {
        let Some(listened_at) = self.listened_at.filter(|_| !self.listening()) else { return self.listening() };
        let since = |at: i64| now_ms() - at;
        let owes_answer = self.unconsumed > *self.unread.borrow();
        // Without a connection, only its calls show that it is still there.
        let works = owes_answer
            && since(listened_at) < PRESENT_MS
            && (self.connected() || since(self.record.last_seen) < BETWEEN_WAITS_MS);
        self.record.standing.takes_messages() && self.present() && (works || since(listened_at) < BETWEEN_WAITS_MS)
    }

    pub fn listed(&self) -> bool {
        !matches!(self.record.standing, Standing::Unlisted { .. })
            && (self.present() || now_ms() - self.record.last_seen < LISTED_MS)
    }

    pub fn view(&self, key: &str) -> AgentView {
        let (id, session) = key.split_once('/').unwrap_or((key, ""));
        let record = self.record.clone();
        AgentView {
            agent_key: key.into(),
            agent_id: id.into(),
            session_id: session.into(),
            name: record.name.unwrap_or_else(|| id.into()),
            registered: record.standing.takes_messages(),
            compat: compat::AgentFields::new(record.last_connection.is_some(), record.source.as_deref()),
            cwd: record.cwd,
            device: record.device,
            bound_page_id: record.bound_page,
            sub_events: record.sub_events,
            online: self.connected(),
            agent_stream: self.holds(ConnectionKind::Stream),
            present: self.present(),
            listening: self.listening(),
            kind: record.kind,
            task: matches!(record.kind, AgentKind::Task | AgentKind::Probe),
            offline_at: (record.last_connection.is_some() && !self.connected()).then_some(record.last_seen),
            inbox_pending: self.unconsumed,
            last_seen: record.last_seen,
        }
    }
}

#[cfg(test)]
mod tests;
