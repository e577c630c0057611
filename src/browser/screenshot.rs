//! The real pixels of a tab: its viewport, or an element or the whole page, which the launcher scrolls past in pieces.
//!
//! The browser's own `captureBeyondViewport` lays the page out at a width of 1 px first, which an app answers by
//! closing its menus and mounting its narrow layout.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::tab::Tab;
use crate::{
    fault::{Fallible, Fault, Kind},
    protocol::{ExecRequest, PictureArea, Shot, ShotOptions},
};

const PIECES: usize = 64;
/// That of a zoomed-out page on the largest screen.
const LONGEST_PIECE_SIDE: f64 = 16_000.0;
const PIECES_TIME: Duration = Duration::from_secs(40);
/// A picture's size is in its first bytes.
const HEADER_CHARS: usize = 4096;
const JOIN_PIECES: &str = include_str!("join_pieces.js");

#[derive(Serialize)]
pub(super) struct Piece {
    png: String,
    place: PictureArea,
}

/// What `web/launcher/commands/picture.ts` says of the pieces that it asked for.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Coverage {
    /// The part of the subject that they show, from its corner.
    pub area: PictureArea,
    pub full_width: f64,
    pub full_height: f64,
    /// They end at the limit of a picture's size, with more below.
    pub has_more: bool,
    /// The page's content is in a box that scrolls by itself.
    pub scrolls_inside: bool,
}

fn no_picture() -> Fault {
    Kind::Unavailable.because("aiti's browser gave no picture. Try again.")
}

fn shot(data_url: String) -> Fallible<Shot> {
    let data = data_url.split_once(',').ok_or_else(no_picture)?.1;
    let header = BASE64_STANDARD.decode(data.get(..HEADER_CHARS).unwrap_or(data)).map_err(|_| no_picture())?;
    let size = imagesize::blob_size(&header).map_err(|_| no_picture())?;
    Ok(Shot { data_url, width: size.width as u32, height: size.height as u32, mode: "capture".into() })
}

fn scale_to_fit(width: f64, height: f64, options: &ShotOptions, max_height: u32) -> f64 {
    (f64::from(options.max_width) / width).min(f64::from(max_height) / height)
}

impl Tab {
    /// Scaled down to `options.max_width` and to `max_height`.
    pub async fn screenshot(&self, options: &ShotOptions, max_height: u32) -> Fallible<Shot> {
        let _turn = self.emulation.turn.lock().await;
        let mut wanted = json!({ "format": options.format, "optimizeForSpeed": true });
        if options.format == "jpeg" {
            wanted["quality"] = json!((options.quality * 100.0).clamp(1.0, 100.0) as u32);
        }
        if let Some((width, height, pixel_ratio)) = self.screen_size() {
            let scale = scale_to_fit(width, height, options, max_height) / pixel_ratio;
            if scale < 1.0 {
                let metrics = self.send("Page.getLayoutMetrics", json!({})).await?;
                let shown = &metrics["cssVisualViewport"];
                // A phone shows a wide page zoomed out.
                let zoom = shown["scale"].as_f64().unwrap_or(1.0);
                wanted["clip"] = json!({
                    "x": shown["pageX"], "y": shown["pageY"],
                    "width": width / zoom, "height": height / zoom, "scale": scale * zoom,
                });
            }
        }
        let captured = self.send("Page.captureScreenshot", wanted).await?;
        shot(format!("data:image/{};base64,{}", options.format, captured["data"].as_str().ok_or_else(no_picture)?))
    }

    /// The width, the height, and the pixels for each CSS pixel. Only the page knows those of a visible window.
    fn screen_size(&self) -> Option<(f64, f64, f64)> {
        if let Some(viewport) = self.settings().viewport {
            return Some((viewport.width.into(), viewport.height.into(), 1.0));
        }
        let device = self.page.facts().device;
        let (width, height) = device.viewport.split_once('x')?;
        Some((width.parse().ok()?, height.parse().ok()?, device.dpr))
    }

    /// `subject` has the arguments that name an element or the whole page.
    pub async fn screenshot_of(
        &self,
        subject: Value,
        options: &ShotOptions,
        max_height: u32,
    ) -> Fallible<(Shot, Coverage)> {
        let _turn = self.emulation.turn.lock().await;
        *self.emulation.pieces.lock() = Some(Vec::new());
        let covered =
            self.page.call(ExecRequest { cmd: "Page.captureScreenshot".into(), args: subject }, PIECES_TIME).await;
        let pieces = self.emulation.pieces.lock().take();
        let coverage: Coverage = serde_json::from_value(covered?).map_err(|_| no_picture())?;
        let area = coverage.area;
        let scale = scale_to_fit(area.width, area.height, options, max_height).min(1.0);
        let side = |side: f64| (side * scale).round().max(1.0);
        let picture = json!({
            "pieces": pieces, "area": area, "width": side(area.width), "height": side(area.height),
            "type": format!("image/{}", options.format), "quality": options.quality,
        });
        let world = json!({ "frameId": self.target_id(), "worldName": "aiti-picture" });
        let world = self.send("Page.createIsolatedWorld", world).await?;
        let call = json!({
            "functionDeclaration": JOIN_PIECES.trim_end().trim_end_matches(';'), "arguments": [{ "value": picture }],
            "executionContextId": world["executionContextId"], "awaitPromise": true,
        });
        let joined = self.send("Runtime.callFunctionOn", call).await?;
        Ok((shot(joined["result"]["value"].as_str().ok_or_else(no_picture)?.into())?, coverage))
    }

    /// The pixels stay in the bridge, since they may show frames that the page cannot read.
    pub(super) async fn capture_piece(&self, shown: PictureArea, place: PictureArea) -> Fallible<Value> {
        let has_room = self.emulation.pieces.lock().as_ref().is_some_and(|pieces| pieces.len() < PIECES);
        let is_sized = [shown.width, shown.height].iter().all(|side| (1.0..=LONGEST_PIECE_SIDE).contains(side));
        if !has_room || !is_sized {
            return Err(Kind::Invalid.because("No screenshot waits for such a piece. Take it again."));
        }
        let metrics = self.send("Page.getLayoutMetrics", json!({})).await?;
        let corner = |name: &str| metrics["cssLayoutViewport"][name].as_f64().unwrap_or_default();
        let clip = json!({
            "x": corner("pageX") + shown.x, "y": corner("pageY") + shown.y,
            "width": shown.width, "height": shown.height, "scale": 1,
        });
        let captured = self.send("Page.captureScreenshot", json!({ "clip": clip, "optimizeForSpeed": true })).await?;
        let png = captured["data"].as_str().ok_or_else(no_picture)?.into();
        if let Some(pieces) = self.emulation.pieces.lock().as_mut().filter(|pieces| pieces.len() < PIECES) {
            pieces.push(Piece { png, place });
        }
        Ok(Value::Null)
    }
}
