//! The socket between a cockpit and the bridge, and the views that it shares with REST.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{
    Capability, ConversationView, Message, PageError, Question, Shot, ShotOptions, Status, TurnUpdate, compat,
};
use crate::project::Project;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum AgentKind {
    /// An agent that the human runs, and that connected by itself.
    #[default]
    Interactive,
    /// The bridge starts it, and gives it its project's messages while no other agent listens.
    Conversation,
    /// It runs a task. Like a probe, it gets only a message that is addressed to it by key.
    Task,
    /// `aiti doctor`, trying the tools. Its calls stay out of the history.
    Probe,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct AgentView {
    pub agent_key: String,
    pub agent_id: String,
    pub session_id: String,
    pub name: String,
    pub registered: bool,
    #[serde(flatten, skip_deserializing)]
    #[ts(skip)]
    pub compat: compat::AgentFields,
    pub cwd: Option<String>,
    pub device: Option<String>,
    pub bound_page_id: Option<String>,
    pub sub_events: Vec<String>,
    /// It holds a connection.
    pub online: bool,
    pub agent_stream: bool,
    /// It holds a connection, or never does and called lately.
    pub present: bool,
    /// A message would reach it without anyone prompting it.
    pub listening: bool,
    pub kind: AgentKind,
    /// It is a task or a probe.
    #[ts(skip)]
    pub task: bool,
    pub offline_at: Option<i64>,
    pub inbox_pending: usize,
    pub last_seen: i64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct PageView {
    pub page_id: String,
    #[serde(flatten, skip_deserializing)]
    #[ts(skip)]
    pub compat: compat::PageFields,
    pub url: String,
    pub title: String,
    pub origin: String,
    pub project: Option<Project>,
    pub frameworks: Vec<String>,
    pub active: bool,
    pub hidden: bool,
    pub controllable: bool,
    pub last_seen: i64,
    #[serde(rename = "self")]
    pub is_self: bool,
    /// It is the default page of the agent that called `bridge_status`.
    #[ts(skip)]
    pub mine: bool,
    pub device: Value,
    pub device_label: String,
}

/// A tab of aiti's browser.
#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct BrowserTab {
    pub page_id: String,
    pub url: String,
    pub title: String,
    pub viewport: String,
    /// The name of the agent that opened it.
    pub agent: String,
    pub project: Option<Project>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TabPicture {
    /// Equal pictures have the same.
    pub id: String,
    pub data_url: String,
}

/// What becomes of a message.
#[derive(Debug, Clone, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Route {
    /// Each of these agents gets a copy.
    Agents { keys: Vec<String> },
    /// It waits for the first agent of the project, or without one for any.
    Waits { project: Option<Project> },
    /// It waits until the human chooses among several agents.
    Asks,
}

/// The route of a cockpit's message that the human has not addressed.
#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Routes {
    pub by_page: BTreeMap<String, Route>,
    /// For a page that is not connected.
    pub by_origin: BTreeMap<String, Route>,
    pub otherwise: Route,
}

/// What the bridge remembers about an origin.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct Site {
    pub origin: String,
    pub grants: BTreeSet<Capability>,
    pub project: Option<Project>,
    pub ai_url: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct SignIn {
    pub id: String,
    pub label: String,
    pub at: String,
}

/// One thing that a page's window and its pop-out hold in common, such as the draft's text.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct SharedValue {
    pub key: String,
    /// Of two values under one key, the one with the higher version counts.
    pub version: i64,
    /// The bridge passes it on unread.
    pub json: String,
}

#[derive(Debug, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum FromCockpit {
    /// `camera` is the page whose pixels this cockpit can capture.
    Presence {
        shown: bool,
        camera: Option<String>,
    },
    /// The human used the window of this page.
    Used {
        page_id: String,
    },
    Captured {
        id: String,
        shot: Option<Shot>,
    },
    Share {
        value: SharedValue,
    },
}

#[derive(Debug, Clone, Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ToCockpit {
    Roster {
        agents: Vec<AgentView>,
        pages: Vec<PageView>,
        tabs: Vec<BrowserTab>,
        sites: Vec<Site>,
        errors: Vec<PageError>,
        routes: Routes,
    },
    Questions {
        questions: Vec<Question>,
        now: i64,
    },
    Message {
        message: Box<Message>,
    },
    Status {
        ids: Vec<String>,
        status: Status,
    },
    /// The owner has deleted messages, so the history must be read afresh.
    HistoryDeleted,
    /// An answer so far. The message with this `group` replaces it.
    Draft {
        agent_key: String,
        group: String,
        text: String,
    },
    /// At once, and after each change. A project that is absent has no agent chosen.
    Conversations {
        conversations: Vec<ConversationView>,
    },
    Turn {
        update: Box<TurnUpdate>,
    },
    /// A host expanded these tags by itself.
    Consumed {
        agent_key: String,
        tags: Vec<String>,
    },
    Capture {
        id: String,
        options: ShotOptions,
    },
    /// All that the bridge holds, before the first roster; after that, each change.
    Shared {
        values: Vec<SharedValue>,
    },
}
