//! The answers of the routes that serve aiti's own cockpit and commands. Each also has `ok: true`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Message, SignIn};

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

#[derive(Serialize, TS)]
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
