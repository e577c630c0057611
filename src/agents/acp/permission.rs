//! An agent's request for permission, and its one answer.

use std::sync::Arc;

use agent_client_protocol::v1::Responder;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::ToolCall;

/// Dropping it answers `cancelled`, so a request that nobody decides is never granted and never left open.
pub struct PermissionRequest {
    pub call: ToolCall,
    /// Otherwise a yes also holds for later calls, which are then not asked.
    pub can_allow_once: bool,
    options: Vec<Value>,
    answer: Arc<OpenAnswer>,
}

/// Shared with the connection, which withdraws the request when its turn is cancelled or over.
pub(super) struct OpenAnswer {
    responder: Mutex<Option<Responder>>,
    withdrawn: CancellationToken,
}

impl OpenAnswer {
    /// Only the first answer is sent.
    fn send(&self, option: Option<&Value>) {
        let outcome = match option {
            Some(option) => json!({ "outcome": "selected", "optionId": option["optionId"] }),
            None => json!({ "outcome": "cancelled" }),
        };
        if let Some(responder) = self.responder.lock().take() {
            let _ = responder.respond(json!({ "outcome": outcome }));
        }
    }

    pub fn withdraw(&self) {
        self.send(None);
        self.withdrawn.cancel();
    }
}

impl PermissionRequest {
    pub(super) fn new(call: ToolCall, options: &Value, responder: Responder) -> (Self, Arc<OpenAnswer>) {
        let options = options.as_array().cloned().unwrap_or_default();
        let can_allow_once = options.iter().any(|option| option["kind"] == "allow_once");
        let answer =
            Arc::new(OpenAnswer { responder: Mutex::new(Some(responder)), withdrawn: CancellationToken::new() });
        (Self { call, can_allow_once, options, answer: answer.clone() }, answer)
    }

    pub fn allow(self) {
        self.choose(["allow_once", "allow_always"]);
    }

    pub fn reject(self) {
        self.choose(["reject_once", "reject_always"]);
    }

    /// Resolves when the turn is cancelled or over, or the agent is gone.
    pub async fn withdrawn(&self) {
        self.answer.withdrawn.cancelled().await;
    }

    fn choose(&self, kinds: [&str; 2]) {
        self.answer.send(kinds.into_iter().find_map(|kind| self.options.iter().find(|option| option["kind"] == kind)));
    }
}

impl Drop for PermissionRequest {
    fn drop(&mut self) {
        self.answer.send(None);
    }
}
