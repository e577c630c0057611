//! An agent's requests for permission. Each is rejected.

use std::sync::Arc;

use super::changes::TurnRecording;
use crate::{agents::acp::PermissionRequest, hub::Hub};

pub struct Asker {
    pub hub: Arc<Hub>,
    pub agent_key: String,
    pub page_id: Option<String>,
    pub own_tools: Arc<[&'static str]>,
    pub recording: Option<Arc<TurnRecording>>,
}

pub async fn answer(_: Asker, request: PermissionRequest) {
    request.reject();
}
