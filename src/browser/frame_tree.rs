//! The frames of a tab, as the browser tells of them. One whose parent has another origin has a launcher of its own.

use std::{collections::HashMap, sync::Arc};

use super::{devtools::Message, document::Document, launcher::Launcher, tab::Tab};
use crate::{net, protocol::FromDriven};

#[derive(Default)]
pub struct FrameTree {
    /// By the protocol's id. The main frame is not among them.
    frames: HashMap<String, Frame>,
    last_number: u32,
}

#[derive(Default)]
struct Frame {
    parent: String,
    address: String,
    /// With the origin of each. Two processes tell of a frame that moves between them, in no fixed order.
    documents: Vec<(Document, String)>,
    launcher: Option<Arc<Launcher>>,
}

fn web_origin(address: &str) -> Option<String> {
    net::web_url(address).ok().map(|url| net::origin(&url))
}

impl FrameTree {
    /// Each frame that has a launcher, with its id.
    pub fn launchers(&self) -> impl Iterator<Item = (&str, &Arc<Launcher>)> {
        self.frames.iter().filter_map(|(id, frame)| Some((id.as_str(), frame.launcher.as_ref()?)))
    }

    pub fn find(&self, number: u32) -> Option<(&str, &Arc<Launcher>)> {
        self.launchers().find(|(_, launcher)| launcher.frame == Some(number))
    }

    /// The launcher of the nearest frame around this one. `None` stands for the tab's own.
    pub fn launcher_around(&self, id: &str) -> Option<(&str, &Arc<Launcher>)> {
        let parent = &self.frames.get(id)?.parent;
        let launcher = self.frames.get(parent)?.launcher.as_ref();
        launcher.map(|launcher| (parent.as_str(), launcher)).or_else(|| self.launcher_around(parent))
    }

    pub fn clear(&mut self) {
        self.launchers().for_each(|(_, launcher)| launcher.page.leave_frame(true));
        self.frames.clear();
    }

    fn remove(&mut self, id: &str) {
        self.remove_below(id);
        self.frames.remove(id).and_then(|frame| frame.launcher).inspect(|launcher| launcher.page.leave_frame(true));
    }

    fn remove_below(&mut self, id: &str) {
        let children = self.frames.iter().filter(|(_, frame)| frame.parent == id).map(|(id, _)| id.clone());
        children.collect::<Vec<_>>().iter().for_each(|child| self.remove(child));
    }

    fn note_parent(&mut self, id: &str, parent: &str) -> &mut Frame {
        let frame = self.frames.entry(id.into()).or_default();
        frame.parent = parent.into();
        frame
    }

    fn launcher(&self, id: &str) -> Option<&Arc<Launcher>> {
        self.frames.get(id)?.launcher.as_ref()
    }
}

impl Frame {
    fn end_documents(&mut self, event: &Message) {
        self.documents.retain(|(document, _)| !document.is_ended_by(event));
        let is_ended = |launcher: &&Arc<Launcher>| launcher.document().is_some_and(|own| own.is_ended_by(event));
        if let Some(launcher) = self.launcher.as_ref().filter(is_ended) {
            launcher.set_document(None);
            launcher.page.leave_frame(false);
        }
    }

    /// A sandboxed or failed document counts as its address, and one such as `about:srcdoc` as its parent.
    fn origin_of(&self, stated: &str, parent_origin: String) -> String {
        let inherited = (!self.address.is_empty()).then_some(parent_origin);
        web_origin(stated).or_else(|| web_origin(&self.address)).or(inherited).unwrap_or_else(|| "null".into())
    }
}

