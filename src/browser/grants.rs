//! The origins that the human has allowed for one tab and its popups. An approval with "always" is the hub's to keep.

use url::Url;

use super::{Browser, Refusal, tab::Tab};
use crate::protocol::Capability;

#[derive(Default)]
pub(super) struct Grants {
    pub pages: Vec<String>,
    pub frames: Vec<String>,
}

impl Tab {
    pub fn check_page(&self, url: &Url) -> Result<(), Refusal> {
        let granted = self.first().grants.lock().pages.clone();
        self.instance.guard.check_page(url, &granted)
    }

    pub fn grant(&self, origin: String) {
        self.first().grants.lock().pages.push(origin);
    }

    pub fn grant_frames_of(&self, origin: String) {
        self.first().grants.lock().frames.push(origin);
    }

    pub(super) fn has_grant_for_frames_of(&self, origin: &str) -> bool {
        let is_own = self.first().grants.lock().frames.iter().any(|granted| granted == origin);
        is_own || self.hub.granted(origin, Capability::Control)
    }
}

impl Browser {
    /// Takes the origin from every tab, since a tab holds it also if the call that asked got an "always".
    pub fn revoke(&self, origin: &str, capability: Capability) {
        if !matches!(capability, Capability::Connect | Capability::Control) {
            return;
        }
        for tab in self.instances.lock().values().flat_map(|instance| instance.tabs()) {
            let Grants { pages, frames } = &mut *tab.grants.lock();
            pages.retain(|granted| granted != origin);
            frames.retain(|granted| granted != origin);
        }
    }
}
