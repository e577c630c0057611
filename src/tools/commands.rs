//! The commands of `page_exec`, their arguments, and what each needs from the human.
//!
//! The bridge checks a call against this table, and the launcher's handlers are typed from it.

use serde_json::{Map, Value};

use super::schema;
use crate::{
    fault::{Fallible, Kind},
    text::clip,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Needs {
    Control,
    /// Control, and a grant to clear storage.
    Storage,
    /// A real click.
    Gesture,
    Screenshot,
    /// A tab of aiti's browser, which runs the command itself.
    OwnTab,
}

pub(super) struct Command {
    pub name: &'static str,
    /// `a|b` is either of two arguments.
    args: &'static [&'static str],
    /// The tool's description leaves these out, since each of its words costs tokens in every conversation.
    rare_args: &'static [&'static str],
    pub needs: Needs,
}

const ELEMENT: &str = "selector|xpath|ref";

const fn command(name: &'static str, args: &'static [&'static str]) -> Command {
    Command { name, args, rare_args: &[], needs: Needs::Control }
}

impl Command {
    const fn also(self, rare_args: &'static [&'static str]) -> Self {
        Self { rare_args, ..self }
    }

    const fn needing(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }

    fn argument_names(&self) -> Vec<&'static str> {
        self.all_args().flat_map(|arg| arg.split('|')).collect()
    }

    pub fn all_args(&self) -> impl Iterator<Item = &'static str> {
        self.args.iter().chain(self.rare_args).copied()
    }

    /// Refuses an unknown argument, unless it is blank as in `schema::tidy`. The page checks the values.
    pub fn check(&self, args: &Map<String, Value>) -> Fallible<()> {
        let known = self.argument_names();
        match args.iter().find(|(name, value)| !known.contains(&name.as_str()) && !schema::is_absent(value)) {
            Some((name, _)) => Err(schema::unknown_argument(self.name, name, &known)),
            None => Ok(()),
        }
    }
}

pub(super) const COMMANDS: &[Command] = &[
    command("Runtime.evaluate", &["expression", "awaitPromise", "contextId"]).also(&["maxChars"]),
    command("Runtime.fetch", &["url", "init"]).also(&["maxChars"]),
    command("Runtime.getProperties", &[ELEMENT]).also(&["maxChars"]),
    command("Runtime.setEvalEnabled", &["enabled"]),
    command("Page.captureScreenshot", &[ELEMENT, "fullPage", "reason", "timeout", "maxWidth", "format", "quality"])
        .also(&["top"])
        .needing(Needs::Screenshot),
    command("Page.getMeta", &[]),
    command("Page.getFrameTree", &[]),
    command("Page.reload", &[]),
    command("Page.close", &[]).needing(Needs::OwnTab),
    command("Page.requestOrigin", &[]).also(&["origin"]).needing(Needs::OwnTab),
    command("Page.navigate", &["url"]),
    command("Page.scrollTo", &["top", "left"]).also(&["behavior"]),
    command("Page.scrollIntoView", &[ELEMENT]).also(&["smooth"]),
    command("DOM.querySelector", &[ELEMENT]),
    command("DOM.querySelectorAll", &["selector"]).also(&["limit"]),
    command("DOM.getDocument", &["depth"]),
    command("DOM.getBoxModel", &[ELEMENT]),
    command("DOM.getOuterHTML", &[ELEMENT]).also(&["maxChars"]),
    command("DOM.getInnerText", &[ELEMENT]).also(&["maxChars"]),
    command("DOM.setAttribute", &[ELEMENT, "name", "value"]),
    // The compatible protocol gives it the arguments of `setAttribute`.
    command("DOM.removeAttribute", &[ELEMENT, "name"]).also(&["value"]),
    command("DOM.removeNode", &[ELEMENT]),
    command("DOM.highlight", &[ELEMENT]),
    command("DOM.clearSelection", &[]),
    command("CSS.getComputedStyle", &[ELEMENT, "properties"]),
    command("CSS.getMatchedRules", &[ELEMENT]).also(&["limit"]),
    command("CSS.setStyle", &[ELEMENT, "styles"]),
    command("CSS.listStyleSheets", &[]),
    command("CSS.getStyleSheetText", &["index"]).also(&["maxChars"]),
    command("Input.click", &[ELEMENT]),
    command("Input.hover", &[ELEMENT]),
    command("Input.focus", &[ELEMENT]),
    command("Input.blur", &[ELEMENT]),
    command("Input.setValue", &[ELEMENT, "value"]),
    command("Input.type", &[ELEMENT, "text"]),
    command("Input.insertText", &[ELEMENT, "text"]),
    command("Input.keyPress", &[ELEMENT, "key"]).also(&["code"]),
    command("Storage.localStorageGet", &["key"]).also(&["maxChars"]),
    command("Storage.sessionStorageGet", &["key"]).also(&["maxChars"]),
    command("Storage.localStorageSet", &["key", "value"]),
    command("Storage.localStorageClear", &[]).needing(Needs::Storage),
    command("Storage.cookies", &[]).also(&["maxChars"]),
    command("Emulation.set", &["colorScheme", "reducedMotion", "locale", "timezone", "network"]).needing(Needs::OwnTab),
    command("Network.mock", &["url", "method", "status", "body", "fail", "hang"])
        .also(&["contentType"])
        .needing(Needs::OwnTab),
    command("Network.unmock", &["url"]).also(&["method"]).needing(Needs::OwnTab),
    command("Network.getMocks", &[]).needing(Needs::OwnTab),
    command("Performance.getEntries", &["count"]),
    command("Browser.copy", &["text"]),
    command("Browser.openWindow", &["url"]),
    command("Browser.paste", &[]).also(&["maxChars"]).needing(Needs::Gesture),
    command("Browser.download", &["text|dataUrl", "name"]).needing(Needs::Gesture),
    command("Browser.share", &["title", "text", "url"]).needing(Needs::Gesture),
    command("Browser.pickFile", &["accept", "multiple"]).needing(Needs::Gesture),
    command("Browser.fullscreen", &[]).needing(Needs::Gesture),
    command("Browser.play", &[ELEMENT]).needing(Needs::Gesture),
];

