//! What a tab does with each event of its sessions.

use std::sync::Arc;

use serde_json::json;
use url::Url;

use super::{
    Refusal,
    devtools::Message,
    tab::{Progress, Tab},
};
use crate::net;

impl Tab {
    /// Runs in the loop that reads the pipe, so it waits for nothing.
    pub(super) fn on_event(self: &Arc<Self>, event: &Message) {
        let session = event.session_id.as_deref().unwrap_or_default();
        let is_main = self.is_main_session(session);
        match event.method.as_str() {
            "Runtime.bindingCalled" => self.on_launcher_message(event, is_main),
            "Runtime.executionContextCreated" if is_main => {
                let about = &event.params["context"]["auxData"];
                if about["isDefault"] == true && self.is_main_frame(event.text("/context/auxData/frameId")) {
                    self.on_new_document(&event.params["context"]);
                }
            }
            "Page.frameNavigated" if self.is_main_frame(event.text("/frame/id")) => self.on_navigated(event),
            "Page.domContentEventFired" if is_main => self.advance(Progress::Parsed),
            // Unlike the load event, it also comes for a document that a dropped navigation has cut short.
            "Page.frameStoppedLoading" if self.is_main_frame(event.text("/frameId")) => {
                self.advance(Progress::Loaded);
                self.on_loading_stopped();
            }
            "Page.frameAttached" => drop(self.frames.lock().insert(event.text("/frameId").into())),
            "Page.frameDetached" if event.text("/reason") == "remove" => {
                self.frames.lock().remove(event.text("/frameId"));
            }
            "Target.attachedToTarget" => {
                self.frames.lock().insert(event.text("/sessionId").into());
                drop(self.prepare(&self.instance.session.of_target(event.text("/sessionId"))));
            }
            "Target.detachedFromTarget" => drop(self.frames.lock().remove(event.text("/sessionId"))),
            // During a step the launcher answers a dialog before it opens. Any other would stop the tab for good.
            "Page.javascriptDialogOpening" => {
                let accept = event.text("/type") == "beforeunload";
                if !accept {
                    self.refuse(Refusal::Dialog);
                }
                drop(self.send("Page.handleJavaScriptDialog", json!({ "accept": accept })));
            }
            "Inspector.targetCrashed" if is_main => self.close("its page crashed"),
            _ => {}
        }
    }

    fn advance(&self, progress: Progress) {
        // The blank page with which a tab begins does not count.
        if self.launcher.has_left_blank_page() {
            self.progress.send_replace(progress);
        }
    }

    fn on_navigated(&self, event: &Message) {
        let unreachable = Some(event.text("/frame/unreachableUrl")).filter(|url| !url.is_empty());
        let address = unreachable.unwrap_or(event.text("/frame/url"));
        // These documents are made by the one before them, and have its origin.
        if address.starts_with("about:") || address.starts_with("blob:") {
            return;
        }
        // The request's check has passed already, unless there was no request: a service worker may answer by
        // itself, and a visible window has an address bar.
        let url = Url::parse(address).map_err(|_| Refusal::NotWeb);
        match url.and_then(|url| self.check_page(&url).map(|()| url)) {
            Ok(url) => {
                self.page.move_to(net::origin(&url));
                self.launcher.note_navigation(unreachable);
                self.progress.send_replace(Progress::Loading);
            }
            Err(_) => self.close("it came to an address that aiti's browser may not show"),
        }
    }
}
