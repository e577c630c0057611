//! A tool call as the history keeps it. Calls that were refused are kept too, so no shape of arguments is assumed.

use std::{collections::VecDeque, sync::LazyLock};

use regex::bytes::{Captures, Regex};
use serde_json::{Map, Value};

use super::text::{MASK, in_any_case, is_name_of_secret, mask_patterns, mentions_secret};
use crate::{protocol::CAUSES_HEADING, text::json_spellings};

const ARGS_CHARS: usize = 1500;
const RESULT_CHARS: usize = 2440;
/// How far past a cut a secret may reach and still be known by its shape.
const LOOKAHEAD_CHARS: usize = 2000;
const LONGEST_REMEMBERED: usize = ARGS_CHARS * 4;
const REMEMBERED_PLAIN: usize = 1000;
const REMEMBERED_SECRETS: usize = 100;
/// A shorter value is too likely to be a part of other text.
const SHORTEST_ECHO: usize = 4;
/// The same for later calls, where a plain word would mask much that has nothing to do with it.
const SHORTEST_LATER_ECHO: usize = 8;
const CANCELLED: &str = "The call was cancelled, or its agent left, before it ended. It may have had an effect.";
const NOT_STORED: &str = "[not stored: it may hold a secret]";

/// Steps whose `value` is not text for a field.
const NOT_ENTERING: [&str; 7] = ["navigate", "resize", "scroll", "select", "upload", "drag", "wait"];
const PLAIN_HEADERS: [&str; 2] = ["accept", "content-type"];

static READS_SECRETS: LazyLock<Regex> =
    LazyLock::new(|| in_any_case(r"^(storage\.(cookies|\w+get)|browser\.(paste|pickfile))$"));
static TOUCHES_SECRETS: LazyLock<Regex> =
    LazyLock::new(|| in_any_case(r"storage|clipboard|indexeddb|formdata|\bvalue\b"));
/// Group 1 is there if the string only says where to look.
static STRING_LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    let lookup = r"(?:querySelector(?:All)?|closest|getElements?By\w+|getItem)\(\s*";
    in_any_case(&format!(r#"(?s)({lookup})?(?:"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|`(?:[^`\\]|\\.)*`?)"#))
});

pub struct ToolCall {
    pub tool: String,
    pub args: Value,
    /// `None` if the call was cancelled.
    pub result: Option<String>,
    pub failed: bool,
}

/// Only the page can tell a password's field from another, so entered text is secret until a page says otherwise.
#[derive(Default)]
pub struct Redactor {
    /// Each allows one mention, since a test account's name and password may be the same.
    plain: VecDeque<String>,
    /// What was taken out of recent calls. A page or an agent may repeat it anywhere.
    secrets: VecDeque<String>,
}

/// What the arguments say about the result.
#[derive(Default)]
struct Found {
    /// A cookie, stored data, the clipboard, a file, or the answer to a question about a secret.
    private_result: bool,
    /// A script, a resumed call or broken JSON, whose error may quote a secret that the arguments do not give.
    private_error: bool,
}

pub(super) fn reads_secrets(cmd: &str) -> bool {
    READS_SECRETS.is_match(cmd.as_bytes())
}

/// Whether an object's field `name` is text that goes into a field, the storage, the clipboard or a file.
fn is_entered(name: &str, object: &Map<String, Value>) -> bool {
    let text = |name| object.get(name).and_then(Value::as_str);
    let is_character = text(name).is_some_and(|key| key.trim_start_matches("Shift+").chars().count() == 1);
    let names_element = || ["selector", "xpath", "ref"].iter().any(|name| object.contains_key(*name));
    match (name, text("do")) {
        ("value", Some("press")) | ("key", None) => is_character,
        ("value", Some(step)) => !NOT_ENTERING.contains(&step),
        // DOM.setAttribute
        ("value", None) if text("name").is_some_and(|name| name != "value") && names_element() => false,
        ("value" | "text" | "dataUrl", None) => true,
        // A model's mistake for `value`.
        ("text", Some("fill" | "type")) => !object.contains_key("value"),
        ("dialog", Some(_)) => !matches!(text(name), Some("accept" | "dismiss")),
        ("defaultValue", _) => text("prompt").is_some_and(mentions_secret),
        _ => false,
    }
}

impl Redactor {
    /// A page says that this text went into a field that is not secret.
    pub fn allow(&mut self, text: &str) {
        if text.len() <= LONGEST_REMEMBERED {
            self.plain.push_front(text.to_owned());
            self.plain.truncate(REMEMBERED_PLAIN);
        }
        self.secrets.retain(|secret| secret != text);
    }

    /// The arguments on one line, then the result.
    pub fn detail(&mut self, call: ToolCall) -> String {
        let ToolCall { tool, mut args, result, failed } = call;
        let mut found = Found::default();
        self.visit(&mut args, &mut found);
        found.private_result |= tool == "user_input" && mentions_secret(&args.to_string());
        // Headers, bodies, frames and the human's steps stay in memory.
        found.private_result |= tool == "page_network" && args.get("id").is_some_and(|id| id != "" && !id.is_null());
        found.private_result |= tool == "page_logs" && args.get("source").is_some_and(|source| source == "steps");
        // So do the app's state and a check's evidence.
        found.private_result |= tool == "page_inspect" || tool == "page_check";
        let private = if failed { found.private_error } else { found.private_result };
        let result = match &result {
            None => CANCELLED,
            Some(result) if private => self.withhold_result(result),
            // The bodies and server lines that follow a report stay in memory.
            Some(result) => result.split_once(&format!("\n{CAUSES_HEADING}\n")).map_or(&**result, |(report, _)| report),
        };
        let detail = format!("{}\n{}", self.excerpt(&args.to_string(), ARGS_CHARS), self.excerpt(result, RESULT_CHARS));
        // Text for a field that was not found is withheld too, and is seldom a secret.
        let is_words = |text: &str| text.contains(' ') && !text.contains(|letter: char| letter.is_ascii_digit());
        self.secrets
            .retain(|secret| is_like_a_secret(secret) || (secret.len() >= SHORTEST_LATER_ECHO && !is_words(secret)));
        detail
    }

