//! The Agent Client Protocol. `client` speaks it with any agent, and `quirks` holds what particular agents need.
//! `running_agent` holds an agent for a conversation, and `single_turn` runs one for a task.

mod agent_process;
mod calls;
mod choice;
mod client;
mod command_line;
mod conversation_setup;
mod event;
mod failures;
mod incoming;
mod installation;
mod known_agent;
mod lines;
mod permission;
mod project_trust;
mod quirks;
mod running_agent;
mod settings;
mod single_turn;
mod tool_call;

pub use calls::effect_of;
pub use choice::AgentChoice;
pub use client::PromptPart;
pub use event::{Event, Events};
pub use installation::Installation;
pub use known_agent::KnownAgent;
pub use permission::PermissionRequest;
pub use running_agent::{Continuity, RunningAgent, Start};
pub use single_turn::{AcpAgent, run};
pub use tool_call::ToolCall;
