//! A project's own settings for an agent can name programs, and may have come with a clone. In a terminal the agent
//! asks whether to trust them, and over ACP it cannot. So they apply only where the user has said yes in a terminal.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    agents::{codex, options::folders_from_top},
    files,
    process::{Environment, Git},
};

/// Claude Code's file grows with every project that it has seen.
const DECISIONS_BYTES: usize = 64 << 20;

fn has_any(root: &Path, names: &[&str]) -> bool {
    folders_from_top(root).iter().any(|folder| names.iter().any(|name| folder.join(name).exists()))
}

/// A file in the user's home, or in the folder that `variable` puts in its place.
fn read_decisions<T: DeserializeOwned>(login: &Environment, variable: &str, name: &str) -> Option<T> {
    let home = login.get(variable).or(login.get("HOME")).or(login.get("USERPROFILE"))?;
    files::parse_json(&files::read_bounded(&Path::new(home).join(name), DECISIONS_BYTES).ok()??).ok()
}

/// Gemini CLI starts no MCP server in a folder that it does not trust, so aiti trusts one that brings it no settings.
pub fn may_trust_for_gemini(login: &Environment, root: &Path) -> bool {
    let rules: Option<HashMap<PathBuf, String>> =
        read_decisions(login, "GEMINI_CLI_HOME", ".gemini/trustedFolders.json");
    let is_distrusted =
        rules.into_iter().flatten().any(|(folder, rule)| rule == "DO_NOT_TRUST" && root.starts_with(folder));
    // Only a file that git ignores is known to be the user's own.
    let has_foreign_env = |folder: &&Path| {
        folder.join(".env").exists() && Git::at(folder).args(["check-ignore", ".env"]).bytes().is_err()
    };
    let brings_settings = has_any(root, &[".gemini"]) || folders_from_top(root).iter().any(has_foreign_env);
    !is_distrusted && !brings_settings && login.get("GEMINI_CLI_TRUST_WORKSPACE").is_none()
}

/// codex-acp trusts any project about which the user has not decided.
pub fn is_undecided_in_codex(login: &Environment, root: &Path) -> bool {
    let is_decided = |folder: &&Path| codex::has_setting(login, ["projects", &folder.to_string_lossy()]);
    has_any(root, &[".codex"]) && !folders_from_top(root).iter().any(is_decided)
}

/// claude-agent-acp runs a project's hooks and MCP servers without asking.
pub fn is_untrusted_in_claude(login: &Environment, root: &Path) -> bool {
    #[derive(Deserialize)]
    struct Decisions {
        projects: HashMap<PathBuf, Decision>,
    }
    #[derive(Deserialize)]
    struct Decision {
        #[serde(default, rename = "hasTrustDialogAccepted")]
        trusted: bool,
    }
    let is_trusted = || {
        read_decisions(login, "CLAUDE_CONFIG_DIR", ".claude.json").is_some_and(|Decisions { projects }| {
            projects.iter().any(|(folder, decision)| decision.trusted && root.starts_with(folder))
        })
    };
    has_any(root, &[".claude", ".mcp.json"]) && !is_trusted()
}
