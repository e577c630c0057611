//! What a tab does with each event of its sessions.

use std::sync::{Arc, atomic::Ordering};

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
        if self.on_emulation_event(event) {
            return;
        }
        let session = event.session_id.as_deref().unwrap_or_default();
        let is_main = self.is_main_session(session);
        self.follow_frames(event);
        match event.method.as_str() {
            "Runtime.bindingCalled" => self.on_launcher_message(event),
            "Runtime.exceptionThrown" if is_main => self.on_exception(event),
            "Page.frameNavigated" if self.is_main_frame(event.text("/frame/id")) => self.on_navigated(event),
            "Page.domContentEventFired" if is_main => self.advance(Progress::Parsed),
            // Unlike the load event, it also comes for a document that a dropped navigation has cut short.
            "Page.frameStoppedLoading" if self.is_main_frame(event.text("/frameId")) => {
                // A response that makes no document is a download.
                if self.is_answered.swap(false, Ordering::Relaxed) {
                    self.notices().expect();
                }
                self.advance(Progress::Loaded);
                self.note_loading_stopped(&self.launcher);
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
            "Page.windowOpen" => self.notices().expect(),
            "Page.frameRequestedNavigation" if event.text("/disposition") != "currentTab" => self.notices().expect(),
            "Page.javascriptDialogOpening" => self.on_dialog(event),
            "Page.fileChooserOpened" => self.notices().add(format!(
                "Page {} asked for a file, and aiti's browser kept its chooser closed. Use an upload step.",
                self.page.id
            )),
            "Page.screencastFrame" => self.on_screencast_frame(event),
            "Inspector.targetCrashed" if is_main => self.close("its page crashed"),
            _ => {}
        }
    }

    /// For a request of the main frame's document, and again for its response.
    pub(super) fn on_page_request(&self, paused: &Message) {
        self.launcher.note_document_request();
        let status = paused.params["responseStatusCode"].as_u64();
        self.is_answered.store(matches!(status, Some(200..=203)), Ordering::Relaxed);
        if self.opener.is_some() {
            self.progress.send_replace(Progress::Loading);
        }
    }

    fn advance(&self, progress: Progress) {
        // The blank page with which a tab begins does not count. A popup's may be all that it ever shows.
        if self.launcher.has_left_blank_page() || self.opener.is_some() {
            self.progress.send_replace(progress);
        }
    }

    fn on_navigated(&self, event: &Message) {
        self.is_answered.store(false, Ordering::Relaxed);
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
            Err(refusal) => {
                self.refuse(refusal);
                self.close("it came to an address that aiti's browser may not show");
            }
        }
    }
}
