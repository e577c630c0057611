//! Setting an agent up for a conversation, so that it has aiti's tools once, and asks before an edit or a command.

use std::{
    collections::HashMap,
    ffi::OsString,
    io,
    path::{Path, PathBuf},
};

use anyhow::Context;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{
    KnownAgent, Start,
    quirks::{PI_ERROR_PREFIX, PI_QUESTION_TITLE, SETUP_SERVER_NAME},
};
use crate::{
    agents::{PageTools, codex, opencode_asking, pi},
    files, limits,
    process::{Environment, Git, this_program_path, write_wrapper},
};

const PI_EXTENSION: &str = include_str!("pi-conversation.js");

pub struct Prepared {
    pub environment: Environment,
    /// Files that the agent reads, removed when it has ended.
    _scratch: Option<TempDir>,
}

/// A command of the user's may start any agent, so it gets the settings of all.
pub fn prepare(start: &Start) -> anyhow::Result<Prepared> {
    let login = &start.installation.environment;
    let may_be = |agent| start.choice.known().is_none_or(|known| known == agent);
    let (mut variables, mut scratch) = (login.0.clone(), None);
    let mut set = |name: &str, value: OsString| variables.insert(name.into(), value);
    // With this set, the prompt hook and the server of `aiti setup` leave the inboxes of the user's other agents alone.
    set("AITI_TASK_ID", "conversation".into());
    if may_be(KnownAgent::Codex) {
        // Only in this mode does codex-acp ask before an edit, and before a command that writes.
        set("INITIAL_AGENT_MODE", "read-only".into());
        if codex::has_own_aiti_server(login) && login.get("CODEX_CONFIG").is_none() {
            set(
                "CODEX_CONFIG",
                json!({ "mcp_servers": { SETUP_SERVER_NAME: { "enabled": false } } }).to_string().into(),
            );
        }
    }
    if may_be(KnownAgent::Opencode) {
        let mut config = opencode_asking::config(login);
        config["mcp"][SETUP_SERVER_NAME] = json!({ "enabled": false });
        set("OPENCODE_CONFIG_CONTENT", config.to_string().into());
        set("OPENCODE_PERMISSION", opencode_asking::permissions(login, start.root).to_string().into());
    }
    if may_be(KnownAgent::Gemini) && may_trust_for_gemini(login, start.root) {
        set("GEMINI_CLI_TRUST_WORKSPACE", "true".into());
    }
    if let Some(pi) = start.installation.own_program(KnownAgent::Pi).filter(|_| may_be(KnownAgent::Pi)) {
        let pi = login.get("PI_ACP_PI_COMMAND").map_or(pi, PathBuf::from);
        let folder = scratch.insert(tempfile::tempdir()?).path();
        let wrapper = write_pi_wrapper(&pi, folder, start.page_tools);
        set("PI_ACP_PI_COMMAND", wrapper.with_context(|| format!("Cannot write in {}", folder.display()))?.into());
    }
    Ok(Prepared { environment: Environment(variables), _scratch: scratch })
}

/// Gemini CLI starts no MCP server in a folder that it does not trust. Trust also applies a project's `.gemini` and
/// `.env`, which can name programs. Where those may have come with a clone, the user decides in Gemini CLI.
fn may_trust_for_gemini(login: &Environment, root: &Path) -> bool {
    let read_rules = || {
        let home = login.get("GEMINI_CLI_HOME").or(login.get("HOME")).or(login.get("USERPROFILE"))?;
        let bytes =
            files::read_bounded(&Path::new(home).join(".gemini/trustedFolders.json"), limits::MESSAGE_BYTES).ok()??;
        files::parse_json::<HashMap<PathBuf, String>>(&bytes).ok()
    };
    let is_distrusted =
        read_rules().into_iter().flatten().any(|(folder, rule)| rule == "DO_NOT_TRUST" && root.starts_with(folder));
    let is_env_tracked = || Git::at(root).args(["ls-files", "--error-unmatch", ".env"]).bytes().is_ok();
    let brings_settings = root.join(".gemini").exists() || (root.join(".env").exists() && is_env_tracked());
    !is_distrusted && !brings_settings && login.get("GEMINI_CLI_TRUST_WORKSPACE").is_none()
}

/// pi-acp passes no MCP server on, and pi never asks. An extension does both, and only a wrapper can make pi load it.
fn write_pi_wrapper(pi: &Path, folder: &Path, tools: &PageTools) -> io::Result<PathBuf> {
    let settings = json!({ "serverName": PageTools::SERVER_NAME, "server": pi::mcp_server(tools), "questionTitle": PI_QUESTION_TITLE, "errorPrefix": PI_ERROR_PREFIX });
    let extension = folder.join("pi-conversation.js");
    files::write_private(&folder.join("pi-settings.json"), settings.to_string().as_bytes())?;
    files::write_private(&extension, PI_EXTENSION.as_bytes())?;
    write_wrapper(&folder.join("pi"), &[&pi.to_string_lossy(), "--extension", &extension.to_string_lossy()])
}

/// aiti's tools as an entry of `mcpServers`. Every agent takes a server on stdio, but several lose it.
pub fn page_server(agent_name: &str, tools: &PageTools, takes_http: bool) -> io::Result<Value> {
    // In Gemini CLI this replaces the server of `aiti setup`, which would offer every tool a second time.
    let name = if agent_name.contains("gemini") { SETUP_SERVER_NAME } else { PageTools::SERVER_NAME };
    let pair = |name: &str, value: &str| json!({ "name": name, "value": value });
    Ok(if takes_http {
        let headers = [pair("Authorization", &format!("Bearer {}", tools.token))];
        json!({ "type": "http", "name": name, "url": tools.url, "headers": headers })
    } else {
        let env = [pair("AITI_BRIDGE_URL", &tools.url), pair(PageTools::TOKEN_VARIABLE, &tools.token)];
        json!({ "name": name, "command": this_program_path()?.to_string_lossy(), "args": ["mcp"], "env": env })
    })
}

/// Keeps the server of `aiti setup` from offering every tool a second time in Claude Code.
pub fn session_meta(agent_name: &str) -> Option<Value> {
    let options = json!({ "disallowedTools": [format!("mcp__{SETUP_SERVER_NAME}")] });
    agent_name.contains("claude").then(|| json!({ "claudeCode": { "options": options } }))
}
