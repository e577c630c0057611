//! Sends a finger's input to a tab of a phone's size.

use serde_json::{Value, json};

use super::tab::Tab;
use crate::{fault::Fallible, protocol::MouseAction};

/// Below the least that a page can allow, so the browser takes that.
const WHOLE_WIDTH_SCALE: f64 = 0.01;

/// The place is in CSS pixels from the corner of what shows.
pub fn command(action: MouseAction, x: f64, y: f64, modifiers: u8) -> (&'static str, Value) {
    let (kind, points) = match action {
        MouseAction::Down => ("touchStart", json!([{ "x": x, "y": y }])),
        MouseAction::Move => ("touchMove", json!([{ "x": x, "y": y }])),
        MouseAction::Up => ("touchEnd", json!([])),
    };
    ("Input.dispatchTouchEvent", json!({ "type": kind, "touchPoints": points, "modifiers": modifiers }))
}

/// As a pinch does. It lasts until the next page.
pub async fn zoom_out(tab: &Tab) -> Fallible<Value> {
    tab.send("Emulation.setPageScaleFactor", json!({ "pageScaleFactor": WHOLE_WIDTH_SCALE })).await
}
