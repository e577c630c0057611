//! What keeps a check mere data, safe to run from a clone: it stays on its origin and in its project, and holds no secret.

use std::path::{Component, Path};

use serde_json::Value;
use url::Url;

use super::{Check, CheckStep};
use crate::{
    browser::Viewport,
    limits,
    protocol::{Action, Step},
    text::{clip, quoted},
};

/// What a page records in place of a secret field's text.
pub(super) const MASKED: &str = "••••••";
const NAME_CHARS: usize = 100;
const HISTORY_MOVES: [&str; 3] = ["back", "forward", "reload"];

/// What a complaint is about.
pub(super) enum Place {
    Key(&'static str),
    /// Counts from 0.
    Step(usize),
}

fn require(holds: bool, complaint: impl Into<String>) -> Result<(), String> {
    if holds { Ok(()) } else { Err(complaint.into()) }
}

fn shown(text: &str) -> String {
    quoted(&clip(text, 100))
}

pub(super) fn check_name(name: &str) -> Result<(), String> {
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "-_. ".contains(letter));
    require(
        is_plain && name.starts_with(char::is_alphanumeric) && name.chars().count() <= NAME_CHARS,
        format!(
            "{} is no name of a check. A name is not a path: use letters, digits, - and _, as in save-cart.",
            shown(name)
        ),
    )
}

/// A browser reads `//host` and `/\host` as other origins, so the URL parser decides.
fn check_path(path: &str) -> Result<(), String> {
    let stays_on =
        |base: &str| Url::parse(base).is_ok_and(|base| base.join(path).is_ok_and(|url| url.origin() == base.origin()));
    require(
        path.starts_with('/') && stays_on("http://one.invalid") && stays_on("http://other.invalid"),
        format!(r#"{} is not a path on the app's own origin. Give one such as "/cart"."#, shown(path)),
    )
}

/// The files of an `upload`, or the options of a `select`.
pub(super) fn listed_values(step: &Step) -> Option<Vec<&str>> {
    match step.value.as_ref()? {
        Value::Array(values) => values.iter().map(Value::as_str).collect(),
        value => Some(vec![value.as_str()?]),
    }
}

fn check_upload(step: &Step) -> Result<(), String> {
    let paths =
        listed_values(step).ok_or("An upload needs `value`: a file's path in the project, or a list of them.")?;
    paths.into_iter().try_for_each(|path| {
        let is_inside =
            Path::new(path).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        require(is_inside, format!("{} is outside the project. Give a path from the project's root.", shown(path)))
    })
}

fn check_secret(step: &Step, name: &str) -> Result<(), String> {
    let is_variable = |letter: char| letter.is_ascii_uppercase() || letter.is_ascii_digit() || letter == '_';
    // The complaint does not quote it, since it may be the secret itself.
    require(
        name.starts_with(|first: char| first.is_ascii_uppercase()) && name.chars().all(is_variable),
        "`secret` is a variable's name in capitals, such as PASSWORD, and never the secret itself.",
    )?;
    require(matches!(step.r#do, Action::Fill | Action::Type), "Only fill and type take a `secret`.")?;
    require(step.value.is_none(), "A step with a `secret` takes no `value`.")
}

fn check_step(CheckStep { step, secret }: &CheckStep) -> Result<(), String> {
    let mut targets = std::iter::once(&step.target).chain(&step.to);
    require(
        targets.all(|target| target.r#ref.is_none()),
        "A `ref` lasts only as long as its page. Name the target by role and name, text or selector.",
    )?;
    let value = step.value.as_ref().and_then(Value::as_str).unwrap_or_default();
    require(
        !value.contains(MASKED),
        r#"Its value is masked. Name a variable in its place, as in "secret": "PASSWORD"."#,
    )?;
    require(
        step.expectation.contains.as_deref().is_none_or(|part| !part.trim().is_empty()),
        "Every text contains an empty one. Give `contains` some words.",
    )?;
    step.expectation.url.as_deref().map_or(Ok(()), check_path)?;
    secret.as_deref().map_or(Ok(()), |name| check_secret(step, name))?;
    match step.r#do {
        Action::Navigate if !HISTORY_MOVES.contains(&value) => check_path(value),
        Action::Upload => check_upload(step),
        _ => Ok(()),
    }
}

pub(super) fn check(check: &Check) -> Result<(), (Place, String)> {
    let at = |key| move |complaint| (Place::Key(key), complaint);
    require(!check.title.trim().is_empty(), "`title` is empty. Say what should be true.").map_err(at("title"))?;
    check_path(&check.path).map_err(at("path"))?;
    let viewport = check.viewport.as_deref().map(str::parse::<Viewport>).transpose();
    viewport.map_err(|fault| fault.message).map_err(at("viewport"))?;
    check.sign_in.as_deref().map_or(Ok(()), check_name).map_err(at("signIn"))?;
    require(check.steps.len() <= limits::STEPS, "A check has at most 100 steps. Split it.").map_err(at("steps"))?;
    for (index, step) in check.steps.iter().enumerate() {
        check_step(step).map_err(|complaint| (Place::Step(index), format!("Step {}: {complaint}", index + 1)))?;
    }
    require(
        check.steps.iter().any(|each| each.step.r#do == Action::Expect),
        r#"A check with no `expect` step proves nothing. Add one, such as {"do": "expect", "text": "Saved"}."#,
    )
    .map_err(at("steps"))
}
