//! The values of a check's secrets. They come from the environment, and are taken out of all that a run tells.

use std::collections::HashMap;

use crate::{
    fault::{Fallible, Kind},
    text::json_spellings,
};

/// A check that came with a clone must not be able to type any other variable, such as a cloud's key, into a page.
pub(super) const PREFIX: &str = "AITI_SECRET_";

pub struct Secrets(HashMap<String, String>);

impl Secrets {
    pub fn from_environment() -> Self {
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.to_str()?.strip_prefix(PREFIX)?.to_owned(), value.into_string().ok()?))
        });
        Self(variables.filter(|(_, value)| !value.is_empty()).collect())
    }

    pub(super) fn value(&self, name: &str) -> Fallible<&str> {
        let unset =
            || Kind::Invalid.because(format!("The secret {name} is not set. Give it in the variable {PREFIX}{name}."));
        self.0.get(name).map(String::as_str).ok_or_else(unset)
    }

    pub fn mask(&self, text: &str) -> String {
        let in_form = |value: &str| url::form_urlencoded::byte_serialize(value.as_bytes()).collect::<String>();
        let spellings = self
            .0
            .values()
            .flat_map(|value| [json_spellings(value), vec![in_form(value), in_form(value).replace('+', "%20")]]);
        let mut spellings: Vec<_> = spellings.flatten().collect();
        // One secret may be a part of another.
        spellings.sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
        spellings.iter().fold(text.to_owned(), |text, spelling| text.replace(spelling, "***"))
    }
}
