//! The limits that `docs/reliability.md` states.

use crate::fault::{Fallible, Kind};

pub const MESSAGE_BYTES: usize = 1 << 20;
pub const BODY_BYTES: usize = 16 << 20;
pub const UPLOAD_BYTES: u64 = 10 << 20;
pub const STEPS: usize = 100;
pub const PAGE_ROWS: usize = 1000;
pub const LIVE_PAGES: usize = 2000;
pub const CLOSED_PAGES: usize = 50;
pub const OPEN_QUESTIONS_PER_AGENT: usize = 50;

pub fn check_message(text: &str) -> Fallible<()> {
    if text.len() > MESSAGE_BYTES {
        return Err(Kind::TooLarge.because(format!(
            "The text has {} bytes and the limit is 1 MiB. Shorten it, or save it in a file and send the path.",
            text.len()
        )));
    }
    Ok(())
}
