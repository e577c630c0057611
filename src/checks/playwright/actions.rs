//! The steps that are not expectations, as Playwright's calls.

use serde_json::json;

use super::{
    Body, Helper,
    code::{arguments, numbers, string, text_of},
    locator::{Purpose, is_given, locator},
};
use crate::{
    browser::Viewport,
    checks::{CheckStep, rules::listed_values},
    fault::Fault,
    protocol::{Action, MouseButton, Step, Target},
};

/// Further than any page is long.
const TO_THE_END: f64 = 1e6;
const ONE_SCREEN: f64 = 600.0;

fn key_name(key: &str) -> String {
    let known =
        [("mod", "ControlOrMeta"), ("ctrl", "Control"), ("cmd", "Meta"), ("esc", "Escape"), ("return", "Enter")];
    known.iter().find(|(short, _)| key.eq_ignore_ascii_case(short)).map_or(key, |(_, name)| name).into()
}

fn position(option: &str, target: &Target) -> Result<Option<String>, String> {
    let place = target.at.as_deref().map(numbers).transpose()?;
    Ok(place.map(|(x, y)| format!("{option}: {{ x: {x}, y: {y} }}")))
}

fn held_keys(step: &Step) -> Vec<String> {
    step.modifiers.iter().flat_map(|keys| keys.split('+')).map(|key| string(&key_name(key.trim()))).collect()
}

fn button(step: &Step) -> Option<String> {
    step.button.filter(|button| *button != MouseButton::Left).map(|button| format!("button: {}", json!(button)))
}

pub fn timeout(step: &Step) -> Vec<String> {
    step.timeout.iter().map(|ms| format!("timeout: {}", ms.max(&1))).collect()
}

fn pointer_options(step: &Step) -> Result<String, String> {
    let held = held_keys(step);
    let modifiers = (!held.is_empty()).then(|| format!("modifiers: [{}]", held.join(", ")));
    let options: Vec<_> =
        [button(step), modifiers, position("position", &step.target)?].into_iter().flatten().collect();
    Ok(arguments(&[], &options))
}

fn write_drag(step: &Step, body: &mut Body) -> Result<(), String> {
    if button(step).is_some() {
        return Err("Playwright drags with the left button only.".into());
    }
    let source = locator(&step.target, Purpose::Input, body)?;
    held_keys(step).iter().for_each(|key| body.add(format!("page.keyboard.down({key})")));
    if let Some(to) = &step.to {
        let places = [position("sourcePosition", &step.target)?, position("targetPosition", to)?];
        // Drag libraries need moves between the press and the release.
        let options: Vec<_> = places.into_iter().flatten().chain(["steps: 10".into()]).collect();
        let destination = locator(to, Purpose::Input, body)?;
        body.add(format!("{source}.dragTo({})", arguments(&[&destination], &options)));
    } else {
        let path = step.value.as_ref().map(text_of).unwrap_or_default().replace(", ", ",");
        let moves = path.split_whitespace().map(|pair| numbers(pair).map(|(x, y)| format!("[{x}, {y}]")));
        let moves = moves.collect::<Result<Vec<_>, _>>()?.join(", ");
        let from = step.target.at.as_deref().map(numbers).transpose()?;
        let from = from.map(|(x, y)| format!(", {{ x: {x}, y: {y} }}")).unwrap_or_default();
        let helper = body.uses(Helper::DragBy);
        body.add(format!("{helper}({source}, [{moves}]{from})"));
    }
    held_keys(step).iter().for_each(|key| body.add(format!("page.keyboard.up({key})")));
    Ok(())
}

