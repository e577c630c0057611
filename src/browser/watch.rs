//! The human watches a tab, and closes it. The browser makes pictures only while a viewer waits for one, so a slow or
//! absent viewer costs nothing, and none is queued.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::watch;

use super::{devtools::Message, tab::Tab};
use crate::{fault::Fallible, protocol::TabPicture};

const LONGEST_SIDE: u32 = 1280;

#[derive(Default)]
pub(super) struct Screencast {
    viewers: Mutex<usize>,
    latest: watch::Sender<Option<Arc<TabPicture>>>,
}

/// Dropping the last one stops the screencast.
struct Viewer<'a>(&'a Tab);

impl<'a> Viewer<'a> {
    fn join(tab: &'a Tab) -> Self {
        let mut viewers = tab.screencast.viewers.lock();
        *viewers += 1;
        if *viewers == 1 {
            tab.screencast.latest.send_replace(None);
            // It begins with a picture of the present state.
            let wanted =
                json!({ "format": "jpeg", "quality": 70, "maxWidth": LONGEST_SIDE, "maxHeight": LONGEST_SIDE });
            drop(tab.send("Page.startScreencast", wanted));
        }
        Self(tab)
    }
}

impl Drop for Viewer<'_> {
    fn drop(&mut self) {
        let mut viewers = self.0.screencast.viewers.lock();
        *viewers -= 1;
        if *viewers == 0 {
            drop(self.0.send("Page.stopScreencast", json!({})));
        }
    }
}

impl Tab {
    /// Waits until the tab looks different from the picture whose id is `seen`.
    pub async fn next_picture(&self, seen: Option<&str>) -> Fallible<Arc<TabPicture>> {
        let _viewer = Viewer::join(self);
        let mut latest = self.screencast.latest.subscribe();
        loop {
            if let Some(picture) = latest.borrow_and_update().clone().filter(|picture| seen != Some(&picture.id)) {
                return Ok(picture);
            }
            tokio::select! {
                _ = latest.changed() => {}
                fault = self.page.closed() => return Err(fault),
            }
        }
    }

    pub fn close_for_human(&self) {
        // A popup's agent goes on in its opener, and so never reads the reason.
        if self.opener.is_some() {
            self.notices().add(format!("The human closed popup {}.", self.page.id));
        }
        self.close("the human closed it");
    }

    pub(super) fn on_screencast_frame(&self, event: &Message) {
        drop(self.send("Page.screencastFrameAck", json!({ "sessionId": event.params["sessionId"] })));
        let data = event.text("/data");
        let id = format!("{:x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(data));
        let data_url = format!("data:image/jpeg;base64,{data}");
        self.screencast.latest.send_replace(Some(Arc::new(TabPicture { id, data_url })));
    }
}
