//! Questions: whatever waits on the human.

use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use ts_rs::TS;

/// What the human can allow an origin.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Capability {
    Connect,
    Control,
    Screenshot,
    Storage,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct ShotOptions {
    pub max_width: u32,
    pub format: String,
    pub quality: f64,
}

impl Default for ShotOptions {
    fn default() -> Self {
        Self { max_width: 1280, format: "png".into(), quality: 0.72 }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Shot {
    pub data_url: String,
    pub width: u32,
    pub height: u32,
    /// `capture` for real pixels, `redraw` for a picture made from the DOM.
    pub mode: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Card {
    Confirm,
    Choose { choices: Vec<String>, multiple: bool },
    Input { default_value: String },
    Presence,
    Pick,
    Notice { title: String },
    Grant { capability: Capability },
    Gesture { cmd: String, args: Value },
    Screenshot { options: ShotOptions },
    Permission { call: Box<AskedCall> },
}

/// What a conversation's agent asks leave to do, in full. It may hold secrets, so it is never stored.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AskedCall {
    pub action: AskedAction,
    /// The agent's own name for the call.
    pub title: String,
    pub command: Option<String>,
    pub paths: Vec<AskedPath>,
    /// The call's other arguments, and what the agent says about it.
    pub details: String,
    /// The agent takes a yes for later calls too, and offers no other.
    pub is_lasting: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum AskedAction {
    Run,
    Read,
    Edit,
    Delete,
    Move,
    Fetch,
    #[default]
    Other,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AskedPath {
    pub path: String,
    /// Where links or `..` take it.
    pub leads_to: Option<String>,
    pub caution: Option<PathCaution>,
}

/// Why a change to a path needs the human's approval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum PathCaution {
    OutsideProject,
    /// It can make a program run, or widen what the agent may do, before anyone could undo it.
    Settings,
    NotRecorded,
}

/// The `value` with which a cockpit answers each kind of [`Card`]. On the wire it has no tag, since its card gives the
/// kind, and the agent gets it whole, with any further fields.
#[derive(Debug, Deserialize, TS)]
#[serde(tag = "kind", content = "value", rename_all = "camelCase")]
#[expect(dead_code, reason = "some fields only give the shape that is checked, and generated for TypeScript")]
pub enum CardAnswer {
    Confirm {
        #[serde(default, deserialize_with = "or_absent")]
        #[ts(optional = nullable)]
        approved: Option<bool>,
        /// The human's own words, in place of a verdict.
        #[serde(default, deserialize_with = "or_absent")]
        #[ts(optional)]
        custom: Option<String>,
        #[serde(default, deserialize_with = "or_absent")]
        #[ts(optional)]
        comment: Option<String>,
    },
    Choose {
        #[serde(default, deserialize_with = "or_absent")]
        #[ts(optional)]
        index: Option<usize>,
        #[ts(optional)]
        indexes: Option<Vec<usize>>,
        #[serde(default, deserialize_with = "or_absent")]
        #[ts(optional)]
        custom: Option<String>,
        #[serde(default, deserialize_with = "or_absent")]
        #[ts(optional)]
        comment: Option<String>,
    },
    Input {
        text: String,
    },
    Presence {
        present: bool,
    },
    Pick {},
    Notice {},
    Grant {
        approved: bool,
        #[serde(default, deserialize_with = "or_absent")]
        #[ts(optional)]
        always: Option<bool>,
    },
    Gesture {},
    Permission {
        approved: bool,
    },
    Screenshot {
        #[serde(flatten)]
        shot: Shot,
        #[serde(default, deserialize_with = "or_absent")]
        #[ts(optional)]
        comment: Option<String>,
        #[serde(default, deserialize_with = "or_absent")]
        #[ts(optional)]
        always: Option<bool>,
    },
}

/// An optional field of another type counts as absent, since clients also send `index: -1` and `custom: false`.
fn or_absent<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<Option<T>, D::Error> {
    Ok(T::deserialize(Value::deserialize(deserializer)?).ok())
}

impl CardAnswer {
    /// `None` if the value lacks the shape that the card needs.
    pub fn read(card: &Card, value: &Value) -> Option<Self> {
        serde_json::from_value(json!({ "kind": json!(card)["kind"], "value": value.as_object()? })).ok()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "state", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Clock {
    Unlimited,
    Running { ends_at: i64 },
    Paused { left_ms: i64 },
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub id: String,
    pub card: Card,
    pub prompt: String,
    pub rejectable: bool,
    pub agent_key: Option<String>,
    pub page_id: Option<String>,
    pub origin: Option<String>,
    pub asked_at: i64,
    pub timeout_ms: Option<i64>,
    pub clock: Clock,
    /// The tool call that a grant lets through.
    pub held_call: Option<HeldCall>,
    /// Whether a call waits for the answer just now.
    #[serde(default)]
    pub awaited: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct HeldCall {
    pub tool: String,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub args: Value,
    /// The arguments were not stored, so the call cannot run.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub withheld: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(tag = "status", rename_all = "camelCase")]
pub enum Reply {
    Answered {
        value: Value,
    },
    Rejected {
        #[serde(default)]
        reason: String,
    },
    Timeout,
    Cancelled,
}
