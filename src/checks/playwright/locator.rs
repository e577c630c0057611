//! A step's target as a Playwright locator.

use std::sync::LazyLock;

use regex::Regex;

use super::{Body, Helper, code::string};
use crate::protocol::Target;

static TEST_ID: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"^\[data-testid="([^"\\]*)"\]$"#).expect("the pattern is valid"));
const ROW_ROLES: [&str; 4] = ["row", "listitem", "treeitem", "article"];

/// What the step does with its target, which decides how its words match.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Input,
    /// Its `text` is a field's label or placeholder.
    Field,
    Presence,
    Absence,
}

pub fn is_given(target: &Target) -> bool {
    [&target.selector, &target.text, &target.role, &target.name].iter().any(|part| part.is_some())
}

fn by_selector(scope: &str, selector: &str) -> String {
    let parts: Vec<_> = selector.split(">>>").map(str::trim).collect();
    let mut locator = scope.to_owned();
    for (index, part) in parts.iter().enumerate() {
        locator += &match TEST_ID.captures(part) {
            Some(found) => format!(".getByTestId({})", string(&found[1])),
            None => format!(".locator({})", string(part)),
        };
        // Playwright's CSS enters a shadow root by itself.
        if index + 1 < parts.len() && part.split([' ', '>']).any(|compound| compound.starts_with("iframe")) {
            locator += ".contentFrame()";
        }
    }
    locator
}

/// The matcher, and the option that goes with it.
fn words(text: &str, target: &Target, purpose: Purpose, body: &mut Body) -> (String, Option<&'static str>) {
    match (target.exact == Some(true), purpose) {
        (false, Purpose::Presence) => (format!("{}({})", body.uses(Helper::Words), string(text)), None),
        (false, Purpose::Absence) => (string(text), None),
        _ => (string(text), Some("exact: true")),
    }
}

pub fn locator(target: &Target, purpose: Purpose, body: &mut Body) -> Result<String, String> {
    let role = target.role.as_deref().map(str::to_lowercase).filter(|role| role != "generic" && role != "text");
    let (name, text) = match (&role, &target.role) {
        (None, Some(_)) => (None, target.name.as_ref().or(target.text.as_ref())),
        _ => (target.name.as_ref(), target.text.as_ref()),
    };
    let row = target.row.as_ref().map(|row| format!("{}(page, {})", body.uses(Helper::Row), string(row)));
    let is_row = role.as_deref().is_some_and(|role| ROW_ROLES.contains(&role));
    let scope = row.as_deref().filter(|_| !is_row).unwrap_or("page");
    let by_words = |method: &str, text: &str, body: &mut Body| match words(text, target, purpose, body) {
        (matcher, Some(exact)) => format!("{scope}.{method}({matcher}, {{ {exact} }})"),
        (matcher, None) => format!("{scope}.{method}({matcher})"),
    };
    let mut parts: Vec<_> = target.selector.iter().map(|selector| by_selector(scope, selector)).collect();
    match (&role, name) {
        (Some(role), name) => {
            let role = string(if role == "image" { "img" } else { role });
            let named = name.map(|name| words(name, target, purpose, body));
            let options = named
                .into_iter()
                .flat_map(|(matcher, exact)| [Some(format!("name: {matcher}")), exact.map(Into::into)]);
            parts.push(format!(
                "{scope}.getByRole({})",
                super::code::arguments(&[&role], &options.flatten().collect::<Vec<_>>())
            ));
        }
        (None, Some(name)) => {
            parts.push(format!("{}.or({})", by_words("getByLabel", name, body), by_words("getByText", name, body)))
        }
        (None, None) => {}
    }
    let mut filters = Vec::new();
    match text {
        Some(text) if !parts.is_empty() => {
            let whole = if purpose == Purpose::Absence {
                string(text)
            } else {
                format!("{}({})", body.uses(Helper::Words), string(text))
            };
            filters.push(format!("hasText: {whole}"));
        }
        Some(text) if purpose == Purpose::Field => {
            parts.push(format!(
                "{}.or({})",
                by_words("getByLabel", text, body),
                by_words("getByPlaceholder", text, body)
            ));
        }
        Some(text) => parts.push(by_words("getByText", text, body)),
        None => {}
    }
    parts.extend(row.clone().filter(|_| is_row));
    let mut locator = parts
        .into_iter()
        .reduce(|all, part| format!("{all}.and({part})"))
        .ok_or("Give it a selector, text or role.")?;
    // A role finds only what shows.
    let sees_hidden =
        role.is_none() && purpose != Purpose::Field && (purpose != Purpose::Input || target.selector.is_none());
    filters.extend(sees_hidden.then(|| "visible: true".into()));
    if !filters.is_empty() {
        locator += &format!(".filter({{ {} }})", filters.join(", "));
    }
    Ok(target.nth.map_or(locator.clone(), |nth| format!("{locator}.nth({nth})")))
}
