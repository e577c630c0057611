//! Setting an agent up for a conversation, so that it has aiti's tools once, and asks before an edit or a command.

use std::{
    ffi::OsString,
    io,
    path::{Path, PathBuf},
};

use anyhow::Context;
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use super::{
    KnownAgent, Start, project_trust,
    quirks::{PI_ERROR_PREFIX, PI_QUESTION_TITLE, SETUP_SERVER_NAME},
};
use crate::{
    agents::{CONVERSATION_VARIABLE, PageTools, codex, opencode_asking, pi},
    files,
    process::{Environment, this_program_path, write_wrapper},
};

const PI_EXTENSION: &str = include_str!("pi-conversation.js");

pub struct Prepared {
    pub environment: Environment,
    /// Files that the agent reads, removed when it has ended.
    _scratch: Option<TempDir>,
}

/// A command of the user's may start any agent, so it gets the settings of all.
pub fn prepare(start: &Start) -> anyhow::Result<Prepared> {
    let login = &start.environment();
    let may_be = |agent| start.choice.known().is_none_or(|known| known == agent);
    let (mut variables, mut scratch) = (login.0.clone(), None);
    let mut set = |name: &str, value: OsString| variables.insert(name.into(), value);
    set(CONVERSATION_VARIABLE, "1".into());
    if may_be(KnownAgent::Codex) {
        // Only in this mode does codex-acp ask before an edit, and before a command that writes.
        set("INITIAL_AGENT_MODE", "read-only".into());
        if let Some(config) = codex_config(login, start.root) {
            set("CODEX_CONFIG", config.to_string().into());
        }
    }
    if may_be(KnownAgent::Opencode) {
        let mut config = opencode_asking::config(login);
        config["mcp"][SETUP_SERVER_NAME] = json!({ "enabled": false });
        set("OPENCODE_CONFIG_CONTENT", config.to_string().into());
        set("OPENCODE_PERMISSION", opencode_asking::permissions(login, start.root).to_string().into());
    }
    if may_be(KnownAgent::Gemini) && project_trust::may_trust_for_gemini(login, start.root) {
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

/// The user's own `CODEX_CONFIG` with aiti's additions, if there are any.
fn codex_config(login: &Environment, root: &Path) -> Option<Value> {
    let own =
        login.text("CODEX_CONFIG").and_then(|own| serde_json::from_str::<Map<_, _>>(own).ok()).unwrap_or_default();
    let mut config = own.clone();
    if codex::has_setting(login, ["mcp_servers", SETUP_SERVER_NAME]) {
        config.entry("mcp_servers").or_insert(json!({ SETUP_SERVER_NAME: { "enabled": false } }));
    }
    if project_trust::is_undecided_in_codex(login, root) {
        config.entry("projects").or_insert(json!({ root.to_string_lossy(): { "trust_level": "untrusted" } }));
    }
    (config != own).then(|| config.into())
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

/// For Claude Code. It keeps the server of `aiti setup` from offering every tool a second time.
pub fn session_meta(agent_name: &str, start: &Start) -> Option<Value> {
    agent_name.contains("claude").then(|| {
        let mut options = json!({ "disallowedTools": [format!("mcp__{SETUP_SERVER_NAME}")] });
        if project_trust::is_untrusted_in_claude(&start.environment(), start.root) {
            options["settingSources"] = json!(["user"]);
        }
        json!({ "claudeCode": { "options": options } })
    })
}
