//! The spellings that clients of the compatible protocol rely on. aiti would not choose them, so no other file has them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Image, Message, MessageKind, Status};
use crate::time;

/// Stand in for the halves of an agent's key that a request leaves out.
pub const DEFAULT_AGENT_ID: &str = "pi";
pub const DEFAULT_SESSION_ID: &str = "default";

/// The key of the tags that are offered to every agent.
pub const EVERYONE: &str = "__all__";

/// The event with which a host says that it has expanded tags itself.
pub const TAGS_CONSUMED_EVENT: &str = "aiti_consumed";
/// The one event that an agent can subscribe to.
pub const PAGE_ERROR_EVENT: &str = "page_error";

/// Begins the last line of a message, which names its page. It means "sent from".
pub const SOURCE_MARK: &str = "[发自: ";

/// An agent's `source`: every agent that does not come over MCP counts as an extension.
pub fn agent_source(claimed: Option<&str>) -> &'static str {
    if claimed == Some("mcp") { "mcp" } else { "extension" }
}

/// The fields of a listed agent that aiti itself never reads.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentFields {
    transport_kind: &'static str,
    source: &'static str,
}

impl AgentFields {
    pub fn new(uses_connection: bool, source: Option<&str>) -> Self {
        Self { transport_kind: if uses_connection { "streamable" } else { "stateless" }, source: agent_source(source) }
    }
}

/// The halves of a page's id, which aiti itself never reads.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PageFields {
    instance_id: String,
    frame_id: String,
}

impl PageFields {
    pub fn new(page_id: &str) -> Self {
        let (instance, frame) = page_id.split_once('/').unwrap_or_default();
        Self { instance_id: instance.into(), frame_id: frame.into() }
    }
}

/// What became of one copy of a push.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Delivery<'a> {
    id: &'a str,
    agent_key: Option<&'a str>,
    agent_id: Option<&'a str>,
    session_id: Option<&'a str>,
    status: &'static str,
}

impl<'a> Delivery<'a> {
    pub fn new(copy: &'a Message, agent_streams: bool) -> Self {
        Self {
            id: &copy.id,
            agent_key: copy.agent_key.as_deref(),
            agent_id: copy.agent_id.as_deref(),
            session_id: copy.session_id.as_deref(),
            status: if agent_streams || copy.status != Status::Pending { "stream+delivered" } else { "queue" },
        }
    }
}

/// A tag of the human's draft, with the text that it stands for.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OfferedTag {
    pub tag: String,
    pub describe: String,
    pub page_id: Option<String>,
    /// The draft's context, which a host adds once to a message that uses any of its tags.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
}

/// What an agent's event stream carries. Times are milliseconds here, and ISO text everywhere else.
#[derive(Clone, Serialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum StreamEvent {
    AgentPush {
        id: String,
        kind: MessageKind,
        text: String,
        payload: Option<Value>,
        page_id: Option<String>,
        r#ref: Option<String>,
        status: Status,
        at: Option<i64>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        images: Vec<Image>,
    },
    PageEvent {
        event: &'static str,
        text: String,
        page_id: String,
        url: String,
        at: i64,
    },
    Picked {
        candidates: Vec<OfferedTag>,
    },
}

impl StreamEvent {
    pub fn push(
        Message { id, kind, text, payload, page_id, r#ref, status, at, .. }: Message,
        images: Vec<Image>,
    ) -> Self {
        Self::AgentPush { id, kind, text, payload, page_id, r#ref, status, at: time::parse_ms(&at).ok(), images }
    }
}
