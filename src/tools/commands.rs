//! The commands of `page_exec`, and what each needs from the human.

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
}

pub(super) struct Command {
    pub name: &'static str,
    pub args: &'static str,
    pub needs: Needs,
}

const fn needing(needs: Needs, name: &'static str, args: &'static str) -> Command {
    Command { name, args, needs }
}

const fn plain(name: &'static str, args: &'static str) -> Command {
    needing(Needs::Control, name, args)
}

pub(super) const COMMANDS: &[Command] = &[
    plain("Runtime.evaluate", "expression,awaitPromise,contextId"),
    plain("Runtime.fetch", "url,init"),
    plain("Runtime.getProperties", "E"),
    plain("Runtime.setEvalEnabled", "enabled"),
    needing(Needs::Screenshot, "Page.captureScreenshot", "reason,timeout,maxWidth,format,quality"),
    plain("Page.getMeta", ""),
    plain("Page.getFrameTree", ""),
    plain("Page.reload", ""),
    plain("Page.navigate", "url"),
    plain("Page.scrollTo", "top,left"),
    plain("Page.scrollIntoView", "E"),
    plain("DOM.querySelector", "E"),
    plain("DOM.querySelectorAll", "selector"),
    plain("DOM.getDocument", "depth"),
    plain("DOM.getBoxModel", "E"),
    plain("DOM.getOuterHTML", "E"),
    plain("DOM.getInnerText", "E"),
    plain("DOM.setAttribute", "E,name,value"),
    plain("DOM.removeAttribute", "E,name"),
    plain("DOM.removeNode", "E"),
    plain("DOM.highlight", "E"),
    plain("DOM.clearSelection", ""),
    plain("CSS.getComputedStyle", "E,properties"),
    plain("CSS.getMatchedRules", "E"),
    plain("CSS.setStyle", "E,styles"),
    plain("CSS.listStyleSheets", ""),
    plain("CSS.getStyleSheetText", "index"),
    plain("Input.click", "E"),
    plain("Input.hover", "E"),
    plain("Input.focus", "E"),
    plain("Input.blur", "E"),
    plain("Input.setValue", "E,value"),
    plain("Input.type", "E,text"),
    plain("Input.insertText", "E,text"),
    plain("Input.keyPress", "E,key"),
    plain("Storage.localStorageGet", "key"),
    plain("Storage.sessionStorageGet", "key"),
    plain("Storage.localStorageSet", "key,value"),
    needing(Needs::Storage, "Storage.localStorageClear", ""),
    plain("Storage.cookies", ""),
    plain("Performance.getEntries", "count"),
    plain("Browser.copy", "text"),
    plain("Browser.openWindow", "url"),
    needing(Needs::Gesture, "Browser.paste", ""),
    needing(Needs::Gesture, "Browser.download", "text|dataUrl,name"),
    needing(Needs::Gesture, "Browser.share", "title,text,url"),
    needing(Needs::Gesture, "Browser.pickFile", "accept,multiple"),
    needing(Needs::Gesture, "Browser.fullscreen", ""),
    needing(Needs::Gesture, "Browser.play", "E"),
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
        let show = |command: &Command| format!("{}({})", split(command).1, command.args).replace("()", "");
        format!("{}.{{{}}}", split(&domain[0]).0, domain.iter().map(show).collect::<Vec<_>>().join(" "))
    });
    domains.collect::<Vec<_>>().join(" ")
}
