//! How turns and an agent's settings are spelled in the database, by the rules of `columns`.

use serde::{Deserialize, Serialize};

use crate::{
    project::Project,
    protocol::{
        AgentFailure, AgentFailureKind, AgentSetting, ContextUsage, Cost, PlanStatus, PlanStep, SettingCategory,
        SettingChoice, SlashCommand, ToolKind, ToolStatus, Turn, TurnCall, TurnContent, TurnEdit, TurnOutcome,
    },
};

/// A module for `#[serde(with)]` on a `Vec` or an `Option` of a type that has a stored spelling.
macro_rules! stored_in {
    ($visibility:vis mod $module:ident: $holder:ident<$type:ty> as $stored:literal) => {
        $visibility mod $module {
            use super::*;

            #[derive(Serialize, Deserialize)]
            struct Item(#[serde(with = $stored)] $type);

            pub fn serialize<S: serde::Serializer>(held: impl std::borrow::Borrow<$holder<$type>>, writer: S) -> Result<S::Ok, S::Error> {
                stored_in!(@map $holder, held.borrow().clone(), Item).serialize(writer)
            }

            pub fn deserialize<'de, D: serde::Deserializer<'de>>(reader: D) -> Result<$holder<$type>, D::Error> {
                Ok(stored_in!(@map $holder, $holder::<Item>::deserialize(reader)?, |item| item.0))
            }
        }
    };
    (@map Vec, $held:expr, $change:expr) => { $held.into_iter().map($change).collect::<Vec<_>>() };
    (@map Option, $held:expr, $change:expr) => { $held.map($change) };
}

stored_in!(mod usage: Option<ContextUsage> as "StoredUsage");
stored_in!(mod cost: Option<Cost> as "StoredCost");
stored_in!(mod steps: Vec<PlanStep> as "StoredPlanStep");
stored_in!(mod edits: Vec<TurnEdit> as "StoredEdit");
stored_in!(mod choices: Vec<SettingChoice> as "StoredChoice");
stored_in!(pub mod settings: Vec<AgentSetting> as "StoredSetting");
stored_in!(pub mod commands: Vec<SlashCommand> as "StoredCommand");

#[derive(Serialize, Deserialize)]
#[serde(remote = "Turn", rename_all = "camelCase")]
pub(super) struct StoredHeader {
    id: String,
    project: Project,
    conversation_id: String,
    message_id: String,
    agent_title: String,
    started_at: i64,
    updated_at: i64,
    ended_at: Option<i64>,
    #[serde(with = "StoredOutcome")]
    outcome: TurnOutcome,
    afresh: bool,
    tools_missing: bool,
    images_left_out: usize,
    truncated: bool,
    has_changes: bool,
    #[serde(with = "usage")]
    usage: Option<ContextUsage>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "TurnOutcome", tag = "kind", rename_all = "snake_case")]
enum StoredOutcome {
    Running,
    Done,
    Stopped,
    CutOff,
    Refused,
    LimitReached,
    Failed {
        #[serde(with = "StoredFailure")]
        failure: AgentFailure,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "AgentFailure")]
struct StoredFailure {
    #[serde(with = "StoredFailureKind")]
    kind: AgentFailureKind,
    message: String,
    output: String,
    command: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "AgentFailureKind", rename_all = "snake_case")]
enum StoredFailureKind {
    NotInstalled,
    AdapterMissing,
    InstallFailed,
    NodeTooOld,
    SignInNeeded,
    NotAcp,
    Unresponsive,
    Crashed,
    AgentError,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ContextUsage")]
struct StoredUsage {
    used: u64,
    size: u64,
    #[serde(with = "cost")]
    cost: Option<Cost>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Cost")]
struct StoredCost {
    amount: f64,
    currency: String,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "TurnContent", tag = "kind", rename_all = "snake_case")]
pub(super) enum StoredContent {
    Text {
        text: String,
    },
    Thought {
        text: String,
    },
    Plan {
        #[serde(with = "steps")]
        steps: Vec<PlanStep>,
    },
    Call(#[serde(with = "StoredCall")] TurnCall),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "PlanStep")]
struct StoredPlanStep {
    content: String,
    #[serde(with = "StoredPlanStatus")]
    status: PlanStatus,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "PlanStatus", rename_all = "snake_case")]
enum StoredPlanStatus {
    Pending,
    InProgress,
    Completed,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "TurnCall", rename_all = "camelCase")]
struct StoredCall {
    title: String,
    #[serde(with = "StoredToolKind")]
    tool_kind: ToolKind,
    #[serde(with = "StoredToolStatus")]
    status: ToolStatus,
    page_tool: Option<String>,
    input: String,
    output: String,
    locations: Vec<String>,
    #[serde(with = "edits")]
    edits: Vec<TurnEdit>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ToolKind", rename_all = "snake_case")]
enum StoredToolKind {
    Read,
    Edit,
    Delete,
    Move,
    Search,
    Execute,
    Think,
    Fetch,
    SwitchMode,
    Other,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ToolStatus", rename_all = "snake_case")]
enum StoredToolStatus {
    Pending,
    InProgress,
    Completed,
    Failed,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "TurnEdit")]
struct StoredEdit {
    path: String,
    patch: String,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "AgentSetting")]
struct StoredSetting {
    id: String,
    name: String,
    #[serde(with = "StoredCategory")]
    category: SettingCategory,
    value: String,
    #[serde(with = "choices")]
    choices: Vec<SettingChoice>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "SettingCategory", rename_all = "snake_case")]
enum StoredCategory {
    Mode,
    Model,
    Other,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "SettingChoice")]
struct StoredChoice {
    value: String,
    name: String,
    description: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "SlashCommand")]
struct StoredCommand {
    name: String,
    description: String,
    hint: Option<String>,
}
