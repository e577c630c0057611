//! The images that the human attaches to a message, and the areas of a page that they show.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Picked, Rect};

/// The body of `POST /bridge/images`.
#[derive(Deserialize, TS)]
pub struct NewImage {
    /// A PNG or JPEG file, in base64.
    pub data: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct StoredImage {
    pub id: String,
    pub width: u32,
    pub height: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct AttachedImage {
    #[serde(flatten)]
    pub stored: StoredImage,
    /// The name of its file.
    pub name: Option<String>,
    /// The width and height that it had, if it was made smaller.
    pub scaled_from: Option<[u32; 2]>,
    /// The colour that fills what was transparent.
    pub backdrop: Option<String>,
    /// The human drew on it.
    pub marked: Option<bool>,
    pub area: Option<PageArea>,
    /// The area was drawn from the DOM, and is not the screen's pixels.
    pub redrawn: Option<bool>,
}

/// A rectangle that the human dragged over a page.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PageArea {
    /// In the viewport.
    pub rect: Rect,
    /// What a captured picture spans: the viewport with its scrollbar.
    pub window_width: f64,
    /// What a redrawn picture spans: the viewport without its scrollbar.
    pub viewport_width: f64,
    pub elements: Vec<Picked>,
    /// How many further elements lie in it.
    pub unlisted: u32,
    pub page_id: String,
    pub url: String,
}

/// An entry of `attachedImages` in a message's payload.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct SentImage {
    pub tag: String,
    #[serde(flatten)]
    pub stored: StoredImage,
    /// Absent unless it shows an area of the page.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub redrawn: Option<bool>,
}
