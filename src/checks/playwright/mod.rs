//! A check as a `@playwright/test` file. A user's text reaches the code only through `code::string` and `code::regex`.

mod actions;
mod code;
mod expectations;
mod helpers;
mod locator;

use std::collections::BTreeSet;

use code::string;
use helpers::Helper;

use super::{Check, Plan};
use crate::{
    browser::Viewport,
    fault::{Fallible, Kind},
    protocol::{Action, Step},
};

/// The statements of one test or hook, and the helpers that they call.
#[derive(Default)]
struct Body {
    lines: Vec<String>,
    helpers: BTreeSet<Helper>,
}

impl Body {
    fn add(&mut self, statement: impl AsRef<str>) {
        self.lines.push(format!("await {};", statement.as_ref()));
    }

    /// Gives the name by which the code calls it.
    fn uses(&mut self, helper: Helper) -> &'static str {
        self.helpers.insert(helper);
        helper.name()
    }
}

fn dialog_handler(answer: Option<&str>) -> String {
    let call = match answer {
        None | Some("accept") => "accept()".into(),
        Some("dismiss") => "dismiss()".into(),
        Some(text) => format!("accept({})", string(text)),
    };
    format!(r#"page.on("dialog", (dialog) => dialog.{call});"#)
}

/// Whether the expectations that follow each other from here on must wait for the requests in flight.
fn needs_settling<'a>(steps: impl Iterator<Item = &'a Step>) -> bool {
    steps.take_while(|step| step.r#do == Action::Expect).any(expectations::depends_on_requests)
}

fn body_of(check: &Check) -> Fallible<Body> {
    let mut body = Body::default();
    let mut answer = None;
    body.add(format!("page.goto({})", string(&check.path)));
    for (index, each) in check.steps.iter().enumerate() {
        let step = &each.step;
        if step.sends_input() && step.dialog.as_deref() != answer {
            answer = step.dialog.as_deref();
            body.lines.extend([r#"page.removeAllListeners("dialog");"#.into(), dialog_handler(answer)]);
        }
        let written = if step.r#do == Action::Expect {
            if index == 0 || check.steps[index - 1].step.r#do != Action::Expect {
                body.lines.push(String::new());
                if needs_settling(check.steps[index..].iter().map(|each| &each.step)) {
                    body.uses(Helper::Network);
                    body.add("network.settled()");
                }
            }
            expectations::write(step, &mut body)
        } else {
            actions::write(each, &mut body)
        };
        written.map_err(|cause| Kind::Invalid.because(format!("Step {} cannot be exported. {cause}", index + 1)))?;
    }
    let recorders = [(Helper::Network, "network"), (Helper::Errors, "errors")].into_iter();
    let mut start: Vec<_> = (recorders.filter(|(helper, _)| body.helpers.contains(helper)))
        .map(|(helper, variable)| format!("const {variable} = {}(page);", helper.name()))
        .collect();
    // aiti accepts a dialog, and Playwright would dismiss it.
    start.extend(check.steps.iter().any(|each| each.step.sends_input()).then(|| dialog_handler(None)));
    start.extend((!start.is_empty()).then(String::new));
    body.lines.splice(..0, start);
    Ok(body)
}

fn block(function: &str, title: &str, lines: &[String]) -> String {
    let indented = lines.iter().map(|line| if line.is_empty() { "\n".into() } else { format!("  {line}\n") });
    format!("{function}({}, async ({{ page }}) => {{\n{}}});\n", string(title), indented.collect::<String>())
}

/// `typed`: the file is TypeScript.
pub fn export(plan: &Plan, typed: bool) -> Fallible<String> {
    let Viewport { width, height, touch } = plan.check.viewport.as_deref().map_or(Ok(Viewport::DESKTOP), str::parse)?;
    let phone = if touch { ", hasTouch: true, isMobile: true" } else { "" };
    let mut blocks = vec![format!("test.use({{ viewport: {{ width: {width}, height: {height} }}{phone} }});\n")];
    let Body { lines, mut helpers } = body_of(&plan.check)?;
    if let Some(sign_in) = &plan.sign_in {
        let mut first = body_of(sign_in)?;
        first.lines.push(r#"page.removeAllListeners("dialog");"#.into());
        blocks.push(block("test.beforeEach", &sign_in.title, &first.lines));
        helpers.extend(first.helpers);
    }
    blocks.push(block("test", &plan.check.title, &lines));
    blocks.extend(helpers.iter().map(|helper| helper.source(typed)));
    let types = ["Page", "Locator", "Request"].into_iter();
    let types = types.filter(|name| typed && helpers.iter().any(|helper| helper.names_type(name)));
    let imports: String = types.map(|name| format!(", type {name}")).collect();
    Ok(format!(
        "// Exported from the aiti check {}.\nimport {{ expect, test{imports} }} from \"@playwright/test\";\n\n{}",
        plan.name,
        blocks.join("\n")
    ))
}
