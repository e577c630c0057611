//! Messages, and what the human attaches to them.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{AttachedImage, SentImage, Source};
use crate::project::Project;

const IMAGES_FIELD: &str = "attachedImages";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Pending,
    Delivered,
    Consumed,
    /// A tool call that succeeded.
    Ok,
    /// A tool call or a turn that failed.
    Error,
    /// The human took it back before an agent read it.
    Cancelled,
}

/// Who wrote a message.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Sender {
    /// The human, in a cockpit.
    #[default]
    Window,
    Agent,
    Page,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum MessageKind {
    #[default]
    UserMessage,
    /// The reply to a question.
    UserAnswer,
    PageError,
    AgentAnswer,
    /// The summary with which an agent acknowledged messages.
    AgentSummary,
    AgentError,
    AgentNotice,
    AgentTool,
    /// A client's own word. TypeScript's union leaves it out, so that a misspelled comparison does not compile; a script
    /// must still expect it.
    #[serde(untagged)]
    #[ts(skip)]
    Other(String),
}

impl MessageKind {
    /// The kind that a client named, cut to fit a heading.
    pub fn named(name: &str) -> Self {
        let name = crate::text::clip(name, 48);
        Self::deserialize(Value::from(name.as_str())).unwrap_or(Self::Other(name))
    }

    /// False for the kinds with which an agent could pass for the human, a page or the log of tool calls.
    pub fn is_open_to_agents(&self) -> bool {
        match self {
            Self::AgentAnswer | Self::AgentSummary | Self::AgentError | Self::AgentNotice => true,
            Self::UserMessage | Self::UserAnswer | Self::PageError | Self::AgentTool => false,
            Self::Other(name) => !name.starts_with("user_") && name != "chat",
        }
    }
}

impl fmt::Display for MessageKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub seq: i64,
    pub id: String,
    /// Shared by the copies of one push, and by a streamed answer and its drafts.
    pub group: String,
    pub kind: MessageKind,
    pub from: Sender,
    /// `None` while the message waits for an agent, or for the human to choose one.
    pub agent_key: Option<String>,
    pub agent_id: Option<String>,
    pub session_id: Option<String>,
    pub page_id: Option<String>,
    pub url: Option<String>,
    pub r#ref: Option<String>,
    pub text: String,
    /// What the human typed, where expansion changed it.
    pub typed: Option<String>,
    pub detail: Option<String>,
    pub payload: Option<Value>,
    pub at: String,
    pub status: Status,
}

impl Message {
    /// The project of the page that it came from, or of the message that it answers.
    pub fn project(&self) -> Option<Project> {
        self.payload.as_ref()?["project"].as_str().map(Project::new)
    }

    pub fn with_project(self, project: Option<Project>) -> Self {
        match project {
            Some(project) => self.with_payload_field("project", project.as_str().into()),
            None => self,
        }
    }

    /// The conversation of the turn that took it or wrote it.
    pub fn conversation(&self) -> Option<&str> {
        self.payload.as_ref()?["conversation"].as_str()
    }

    pub fn in_turn(self, turn: &super::Turn) -> Self {
        self.with_payload_field("conversation", turn.conversation_id.as_str().into())
            .with_payload_field("turn", turn.id.as_str().into())
    }

    pub fn out_of_turn(mut self) -> Self {
        if let Some(Value::Object(fields)) = &mut self.payload {
            fields.retain(|name, _| !matches!(name.as_str(), "conversation" | "turn"));
        }
        self
    }

    /// Whether it was stored for the human to choose its recipient, so that no agent may adopt it.
    pub fn undecided(&self) -> bool {
        self.payload.as_ref().is_some_and(|payload| payload["undecided"] == true)
    }

    pub fn into_undecided(self) -> Self {
        self.with_payload_field("undecided", true.into())
    }

    /// Whether the bridge gave it to an agent that may never read its inbox, so that another may take it over.
    pub fn provisional(&self) -> bool {
        self.payload.as_ref().is_some_and(|payload| payload["provisional"] == true)
    }

    pub fn provisional_if(self, provisional: bool) -> Self {
        if provisional { self.with_payload_field("provisional", true.into()) } else { self }
    }

    /// Neither undecided nor provisional.
    pub fn into_settled(mut self) -> Self {
        if let Some(Value::Object(fields)) = &mut self.payload {
            fields.retain(|name, _| !matches!(name.as_str(), "undecided" | "provisional"));
        }
        self
    }

    /// Only the human attaches images, so an agent's payload cannot name one.
    pub fn images(&self) -> Vec<SentImage> {
        let listed =
            self.payload.as_ref().filter(|_| self.from == Sender::Window).and_then(|all| all.get(IMAGES_FIELD));
        listed.and_then(|listed| Vec::deserialize(listed).ok()).unwrap_or_default()
    }

    pub fn image_count(&self) -> usize {
        self.images().len()
    }

    /// Replaces whatever the payload's sender put in that field.
    pub fn with_images(mut self, images: &[SentImage]) -> Self {
        if let Some(Value::Object(fields)) = &mut self.payload {
            fields.shift_remove(IMAGES_FIELD);
        }
        if images.is_empty() { self } else { self.with_payload_field(IMAGES_FIELD, serde_json::json!(images)) }
    }

    /// An agent's payload that is no object stays as it is.
    fn with_payload_field(mut self, name: &str, value: Value) -> Self {
        if let Value::Object(fields) = self.payload.get_or_insert_with(|| Value::Object(Default::default())) {
            fields.insert(name.into(), value);
        }
        self
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Attachment {
    pub tag: String,
    pub content: Attached,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Attached {
    Element(Box<Picked>),
    Error(PageError),
    Answer(String),
    Image(Box<AttachedImage>),
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub w: f64,
    pub h: f64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct Picked {
    pub tag: String,
    pub role: String,
    pub name: String,
    pub text: String,
    pub r#ref: String,
    pub selector: String,
    pub xpath: String,
    pub rect: Rect,
    pub doc_rect: Rect,
    pub attributes: BTreeMap<String, String>,
    pub computed: BTreeMap<String, String>,
    #[serde(flatten)]
    pub source: Source,
    pub used_at: Option<Source>,
    pub page_id: String,
    pub url: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct PageError {
    pub kind: String,
    pub message: String,
    pub stack: String,
    pub page_id: String,
    pub at: String,
}
