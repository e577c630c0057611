//! Patterns for what programs print. Without Unicode, since the binary has no tables for it.

use std::sync::OnceLock;

use regex::bytes::{Captures, Regex, RegexBuilder};

/// Compiled on first use.
pub struct Pattern {
    /// Any one of these is a match.
    alternatives: &'static [&'static str],
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub const fn any_of(alternatives: &'static [&'static str]) -> Self {
        Self { alternatives, compiled: OnceLock::new() }
    }

    fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let source = format!("(?:{})", self.alternatives.join(")|(?:"));
            RegexBuilder::new(&source).unicode(false).build().expect("the pattern is valid")
        })
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex().is_match(text.as_bytes())
    }

    pub fn replace_with(&self, text: &str, replacement: impl Fn(&str) -> String) -> String {
        let replace = |found: &Captures| replacement(&String::from_utf8_lossy(&found[0]));
        String::from_utf8_lossy(&self.regex().replace_all(text.as_bytes(), replace)).into_owned()
    }

    pub fn replace(&self, text: &str, replacement: &str) -> String {
        String::from_utf8_lossy(&self.regex().replace_all(text.as_bytes(), replacement.as_bytes())).into_owned()
    }
}
