//! A conversation with an agent that the bridge starts and holds: its state, its turns, and the routes' bodies.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{
    AgentAvailability, AgentFailure, AgentSetting, ContextUsage, Message, PlanStep, SlashCommand, ToolKind, ToolStatus,
};
use crate::project::Project;

/// What a project's agent is doing. `docs/conversations.md` draws the changes between these.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ConversationState {
    /// No process runs. A message starts one.
    #[default]
    Idle,
    Installing,
    Starting,
    /// The process runs, and waits for a message.
    Ready,
    /// A task or an undo is writing the project's files.
    WaitingForTree,
    Working,
    /// The human pressed Stop, and the agent has yet to end its turn.
    Stopping,
    /// The agent could not be installed or started. Its messages wait for another try.
    Failed {
        failure: AgentFailure,
    },
}

impl ConversationState {
    pub fn is_busy(&self) -> bool {
        !matches!(self, Self::Idle | Self::Ready | Self::Failed { .. })
    }
}

/// Whether the running agent has connected to aiti's tools.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PageToolsState {
    #[default]
    Unknown,
    Connected,
    Missing,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ChosenAgent {
    /// As `aiti agent use` takes it.
    pub name: String,
    pub title: String,
}

/// A project's current conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ConversationView {
    pub project: Project,
    pub conversation_id: String,
    /// The inbox whose `pending` messages are the queue.
    pub agent_key: String,
    pub agent: Option<ChosenAgent>,
    pub state: ConversationState,
    pub pid: Option<u32>,
    pub tools: PageToolsState,
    /// Empty until the agent has run.
    pub settings: Vec<AgentSetting>,
    pub commands: Vec<SlashCommand>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum TurnOutcome {
    Running,
    Done,
    /// By the human.
    Stopped,
    /// The bridge ended in mid-turn.
    CutOff,
    Refused,
    /// The agent reached its limit of tokens or of requests.
    LimitReached,
    Failed {
        failure: AgentFailure,
    },
}

/// One message of the human's, and what the agent did about it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    pub id: String,
    pub project: Project,
    pub conversation_id: String,
    pub message_id: String,
    pub agent_title: String,
    pub started_at: i64,
    /// When the agent last sent anything.
    pub updated_at: i64,
    pub ended_at: Option<i64>,
    pub outcome: TurnOutcome,
    /// The agent could not take up its earlier session, and so knows nothing of the turns before this one.
    pub afresh: bool,
    /// The agent ran without aiti's tools.
    pub tools_missing: bool,
    /// How many of the message's images were left out, since the agent takes none.
    pub images_left_out: usize,
    /// The agent sent more than a turn may hold.
    pub truncated: bool,
    /// It changed files, so it has a diff and can be undone.
    pub has_changes: bool,
    pub usage: Option<ContextUsage>,
}

/// An edit as the agent reported it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct TurnEdit {
    pub path: String,
    /// Unified hunks, without a heading.
    pub patch: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TurnCall {
    pub title: String,
    pub tool_kind: ToolKind,
    pub status: ToolStatus,
    /// Which of aiti's tools it is. Such a call is stored without input and output, which its `agent_tool` row has.
    pub page_tool: Option<String>,
    /// The shell command, else the arguments as JSON.
    pub input: String,
    pub output: String,
    /// From the project's root, if they lie in it.
    pub locations: Vec<String>,
    pub edits: Vec<TurnEdit>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum TurnContent {
    Text { text: String },
    Thought { text: String },
    Plan { steps: Vec<PlanStep> },
    Call(TurnCall),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct TurnItem {
    /// Its place in the turn.
    pub id: usize,
    pub content: TurnContent,
}

/// More text at the end of a `text` or `thought` item.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct TurnAppend {
    pub id: usize,
    pub text: String,
}

/// What has changed in a turn since this socket was last told.
#[derive(Debug, Clone, Serialize, TS)]
pub struct TurnUpdate {
    pub turn: Turn,
    /// The first update of a turn on a socket: `items` are all that it has.
    pub whole: bool,
    /// Each is new, or replaces the item with its id.
    pub items: Vec<TurnItem>,
    pub appends: Vec<TurnAppend>,
}

#[derive(Debug, Serialize, TS)]
pub struct StoredTurn {
    pub turn: Turn,
    pub items: Vec<TurnItem>,
}

#[derive(Serialize, TS)]
pub struct TurnList {
    pub turns: Vec<StoredTurn>,
}

#[derive(Serialize, Deserialize, TS)]
pub struct ConversationViews {
    pub conversations: Vec<ConversationView>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ConversationSummary {
    pub id: String,
    /// The start of its first message.
    pub title: String,
    pub agent_title: Option<String>,
    pub started_at: String,
    pub last_at: String,
    /// The human's.
    pub messages: usize,
    pub current: bool,
}

/// The latest first.
#[derive(Serialize, TS)]
pub struct ConversationList {
    pub conversations: Vec<ConversationSummary>,
}

#[derive(Serialize, TS)]
pub struct OfferedAgent {
    pub name: String,
    pub title: String,
    pub availability: AgentAvailability,
}

#[derive(Serialize, TS)]
pub struct AgentOffer {
    pub agents: Vec<OfferedAgent>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AgentChosen {
    pub agent_key: String,
}

#[derive(Serialize, TS)]
pub struct SentAgain {
    pub message: Message,
}

#[derive(Serialize, Deserialize)]
pub struct AgentsEnded {
    pub ended: usize,
}