fn write_scroll(step: &Step, body: &mut Body) -> Result<(), String> {
    let target = is_given(&step.target).then(|| locator(&step.target, Purpose::Input, body)).transpose()?;
    let (x, y) = match (step.value.as_ref().map(text_of).unwrap_or_default().as_str(), &target) {
        ("", Some(target)) => {
            body.add(format!("{target}.scrollIntoViewIfNeeded()"));
            return Ok(());
        }
        ("" | "down", _) => (0.0, ONE_SCREEN),
        ("up", _) => (0.0, -ONE_SCREEN),
        ("right", _) => (ONE_SCREEN, 0.0),
        ("left", _) => (-ONE_SCREEN, 0.0),
        ("bottom", _) => (0.0, TO_THE_END),
        ("top", _) => (0.0, -TO_THE_END),
        (pair, _) if pair.contains(',') => numbers(pair)?,
        (pixels, _) => numbers(&format!("0,{pixels}"))?,
    };
    target.iter().for_each(|target| body.add(format!("{target}.hover()")));
    body.add(format!("page.mouse.wheel({x}, {y})"));
    Ok(())
}

fn write_wait(step: &Step, body: &mut Body) -> Result<(), String> {
    if !is_given(&step.target) {
        // A pause, too, stands for what the page does meanwhile.
        body.uses(Helper::Network);
        body.add("network.settled()");
        return Ok(());
    }
    let target = locator(&step.target, Purpose::Absence, body)?;
    let state = (step.gone == Some(true)).then(|| r#"state: "hidden""#.into());
    body.add(format!(
        "{target}.first().waitFor({})",
        arguments(&[], &state.into_iter().chain(timeout(step)).collect::<Vec<_>>())
    ));
    Ok(())
}

pub fn write(CheckStep { step, secret }: &CheckStep, body: &mut Body) -> Result<(), String> {
    let text = step.value.as_ref().map(text_of).ok_or("Give it a value.");
    let entered = match secret {
        Some(name) => Ok(format!(
            "{}({})",
            body.uses(Helper::Secret),
            string(&format!("{}{name}", crate::checks::secrets::PREFIX))
        )),
        None => text.clone().map(|text| string(&text)),
    };
    let list = || match listed_values(step).as_deref() {
        Some([_]) | None => entered.clone(),
        Some(values) => Ok(format!("[{}]", values.iter().map(|value| string(value)).collect::<Vec<_>>().join(", "))),
    };
    let has_target = is_given(&step.target);
    let mut on = |purpose, call: String| locator(&step.target, purpose, body).map(|target| format!("{target}.{call}"));
    let statement = match step.r#do {
        Action::Click => on(Purpose::Input, format!("click({})", pointer_options(step)?))?,
        Action::Dblclick => on(Purpose::Input, format!("dblclick({})", pointer_options(step)?))?,
        Action::Hover => on(Purpose::Input, format!("hover({})", pointer_options(step)?))?,
        Action::Check => on(Purpose::Field, "check()".into())?,
        Action::Uncheck => on(Purpose::Field, "uncheck()".into())?,
        Action::Fill => on(Purpose::Field, format!("fill({})", entered?))?,
        Action::Select => on(Purpose::Field, format!("selectOption({})", list()?))?,
        Action::Upload => on(Purpose::Field, format!("setInputFiles({})", list()?))?,
        Action::Type if has_target => on(Purpose::Field, format!("pressSequentially({})", entered?))?,
        Action::Type => format!("page.keyboard.type({})", entered?),
        Action::Press => {
            let call = format!("press({})", string(&text?.split('+').map(key_name).collect::<Vec<_>>().join("+")));
            if has_target { on(Purpose::Field, call)? } else { format!("page.keyboard.{call}") }
        }
        Action::Navigate => match text?.as_str() {
            "back" => "page.goBack()".into(),
            "forward" => "page.goForward()".into(),
            "reload" => "page.reload()".into(),
            path => format!("page.goto({})", string(path)),
        },
        Action::Resize => {
            let Viewport { width, height, .. } = text?.parse().map_err(|fault: Fault| fault.message)?;
            format!("page.setViewportSize({{ width: {width}, height: {height} }})")
        }
        Action::Drag => return write_drag(step, body),
        Action::Scroll => return write_scroll(step, body),
        Action::Wait => return write_wait(step, body),
        Action::Expect => return super::expectations::write(step, body),
    };
    body.add(statement);
    Ok(())
}
