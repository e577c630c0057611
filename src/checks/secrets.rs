//! The values of a check's secrets. They come from the environment, and are taken out of all that a run tells.

use std::collections::{HashMap, HashSet};

use regex::bytes::RegexBuilder;

use crate::{
    fault::{Fallible, Kind},
    text::json_spellings,
};

/// A check that came with a clone must not be able to type any other variable, such as a cloud's key, into a page.
pub(super) const PREFIX: &str = "AITI_SECRET_";
/// A shorter part of a secret is too likely to be other text.
const SHORTEST_PART: usize = 10;

pub struct Secrets(HashMap<String, String>);

impl Secrets {
    pub fn from_environment() -> Self {
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.to_str()?.strip_prefix(PREFIX)?.to_owned(), value.into_string().ok()?))
        });
        Self(variables.filter(|(_, value)| !value.trim().is_empty()).collect())
    }

    pub(super) fn value(&self, name: &str) -> Fallible<&str> {
        let unset =
            || Kind::Invalid.because(format!("The secret {name} is not set. Give it in the variable {PREFIX}{name}."));
        self.0.get(name).map(String::as_str).ok_or_else(unset)
    }

    pub fn mask(&self, text: &str) -> String {
        let mut values: Vec<_> = self.0.values().collect();
        // One secret may be a part of another.
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        values.into_iter().fold(text.to_owned(), |text, value| {
            let whole = match RegexBuilder::new(&any_spelling_of(value)).unicode(false).build() {
                Ok(pattern) => String::from_utf8_lossy(&pattern.replace_all(text.as_bytes(), b"***")).into_owned(),
                Err(_) => text,
            };
            let shown = vec![
                value.split_whitespace().collect::<Vec<_>>().join(" "),
                value.to_uppercase(),
                value.to_lowercase(),
            ];
            let in_form = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
            let spellings = [json_spellings(value), shown, vec![in_form]].concat();
            spellings.iter().fold(whole, |text, spelling| mask_parts(&text, spelling))
        })
    }
}

/// A pattern for the value in any case, and with each sign as itself or as an escape of a URL, JSON or HTML.
fn any_spelling_of(value: &str) -> String {
    let letters = value.trim().chars().map(|letter| match letter {
        _ if letter.is_ascii_alphanumeric() => letter.to_string(),
        _ if letter.is_whitespace() => r"(?:\s|\+|%(?:25)?[02][09ad]|\\+[nrt])+".into(),
        _ => {
            let bytes: Vec<_> = letter.to_string().into_bytes();
            let [plain, in_url] = [r"\x", "%(?:25)?"]
                .map(|before| bytes.iter().map(|byte| format!("{before}{byte:02x}")).collect::<String>());
            format!(r"(?:&#?\w+;|{in_url}|(?:\\+u[0-9a-f]{{4}}){{{}}}|\\*{plain})", letter.len_utf16())
        }
    });
    format!("(?i){}", letters.collect::<String>())
}

/// A report cuts long texts before they come here, so it may hold any part of a secret.
fn mask_parts(text: &str, secret: &str) -> String {
    let (letters, secret): (Vec<_>, Vec<_>) = (text.chars().collect(), secret.chars().collect());
    let length = SHORTEST_PART.min(secret.len());
    let parts: HashSet<_> = secret.windows(length).collect();
    let (mut masked, mut hidden_until) = (String::new(), 0);
    for (at, letter) in letters.iter().enumerate() {
        let is_hidden = at < hidden_until;
        if letters.get(at..at + length).is_some_and(|part| parts.contains(part)) {
            masked.push_str(if is_hidden { "" } else { "***" });
            hidden_until = at + length;
        } else if !is_hidden {
            masked.push(*letter);
        }
    }
    masked
}
