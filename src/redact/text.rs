//! Finds secrets in text by their names and shapes, with the page's own patterns.
//!
//! `patterns.json` is a copy of `web/launcher/core/secret-patterns.ts`, which explains them.

use std::{borrow::Cow, sync::LazyLock};

use regex::bytes::{Captures, Regex, RegexBuilder};
use serde::Deserialize;

pub(super) const MASK: &str = "***";

#[derive(Deserialize)]
struct Sources {
    name: String,
    harmless: String,
    card: String,
    shapes: Vec<RuleSource>,
    named: Vec<RuleSource>,
}

#[derive(Deserialize)]
struct RuleSource {
    find: String,
    unless: Option<String>,
}

enum Exception {
    Never,
    Matches(Regex),
    FailsLuhn,
}

struct Rule {
    find: Regex,
    unless: Exception,
}

static SOURCES: LazyLock<Sources> =
    LazyLock::new(|| serde_json::from_str(include_str!("patterns.json")).expect("patterns.json is well-formed"));
static NAME: LazyLock<Regex> = LazyLock::new(|| in_any_case(&SOURCES.name));
static WHOLE_NAME: LazyLock<Regex> = LazyLock::new(|| in_any_case(&format!("^{}$", SOURCES.name)));
static HARMLESS: LazyLock<Regex> = LazyLock::new(|| in_any_case(&SOURCES.harmless));
static SHAPES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let card = Rule { find: in_any_case(&SOURCES.card), unless: Exception::FailsLuhn };
    std::iter::once(card).chain(SOURCES.shapes.iter().map(Rule::from)).collect()
});
static NAMED: LazyLock<Vec<Rule>> = LazyLock::new(|| SOURCES.named.iter().map(Rule::from).collect());

/// Without Unicode, `\w` and `\b` mean what they do in JavaScript.
fn compile(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the pattern is valid")
}

pub(super) fn in_any_case(source: &str) -> Regex {
    compile(&format!("(?i){source}"))
}

impl From<&RuleSource> for Rule {
    fn from(RuleSource { find, unless }: &RuleSource) -> Self {
        let unless = unless.as_deref().map_or(Exception::Never, |source| Exception::Matches(compile(source)));
        Self { find: in_any_case(find), unless }
    }
}

/// A value that the patterns take for a secret, and the text around it.
pub(super) struct Finding<'a> {
    pub before: &'a [u8],
    pub value: &'a [u8],
    pub after: &'a [u8],
}

impl Rule {
    fn replacement(&self, text: &[u8], found: &Captures, is_secret: fn(Finding) -> bool) -> Vec<u8> {
        let (whole, kept, secret) = (&found[0], &found[1], &found[2]);
        let excepted = match &self.unless {
            Exception::Never => false,
            Exception::Matches(exception) => exception.is_match(secret),
            Exception::FailsLuhn => fails_luhn(secret),
        };
        let (before, rest) = text.split_at(found.get_match().start() + kept.len());
        let finding = Finding { before, value: secret, after: &rest[secret.len()..] };
        if excepted || HARMLESS.is_match(secret) || !is_secret(finding) {
            return whole.to_vec();
        }
        [kept, MASK.as_bytes(), &whole[kept.len() + secret.len()..]].concat()
    }
}

fn fails_luhn(number: &[u8]) -> bool {
    let digits = number.iter().rev().filter_map(|byte| char::from(*byte).to_digit(10));
    let weighed = digits.enumerate().map(|(place, digit)| if place % 2 == 1 { digit * 2 } else { digit });
    weighed.map(|value| value / 10 + value % 10).sum::<u32>() % 10 != 0
}

pub fn mentions_secret(text: &str) -> bool {
    NAME.is_match(text.as_bytes())
}

/// What says that a secret is absent, such as `undefined`.
pub(super) fn is_harmless(value: &str) -> bool {
    HARMLESS.is_match(value.as_bytes())
}

pub(super) fn is_name_of_secret(text: &str) -> bool {
    WHOLE_NAME.is_match(text.as_bytes())
}

pub fn mask_patterns(text: &str) -> String {
    mask_findings(text, |_| true)
}

pub(super) fn mask_findings(text: &str, is_secret: fn(Finding) -> bool) -> String {
    let named: &[Rule] = if mentions_secret(text) { &NAMED } else { &[] };
    let mut masked = text.as_bytes().to_vec();
    for rule in SHAPES.iter().chain(named) {
        let replacement = |found: &Captures| rule.replacement(&masked, found, is_secret);
        if let Cow::Owned(changed) = rule.find.replace_all(&masked, replacement) {
            masked = changed;
        }
    }
    String::from_utf8_lossy(&masked).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What stands before and after a secret. tests/secrets/text-cases.js has the table of single cases.
    const PLACES: [(&str, &str); 6] = [
        ("/a?page=2&access_token=", "&sort=price"),
        (r#"{"password":""#, r#"","user":"ada"}"#),
        (r#"{\"token\":\""#, r#"\"}"#),
        ("Authorization: Bearer ", ""),
        ("postgres://", "@db/shop"),
        ("密码: ", ""),
    ];
    const ORDINARY: [&str; 6] =
        ["GET /cart 200", "?sort_key=price", "价格 é", "4242424242424241", "token expired", "\n"];

    #[test]
    fn secrets_among_ordinary_text_are_masked_once_and_all_else_stays() {
        for seed in 0..500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut given, mut expected) = (String::new(), String::new());
            for _ in 0..random.usize(1..6) {
                let (ordinary, (before, after)) = (random.choice(ORDINARY).unwrap(), random.choice(PLACES).unwrap());
                let secret =
                    format!("x7{}", (0..random.usize(6..40)).map(|_| random.alphanumeric()).collect::<String>());
                given += &format!("{ordinary} | {before}{secret}{after} | ");
                expected += &format!("{ordinary} | {before}{MASK}{after} | ");
            }
            assert_eq!(mask_patterns(&given), expected, "seed {seed}");
            assert_eq!(mask_patterns(&expected), expected, "seed {seed}, masked again");
        }
    }
}
