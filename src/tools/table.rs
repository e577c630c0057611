//! Every tool: its name, what the model reads about it, its arguments and its handler.

use std::sync::LazyLock;

use futures_util::future::BoxFuture;
use serde_json::Value;

use super::{
    ask, check, commands,
    context::{Context, ToolResult},
    exec, file_stat, inbox, inspect, network, open, page, records, schema,
};
use crate::{
    fault::{Fallible, Kind},
    protocol::ToolDefinition,
    text::clip,
};

pub(super) struct Tool {
    pub name: &'static str,
    pub description: String,
    pub read_only: bool,
    pub schema: Value,
    pub run: for<'a> fn(&'a mut Context, Value) -> BoxFuture<'a, ToolResult>,
}

const READS: bool = true;
const ACTS: bool = false;

macro_rules! tool {
    ($name:literal, $read_only:expr, $handler:path, $args:ty, $description:expr) => {
        Tool {
            name: $name,
            description: $description.into(),
            read_only: $read_only,
            schema: schema::of::<$args>(),
            run: |context, args| Box::pin(async move { $handler(context, schema::parse::<$args>($name, args)?).await }),
        }
    };
}

#[rustfmt::skip]
pub(super) static TOOLS: LazyLock<[Tool; 20]> = LazyLock::new(|| [
    tool!("page_snapshot", READS, page::snapshot, page::Snapshot,
        "Outline of the live page: roles, names, values, states, and refs for page_act. Narrow it with ref, selector \
         or query (text search); cursor continues it. Without pageId, any tool uses the page you last used, else the \
         human's."),
    tool!("page_act", ACTS, page::act, page::Act,
        "Run steps in order and report what changed; stops at the first failure. Batch steps. Target: ref, selector, \
         text, or role+name (row: its row's text; nth from 0; exact: no substring). value: text (fill, type), key such as \
         Control+a (press; no target = focus), option (select), URL (navigate), file path (upload), \
         up|down|top|bottom|pixels (scroll), 390x844 (resize). drag takes to, or value dx,dy (several: a path). Pointer: button, modifiers (Control+Shift), at (x,y from \
         the target's corner). wait: until the target is there, or gone. expect: waits until the target is visible, \
         gone, or has value (whole text), contains, state (checked, disabled…) or count; with no target: url, request \
         (POST /api/save 2xx) or errors: 0. timeout in ms."),
    tool!("page_inspect", READS, inspect::inspect, inspect::Inspect,
        "A target's source, component props and state, stores, deciding CSS rules, and why it is hidden or covered. \
         path: one part (Cart.props.items, css.width)."),
    tool!("page_open", ACTS, open::open, open::Open,
        "A tab in aiti's own browser: no human needed, real input and screenshots. from: a pageId to copy, signed in."),
    tool!("page_check", ACTS, check::check, check::Check,
        "Replay the saved check `name` in a copy of the tab: pass, fail or unknown. To save it first, give steps (as in \
         page_act, with an expect) and path, or from (a message id, or latest) to begin with the human's steps. See it \
         fail before a fix."),
    tool!("page_exec", ACTS, exec::exec, exec::Exec,
        format!("Run one command in the page. E = selector|xpath|ref. {}", commands::summary())),
    tool!("page_logs", READS, records::logs, records::Logs, "Console output and errors, also of a closed page; or the dev server's output."),
    tool!("page_network", READS, network::network, network::Network,
        "Requests and sockets. url: substring. status: minimum. id: one's headers, bodies, frames."),
    tool!("self_ui", READS, page::dialogs, page::Dialogs, "The open dialogs, with their fields and buttons."),
    tool!("form_fill", ACTS, page::fill_form, page::FillForm, "Fill fields in a dialog (by its text or index) or the page, then click button."),
    tool!("bridge_status", READS, records::status, records::Nothing, "The pages, with pageId and device; self marks the one the human used last."),
    tool!("user_confirm", READS, ask::confirm, ask::Confirm,
        "Ask the human yes or no. All user_ questions stay open unless timeout (ms) is set. On status pending, call \
         again with only questionId; async sends the answer to your inbox. No answer is not approval."),
    tool!("user_choose", READS, ask::choose, ask::Choose, "Ask the human to choose among 2 to 8 choices."),
    tool!("user_input", READS, ask::input, ask::Input, "Ask the human for text."),
    tool!("user_pick_element", READS, ask::pick, ask::Confirm, "Ask the human to point at an element; gives its selector and source line."),
    tool!("user_presence", READS, ask::presence, ask::Presence, "Ask whether the human is there."),
    tool!("user_notify", READS, ask::notify, ask::Notify, "Show the human a notice; returns at once."),
    tool!("aiti_inbox", ACTS, inbox::inbox, inbox::Inbox,
        "Read the human's messages. wait: seconds to wait for one (up to 45). When done, ack their ids; summary is \
         shown as your reply."),
    tool!("aiti_hello", ACTS, inbox::hello, inbox::Hello, "Optional: set your name, bind to a page, or subscribe to page_error."),
    tool!("file_stat", READS, file_stat::file_stat, file_stat::FileStat, "Size and time of a file in your project."),
]);

pub(super) fn find(name: &str) -> Fallible<&'static Tool> {
    TOOLS.iter().find(|tool| tool.name == name).ok_or_else(|| {
        let names = TOOLS.each_ref().map(|tool| tool.name).join(", ");
        Kind::NotFound.because(format!("There is no tool `{}`. Use one of: {names}.", clip(name, 60)))
    })
}

pub fn names() -> std::sync::Arc<[&'static str]> {
    TOOLS.iter().map(|tool| tool.name).collect()
}

pub fn definitions() -> Vec<ToolDefinition> {
    let define = |Tool { name, description, schema, read_only, .. }: &'static Tool| ToolDefinition {
        name,
        description,
        input_schema: schema,
        read_only: *read_only,
    };
    TOOLS.iter().map(define).collect()
}
