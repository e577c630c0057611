//! A screenshot as a tool's result. The page made it, so its format and size are checked.

use serde_json::json;

use super::context::Body;
use crate::{
    fault::{Fallible, Fault, Kind},
    protocol::{Image, Shot},
};

pub(super) const LONGEST_SIDE: u32 = 2000;
const REDRAWN: &str =
    "Redrawn from the DOM, not real pixels: layout, frames and some images may differ from the screen.";

pub(super) fn unusable() -> Fault {
    Kind::Unavailable.because("The page sent no usable picture. Try again, or use page_snapshot.")
}

pub(super) fn result(Shot { data_url, width, height, mode }: Shot, comment: Option<String>) -> Fallible<Body> {
    let parts = data_url.strip_prefix("data:image/").and_then(|rest| rest.split_once(";base64,"));
    let (format, data) = parts
        .filter(|(format, _)| matches!(*format, "png" | "jpeg") && width.max(height) <= LONGEST_SIDE)
        .ok_or_else(unusable)?;
    let mode = if mode == "capture" { "capture" } else { "redraw" };
    let bytes = data.trim_end_matches('=').len() * 3 / 4;
    let mut facts = json!({ "width": width, "height": height, "format": format, "bytes": bytes, "mode": mode });
    if mode == "redraw" {
        facts["note"] = json!(REDRAWN);
    }
    if let Some(comment) = comment.filter(|comment| !comment.is_empty()) {
        facts["comment"] = json!(comment);
    }
    Ok(Body::Picture(facts, Image { data: data.into(), mime_type: format!("image/{format}") }))
}
