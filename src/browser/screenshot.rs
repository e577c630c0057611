//! The real pixels of a tab's viewport.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

use super::tab::Tab;
use crate::{
    fault::{Fallible, Kind},
    protocol::{Shot, ShotOptions},
};

impl Tab {
    /// Scaled down to `options.max_width` and to `max_height`.
    pub async fn screenshot(&self, options: &ShotOptions, max_height: u32) -> Fallible<Shot> {
        let mut wanted = json!({ "format": options.format, "optimizeForSpeed": true });
        if options.format == "jpeg" {
            wanted["quality"] = json!((options.quality * 100.0).clamp(1.0, 100.0) as u32);
        }
        let device = self.page.facts().device;
        let side = |side: &str| side.parse::<f64>().ok();
        let sides = device.viewport.split_once('x').and_then(|(width, height)| side(width).zip(side(height)));
        if let Some((width, height)) = sides {
            let scale = (f64::from(options.max_width) / width).min(f64::from(max_height) / height) / device.dpr;
            if scale < 1.0 {
                let metrics = self.send("Page.getLayoutMetrics", json!({})).await?;
                let (x, y) = (&metrics["cssVisualViewport"]["pageX"], &metrics["cssVisualViewport"]["pageY"]);
                wanted["clip"] = json!({ "x": x, "y": y, "width": width, "height": height, "scale": scale });
            }
        }
        let captured = self.send("Page.captureScreenshot", wanted).await?;
        let data = captured["data"].as_str().unwrap_or_default();
        let size = BASE64_STANDARD.decode(data).ok().and_then(|bytes| imagesize::blob_size(&bytes).ok());
        let size = size.ok_or_else(|| Kind::Unavailable.because("aiti's browser gave no picture. Try again."))?;
        Ok(Shot {
            data_url: format!("data:image/{};base64,{data}", options.format),
            width: size.width as u32,
            height: size.height as u32,
            mode: "capture".into(),
        })
    }
}
