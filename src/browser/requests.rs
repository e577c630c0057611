//! What the launcher may ask of the browser while a call acts in its tab. Agents get no raw access to the protocol.

use serde_json::{Value, json};

use super::{document::Document, input, launcher::Launcher, tab::Tab, touch};
use crate::{
    fault::Fallible,
    protocol::{BrowserRequest, FrameTask},
};

/// Whether the launcher may ask this now. The page's own scripts may speak in its name.
pub fn is_allowed(tab: &Tab, asker: &Launcher, request: &BrowserRequest) -> bool {
    let acts = asker.is_acting() || (tab.launcher.is_acting() && asker.page.has_calls() && tab.may_act_in(asker));
    match request {
        BrowserRequest::ClosedRoots { .. } => asker.take_search_for_roots(),
        BrowserRequest::InFrame { request, .. } if matches!(request.task, FrameTask::End) => true,
        BrowserRequest::InFrame { request, .. } if !request.task.acts() => asker.page.has_calls(),
        BrowserRequest::ForeignFrames { .. } => asker.page.has_calls(),
        BrowserRequest::InFrame { .. } | BrowserRequest::Compile { .. } => acts,
        BrowserRequest::ReadClipboard => acts || asker.frame.is_none(),
        // These concern the whole tab. A frame's input goes through its parent, which keeps it inside that frame.
        _ => acts && asker.frame.is_none(),
    }
}

pub async fn answer(tab: &Tab, asker: &Launcher, document: &Document, request: BrowserRequest) -> Fallible<Value> {
    match request {
        BrowserRequest::Compile { value_id, function } => document.compile(value_id, &function).await,
        BrowserRequest::ClosedRoots { value_id } => document.hand_closed_roots(value_id).await,
        BrowserRequest::ForeignFrames { value_id } => tab.hand_foreign_frames(asker, document, value_id).await,
        BrowserRequest::InFrame { frame, request } => Ok(json!(tab.ask_frame(asker, frame, *request).await?)),
        BrowserRequest::Input { events } => input::send(tab, &events).await,
        BrowserRequest::ReadClipboard => Ok(json!(*tab.first().clipboard.lock())),
        BrowserRequest::ChooseFiles { ids } => tab.choose_files(&ids).await,
        BrowserRequest::Resize { viewport } => tab.resize(viewport.parse()?).await,
        BrowserRequest::ZoomOut => touch::zoom_out(tab).await,
        BrowserRequest::CapturePiece { shown, place } => tab.capture_piece(shown, place).await,
    }
}
