//! Lets the engine of a document enter its frames of other origins, as far as the human has allowed.

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{document::Document, launcher::Launcher, tab::Tab};
use crate::{
    fault::{Fallible, Kind},
    hub::page::Page,
    net,
    protocol::{Dropped, FrameClosure, FrameTask, FromPage, InFrameAnswer, InFrameRequest, PageEntry},
};

/// A frame that is stuck must not hold up the outline of its page for long.
const READ_TIME: Duration = Duration::from_secs(4);
/// Enough for the frame's wait for a navigation, and for the load that follows.
const SETTLE_TIME: Duration = Duration::from_secs(20);
/// The agent's call has its own limit, and ends this one.
const STEP_TIME: Duration = Duration::from_secs(3600);

fn is_loopback(origin: &str) -> bool {
    net::web_url(origin).is_ok_and(|url| net::is_loopback(&url))
}

/// Whether a page needs no grant to read a frame, or to act in it. The engine runs among the page's own scripts, so a
/// page that is not the developer's gets nothing of a frame's by default.
fn needs_no_grant(page_origin: &str, frame_origin: &str, acts: bool) -> bool {
    page_origin == frame_origin || (is_loopback(page_origin) && (!acts || is_loopback(frame_origin)))
}

impl Tab {
    /// The origin that lacks the human's grant, of this frame or one around it.
    pub fn ungranted_origin_around(&self, frame: u32, acts: bool) -> Option<String> {
        let tree = self.frame_tree.lock();
        let inner_to_outer = std::iter::successors(tree.find(frame), |(id, _)| tree.launcher_around(id));
        let mut origins: Vec<_> = inner_to_outer.map(|(_, launcher)| launcher.page.origin()).collect();
        origins.push(self.page.origin());
        let lacking = origins
            .windows(2)
            .rfind(|pair| !needs_no_grant(&pair[1], &pair[0], acts) && !self.has_grant_for_frames_of(&pair[0]));
        lacking.map(|pair| pair[0].clone())
    }

    pub fn page_of_frame(&self, frame: u32) -> Option<Arc<Page>> {
        Some(self.frame_tree.lock().find(frame)?.1.page.clone())
    }

    pub(super) fn may_act_in(&self, launcher: &Launcher) -> bool {
        launcher.frame.is_none_or(|frame| self.ungranted_origin_around(frame, true).is_none())
    }

    /// The id and the number of each frame that is the launcher's to ask.
    fn frames_below(&self, asker: &Launcher) -> Vec<(String, u32)> {
        let tree = self.frame_tree.lock();
        let is_below = |id: &str| tree.launcher_around(id).and_then(|(_, around)| around.frame) == asker.frame;
        let below = tree.launchers().filter(|(id, _)| is_below(id));
        below.filter_map(|(id, launcher)| Some((id.into(), launcher.frame?))).collect()
    }

    pub(super) async fn hand_foreign_frames(&self, asker: &Launcher, document: &Document, id: u32) -> Fallible<Value> {
        let (ids, numbers): (Vec<_>, Vec<_>) = self.frames_below(asker).into_iter().unzip();
        let owners = ids.iter().map(|id| document.session.send("DOM.getFrameOwner", json!({ "frameId": id })));
        let owners = join_all(owners).await.into_iter().map(|owner| owner.unwrap_or_default()["backendNodeId"].take());
        document.hand_nodes(id, &owners.collect::<Vec<_>>()).await?;
        Ok(json!(numbers))
    }

    pub(super) async fn ask_frame(
        &self,
        asker: &Launcher,
        frame: u32,
        request: InFrameRequest,
    ) -> Fallible<InFrameAnswer> {
        let closed = |kind, cause: &str| Ok(InFrameAnswer::Closed { cause: cause.into(), kind });
        let is_below = self.frames_below(asker).iter().any(|(_, number)| *number == frame);
        let Some(page) = self.page_of_frame(frame).filter(|_| is_below) else {
            return closed(FrameClosure::Gone, "has gone");
        };
        let task = &request.task;
        if let Some(origin) = self.ungranted_origin_around(frame, task.acts()) {
            let need = format!("is from {origin}, which needs the human's grant");
            return if task.acts() {
                Err(Kind::Forbidden
                    .because(format!("That frame {need}. A step that names its target by ref asks for it.")))
            } else {
                closed(FrameClosure::Ungranted, &format!("{need}: a wait step with the ref f{frame} asks for it"))
            };
        }
        let limit = match task {
            FrameTask::Step { .. } | FrameTask::Resume { .. } => STEP_TIME,
            FrameTask::Settle { .. } | FrameTask::Report { .. } => SETTLE_TIME,
            _ => READ_TIME,
        };
        match timeout(limit, page.call(request, limit)).await {
            Ok(Ok(value)) => Ok(InFrameAnswer::Value(value)),
            // The frame's engine has said what is wrong.
            Ok(Err(fault)) if fault.kind == Kind::Invalid => Err(fault),
            _ if self.page_of_frame(frame).is_none() => closed(FrameClosure::Gone, "has gone"),
            _ if page.live() => closed(FrameClosure::Stuck, "does not respond"),
            _ => closed(FrameClosure::NoLauncher, "is loading, or shows a document in which no script runs"),
        }
    }

    /// A frame's requests, logs and steps are part of its tab's timeline, if the agent may act there.
    pub(super) fn receive_from_foreign_frame(&self, launcher: &Launcher, message: FromPage) {
        match message {
            FromPage::Started { .. } | FromPage::Done { .. } | FromPage::Failed { .. } => {
                self.hub.receive_from_page(&launcher.page, message);
            }
            _ if !self.may_act_in(launcher) => {}
            FromPage::PlainEntry { .. } => self.hub.receive_from_page(&self.page, message),
            FromPage::Timeline { mut entries, dropped, .. } => {
                // These would pass for the tab's own, and the frame's clock may be a fake one.
                entries.retain(|entry| !matches!(entry, PageEntry::Navigation(_)));
                let dropped = Dropped { navigation: 0, ..dropped };
                self.hub.receive_from_page(&self.page, FromPage::Timeline { entries, dropped, now: None });
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_loopback_page_enters_a_frame_without_a_grant() {
        let (app, other_app, shop, pay) =
            ("http://localhost:3000", "http://127.0.0.1:4000", "https://shop.example", "https://pay.example");
        for (page, frame, reads, acts) in [
            (app, other_app, true, true),
            (app, pay, true, false),
            (shop, pay, false, false),
            (shop, app, false, false),
            (shop, shop, true, true),
        ] {
            let found = (needs_no_grant(page, frame, false), needs_no_grant(page, frame, true));
            assert_eq!(found, (reads, acts), "{frame} in {page}");
        }
    }
}
