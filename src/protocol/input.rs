//! Real input, as the engine asks it of aiti's browser.

use serde::Deserialize;
use ts_rs::TS;

use super::MouseButton;

#[derive(Debug, Clone, Copy, Default, Deserialize, TS)]
pub struct Modifiers {
    pub alt: bool,
    pub control: bool,
    pub meta: bool,
    pub shift: bool,
}

#[derive(Debug, Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum MouseAction {
    Move,
    Down,
    Up,
}

/// Places are CSS pixels from the corner of the viewport.
#[derive(Debug, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum RealInput {
    Mouse {
        action: MouseAction,
        x: f64,
        y: f64,
        /// In a move, the button that is held.
        button: Option<MouseButton>,
        clicks: u8,
        modifiers: Modifiers,
    },
    Touch {
        action: MouseAction,
        x: f64,
        y: f64,
        modifiers: Modifiers,
    },
    Wheel {
        x: f64,
        y: f64,
        delta_x: f64,
        delta_y: f64,
        modifiers: Modifiers,
    },
    Key {
        is_down: bool,
        key: String,
        code: String,
        key_code: u16,
        location: u8,
        /// What the key types, if anything.
        text: String,
        /// The editing command that macOS would have made of it.
        command: Option<String>,
        modifiers: Modifiers,
    },
    /// Text that comes with no key, as from an input method.
    Text {
        text: String,
    },
}