impl Tab {
    pub(super) fn follow_frames(&self, event: &Message) {
        let id = event.text("/frameId");
        match event.method.as_str() {
            "Runtime.executionContextCreated" => self.on_new_context(event),
            "Page.frameAttached" => drop(self.frame_tree.lock().note_parent(id, event.text("/parentFrameId"))),
            "Page.frameDetached" if event.text("/reason") == "remove" => self.frame_tree.lock().remove(id),
            "Page.frameNavigated" => {
                let (mut tree, id) = (self.frame_tree.lock(), event.text("/frame/id"));
                // A frame in another process goes without a word when the document around it does.
                tree.remove_below(id);
                if !self.is_main_frame(id) {
                    let frame = tree.note_parent(id, event.text("/frame/parentId"));
                    let unreachable = Some(event.text("/frame/unreachableUrl")).filter(|url| !url.is_empty());
                    frame.address = unreachable.unwrap_or(event.text("/frame/url")).into();
                    frame.launcher.as_ref().inspect(|launcher| launcher.note_navigation(None));
                }
            }
            "Page.frameStartedLoading" => {
                self.frame_tree.lock().launcher(id).inspect(|launcher| launcher.note_document_request());
            }
            "Page.frameStoppedLoading" => {
                let launcher = self.frame_tree.lock().launcher(id).cloned();
                launcher.inspect(|launcher| self.note_loading_stopped(launcher));
            }
            "Runtime.executionContextDestroyed" | "Runtime.executionContextsCleared" | "Target.detachedFromTarget" => {
                self.frame_tree.lock().frames.values_mut().for_each(|frame| frame.end_documents(event));
            }
            _ => {}
        }
    }

    /// A page cannot tell a dropped navigation from a slow one, and its frames have heard `beforeunload` too.
    pub(super) fn note_loading_stopped(&self, launcher: &Launcher) {
        if !launcher.take_leaving() {
            return;
        }
        if launcher.frame.is_none() {
            launcher.tell_that_it_stays();
        }
        self.frame_tree.lock().launchers().for_each(|(_, launcher)| launcher.tell_that_it_stays());
    }

    fn on_new_context(&self, event: &Message) {
        let (context, id) = (&event.params["context"], event.text("/context/auxData/frameId"));
        let Some(session) = event.session_id.as_ref().filter(|_| context["auxData"]["isDefault"] == true) else {
            return;
        };
        let document = Document::new(self.instance.session.of_target(session), context, self.launcher.key.clone());
        if !self.is_main_frame(id) {
            let origin = event.text("/context/origin").into();
            return self.frame_tree.lock().frames.entry(id.into()).or_default().documents.push((document, origin));
        }
        if let Some(sender) = self.launcher.set_document(Some(document)) {
            self.hub.leave_page(&self.page, &sender);
            sender.closed.cancel();
        }
        self.check_popup_origin(context);
    }

    /// The sender of a message from below the main frame. Its first message says whether it has a launcher.
    pub(super) fn launcher_of_frame(&self, event: &Message, message: &FromDriven) -> Option<(Arc<Launcher>, Document)> {
        let tree = &mut *self.frame_tree.lock();
        let sender_in = |frame: &Frame| frame.documents.iter().find(|(document, _)| document.has_sent(event)).cloned();
        let (id, (document, origin)) =
            tree.frames.iter().find_map(|(id, frame)| Some((id.clone(), sender_in(frame)?)))?;
        let parent_origin = tree.launcher_around(&id).map_or(&self.page, |(_, launcher)| &launcher.page).origin();
        let frame = tree.frames.get_mut(&id)?;
        match message {
            FromDriven::Enclosed => {
                frame.launcher.take_if(|launcher| launcher.document().is_none())?.page.leave_frame(true);
            }
            FromDriven::Arrived => {
                let origin = frame.origin_of(&origin, parent_origin);
                let launcher = frame.launcher.get_or_insert_with(|| {
                    tree.last_number += 1;
                    self.launcher.for_frame(tree.last_number)
                });
                launcher.page.move_to(origin);
                if launcher.set_document(Some(document)).is_some() {
                    launcher.page.leave_frame(false);
                }
            }
            _ => {}
        }
        let launcher = frame.launcher.clone()?;
        let document = launcher.document().filter(|document| document.has_sent(event))?;
        Some((launcher, document))
    }
}
