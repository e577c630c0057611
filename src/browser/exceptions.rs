//! The uncaught errors of a tab's own documents, as the browser tells of them. The launcher reports these too, but a
//! document that redirects as it loads may be gone before its report has left.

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
        let mut exceptions = self.exceptions.lock();
        if exceptions.len() < KEPT
            && self.launcher.is_top_document(&event.params["exceptionDetails"]["executionContextId"])
        {
            let described = event.text("/exceptionDetails/exception/description").lines().next();
            let text = described.unwrap_or(event.text("/exceptionDetails/text"));
            exceptions.push(Exception { at: now_ms(), text: clip(&mask_body(text), 1000) });
        }
    }

    /// The first ones, oldest first.
    pub fn exceptions(&self) -> Vec<Exception> {
        self.exceptions.lock().clone()
    }
}
