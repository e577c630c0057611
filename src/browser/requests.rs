//! What the launcher may ask of the browser while a call acts in its tab. Agents get no raw access to the protocol.

use serde_json::{Value, json};

use super::{input, tab::Tab, touch};
use crate::{fault::Fallible, protocol::BrowserRequest};

pub async fn answer(tab: &Tab, request: BrowserRequest) -> Fallible<Value> {
    match request {
        BrowserRequest::Compile { value_id, function } => tab.compile(value_id, &function).await,
        BrowserRequest::Input { events } => input::send(tab, &events).await,
        BrowserRequest::ReadClipboard => Ok(json!(*tab.first().clipboard.lock())),
        BrowserRequest::ChooseFiles { ids } => tab.choose_files(&ids).await,
        BrowserRequest::Resize { viewport } => tab.resize(viewport.parse()?).await,
        BrowserRequest::ZoomOut => touch::zoom_out(tab).await,
        BrowserRequest::CapturePiece { shown, place } => tab.capture_piece(shown, place).await,
    }
}
