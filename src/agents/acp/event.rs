//! What an agent says and does, in the order in which it did.

use tokio::sync::mpsc;

use super::{PermissionRequest, ToolCall};
use crate::protocol::{AgentFailure, AgentSetting, ContextUsage, PlanStep, SlashCommand, StopReason};

pub type Events = mpsc::UnboundedReceiver<Event>;
pub(super) type EventSender = mpsc::UnboundedSender<Event>;

/// Any of these may also come between turns.
pub enum Event {
    /// A piece of the agent's message.
    Text(String),
    Thought(String),
    Plan(Vec<PlanStep>),
    /// The whole call as it stands. It replaces an earlier one with its id.
    Call(ToolCall),
    Usage(ContextUsage),
    Commands(Vec<SlashCommand>),
    Settings(Vec<AgentSetting>),
    /// Later events do not wait for its answer.
    Permission(PermissionRequest),
    TurnEnded(Result<StopReason, AgentFailure>),
    /// The process ended by itself. Nothing follows, not even the end of a running turn.
    Exited(AgentFailure),
}
