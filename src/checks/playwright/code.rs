//! Pieces of JavaScript.

use serde_json::Value;

use crate::text::{printable, quoted};

pub fn string(text: &str) -> String {
    printable(&quoted(text)).replace('\u{2028}', r"\u2028").replace('\u{2029}', r"\u2029")
}

/// The source of a regular expression that matches this very text.
pub fn regex(text: &str) -> String {
    let escaped = |letter: char| match letter {
        _ if r"$()*+./?[\]^{|}".contains(letter) => format!("\\{letter}"),
        '\n' | '\t' | '\u{2028}' | '\u{2029}' => format!("\\u{:04x}", u32::from(letter)),
        _ => printable(&letter.to_string()),
    };
    text.chars().map(escaped).collect()
}

/// A step's `value`, which may be written as a number.
pub fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

/// A call's arguments, with the options as a last one unless there are none.
pub fn arguments(leading: &[&str], options: &[String]) -> String {
    let options = (!options.is_empty()).then(|| format!("{{ {} }}", options.join(", ")));
    leading.iter().copied().chain(options.as_deref()).collect::<Vec<_>>().join(", ")
}

pub fn numbers(pair: &str) -> Result<(f64, f64), String> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let numbers = pair.split_once(',').and_then(|(x, y)| number(x).zip(number(y)));
    numbers.ok_or_else(|| format!(r#"{} is not two numbers such as "30,30"."#, quoted(pair)))
}
