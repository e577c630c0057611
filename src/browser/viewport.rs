//! The size of a tab's viewport, in CSS pixels.

use std::{ops::RangeInclusive, str::FromStr};

use serde_json::{Value, json};

use crate::{
    fault::{Fault, Kind},
    text::{clip, quoted},
};

const SIDES: RangeInclusive<u32> = 100..=4000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
}

impl Viewport {
    pub const DESKTOP: Self = Self { width: 1280, height: 720 };

    /// The parameters of `Emulation.setDeviceMetricsOverride`.
    pub(super) fn metrics(self) -> Value {
        let Self { width, height } = self;
        json!({
            "width": width, "height": height, "screenWidth": width, "screenHeight": height,
            "deviceScaleFactor": 1, "mobile": false,
        })
    }
}

impl FromStr for Viewport {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        let side = |side: &str| side.trim().parse().ok().filter(|pixels| SIDES.contains(pixels));
        let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
        sides.map(|(width, height)| Self { width, height }).ok_or_else(|| {
            Kind::Invalid.because(format!(
                r#"{} is no viewport. Give a width and a height from 100 to 4000, such as "390x844"."#,
                quoted(&clip(text, 40))
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_viewport_is_two_sides_in_range() {
        let phone = Some(Viewport { width: 390, height: 844 });
        for (text, read) in
            [("390x844", phone), ("390 × 844", phone), ("390", None), ("0x844", None), ("390x4001", None), ("x", None)]
        {
            assert_eq!(text.parse().ok(), read, "{text}");
        }
    }
}
