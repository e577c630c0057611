//! Answering an agent's request for permission. aiti's own tools pass, and so do edits that Undo can take back. All
//! else becomes a card, and only the human's Approve allows it.

mod asked_call;
mod caution;

use std::sync::Arc;

use super::changes::TurnRecording;
use crate::{
    agents::acp::PermissionRequest,
    fault::Fallible,
    hub::Hub,
    limits,
    protocol::{AskedAction, AskedCall, Card, Question, Reply},
};

pub struct Asker {
    pub hub: Arc<Hub>,
    pub agent_key: String,
    pub page_id: Option<String>,
    /// The names of aiti's tools.
    pub own_tools: Arc<[&'static str]>,
    /// `None` outside a turn, when nothing is recorded.
    pub recording: Option<Arc<TurnRecording>>,
}

/// Must run to its end, so that the card is closed and its reply stays out of the agent's inbox.
pub async fn answer(asker: Asker, request: PermissionRequest) {
    // These tools ask for the grants that they need themselves.
    if request.call.page_tool.as_deref().is_some_and(|tool| asker.own_tools.contains(&tool)) {
        return request.allow();
    }
    let recording = asker.recording.as_deref();
    recording.inspect(|recording| recording.note_asking(&request.call));
    let asked = asked_call::describe(&request.call, !request.can_allow_once, recording, &asker.hub.data);
    let verdict = if is_undoable_edit(&asked) { Ok(Some(true)) } else { ask_human(&asker, asked, &request).await };
    match verdict.inspect_err(|fault| tracing::warn!("A request for permission was rejected: {fault}")) {
        Ok(Some(true)) => {
            recording.inspect(|recording| recording.note_allowed(&request.call));
            request.allow();
        }
        Ok(Some(false)) | Err(_) => request.reject(),
        Ok(None) => {}
    }
}

fn is_undoable_edit(call: &AskedCall) -> bool {
    let fewest_paths = match call.action {
        AskedAction::Edit | AskedAction::Delete => 1,
        AskedAction::Move => 2,
        _ => return false,
    };
    call.command.is_none()
        && !call.is_lasting
        && call.paths.len() >= fewest_paths
        && call.paths.iter().all(|path| path.caution.is_none())
}

/// `None` if the request was withdrawn first.
async fn ask_human(asker: &Asker, call: AskedCall, request: &PermissionRequest) -> Fallible<Option<bool>> {
    // A card that cannot show all of a call must not be approved.
    limits::check_field("call", &call)?;
    let summary = asked_call::summary(&call);
    let question = Question {
        agent_key: Some(asker.agent_key.clone()),
        page_id: asker.page_id.clone(),
        ..Question::new(Card::Permission { call: call.into() }, summary)
    };
    let (hub, id) = (&asker.hub, question.id.clone());
    let mut waiter = hub.ask(question).await?;
    let is_withdrawn = tokio::select! {
        biased;
        () = request.withdrawn() => true,
        () = waiter.replied() => false,
    };
    if is_withdrawn {
        // It fails if the human has answered at this very moment.
        let _ = hub.reply(id.clone(), Reply::Cancelled).await;
    }
    let reply = hub.take_reply(&id).await?.reply;
    Ok((!is_withdrawn).then_some(matches!(reply, Some(Reply::Answered { .. }))))
}