pub(super) fn find(spelled: &str) -> Fallible<&'static Command> {
    let wanted = match spelled.to_ascii_lowercase().as_str() {
        "getinfo" | "dom.getinfo" => "DOM.querySelector",
        "highlight" => "DOM.highlight",
        "scrollintoview" | "dom.scrollintoview" => "Page.scrollIntoView",
        _ => spelled,
    };
    let unknown =
        || Kind::NotFound.because(format!("There is no command `{}`. Use one of: {}", clip(spelled, 60), summary()));
    COMMANDS.iter().find(|command| command.name.eq_ignore_ascii_case(wanted)).ok_or_else(unknown)
}

/// Each domain is named once: `DOM.{a(x) b}`.
pub(super) fn summary() -> String {
    let split = |command: &Command| command.name.split_once('.').unwrap_or_default();
    let domains = COMMANDS.chunk_by(|one, next| split(one).0 == split(next).0).map(|domain| {
        let args = |command: &Command| command.args.join(",").replace(ELEMENT, "E");
        let show = |command: &Command| format!("{}({})", split(command).1, args(command)).replace("()", "");
        format!("{}.{{{}}}", split(&domain[0]).0, domain.iter().map(show).collect::<Vec<_>>().join(" "))
    });
    domains.collect::<Vec<_>>().join(" ")
}

/// The commands that a page runs, each with the names of its arguments.
pub fn command_types() -> String {
    let declare = |command: &Command| {
        let names: Vec<_> = command.argument_names().iter().map(|name| format!("{name:?}")).collect();
        format!("  {:?}: {},\n", command.name, if names.is_empty() { "never".into() } else { names.join(" | ") })
    };
    let in_page = |command: &&Command| !matches!(command.needs, Needs::Screenshot | Needs::OwnTab);
    let rows: String = COMMANDS.iter().filter(in_page).map(declare).collect();
    format!("\nexport type CommandArguments = {{\n{rows}}};\n")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_argument_is_known_to_its_command_or_refused() {
        for (cmd, args, refusal) in [
            ("getInfo", json!({ "xpath": "//p" }), None),
            ("dom.scrollIntoView", json!({ "ref": "e1", "smooth": true }), None),
            ("Browser.download", json!({ "dataUrl": "data:,", "name": "a" }), None),
            ("Page.reload", json!({ "url": "", "selector": null }), None),
            ("Page.reload", json!({ "hard": true }), Some("Page.reload has no `hard`. It takes no arguments.")),
            ("Page.scrollTo", json!({ "y": 9 }), Some("Page.scrollTo has no `y`. It takes top, left, behavior.")),
            // Ignored, this would remove the selected element instead.
            (
                "DOM.removeNode",
                json!({ "css": "p" }),
                Some("DOM.removeNode has no `css`. It takes selector, xpath, ref."),
            ),
        ] {
            let checked = find(cmd).and_then(|command| command.check(args.as_object().unwrap()));
            assert_eq!(checked.err().map(|fault| fault.message).as_deref(), refusal, "{cmd}");
        }
    }
}
