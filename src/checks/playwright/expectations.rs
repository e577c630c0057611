//! An `expect` step as Playwright's assertions.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    Body, Helper,
    code::{arguments, regex, string, text_of},
    locator::{Purpose, is_given, locator},
};
use crate::protocol::{Expectation, ExpectedState, Step};

/// `web/launcher/engine/expect/patterns.ts` reads the same form.
static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:([A-Za-z]+) +)?((?:/|https?://)[^ ]*)(?: +([1-5](?:[0-9]{2}|[xX]{2})))?$")
        .expect("the pattern is valid")
});
const INPUT_ROLES: [&str; 4] = ["textbox", "searchbox", "spinbutton", "slider"];

fn expects_no_element(step: &Step) -> bool {
    step.gone == Some(true) || step.expectation.count == Some(0)
}

/// Whether a request in flight may yet change the outcome.
pub fn depends_on_requests(step: &Step) -> bool {
    expects_no_element(step) || step.expectation.errors.is_some() || step.expectation.request.is_some()
}

/// A function that tells whether a `URL` fits the pattern.
fn address_test(pattern: &str) -> String {
    let parts = [
        (!pattern.starts_with('/'), "url.origin"),
        (true, "url.pathname"),
        (pattern.split('#').next().is_some_and(|start| start.contains('?')), "url.search"),
        (pattern.contains('#'), "url.hash"),
    ];
    let mut address = parts.iter().filter(|(counts, _)| *counts).map(|(_, part)| *part).collect::<Vec<_>>().join(" + ");
    if !pattern.is_ascii() || pattern.contains(' ') {
        address = format!("decodeURI({address})");
    }
    let test = if pattern.contains('*') {
        format!("/^{}$/.test({address})", pattern.split('*').map(regex).collect::<Vec<_>>().join("[^/]*"))
    } else {
        format!("{address} === {}", string(pattern))
    };
    let no_route = if pattern == "/" { r" && !/^#!?\/./.test(url.hash)" } else { "" };
    format!("(url) => {test}{no_route}")
}

fn write_for_page(
    Expectation { url, request, errors, .. }: &Expectation,
    timeout: &[String],
    body: &mut Body,
) -> Result<(), String> {
    if (url, request, errors) == (&None, &None, &None) || errors.is_some_and(|count| count > 0) {
        return Err("Give it a target, `url`, `request` or `errors: 0`.".into());
    }
    if let Some(request) = request {
        let found = REQUEST.captures(request.trim()).ok_or(r#"Give `request` as in "POST /api/save 2xx"."#)?;
        let method = string(&found.get(1).map_or("*".into(), |method| method.as_str().to_uppercase()));
        let status = string(&found.get(3).map_or("2xx".into(), |status| status.as_str().to_lowercase()));
        body.uses(Helper::Network);
        body.add(format!(
            "network.expectStatus({})",
            arguments(&[&method, &address_test(&found[2]), &status], timeout)
        ));
    }
    if let Some(url) = url {
        body.add(format!("expect(page).toHaveURL({})", arguments(&[&address_test(url)], timeout)));
    }
    if errors.is_some() {
        body.uses(Helper::Errors);
        body.lines.push("expect(errors).toEqual([]);".into());
    }
    Ok(())
}

/// The matcher and its arguments.
fn state_matcher(state: ExpectedState) -> (&'static str, &'static [&'static str]) {
    match state {
        ExpectedState::Checked => ("toBeChecked", &[]),
        ExpectedState::Unchecked => ("not.toBeChecked", &[]),
        ExpectedState::Enabled => ("toBeEnabled", &[]),
        ExpectedState::Disabled => ("toBeDisabled", &[]),
        ExpectedState::Focused => ("toBeFocused", &[]),
        ExpectedState::Readonly => ("not.toBeEditable", &[]),
        ExpectedState::Expanded => ("toHaveAttribute", &[r#""aria-expanded""#, r#""true""#]),
        ExpectedState::Collapsed => ("toHaveAttribute", &[r#""aria-expanded""#, r#""false""#]),
        ExpectedState::Selected => ("toHaveAttribute", &[r#""aria-selected""#, r#""true""#]),
        ExpectedState::Pressed => ("toHaveAttribute", &[r#""aria-pressed""#, r#""true""#]),
        ExpectedState::Invalid => ("toHaveAttribute", &[r#""aria-invalid""#, r#""true""#]),
    }
}

fn write_for_element(step: &Step, target: &str, timeout: &[String], body: &mut Body) {
    let role = step.target.role.as_deref();
    let is_input = role.is_some_and(|role| INPUT_ROLES.contains(&role));
    // Only the page knows whether such a target is a field.
    let may_be_field = role.is_none_or(|role| role == "combobox");
    let as_shown = [&["useInnerText: true".into()], timeout].concat();
    let texts = [(step.value.as_ref().map(text_of), true), (step.expectation.contains.clone(), false)];
    for (text, is_whole) in texts.into_iter().filter_map(|(text, is_whole)| Some((text?, is_whole))) {
        let words = string(&text);
        let assertion = if is_input {
            let value = if is_whole { words } else { format!("/{}/", regex(&text)) };
            format!("expect({target}).toHaveValue({})", arguments(&[&value], timeout))
        } else if may_be_field {
            let read = format!("() => {}({target})", body.uses(Helper::Shown));
            format!(
                "expect.poll({}).{}({words})",
                arguments(&[&read], timeout),
                if is_whole { "toBe" } else { "toContain" }
            )
        } else {
            format!(
                "expect({target}).{}({})",
                if is_whole { "toHaveText" } else { "toContainText" },
                arguments(&[&words], &as_shown)
            )
        };
        body.add(assertion);
    }
    if let Some((matcher, given)) = step.expectation.state.map(state_matcher) {
        body.add(format!("expect({target}).{matcher}({})", arguments(given, timeout)));
    }
}

pub fn write(step: &Step, body: &mut Body) -> Result<(), String> {
    let timeout = super::actions::timeout(step);
    let Expectation { contains, state, count, url, request, errors } = &step.expectation;
    let says_more = step.value.is_some() || contains.is_some() || state.is_some();
    let is_absence = expects_no_element(step);
    let does_not_fit = if is_given(&step.target) {
        url.is_some() || request.is_some() || errors.is_some() || (is_absence && (says_more || *count > Some(0)))
    } else {
        says_more || is_absence || count.is_some()
    };
    if does_not_fit {
        return Err("Its arguments do not go together. `aiti check run` says why.".into());
    }
    if !is_given(&step.target) {
        return write_for_page(&step.expectation, &timeout, body);
    }
    let target = locator(&step.target, if is_absence { Purpose::Absence } else { Purpose::Presence }, body)?;
    let Some(count) = count.or(is_absence.then_some(0)) else {
        if says_more {
            write_for_element(step, &target, &timeout, body);
        } else {
            body.add(format!("expect({target}).toBeVisible({})", arguments(&[], &timeout)));
        }
        return Ok(());
    };
    body.add(format!("expect({target}).toHaveCount({})", arguments(&[&count.to_string()], &timeout)));
    if says_more {
        let first = body.lines.len();
        write_for_element(step, "each", &timeout, body);
        body.lines[first..].iter_mut().for_each(|line| line.insert_str(0, "  "));
        body.lines.insert(first, format!("for (const each of await {target}.all()) {{"));
        body.lines.push("}".into());
    }
    Ok(())
}
