//! The dialogs that reach the browser, each of which would stop its tab for good. During a step the launcher answers
//! `alert`, `confirm` and `prompt` before they open.

use std::sync::Arc;

use serde_json::json;

use super::{devtools::Message, tab::Tab};
use crate::protocol::BegunStep;

/// Follows the steps of one call. Dropping it forgets them, so that no later navigation is held by their `dialog`.
pub struct FollowedSteps(Arc<Tab>);

impl FollowedSteps {
    /// How many steps have begun to send their input.
    pub fn begun(&self) -> usize {
        self.0.step.lock().number
    }
}

impl Drop for FollowedSteps {
    fn drop(&mut self) {
        *self.0.step.lock() = BegunStep::default();
    }
}

impl Tab {
    pub fn follow_steps(self: &Arc<Self>) -> FollowedSteps {
        FollowedSteps(self.clone())
    }

    pub(super) fn on_dialog(&self, event: &Message) {
        let (kind, id) = (event.text("/type"), &self.page.id);
        let leaves = kind == "beforeunload" && !self.step.lock().dismisses;
        drop(self.send("Page.handleJavaScriptDialog", json!({ "accept": leaves })));
        self.notices().add(match kind {
            "beforeunload" if leaves => format!(
                r#"Page {id} asked before leaving, and aiti's browser agreed. A step with dialog: "dismiss" stays."#
            ),
            "beforeunload" => {
                self.launcher.note_document_request();
                self.note_loading_stopped(&self.launcher);
                format!("Page {id} asked before leaving, and aiti's browser stayed.")
            }
            _ => format!(
                "aiti's browser dismissed a dialog ({kind}) in page {id} that no step was there to answer. \
                 page_logs has its text, unless a frame that lacks the grant raised it."
            ),
        });
    }
}
