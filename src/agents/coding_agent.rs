//! The coding agents that aiti knows by name.

use std::path::Path;

use super::{AgentOptions, Turn, claude, codex, opencode, pi};
use crate::process::{Environment, Exit};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum CodingAgent {
    Codex,
    Claude,
    Pi,
    Opencode,
}

impl CodingAgent {
    pub const ALL: [Self; 4] = [Self::Codex, Self::Claude, Self::Pi, Self::Opencode];

    /// What users call the agent, and also the name of its program.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Codex => "codex",
            Self::Claude => "claude",
            Self::Pi => "pi",
            Self::Opencode => "opencode",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|agent| agent.name() == name)
    }

    pub fn installed(environment: &Environment) -> Vec<&'static str> {
        let names = Self::ALL.into_iter().map(Self::name);
        names.filter(|name| environment.find_program(name, Path::new(".")).is_some()).collect()
    }

    /// The command line that starts the agent as an ACP server.
    pub fn acp_command_line(self) -> Option<&'static str> {
        match self {
            Self::Codex => Some("codex-acp"),
            Self::Claude => Some("claude-agent-acp"),
            Self::Pi => None,
            Self::Opencode => Some("opencode acp"),
        }
    }

    /// Runs one prompt through the agent's own command line. `turn` is filled in also when this fails.
    pub async fn run(self, options: &AgentOptions<'_>, prompt: &str, turn: &mut Turn) -> anyhow::Result<Exit> {
        match self {
            Self::Codex => codex::run(options, prompt, turn).await,
            Self::Claude => claude::run(options, prompt, turn).await,
            Self::Pi => pi::run(options, prompt, turn).await,
            Self::Opencode => opencode::run(options, prompt, turn).await,
        }
    }
}
