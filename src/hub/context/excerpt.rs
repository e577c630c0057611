//! The telling part of a body or a frame: an error's reason, or as much of the data as fits.

use serde_json::Value;

use super::{
    json_excerpt,
    pattern::Pattern,
    tokens::{fit, fits},
    trace::{self, Digest, Prefixes},
};

const TRACE_TOKENS: usize = 90;
/// A failure that lies deeper in a successful response is taken for data, such as a list of failed jobs.
const FAILURE_DEPTH: usize = 3;

static TRACE_NAME: Pattern = Pattern::any_of(&[r"(?i)^(stack|stack_?trace|traces?|traceback|backtrace)$"]);
static FAILURE_NAME: Pattern = Pattern::any_of(&[r"(?i)^(\w*errors?|err|err_?code|exception|failed|failures)$"]);
static FAILURE_WORD: Pattern = Pattern::any_of(&[r"(?i)^(error|fail|failed|failure|rejected|denied|declined)$"]);
static MARKUP: Pattern = Pattern::any_of(&[r"(?is)<(script|style|svg)\b.*?(</(script|style|svg)>|$)|<[^>]*(>|$)"]);

pub enum Excerpt {
    Text(String),
    /// With the text as it came, which spells numbers exactly.
    Json(Value, Option<String>),
    Lines(Digest),
}

fn is_something(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(yes) => *yes,
        Value::Number(number) => number.as_i64() != Some(0),
        Value::String(text) => !matches!(text.as_str(), "" | "0" | "ok" | "none"),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => fields.values().any(is_something),
    }
}

fn reports_failure(value: &Value, in_lists: bool, depth: usize) -> bool {
    let is_within = |inner| depth < FAILURE_DEPTH && reports_failure(inner, in_lists, depth + 1);
    match value {
        // A batch answers with a list, whose items hold little but their result.
        Value::Array(items) => {
            let is_result = |item: &Value| depth == 0 && item.as_object().is_some_and(|fields| fields.len() == 1);
            items.iter().any(|item| (in_lists || is_result(item)) && is_within(item))
        }
        Value::Object(fields) => fields.iter().any(|(name, field)| match (name.as_str(), field) {
            ("ok" | "success", Value::Bool(yes)) => !yes,
            ("status" | "result" | "type" | "event", Value::String(word)) => FAILURE_WORD.is_in(word),
            ("code" | "status" | "statusCode", Value::Number(code)) => {
                let is_explained = ["msg", "message"].iter().any(|name| fields.contains_key(*name));
                is_explained && code.as_i64().is_some_and(|code| !(0..400).contains(&code) && code != 20000)
            }
            _ => (FAILURE_NAME.is_in(name) && is_something(field)) || is_within(field),
        }),
        _ => false,
    }
}

/// Whether JSON says that something failed, as GraphQL does under a status of 200. The lists in the answer to a write
/// hold its results; those in any other hold data.
pub fn holds_failure(text: &str, answers_write: bool) -> bool {
    json_excerpt::parse(text).is_some_and(|value| reports_failure(&value, answers_write, 0))
}

fn trace_lines(trace: &Value) -> Vec<String> {
    match trace {
        Value::String(text) => text.lines().map(String::from).collect(),
        Value::Array(frames) => frames.iter().flat_map(trace_lines).collect(),
        Value::Object(frame) => match frame.get("file").and_then(Value::as_str).zip(frame.get("line")) {
            Some((file, line)) => vec![format!("at {file}:{line}")],
            None => frame.values().flat_map(trace_lines).collect(),
        },
        _ => Vec::new(),
    }
}

/// Cuts each stack in an error's JSON down to the user's own frames.
fn shorten_traces(value: &mut Value, prefixes: &Prefixes) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| shorten_traces(item, prefixes)),
        Value::Object(fields) => {
            for (name, field) in fields {
                if TRACE_NAME.is_in(name) {
                    *field = format!("\n{}", trace_lines(field).join("\n")).into();
                }
                shorten_traces(field, prefixes);
            }
        }
        Value::String(text) if trace::has_frames(text) => {
            *text = Digest::of_output(text.lines(), prefixes).print(TRACE_TOKENS);
        }
        _ => {}
    }
}

impl Excerpt {
    pub fn of_data(text: &str) -> Self {
        match json_excerpt::parse(text) {
            Some(value) => Self::Json(value, Some(text.to_owned()).filter(|text| !text.contains("\\u"))),
            None if text.trim_start().starts_with('<') => {
                let start = text.trim_start().split_inclusive('>').next().unwrap_or_default();
                Self::Text(format!("{} {}", fit(start, 10), MARKUP.replace(text, " ")))
            }
            None => Self::Text(text.into()),
        }
    }

    /// The timeline has turned an HTML page into its text.
    pub fn of_failure(text: &str, prefixes: &Prefixes) -> Self {
        // Next.js has its error in the page's data.
        let embedded = || text.lines().find_map(|line| json_excerpt::parse(line)?.get("err").cloned());
        match json_excerpt::parse(text).or_else(embedded) {
            Some(mut value) => {
                shorten_traces(&mut value, prefixes);
                Self::Json(value, None)
            }
            None if text.trim().contains('\n') => Self::Lines(Digest::of_page(text, prefixes)),
            None => Self::Text(text.into()),
        }
    }

    pub fn print(&self, tokens: usize, focus: &str) -> String {
        match self {
            Self::Json(_, Some(text)) if fits(text, tokens) => fit(text, tokens),
            Self::Json(value, _) => json_excerpt::excerpt(value, tokens, focus),
            Self::Text(text) => fit(text, tokens),
            Self::Lines(digest) => digest.print(tokens),
        }
    }
}
