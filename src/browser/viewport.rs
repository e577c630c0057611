//! A tab's screen: its size in CSS pixels, and whether it is a phone's.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    fault::{Fault, Kind},
    protocol::Device,
    text::{clip, quoted},
};

const SIDES: RangeInclusive<u32> = 100..=4000;
const PHONE_SHORT_SIDE: u32 = 480;
const PHONE_LONG_SIDE: u32 = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
    /// It has fingers for a mouse, honours the meta viewport, and its scrollbars take no room.
    pub touch: bool,
}

impl Viewport {
    pub const DESKTOP: Self = Self { width: 1280, height: 720, touch: false };

    /// That of a tab of the human's. A phone reports a page's layout, which may be wider than its screen.
    pub(super) fn of(device: &Device) -> Option<Self> {
        let Self { width, height, .. } = device.viewport.parse().ok()?;
        let Some(screen) = device.screen.parse::<Self>().ok().filter(|screen| screen.touch && device.touch) else {
            return Some(Self { width, height, touch: false });
        };
        // On iOS the screen's sides do not turn with the phone.
        let side = if width > height { screen.width.max(screen.height) } else { screen.width.min(screen.height) };
        Some(Self { width: width.min(side), height: height * width.min(side) / width, touch: true })
    }

    /// The shortest text that is read as this viewport.
    pub fn spelling(self) -> String {
        match (self.touch, is_phone(self.width, self.height)) {
            (true, false) => format!("{self} touch"),
            (false, true) => format!("{self} mouse"),
            _ => self.to_string(),
        }
    }

    /// The parameters of `Emulation.setDeviceMetricsOverride`.
    pub(super) fn metrics(self) -> Value {
        let Self { width, height, touch } = self;
        let mut metrics = json!({
            "width": width, "height": height, "screenWidth": width, "screenHeight": height,
            "deviceScaleFactor": 1, "mobile": touch,
        });
        if touch {
            let (kind, angle) = if width > height { ("landscapePrimary", 90) } else { ("portraitPrimary", 0) };
            metrics["screenOrientation"] = json!({ "type": kind, "angle": angle });
        }
        metrics
    }
}

/// Upright, or on its side. A small window of a desktop, such as 640x480, is squarer than a phone.
fn is_phone(width: u32, height: u32) -> bool {
    width <= PHONE_SHORT_SIDE || (height <= PHONE_SHORT_SIDE && width <= PHONE_LONG_SIDE && width * 10 >= height * 17)
}

impl fmt::Display for Viewport {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Viewport {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        let ending = |word, touch| Some((text.trim_end().strip_suffix(word)?, Some(touch)));
        let (size, touch) = ending("touch", true).or(ending("mouse", false)).unwrap_or((text, None));
        let side = |side: &str| side.trim().parse().ok().filter(|pixels| SIDES.contains(pixels));
        let sides = size.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
        let (width, height) = sides.ok_or_else(|| {
            Kind::Invalid.because(format!(
                r#"{} is no viewport. Give a width and a height from 100 to 4000, such as "390x844" or "820x1180 touch"."#,
                quoted(&clip(text, 40))
            ))
        })?;
        Ok(Self { width, height, touch: touch.unwrap_or(is_phone(width, height)) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_is_a_phone_only_if_its_tab_is_on_one() {
        for (viewport, screen, touch, copy) in [
            ("450x900", "1920x1080", false, "450x900 mouse"),
            ("450x900", "1920x1080", true, "450x900 mouse"),
            ("390x664", "390x844", true, "390x664 touch"),
            ("980x1669", "390x844", true, "390x664 touch"),
            ("750x340", "390x844", true, "750x340 touch"),
        ] {
            let device = Device { viewport: viewport.into(), screen: screen.into(), touch, ..Device::default() };
            assert_eq!(Viewport::of(&device), copy.parse().ok(), "{viewport}");
        }
    }

    #[test]
    fn a_viewport_is_two_sides_in_range_and_a_phone_has_touch() {
        for (text, read) in [
            ("390x844", Some((390, 844, true))),
            ("844 × 390", Some((844, 390, true))),
            ("390x844 mouse", Some((390, 844, false))),
            ("640x480", Some((640, 480, false))),
            ("1280x400", Some((1280, 400, false))),
            ("820x1180", Some((820, 1180, false))),
            ("820x1180 touch", Some((820, 1180, true))),
            ("390x844 pen", None),
            ("390", None),
            ("0x844", None),
            ("390x4001", None),
            ("x", None),
        ] {
            let parsed = text.parse().ok().map(|Viewport { width, height, touch }| (width, height, touch));
            assert_eq!(parsed, read, "{text}");
        }
    }
}
