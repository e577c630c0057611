//! The limits that `docs/reliability.md` states.

use std::time::Duration;

use serde::Serialize;

use crate::fault::{Fallible, Kind};

pub const MESSAGE_BYTES: usize = 1 << 20;
pub const BODY_BYTES: usize = 16 << 20;
pub const UPLOAD_BYTES: u64 = 10 << 20;
pub const IMAGE_BYTES: usize = 1 << 20;
/// Models' APIs refuse a longer side in a request that has many images.
pub const IMAGE_SIDE: usize = 2000;
/// In base64 this many stay within the 10 MiB that MCP clients take in one result.
pub const IMAGES_PER_MESSAGE: usize = 6;
/// Enough for a dev server to compile the page that a call loads.
pub const CALL_TIME: Duration = Duration::from_secs(40);
pub const STEPS: usize = 100;
/// For each type of entry in a page's timeline.
pub const TIMELINE_ENTRIES: usize = 1000;
pub const TIMELINE_BYTES: usize = 4 << 20;
/// For a project's error lines, and again for its other lines.
pub const SERVER_LINE_BYTES: usize = 1 << 20;
pub const SERVER_LINE_CHARS: usize = 4000;
pub const LIVE_PAGES: usize = 2000;
pub const CLOSED_PAGES: usize = 50;
pub const OPEN_QUESTIONS_PER_AGENT: usize = 50;

pub fn check_message(text: &str) -> Fallible<()> {
    if text.len() > MESSAGE_BYTES {
        return Err(Kind::TextTooLong.because(format!(
            "The text has {} bytes and the limit is 1 MiB. Shorten it, or save it in a file and send the path.",
            text.len()
        )));
    }
    Ok(())
}

/// What travels with a message's text has the same limit as the text. `name` is the field as the request spells it.
pub fn check_field(name: &str, value: &impl Serialize) -> Fallible<()> {
    let bytes = serde_json::to_vec(value).map_or(0, |json| json.len());
    if bytes > MESSAGE_BYTES {
        return Err(Kind::TooLarge.because(format!(
            "`{name}` has {bytes} bytes as JSON and the limit is 1 MiB. Shorten it, or save it in a file and send the path."
        )));
    }
    Ok(())
}
