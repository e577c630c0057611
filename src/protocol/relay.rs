//! The socket between `aiti mcp` and the bridge. No script uses it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

/// The MCP client name of `aiti doctor`.
pub const DOCTOR_CLIENT: &str = "aiti-doctor";

#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    /// In base64.
    pub data: String,
    pub mime_type: String,
}

/// A tool's result.
#[derive(Default, Serialize, Deserialize)]
pub struct Output {
    pub text: String,
    pub is_error: bool,
    /// The screenshot that the text describes.
    pub image: Option<Image>,
    /// The images of the messages that the text lists.
    #[serde(default)]
    pub attached: Vec<Image>,
}

#[derive(Serialize, Deserialize)]
pub enum FromRelay {
    Call {
        id: u64,
        tool: String,
        args: Value,
    },
    /// The client is leaving, so no call waits for the human any longer. Each still gives a result.
    Hurry,
    /// Nobody waits for the call any more. Its question stays open.
    Abandon {
        id: u64,
    },
}

#[derive(Serialize, Deserialize)]
pub enum ToRelay {
    /// The first frame: the agent's key.
    Attached(String),
    /// The id of an undelivered message. It is a doorbell, and delivers nothing.
    Ring(String),
    Done {
        id: u64,
        output: Output,
    },
}
