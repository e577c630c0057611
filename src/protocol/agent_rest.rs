//! The answers of the agents' routes, and the bodies that aiti's own commands send there. `docs/http-api.md` promises
//! these names. Each answer also has `ok`.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{AgentView, Image, Message, compat::OfferedTag};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolDefinition {
    pub name: &'static str,
    pub description: &'static str,
    pub input_schema: &'static Value,
    pub read_only: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolRequest {
    pub tool: String,
    #[serde(default)]
    pub args: Value,
    pub cwd: Option<String>,
    pub source: Option<String>,
    pub cancel_id: Option<String>,
    pub max_wait_seconds: Option<f64>,
    /// A picture comes as `image`, and not as `dataUrl` inside the result.
    #[serde(default)]
    pub image_part: bool,
}

/// A body, with the agent that it speaks for: a key, or its halves.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ForAgent<T> {
    pub agent_key: Option<String>,
    pub agent_id: Option<String>,
    pub session_id: Option<String>,
    #[serde(flatten)]
    pub body: T,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolAnswer {
    pub agent_key: String,
    pub result: String,
    pub is_error: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<Image>,
    /// Those of the messages that `aiti_inbox` lists.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Image>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Registration {
    pub agent_key: String,
    pub agent_id: String,
    pub session_id: String,
    pub registered: bool,
    pub sub_events: Vec<String>,
    pub inbox_pending: usize,
}

#[derive(Serialize, Deserialize)]
pub struct AgentList {
    pub agents: Vec<AgentView>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InboxStatus {
    pub agent_key: String,
    pub agent_id: String,
    pub session_id: String,
    pub queue_size: usize,
    pub messages: Vec<Message>,
}

#[derive(Serialize)]
pub struct OfferedTags {
    pub key: String,
    pub count: usize,
    pub candidates: Vec<OfferedTag>,
}
