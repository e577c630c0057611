//! The ACP agents that the cockpit offers.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KnownAgent {
    Claude,
    Codex,
    Gemini,
    Opencode,
    Pi,
    Copilot,
    Cursor,
}

pub(super) struct Facts {
    name: &'static str,
    title: &'static str,
    /// The agent's own program, which the user installs and signs in to.
    pub program: &'static str,
    pub install: &'static str,
    pub sign_in: &'static str,
    pub acp: AcpEntry,
    /// The oldest major version of Node on which `acp` runs. None for a native program.
    pub node: Option<u32>,
}

/// How an agent comes to speak ACP.
pub(super) enum AcpEntry {
    /// Its own program does, given this argument.
    Argument(&'static str),
    /// `package` is pinned, since on an older Node npm would pick an older release without a word.
    Adapter { program: &'static str, package: &'static str },
}

impl KnownAgent {
    pub const ALL: [Self; 7] =
        [Self::Claude, Self::Codex, Self::Gemini, Self::Opencode, Self::Pi, Self::Copilot, Self::Cursor];

    pub(super) fn facts(self) -> Facts {
        match self {
            Self::Claude => Facts {
                name: "claude",
                title: "Claude Code",
                program: "claude",
                install: "npm install -g @anthropic-ai/claude-code",
                sign_in: "claude",
                acp: AcpEntry::Adapter {
                    program: "claude-agent-acp",
                    package: "@agentclientprotocol/claude-agent-acp@0.117.1",
                },
                node: Some(22),
            },
            Self::Codex => Facts {
                name: "codex",
                title: "Codex",
                program: "codex",
                install: "npm install -g @openai/codex",
                sign_in: "codex login",
                acp: AcpEntry::Adapter { program: "codex-acp", package: "@agentclientprotocol/codex-acp@2.14.1" },
                node: Some(22),
            },
            Self::Gemini => Facts {
                name: "gemini",
                title: "Gemini CLI",
                program: "gemini",
                install: "npm install -g @google/gemini-cli",
                sign_in: "gemini",
                acp: AcpEntry::Argument("--acp"),
                node: Some(20),
            },
            Self::Opencode => Facts {
                name: "opencode",
                title: "opencode",
                program: "opencode",
                install: "npm install -g opencode-ai",
                sign_in: "opencode auth login",
                acp: AcpEntry::Argument("acp"),
                node: None,
            },
            Self::Pi => Facts {
                name: "pi",
                title: "pi",
                program: "pi",
                install: "npm install -g @earendil-works/pi-coding-agent",
                sign_in: "pi",
                acp: AcpEntry::Adapter { program: "pi-acp", package: "pi-acp@0.0.34" },
                node: Some(22),
            },
            Self::Copilot => Facts {
                name: "copilot",
                title: "Copilot",
                program: "copilot",
                install: "npm install -g @github/copilot",
                sign_in: "copilot login",
                acp: AcpEntry::Argument("--acp"),
                node: None,
            },
            Self::Cursor => Facts {
                name: "cursor",
                title: "Cursor",
                program: "cursor-agent",
                install: "curl https://cursor.com/install -fsS | bash",
                sign_in: "cursor-agent login",
                acp: AcpEntry::Argument("acp"),
                node: None,
            },
        }
    }

    /// As `aiti agent use` takes it.
    pub fn name(self) -> &'static str {
        self.facts().name
    }

    pub fn title(self) -> &'static str {
        self.facts().title
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|agent| agent.name().eq_ignore_ascii_case(name))
    }
}
