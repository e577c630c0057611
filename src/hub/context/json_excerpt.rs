//! JSON that is too long to show, shortened so that its shape and its odd parts stay.

use std::{cmp::Reverse, collections::HashMap};

use serde_json::{Map, Value};

use super::{
    pattern::Pattern,
    tokens::{fit, fits},
};
use crate::text::quoted;

static TELLING_NAME: Pattern = Pattern::any_of(&[
    r"(?i)err|message|^msg$|reason|detail|exception|cause|fail|warn|invalid|^(code|status|ok|success|file|line)$",
    r"(?i)stack|trace|issues|violations",
]);

#[derive(Clone, Copy)]
struct Limits {
    items: usize,
    fields: usize,
    string_tokens: usize,
    depth: usize,
}

/// Tried in turn.
const LIMITS: [Limits; 7] = [
    Limits { items: 4, fields: 60, string_tokens: 200, depth: 12 },
    Limits { items: 3, fields: 40, string_tokens: 100, depth: 8 },
    Limits { items: 2, fields: 30, string_tokens: 60, depth: 7 },
    Limits { items: 2, fields: 20, string_tokens: 30, depth: 6 },
    Limits { items: 1, fields: 14, string_tokens: 20, depth: 5 },
    Limits { items: 1, fields: 8, string_tokens: 12, depth: 4 },
    Limits { items: 1, fields: 4, string_tokens: 8, depth: 2 },
];

/// An object or a list. One that was cut is closed after its last whole member.
pub fn parse(text: &str) -> Option<Value> {
    if !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    serde_json::from_str(text).ok().or_else(|| serde_json::from_str(&closed(text)?).ok())
}

fn closed(text: &str) -> Option<String> {
    let (mut open, mut last_comma) = (Vec::new(), None);
    let (mut in_string, mut escaped) = (false, false);
    for (at, letter) in text.char_indices() {
        match letter {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '"' => in_string = !in_string,
            _ if in_string => {}
            '{' => open.push('}'),
            '[' => open.push(']'),
            '}' | ']' => drop(open.pop()),
            ',' if open.len() < 100 => last_comma = Some((at, open.clone())),
            _ => {}
        }
    }
    let (end, closers) = last_comma.filter(|_| !open.is_empty())?;
    Some(text[..end].chars().chain(closers.into_iter().rev()).collect())
}

/// The same for values with the same names and types.
fn shape(value: &Value) -> String {
    match value {
        Value::Object(fields) => fields.iter().map(|(name, field)| format!("{name}:{},", shape(field))).collect(),
        Value::Array(_) => "[]".into(),
        Value::String(text) if text.is_empty() => "empty".into(),
        Value::String(_) => "string".into(),
        Value::Number(number) if number.as_f64().is_some_and(|number| number < 0.0) => "negative".into(),
        Value::Number(_) => "number".into(),
        Value::Bool(_) | Value::Null => value.to_string(),
    }
}

/// How many characters of the value's strings are in `focus`.
fn overlap(value: &Value, focus: &str) -> usize {
    match value {
        Value::String(text) if text.len() > 2 && focus.contains(text.as_str()) => text.len(),
        Value::Array(items) => items.iter().map(|item| overlap(item, focus)).sum(),
        Value::Object(fields) => fields.values().map(|field| overlap(field, focus)).sum(),
        _ => 0,
    }
}

/// The item that the human or an error pointed at, then one of each shape from the rarest on, then the first ones.
fn telling_items<'a>(items: &'a [Value], count: usize, focus: &str) -> Vec<&'a Value> {
    let shapes: Vec<_> = items.iter().map(shape).collect();
    let mut first_and_count = HashMap::new();
    for (index, shape) in shapes.iter().enumerate() {
        first_and_count.entry(shape).or_insert((index, 0)).1 += 1;
    }
    let overlaps: Vec<_> = items.iter().map(|item| overlap(item, focus)).collect();
    let best = overlaps.iter().max().filter(|best| overlaps.iter().filter(|other| other == best).count() == 1);
    // An error names an item as `lines.17.qty`, `lines[17]` or `["lines",17,"qty"]`.
    let is_named = |index: usize| {
        [('.', '.'), ('[', ']'), (',', ',')]
            .iter()
            .any(|(open, close)| focus.contains(&format!("{open}{index}{close}")))
    };
    let mut order: Vec<_> = (0..items.len()).collect();
    order.sort_by_cached_key(|index| {
        let (first, alike) = first_and_count[&shapes[*index]];
        (Some(&overlaps[*index]) != best, !is_named(*index), if first == *index { alike } else { usize::MAX })
    });
    order.truncate(count);
    order.sort_unstable();
    order.into_iter().map(|index| &items[index]).collect()
}

fn print_fields(fields: &Map<String, Value>, limits: Limits, focus: &str) -> Vec<String> {
    let mut ranked: Vec<_> = fields.iter().map(|(name, field)| (TELLING_NAME.is_in(name), name, field)).collect();
    let focus_words = focus.to_lowercase();
    ranked.sort_by_cached_key(|(telling, name, field)| {
        let is_pointed_at = overlap(field, focus) > 0 || (name.len() > 2 && focus_words.contains(&name.to_lowercase()));
        Reverse((*telling, fields.len() > limits.fields && is_pointed_at))
    });
    let print_field = |(telling, name, field): (bool, &String, &Value)| {
        // A reason is worth more room than the data around it.
        let roomy = Limits { string_tokens: limits.string_tokens.max(90), depth: limits.depth + 1, ..limits };
        format!("{}:{}", quoted(&fit(name, 20)), print(field, if telling { roomy } else { limits }, focus))
    };
    ranked.into_iter().take(limits.fields).map(print_field).collect()
}

fn print(value: &Value, limits: Limits, focus: &str) -> String {
    let inner = Limits { depth: limits.depth.saturating_sub(1), ..limits };
    let listed = |mut members: Vec<String>, all: usize| {
        if members.len() < all {
            members.push(format!("…{} more", all - members.len()));
        }
        members.join(",")
    };
    match value {
        Value::String(text) => quoted(&fit(text, limits.string_tokens)),
        Value::Array(items) if limits.depth == 0 && !items.is_empty() => "[…]".into(),
        Value::Object(fields) if limits.depth == 0 && !fields.is_empty() => "{…}".into(),
        Value::Array(items) => {
            let shown = telling_items(items, limits.items, focus).into_iter().map(|item| print(item, inner, focus));
            format!("[{}]", listed(shown.collect(), items.len()))
        }
        Value::Object(fields) => format!("{{{}}}", listed(print_fields(fields, inner, focus), fields.len())),
        _ => value.to_string(),
    }
}

/// `focus` is the text of what the human picked or acted on.
pub fn excerpt(value: &Value, tokens: usize, focus: &str) -> String {
    let mut text = value.to_string();
    for limits in LIMITS {
        if fits(&text, tokens) {
            break;
        }
        text = print(value, limits, focus);
    }
    fit(&text, tokens)
}
