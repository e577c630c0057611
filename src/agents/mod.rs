//! Each coding agent's command, confinement and events, a file each, and the Agent Client Protocol.
//!
//! All that a run depends on is in its `AgentOptions`, so one process can run several agents with different settings.

pub mod acp;
mod bounds;
pub mod choices;
mod claude;
mod claude_instructions;
mod claude_rules;
mod codex;
mod codex_transcript;
mod coding_agent;
mod events;
mod opencode;
mod opencode_asking;
mod opencode_rules;
mod options;
mod pi;
mod read_only_command;
mod tool_calls;

pub use bounds::Bounds;
pub use coding_agent::CodingAgent;
pub use events::Turn;
pub use options::{AgentOptions, Log, PageTools};
pub use tool_calls::ToolEffect;

/// Set for a conversation's agent, as `AITI_TASK_ID` is for a task's.
const CONVERSATION_VARIABLE: &str = "AITI_CONVERSATION";

/// Whether this process runs under an agent that aiti started, which leaves the inboxes of the user's own agents alone.
pub fn is_under_started_agent() -> bool {
    ["AITI_TASK_ID", CONVERSATION_VARIABLE].iter().any(|name| std::env::var_os(name).is_some())
}
