//! What Vite or Next.js has told a page over its hot reload socket.

use super::{BuildError, Entry, Event, Frame, FrameKind, Timeline};
use crate::protocol::LogRow;

/// Of the page's present document. Times are of the bridge's clock.
#[derive(Debug, Clone, Default)]
pub struct Builds {
    /// The id of the hot reload socket, while that is open.
    socket: Option<String>,
    /// An earlier document of the tab had one, so this one is likely to open one too.
    pub expects_socket: bool,
    pub document_at: Option<i64>,
    pub error: Option<BuildError>,
    pub is_building: bool,
    /// The page was told to reload, and has not yet.
    pub reloads: bool,
    /// When the dev server last told of new code or of an error.
    pub heard_at: i64,
}

impl Builds {
    pub fn has_socket(&self) -> bool {
        self.socket.is_some()
    }
}

/// The value of a message's `type`, which older versions of Next.js call `action`.
fn type_of(json: &str) -> Option<&str> {
    let fields = json.strip_prefix('{')?.trim_start_matches(r#""__isEnhancedAstroErrorPayload":true,"#);
    let value = fields.strip_prefix(r#""type":""#).or_else(|| fields.strip_prefix(r#""action":""#))?;
    value.split('"').next()
}

/// Whether a message is a dev server's, judged by its start alone.
pub(super) fn tells_of_code(json: &str) -> bool {
    let starts = [
        r#"{"type":"update","updates":[{"type":""#,
        r#"{"type":"error","err":{"message":"#,
        r#"{"type":"full-reload""#,
        r#"{"type":"built","hash":"#,
    ];
    starts.iter().any(|start| json.starts_with(start))
}

impl Timeline {
    pub fn builds(&self) -> &Builds {
        &self.builds
    }

    pub(super) fn forget_builds(&mut self, document_at: i64) {
        let expects_socket = self.builds.expects_socket || self.builds.heard_at > 0 || self.builds.has_socket();
        self.builds = Builds { document_at: Some(document_at), expects_socket, ..Builds::default() };
    }

    /// Takes each frame of a dev server's socket.
    pub(super) fn follow_builds(&mut self, at: i64, page_time: i64, frame: &Frame) {
        let builds = &mut self.builds;
        if builds.document_at.is_some_and(|document_at| at < document_at) {
            return;
        }
        if frame.kind == FrameKind::Closed && builds.socket.as_ref() == Some(&frame.request) {
            (builds.socket, builds.is_building) = (None, false);
        }
        let Some(kind) = type_of(&frame.text).filter(|_| frame.kind == FrameKind::Received) else { return };
        let error = match kind {
            "connected" => return builds.socket = Some(frame.request.clone()),
            "building" => return builds.is_building = true,
            "error" => BuildError::of_vite(&frame.text),
            "built" | "sync" => BuildError::of_next(&frame.text),
            "update" | "full-reload" => None,
            "serverComponentChanges" | "serverOnlyChanges" | "reloadPage" => builds.error.clone(),
            _ => return,
        };
        builds.socket = Some(frame.request.clone());
        builds.is_building &= kind != "built";
        // Vite names a path when only the page at that path is to reload.
        builds.reloads |= kind == "reloadPage" || (kind == "full-reload" && !frame.text.contains(".html\""));
        builds.heard_at = at;
        if std::mem::replace(&mut builds.error, error.clone()) != error
            && let Some(error) = error
        {
            let (level, kind) = ("error".into(), Some("build".into()));
            let row = LogRow { ts: page_time, level, text: error.to_string(), count: 1, kind, stack: error.frame };
            self.insert(Entry::new(at, Event::Log(row)));
        }
    }
}
