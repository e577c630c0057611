//! The channel between the bridge and the launcher in a tab of aiti's browser.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{FromPage, InFrameRequest, RealInput};

/// A text for each media type.
pub type ClipboardContent = BTreeMap<String, String>;

/// In CSS pixels.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, TS)]
pub struct PictureArea {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// What only the browser can do for a page. It is honoured only while a call acts in that tab.
#[derive(Debug, Deserialize, TS)]
#[serde(tag = "op", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum BrowserRequest {
    /// Makes a function from its source, whatever the page's policy. It comes as the `Value` with that id.
    Compile { value_id: u32, function: String },
    /// Gives the numbers of the frames of other origins in this document. Their elements come as the `Value` with that id.
    ForeignFrames { value_id: u32 },
    /// Gives an `InFrameAnswer`.
    InFrame { frame: u32, request: Box<InFrameRequest> },
    /// The closed shadow roots that the document's HTML declares come as the `Value` with that id, if there are any.
    ClosedRoots { value_id: u32 },
    /// Answered once the page has handled all of it.
    Input { events: Vec<RealInput> },
    /// Takes a text such as `390x844`, and gives `{width, height, touch}`.
    Resize { viewport: String },
    /// Shows the whole width of a page that is wider than a phone's screen.
    ZoomOut,
    /// Adds a part of the viewport to the screenshot that the agent has asked for. The page gets no pixels.
    CapturePiece {
        shown: PictureArea,
        /// Where it belongs, from the corner of the screenshot's subject.
        place: PictureArea,
    },
    /// Gives what was last copied in this tab, its opener or their popups. The app may ask at any time.
    ReadClipboard,
    /// Puts files into an input. The ids are those that the bridge gave this tab with an `upload` step.
    ChooseFiles { ids: Vec<String> },
}

/// A step that is about to send its input. Its document may be gone before it can say more.
#[derive(Debug, Default, Deserialize, TS)]
pub struct BegunStep {
    /// From 1.
    pub number: usize,
    /// It answers a page's question before leaving with "stay".
    pub dismisses: bool,
}

#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum FromDriven {
    /// A new document waits for its `Greeting`: the tab's own, or one whose parent has another origin.
    Arrived,
    /// A new document is part of its parent's page.
    Enclosed,
    /// What a page would send on its socket.
    Frame(Box<FromPage>),
    /// The document may be about to go, and leaves this to the next.
    Handover {
        json: String,
    },
    /// Asks for one of the launcher's parts, whose exports come as a `Value`.
    Load {
        id: u32,
        part: String,
    },
    Ask {
        id: u32,
        request: BrowserRequest,
    },
    /// A frame was kept from an address that another program would open.
    RefusedAddress,
    /// A link with a `download` attribute was followed.
    Downloading,
    Copied {
        content: ClipboardContent,
    },
    Step(BegunStep),
    /// One of the document's first console errors.
    Error {
        text: String,
    },
}

#[derive(Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ToDriven {
    Greeting {
        handover: Option<String>,
        visible: bool,
        /// The number of a frame of another origin, with which its refs begin.
        frame: Option<u32>,
        /// The human may use that frame, so it takes input outside its own steps too.
        takes_any_input: bool,
    },
    /// What a page would get on its socket.
    Frame {
        json: String,
    },
    /// The browser has dropped a navigation: it was refused, or gave a download or no content.
    Stayed,
    /// Comes with a value that JSON cannot hold.
    Value {
        id: u32,
    },
    Answer {
        id: u32,
        value: Value,
    },
    Failure {
        id: u32,
        error: String,
    },
}
