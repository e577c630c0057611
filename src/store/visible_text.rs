//! A stored message as the cockpit shows it, so that a search finds what the human saw and nothing else.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::Value;

use crate::protocol::{Message, MessageKind, Sender};

/// The columns that decide what is shown.
pub struct Row<'a> {
    pub kind: MessageKind,
    pub sender: Sender,
    pub text: &'a str,
    pub typed: Option<&'a str>,
    pub detail: Option<&'a str>,
    pub payload: Option<&'a str>,
}

/// Lower case, with one space for each run of white space. It also drops `**`: the cockpit takes that for bold beside
/// Chinese punctuation, where CommonMark leaves it in the text.
pub fn comparable(text: &str) -> String {
    text.replace("**", "").split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// `wanted` is `comparable` already.
pub fn shows(row: &Row, wanted: &str) -> bool {
    let holds = |text: &str| comparable(text).contains(wanted);
    match (&row.kind, row.sender) {
        (MessageKind::UserAnswer, _) => row.detail.is_some_and(holds) || holds(&reply_words(row.payload)),
        (MessageKind::AgentTool | MessageKind::AgentNotice, _) => holds(row.text),
        (_, Sender::Agent) => holds(&without_marks(row.text)),
        _ => holds(row.typed.unwrap_or(row.text)),
    }
}

pub fn message_shows(message: &Message, wanted: &str) -> bool {
    let Message { kind, from, text, typed, detail, payload, .. } = message;
    let payload = payload.as_ref().filter(|_| *kind == MessageKind::UserAnswer).map(Value::to_string);
    let (typed, detail, payload) = (typed.as_deref(), detail.as_deref(), payload.as_deref());
    shows(&Row { kind: kind.clone(), sender: *from, text, typed, detail, payload }, wanted)
}

fn without_marks(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    Parser::new_ext(markdown, options).fold(String::new(), |mut shown, event| {
        match event {
            // The cockpit shows HTML as it was typed.
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => shown += &text,
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image) => {}
            Event::Start(Tag::Item) | Event::End(_) | Event::SoftBreak | Event::HardBreak => shown.push(' '),
            _ => {}
        }
        shown
    })
}

/// The verdict of a reply, and what the human chose or wrote in it.
fn reply_words(payload: Option<&str>) -> String {
    let reply: Value = payload.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
    let value = &reply["value"];
    let verdict = match value["approved"].as_bool() {
        Some(true) => Some("Approved"),
        Some(false) => Some("Rejected"),
        None => (reply["status"] == "rejected").then_some("Declined"),
    };
    let written = ["label", "text", "custom", "selector", "comment"].map(|name| &value[name]);
    let parts = value["labels"].as_array().into_iter().flatten().chain(written).chain([&reply["reason"]]);
    verdict.into_iter().chain(parts.filter_map(Value::as_str)).collect::<Vec<_>>().join(", ")
}
