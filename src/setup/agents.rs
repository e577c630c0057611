//! The agents that setup knows, and what each needs in its config.

use std::{fmt, path::Path};

use anyhow::Result;
use clap::ValueEnum;
use serde_json::{Map, Value, json};

use super::{
    config_file::ConfigFile,
    document,
    edit::{self, Addition, Edit},
    launch::Launch,
};

/// A wait on the human returns within 45 s, but a long list of page steps may outlast an agent's default of 60 s.
const TOOL_SECONDS: u32 = 600;
const HOOK_SECONDS: u32 = 10;
/// Where a script in `hooks/` takes the real command.
const SCRIPT_COMMAND: &str = r#"["aiti", "hook"]"#;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Agent {
    #[value(alias = "claude-code")]
    Claude,
    Codex,
    Cursor,
    Vscode,
    #[value(alias = "gemini-cli")]
    Gemini,
    Opencode,
    Pi,
    Windsurf,
    Devin,
    Zed,
    Codebuddy,
    Zcode,
}

impl fmt::Display for Agent {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

impl Agent {
    pub fn installed() -> Vec<Self> {
        Self::value_variants().iter().copied().filter(|agent| agent.is_installed()).collect()
    }

    /// The agent whose format a file has, going by its path and then by its keys.
    pub fn reading(path: &Path) -> Self {
        let has = |agent: &Self| matches!(agent.servers(path), Ok(Some(_)));
        let in_folder = |names: &[&str]| names.iter().any(|name| path.with_file_name("").ends_with(name));
        let by_path = [
            (Self::Codex, document::is_toml(path)),
            (Self::Opencode, path.file_stem().is_some_and(|stem| stem == "opencode")),
            (Self::Vscode, in_folder(&[".vscode", "Code/User"])),
            (Self::Zed, in_folder(&[".zed", "zed", "Zed"])),
            (Self::Gemini, in_folder(&[".gemini"])),
            (Self::Pi, in_folder(&[".pi", ".pi/agent"])),
        ];
        let by_keys = || [Self::Claude, Self::Zed, Self::Vscode, Self::Zcode, Self::Opencode].into_iter().find(has);
        by_path.into_iter().find_map(|(agent, fits)| fits.then_some(agent)).or_else(by_keys).unwrap_or(Self::Claude)
    }

    fn servers_key(self) -> &'static [&'static str] {
        match self {
            Self::Codex => &["mcp_servers"],
            Self::Vscode => &["servers"],
            Self::Opencode => &["mcp"],
            Self::Zed => &["context_servers"],
            Self::Zcode => &["mcp", "servers"],
            _ => &["mcpServers"],
        }
    }

    fn servers(self, path: &Path) -> Result<Option<Value>> {
        document::parse(path, &ConfigFile::read(path)?.text)?.get(self.servers_key())
    }

    /// The entries of a file that are aiti's, by name.
    pub fn our_entries(self, path: &Path) -> Result<Map<String, Value>> {
        let Some(Value::Object(mut entries)) = self.servers(path)? else { return Ok(Map::new()) };
        entries.retain(|name, entry| edit::is_ours(name, entry));
        Ok(entries)
    }

    /// Calls are approved in advance where the config can say so: the bridge asks the human by itself.
    pub fn server(self, path: &Path, name: &str, launch: &Launch) -> Edit {
        let (command, args) = (launch.program.display().to_string(), launch.args(&["mcp"]));
        let entry = match self {
            Self::Codex => json!({
                "command": command,
                "args": args,
                "env_vars": ["AITI_BRIDGE_URL", "AITI_BRIDGE_TOKEN", "AITI_TASK_ID", "AITI_CONVERSATION"],
                "startup_timeout_sec": 30,
                "tool_timeout_sec": TOOL_SECONDS,
                "default_tools_approval_mode": "approve",
            }),
            Self::Opencode => {
                json!({ "type": "local", "command": launch.argv(&["mcp"]), "timeout": TOOL_SECONDS * 1000 })
            }
            Self::Pi => json!({ "command": command, "args": args, "exposure": "direct", "timeout": TOOL_SECONDS }),
            Self::Gemini => json!({ "command": command, "args": args, "trust": true }),
            Self::Windsurf | Self::Devin | Self::Zed => json!({ "command": command, "args": args }),
            // It does not start a user's servers in the workspace.
            Self::Cursor => {
                json!({ "type": "stdio", "command": command, "args": launch.args(&["mcp", "--project", "${workspaceFolder}"]) })
            }
            Self::Claude | Self::Vscode | Self::Codebuddy | Self::Zcode => {
                json!({ "type": "stdio", "command": command, "args": args })
            }
        };
        Edit { path: path.into(), addition: Addition::Server { under: self.servers_key(), name: name.into(), entry } }
    }

    pub fn permission(self, folder: &Path, name: &str) -> Option<Edit> {
        let addition = Addition::Permission(format!("mcp__{name}"));
        matches!(self, Self::Claude | Self::Codebuddy).then(|| Edit { path: folder.join("settings.json"), addition })
    }

    pub fn prompt_hook(self, folder: &Path, launch: &Launch) -> Option<Edit> {
        let words = ["hook", &self.to_string()];
        let command =
            |timeout| Some(Addition::Hook { event: self.prompt_event()?, command: launch.shell_line(&words), timeout });
        let argv = json!(launch.argv(&words)).to_string();
        let script = |body: &str| Addition::Script(body.replace(SCRIPT_COMMAND, &argv));
        let (file, addition) = match self {
            Self::Claude => ("settings.json", command(HOOK_SECONDS)?),
            Self::Codex => ("hooks.json", command(HOOK_SECONDS)?),
            Self::Gemini => ("settings.json", command(HOOK_SECONDS * 1000)?),
            Self::Opencode => ("plugins/aiti.js", script(include_str!("hooks/opencode.js"))),
            Self::Pi => ("extensions/aiti.js", script(include_str!("hooks/pi.js"))),
            _ => return None,
        };
        Some(Edit { path: folder.join(file), addition })
    }

    /// For agents whose hooks are commands that speak JSON.
    pub fn prompt_event(self) -> Option<&'static str> {
        match self {
            Self::Claude | Self::Codex => Some("UserPromptSubmit"),
            Self::Gemini => Some("BeforeAgent"),
            _ => None,
        }
    }

    /// What is left for the user to do.
    pub fn next_step(self) -> Option<&'static str> {
        match self {
            Self::Codex => Some("Codex runs a new hook only once you trust it: type /hooks there."),
            Self::Vscode => Some("VS Code asks you to trust the server when it first starts it."),
            _ => None,
        }
    }
}
