//! What an ACP agent says of its session and its turns, and why it cannot run.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ToolKind {
    Read,
    Edit,
    Delete,
    Move,
    Search,
    Execute,
    Think,
    Fetch,
    SwitchMode,
    #[default]
    Other,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ToolStatus {
    #[default]
    Pending,
    InProgress,
    Completed,
    Failed,
}

/// An edit as the agent reports it: of a whole file, or of a part.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FileEdit {
    pub path: String,
    /// None for a new file.
    pub old_text: Option<String>,
    pub new_text: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PlanStatus {
    #[default]
    Pending,
    InProgress,
    Completed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct PlanStep {
    pub content: String,
    pub status: PlanStatus,
}

/// Tokens in the model's context, and the session's cost so far.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ContextUsage {
    pub used: u64,
    pub size: u64,
    pub cost: Option<Cost>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Cost {
    pub amount: f64,
    pub currency: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct SlashCommand {
    /// Without the slash.
    pub name: String,
    pub description: String,
    /// What to type after the name.
    pub hint: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SettingCategory {
    Mode,
    Model,
    Other,
}

/// A choice that the agent offers: its mode, its model, or another of its options.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct AgentSetting {
    pub id: String,
    pub name: String,
    pub category: SettingCategory,
    pub value: String,
    pub choices: Vec<SettingChoice>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct SettingChoice {
    pub value: String,
    pub name: String,
    pub description: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    EndTurn,
    MaxTokens,
    MaxTurnRequests,
    Refusal,
    Cancelled,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "state", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum AgentAvailability {
    Installed,
    /// aiti runs this very command when the human asks for it.
    AdapterMissing {
        install_command: String,
    },
    /// The user runs this command in a terminal.
    Absent {
        install_command: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum AgentFailureKind {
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct AgentFailure {
    pub kind: AgentFailureKind,
    /// The cause and the next step.
    pub message: String,
    /// The agent's own words, or the last that it printed.
    pub output: String,
    /// What to run in a terminal as the next step.
    pub command: Option<String>,
}

impl AgentFailureKind {
    pub fn because(self, message: impl Into<String>) -> AgentFailure {
        AgentFailure { kind: self, message: message.into(), output: String::new(), command: None }
    }
}

impl AgentFailure {
    pub fn with_output(self, output: &str) -> Self {
        Self { output: output.trim().into(), ..self }
    }

    pub fn with_command(self, command: Option<impl Into<String>>) -> Self {
        Self { command: command.map(Into::into), ..self }
    }
}
