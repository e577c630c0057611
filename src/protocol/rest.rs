//! The answers of the routes that serve aiti's own cockpit and commands. Each also has `ok: true`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{AgentView, Message, PageView, SignIn, compat::Delivery};
use crate::project::Project;

/// The bridge may be of another version than the command that asks, so a field that it lacks has its default.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BridgeStatus {
    pub url: String,
    pub browser_url: String,
    pub version: String,
    pub pid: u32,
    pub background: bool,
    pub data_dir: String,
    pub pages: Vec<PageView>,
    pub agents: Vec<AgentView>,
    pub open_questions: usize,
    pub sign_ins: Vec<SignIn>,
    pub runs_tasks: bool,
}

/// The body that gives an origin to a project.
#[derive(Serialize, Deserialize)]
pub struct ClaimRequest {
    pub origin: String,
    pub root: Project,
    /// The response stays open, and the claim ends when it closes.
    #[serde(default)]
    pub hold: bool,
    /// The port of the server behind a proxy, if that is on this machine.
    #[serde(default, rename = "serverPort")]
    pub server_port: Option<u16>,
}

/// The body that asks for a task's token. The response stays open, and the token is void when it closes.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LoanRequest {
    pub project: Project,
    pub task_id: String,
    pub controller_pid: u32,
}

/// The headers of that response: the token, and the address of the project's app.
pub const LOAN_TOKEN: &str = "x-aiti-token";
pub const LOAN_ADDRESS: &str = "x-aiti-app";

/// A message as each of its recipients has it.
#[derive(Serialize, TS)]
pub struct MessageCopies {
    pub messages: Vec<Message>,
}

/// What a push answers: [`MessageCopies`], after the compatible protocol's account of them.
#[derive(Serialize)]
pub struct Pushed<'a> {
    pub delivered: Vec<Delivery<'a>>,
    pub waiting: bool,
    pub to: Vec<&'a str>,
    #[serde(flatten)]
    pub copies: &'a MessageCopies,
}

#[derive(Serialize, TS)]
pub struct OneMessage {
    pub message: Message,
}

#[derive(Serialize, Deserialize, TS)]
pub struct HistoryPage {
    pub messages: Vec<Message>,
    pub more: bool,
}

/// How an agent is connected to this bridge.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ConnectInfo {
    pub command: String,
    /// What `aiti mcp` needs to find this bridge.
    pub env: BTreeMap<&'static str, String>,
    pub mcp_url: String,
    pub agent_url: String,
    pub listen_prompt: &'static str,
    /// The loopback origins at which this bridge listens.
    pub twins: Vec<String>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SignInList {
    pub sign_ins: Vec<SignIn>,
    /// The id of the caller's own.
    pub current: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct SignInsRevoked {
    pub revoked: usize,
}

#[derive(Serialize, Deserialize, TS)]
pub struct SignInCode {
    pub link: String,
    pub code: String,
}

#[derive(Serialize, TS)]
pub struct SignedIn {
    pub token: String,
}

#[derive(Serialize, TS)]
pub struct PairingStarted {
    /// For the human to confirm elsewhere.
    pub code: String,
    /// For the cockpit to wait with.
    pub ticket: String,
}

#[derive(Serialize, TS)]
pub struct PairingState {
    /// A sign-in code, once the pairing is confirmed.
    pub code: Option<String>,
}
