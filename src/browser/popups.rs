//! Popups and new tabs. Each is a tab of its own, in its opener's context, and ends with its opener.

use std::sync::{Arc, atomic::Ordering};

use serde_json::{Value, json};
use url::Url;

use super::{
    Refusal,
    devtools::{Message, Session},
    instance::{BROWSER_ENDED, Instance},
    tab::Tab,
};
use crate::net;

impl Instance {
    /// Takes a page that waits before its first request. False if it may not open.
    pub(super) fn open_popup(self: &Arc<Self>, first: Arc<Tab>, attached: &Message, session: &Session) -> bool {
        let (target, opener) = (attached.text("/targetInfo/targetId"), attached.text("/targetInfo/openerId"));
        // The browser names no opener for a link that was clicked with a modifier.
        let opener = self.find_tab(|tab| tab.is_main_frame(opener)).unwrap_or(first);
        let Some(popup) = self.browser.upgrade().and_then(|browser| browser.add_popup(self, &opener)) else {
            opener.refuse(Refusal::TooManyTabs);
            opener.notices().arrived();
            return false;
        };
        popup.take_target(target, session);
        popup.downloads().admit_frame(target);
        popup.notices().opened(popup.clone());
        // Only now, or a result could leave between the two with no word of the popup.
        opener.notices().arrived();
        drop(popup.prepare(session));
        true
    }
}

impl Tab {
    /// The tab from `page_open` that this one is, or descends from. It holds what they all share.
    pub(super) fn first(&self) -> &Self {
        self.opener.as_ref().map_or(self, |opener| opener.first())
    }

    /// Whether it is a popup that a script or the human has closed, as opposed to aiti or a crash.
    pub fn has_closed_itself(&self) -> bool {
        self.opener.is_some() && self.window_closed.load(Ordering::Relaxed)
    }

    pub(super) fn on_window_closed(&self) {
        self.window_closed.store(true, Ordering::Relaxed);
        self.close("its window was closed");
    }

    /// A blank popup has the origin of the frame that opened it, which may be one that needs no grant as a frame.
    pub(super) fn check_popup_origin(&self, context: &Value) {
        let origin = context["origin"].as_str().and_then(|origin| Url::parse(origin).ok());
        let Some(origin) = origin.filter(|_| self.opener.is_some() && !self.launcher.has_left_blank_page()) else {
            return;
        };
        match self.check_page(&origin) {
            Ok(()) => self.page.move_to(net::origin(&origin)),
            Err(refusal) => self.refuse_page(refusal),
        }
    }

    /// The tab stays where it is. A popup that has had no page closes, so that its app does not wait for it.
    pub(super) fn refuse_page(&self, refusal: Refusal) {
        self.refuse(refusal);
        if self.opener.is_some() && !self.launcher.has_left_blank_page() {
            self.close("its first page was refused");
        }
    }

    /// Closes the tab's popups. If it is one itself, it hands the agents that used it to its opener.
    pub(super) fn release_popups(&self) {
        let is_own = |tab: &&Arc<Self>| tab.opener.as_ref().is_some_and(|opener| opener.page.id == self.page.id);
        let reason = if self.instance.is_running() { "its opener was closed" } else { BROWSER_ENDED };
        self.instance.tabs().iter().filter(is_own).for_each(|popup| popup.close(reason));
        let Some(opener) = &self.opener else { return };
        self.hub.pass_default_page(&self.page.id, &opener.page.id);
        let is_opener_open = self.instance.find_tab(|tab| tab.page.id == opener.page.id).is_some();
        self.notices().closed(self, is_opener_open.then_some(opener));
        if let Some(target) = self.target_id() {
            self.instance.session.tell("Target.closeTarget", json!({ "targetId": target }));
        }
    }
}