    pub(super) fn arguments(&mut self, mut args: Value) -> String {
        self.visit(&mut args, &mut Found::default());
        self.excerpt(&args.to_string(), ARGS_CHARS)
    }

    fn visit(&mut self, value: &mut Value, found: &mut Found) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.visit(item, found)),
            Value::Object(object) => {
                let entered: Vec<_> = object.keys().map(|name| is_entered(name, object)).collect();
                for ((name, field), entered) in object.iter_mut().zip(entered) {
                    if entered { self.withhold(field) } else { self.visit_field(name, field, found) }
                }
            }
            // Models send objects and lists as JSON text now and then.
            Value::String(text) if text.trim_start().starts_with(['{', '[']) => {
                let Ok(given) = serde_json::from_str::<Value>(text) else {
                    if ["value", "text", "expression"].iter().any(|name| text.contains(name)) {
                        *text = NOT_STORED.into();
                        found.private_error = true;
                    }
                    return;
                };
                let mut redacted = given.clone();
                self.visit(&mut redacted, found);
                if redacted != given {
                    *text = redacted.to_string();
                }
            }
            _ => {}
        }
    }

    fn visit_field(&mut self, name: &str, field: &mut Value, found: &mut Found) {
        match (name, field) {
            ("cmd" | "command", Value::String(cmd)) => found.private_result |= reads_secrets(cmd),
            ("questionId", Value::String(id)) if !id.is_empty() => {
                *found = Found { private_result: true, private_error: true };
            }
            ("expression", Value::String(code))
                if mentions_secret(code) || TOUCHES_SECRETS.is_match(code.as_bytes()) =>
            {
                *found = Found { private_result: true, private_error: true };
                let blanked = STRING_LITERAL.replace_all(code.as_bytes(), |string: &Captures| {
                    if string.get(1).is_some() { string[0].to_vec() } else { b"\"***\"".to_vec() }
                });
                *code = String::from_utf8_lossy(&blanked).into_owned();
            }
            ("headers", Value::Object(headers)) => {
                let private = |name: &String| !PLAIN_HEADERS.contains(&name.to_lowercase().as_str());
                headers.iter_mut().filter(|(name, _)| private(name)).for_each(|(_, value)| self.withhold(value));
            }
            ("headers", pairs) => *pairs = MASK.into(),
            ("steps" | "fields" | "args" | "init", inner) | (_, inner @ Value::Array(_)) => self.visit(inner, found),
            // The `text` of a drag's destination names an element.
            ("to", _) => {}
            (_, inner @ Value::Object(_)) => self.visit(inner, found),
            _ => {}
        }
    }

    fn withhold(&mut self, value: &mut Value) {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        if matches!(text.as_str(), "" | "true" | "false" | "null") {
            return;
        }
        if let Some(allowed) = self.plain.iter().position(|plain| *plain == text) {
            self.plain.remove(allowed);
            return;
        }
        self.note_secret(&text);
        *value = MASK.into();
    }

    /// Masking a test account's "password" would garble `#password`, and give it away.
    fn note_secret(&mut self, text: &str) {
        let is_new = !self.secrets.iter().any(|known| known == text);
        if is_new && (SHORTEST_ECHO..=LONGEST_REMEMBERED).contains(&text.len()) && !is_name_of_secret(text) {
            self.secrets.push_front(text.to_owned());
            self.secrets.truncate(REMEMBERED_SECRETS);
        }
    }

    /// A question that has no answer yet, or never got one, has nothing to hide.
    fn withhold_result<'a>(&mut self, result: &'a str) -> &'a str {
        let parsed: Value = serde_json::from_str(result).unwrap_or_default();
        if matches!(parsed["status"].as_str(), Some("pending" | "async" | "rejected" | "timeout" | "cancelled")) {
            return result;
        }
        let values =
            ["/value", "/value/text", "/text", "/result"].map(|path| parsed.pointer(path).and_then(Value::as_str));
        values.into_iter().flatten().filter(|value| is_like_a_secret(value)).for_each(|value| self.note_secret(value));
        NOT_STORED
    }

    /// The text without the secrets of recent calls.
    pub fn mask_known(&self, text: &str) -> String {
        let mut secrets: Vec<_> = self.secrets.iter().flat_map(|secret| json_spellings(secret)).collect();
        // One value may hold another.
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        secrets.iter().fold(text.to_owned(), |rest, secret| rest.replace(secret, MASK))
    }

    /// Masks before it cuts, since half a secret would not be recognised.
    fn excerpt(&self, text: &str, limit: usize) -> String {
        let start = first_chars(text, limit + LOOKAHEAD_CHARS);
        let masked = mask_patterns(&self.mask_known(start));
        match first_chars(&masked, limit) {
            shown if shown.len() < masked.len() || start.len() < text.len() => {
                format!("{shown}… [cut; {} bytes in all]", text.len())
            }
            _ => masked,
        }
    }
}

/// Unlike a word or a sentence.
fn is_like_a_secret(value: &str) -> bool {
    value.len() >= 6 && value.contains(|letter: char| letter.is_ascii_digit()) && !value.contains(' ')
}

fn first_chars(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}
