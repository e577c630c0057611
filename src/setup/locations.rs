//! Where each agent keeps the user's own config.

use std::{env, path::PathBuf};

use anyhow::{Context, Result};

use super::{agents::Agent, config_file::ConfigFile};
use crate::text::advice;

pub struct Location {
    pub folder: PathBuf,
    /// The file that lists MCP servers.
    pub servers: PathBuf,
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Of several files that an agent reads: the one with our entry, else one that exists, else the first.
fn within(folder: PathBuf, files: &[&str]) -> Location {
    let rank = |file: &&&str| match folder.join(file) {
        path if !path.exists() => 2,
        path => u8::from(!ConfigFile::read(&path).is_ok_and(|config| config.text.contains("\"aiti"))),
    };
    let file = files.iter().min_by_key(rank).unwrap_or(&files[0]);
    Location { servers: folder.join(file), folder }
}

impl Agent {
    pub fn location(self) -> Result<Location> {
        let home =
            etcetera::home_dir().context(advice("There is no home directory", "Name the file with --mcp-config"))?;
        let moved = |name, default| variable(name).unwrap_or_else(|| home.join(default));
        let xdg = moved("XDG_CONFIG_HOME", ".config");
        let config = if cfg!(windows) { moved("APPDATA", "AppData/Roaming") } else { xdg.clone() };
        Ok(match self {
            Self::Claude => Location {
                folder: moved("CLAUDE_CONFIG_DIR", ".claude"),
                servers: moved("CLAUDE_CONFIG_DIR", "").join(".claude.json"),
            },
            Self::Codex => within(moved("CODEX_HOME", ".codex"), &["config.toml"]),
            Self::Cursor => within(home.join(".cursor"), &["mcp.json"]),
            Self::Vscode => {
                let base = if cfg!(target_os = "macos") { home.join("Library/Application Support") } else { config };
                within(base.join("Code/User"), &["mcp.json"])
            }
            Self::Gemini => within(moved("GEMINI_CLI_HOME", "").join(".gemini"), &["settings.json"]),
            Self::Opencode => within(xdg.join("opencode"), &["opencode.json", "opencode.jsonc"]),
            Self::Pi => within(moved("PI_CODING_AGENT_DIR", ".pi/agent"), &["mcp.json"]),
            Self::Windsurf => within(home.join(".codeium/windsurf"), &["mcp_config.json"]),
            Self::Devin => within(config.join("devin"), &["mcp_config.json"]),
            Self::Zed => {
                let base = if cfg!(target_os = "macos") { home.join(".config") } else { config };
                within(base.join(if cfg!(windows) { "Zed" } else { "zed" }), &["settings.json"])
            }
            Self::Codebuddy => {
                let found = within(home.join(".codebuddy"), &[".mcp.json", "mcp.json"]);
                // It reads only the first file that exists, so a new one would hide the servers of the old.
                let old = Some(home.join(".codebuddy.json")).filter(|old| old.exists() && !found.servers.exists());
                Location { servers: old.unwrap_or(found.servers), ..found }
            }
            Self::Zcode => within(home.join(".zcode/cli"), &["config.json"]),
        })
    }

    /// Nothing is run to find out.
    pub fn is_installed(self) -> bool {
        let program = if self == Self::Vscode { "code".into() } else { self.to_string() };
        self.location().is_ok_and(|found| found.folder.is_dir() || found.servers.exists())
            || which::which(program).is_ok()
    }
}
