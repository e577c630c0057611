//! Sends real input to a tab. The engine in the page decides where and when.

use std::mem::discriminant;

use futures_util::future::try_join_all;
use serde_json::{Value, json};

use super::tab::Tab;
use crate::{
    fault::{Fallible, Kind},
    protocol::{Modifiers, MouseAction, MouseButton, RealInput},
};

const NUMPAD: u8 = 3;
const KEY_V: u16 = 86;
const KEY_INSERT: u16 = 45;

/// Returns once the page has handled all of it.
pub async fn send(tab: &Tab, events: &[RealInput]) -> Fallible<Value> {
    if events.iter().any(may_paste) {
        return Err(Kind::Invalid.because("aiti's browser does not paste from the system's clipboard. Use fill."));
    }
    if tab.instance.visible && cfg!(target_os = "linux") && events.iter().any(is_middle_button) {
        return Err(Kind::Invalid.because(
            "In a visible window the middle button pastes what the human has selected. Open the tab without `visible`.",
        ));
    }
    // Events of one kind keep their order, so they go out together. Each kind takes another way through the browser.
    for alike in events.chunk_by(|a, b| discriminant(a) == discriminant(b)) {
        let sent: Vec<_> = alike.iter().map(command).map(|(method, params)| tab.send(method, params)).collect();
        try_join_all(sent).await?;
    }
    Ok(Value::Null)
}

/// The engine never sends such a key. A page that has rewritten its built-ins could, to read what the human copied.
fn may_paste(event: &RealInput) -> bool {
    let RealInput::Key { key, key_code, command, modifiers, .. } = event else { return false };
    let only_edits = |command: &str| {
        command.starts_with("move") || command.starts_with("delete") || ["selectAll", "undo", "redo"].contains(&command)
    };
    let is_shortcut = match *key_code {
        KEY_V => modifiers.control || modifiers.meta,
        KEY_INSERT => modifiers.shift,
        _ => false,
    };
    (is_shortcut && !modifiers.alt) || key == "Paste" || !command.as_deref().is_none_or(only_edits)
}

fn is_middle_button(event: &RealInput) -> bool {
    matches!(event, RealInput::Mouse { button: Some(MouseButton::Middle), .. })
}

fn bits(Modifiers { alt, control, meta, shift }: Modifiers) -> u8 {
    u8::from(alt) | u8::from(control) << 1 | u8::from(meta) << 2 | u8::from(shift) << 3
}

fn command(event: &RealInput) -> (&'static str, Value) {
    match event {
        &RealInput::Mouse { action, x, y, button, clicks, modifiers } => {
            let (name, bit) = match button {
                None => ("none", 0),
                Some(MouseButton::Left) => ("left", 1),
                Some(MouseButton::Right) => ("right", 2),
                Some(MouseButton::Middle) => ("middle", 4),
            };
            let (kind, held) = match action {
                MouseAction::Move => ("mouseMoved", bit),
                MouseAction::Down => ("mousePressed", bit),
                MouseAction::Up => ("mouseReleased", 0),
            };
            let params = json!({
                "type": kind, "x": x, "y": y, "button": name, "buttons": held, "clickCount": clicks,
                // A mouse reports this pressure while a button is down, and drawing tools rely on it.
                "force": if held == 0 { 0.0 } else { 0.5 },
                "modifiers": bits(modifiers),
            });
            ("Input.dispatchMouseEvent", params)
        }
        &RealInput::Wheel { x, y, delta_x, delta_y, modifiers } => {
            let params = json!({
                "type": "mouseWheel", "x": x, "y": y, "deltaX": delta_x, "deltaY": delta_y, "modifiers": bits(modifiers),
            });
            ("Input.dispatchMouseEvent", params)
        }
        RealInput::Key { is_down, key, code, key_code, location, text, command, modifiers } => {
            let kind = match (is_down, text.is_empty()) {
                (false, _) => "keyUp",
                (true, true) => "rawKeyDown",
                (true, false) => "keyDown",
            };
            // With no native key code the browser takes no shortcut of its own from a key, such as that for its devtools.
            let params = json!({
                "type": kind, "key": key, "code": code, "windowsVirtualKeyCode": key_code,
                "location": location, "isKeypad": *location == NUMPAD, "text": text, "unmodifiedText": text,
                "commands": command.as_slice(), "modifiers": bits(*modifiers),
            });
            ("Input.dispatchKeyEvent", params)
        }
        &RealInput::Touch { action, x, y, modifiers } => super::touch::command(action, x, y, bits(modifiers)),
        RealInput::Text { text } => ("Input.insertText", json!({ "text": text })),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_the_keys_that_paste() {
        let none = Modifiers::default();
        let cases = [
            ("v", KEY_V, none, None, false),
            ("V", KEY_V, Modifiers { shift: true, ..none }, None, false),
            ("v", KEY_V, Modifiers { control: true, ..none }, None, true),
            ("V", KEY_V, Modifiers { meta: true, shift: true, ..none }, None, true),
            ("Insert", KEY_INSERT, none, None, false),
            ("Insert", KEY_INSERT, Modifiers { shift: true, ..none }, None, true),
            ("Paste", 0, none, None, true),
            ("a", 65, Modifiers { meta: true, ..none }, Some("selectAll"), false),
            ("a", 65, none, Some("pasteAndMatchStyle"), true),
        ];
        for (key, key_code, modifiers, command, pastes) in cases {
            let (code, text, command) = (String::new(), String::new(), command.map(Into::into));
            let event = RealInput::Key {
                is_down: true,
                key: key.into(),
                code,
                key_code,
                location: 0,
                text,
                command,
                modifiers,
            };
            assert_eq!(may_paste(&event), pastes, "{event:?}");
        }
    }
}
