//! The telling part of a body or a frame: an error's reason, or as much of the data as fits.

use serde_json::Value;

use super::{
    json_excerpt,
    pattern::Pattern,
    tokens::{fit, fits},
    trace::{self, Digest, Prefixes},
};
use crate::redact::{mask_body, mask_patterns};

const TRACE_TOKENS: usize = 90;
/// So much is shown before the place where JSON breaks.
const BEFORE_FAULT_BYTES: usize = 60;

static TRACE_NAME: Pattern = Pattern::any_of(&[r"(?i)^(stack|stack_?trace|traces?|traceback|backtrace)$"]);
/// Letters beyond ASCII, and the signs of JSON. Decoding any other would hide a fault in the encoding.
static PLAIN_ESCAPES: Pattern = Pattern::any_of(&[r"(?i)(%([89a-f][\da-f]|22|24|2c|3a|40|[57][bd]))+"]);
static MARKUP: Pattern = Pattern::any_of(&[r"(?is)<(script|style|svg)\b.*?(</(script|style|svg)>|$)|<[^>]*(>|$)"]);

pub enum Excerpt {
    Text(String),
    /// With the text as it came, which spells numbers exactly.
    Json(Value, Option<String>),
    Lines(Digest),
}

/// An address or a form's fields, where escapes would cost many tokens and say little.
pub fn readable(encoded: &str) -> String {
    let decoded = PLAIN_ESCAPES.replace_with(encoded, |escapes| {
        let bytes = escapes.split('%').filter_map(|digits| u8::from_str_radix(digits, 16).ok());
        String::from_utf8(bytes.collect()).unwrap_or_else(|_| escapes.into())
    });
    // Decoding may bring a secret's name to light.
    if decoded == encoded { decoded } else { mask_body(&mask_patterns(&decoded)) }
}

/// A text that should be JSON, from just before the place where it is not. None if masking may have broken it.
pub fn from_json_fault(text: &str) -> Option<String> {
    let is_guarded = text.starts_with(")]}'");
    let fault = serde_json::from_str::<serde::de::IgnoredAny>(text).err().filter(|fault| fault.is_syntax())?;
    let line_start: usize = text.split_inclusive('\n').take(fault.line() - 1).map(str::len).sum();
    let start = text.floor_char_boundary((line_start + fault.column()).saturating_sub(BEFORE_FAULT_BYTES));
    let near = &text[start..text.floor_char_boundary(start + 2 * BEFORE_FAULT_BYTES)];
    (!is_guarded && !near.contains("***")).then(|| format!("{}{}", if start > 0 { "…" } else { "" }, &text[start..]))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_escapes_that_hide_no_fault_are_decoded() {
        for (encoded, shown) in [
            ("/a?f=%7B%22city%22%3A%22%E5%8C%97%E4%BA%AC%22%7D", r#"/a?f={"city":"北京"}"#),
            ("/a?q=R%26D%20%2B%2520%2F%0A", "/a?q=R%26D%20%2B%2520%2F%0A"),
            ("latin1=%E9", "latin1=%E9"),
            ("f=%7B%22password%22%3A%22opensesame%22%7D", r#"f={"password":"***"}"#),
        ] {
            assert_eq!(readable(encoded), shown);
        }
    }

    #[test]
    fn broken_json_is_shown_where_it_breaks() {
        let late = format!("{{\"rows\":[{}1],\n\"mean\":NaN}}", "1,".repeat(500));
        assert!(from_json_fault(&late).is_some_and(|text| text.len() < 80 && text.ends_with("NaN}")));
        assert_eq!(from_json_fault("Warning: x {}").as_deref(), Some("Warning: x {}"));
        for sound in ["{}", "7", r#"{"cut":[1,"#, r#"{"pin":***}"#, ")]}',\n{}"] {
            assert_eq!(from_json_fault(sound), None, "{sound}");
        }
    }
}
