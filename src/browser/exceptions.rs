//! The errors of a tab, each told at once. The timeline has them too, but a document that redirects as it loads may be
//! gone before its rows have left.

use super::{devtools::Message, tab::Tab};
use crate::{redact::mask_body, text::clip, time::now_ms};

const KEPT: usize = 200;

#[derive(Clone)]
pub struct Exception {
    pub at: i64,
    pub text: String,
}

impl Tab {
    pub(super) fn on_exception(&self, event: &Message) {
        if self.launcher.is_top_document(&event.params["exceptionDetails"]["executionContextId"]) {
            let described = event.text("/exceptionDetails/exception/description").lines().next();
            self.note_exception(described.unwrap_or(event.text("/exceptionDetails/text")));
        }
    }

    pub(super) fn note_exception(&self, text: &str) {
        let mut exceptions = self.exceptions.lock();
        if exceptions.len() == KEPT {
            exceptions.remove(0);
        }
        exceptions.push(Exception { at: now_ms(), text: clip(&mask_body(text), 1000) });
    }

    /// The latest ones, oldest first.
    pub fn exceptions(&self) -> Vec<Exception> {
        self.exceptions.lock().clone()
    }
}
