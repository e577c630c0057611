//! A rule of `Network.mock`: which requests it takes, and what becomes of them.

use std::{fmt, sync::Arc};

use regex::bytes::Regex;
use url::{Position, Url, form_urlencoded};

use crate::{
    fault::{Fallible, Kind},
    text::{clip, quoted},
};

const PATTERN_BYTES: usize = 500;

#[derive(Debug, Clone)]
pub enum MockOutcome {
    Fail,
    Hang,
    Answer { status: u16, content_type: String, body: Arc<str> },
}

#[derive(Debug, Clone)]
pub struct MockRule {
    /// Any, if there is none.
    pub method: Option<String>,
    /// As the agent gave it.
    pub url: String,
    pub outcome: MockOutcome,
    pattern: Regex,
}

/// As the browser spells it in a request's address.
fn percent_encoded(pattern: &str) -> String {
    let encode = |letter: char| match letter {
        ' ' => "%20".into(),
        _ if letter.is_ascii_graphic() => letter.to_string(),
        _ => form_urlencoded::byte_serialize(letter.to_string().as_bytes()).collect(),
    };
    pattern.chars().map(encode).collect()
}

impl MockRule {
    pub fn new(method: Option<&str>, url: &str, outcome: MockOutcome) -> Fallible<Self> {
        let no_pattern = || {
            Kind::Invalid.because(format!(
                r#"{} is no pattern of addresses. Give a whole path or an http or https address, in which * stands for any text, such as "/api/orders/*"."#,
                quoted(&clip(url, 80))
            ))
        };
        if !["/", "*", "http://", "https://"].iter().any(|start| url.starts_with(start)) || url.len() > PATTERN_BYTES {
            return Err(no_pattern());
        }
        let method = method.filter(|method| *method != "*").map(str::to_ascii_uppercase);
        if method.as_ref().is_some_and(|name| name.len() > 20 || !name.bytes().all(|byte| byte.is_ascii_uppercase())) {
            return Err(Kind::Invalid.because("`method` is one method, such as POST. Leave it out for any."));
        }
        let parts: Vec<_> = percent_encoded(url).split('*').map(regex::escape).collect();
        let pattern = Regex::new(&format!("(?-u)^{}$", parts.join(".*"))).map_err(|_| no_pattern())?;
        Ok(Self { method, url: url.into(), outcome, pattern })
    }

    pub fn takes_same_requests(&self, other: &Self) -> bool {
        self.method == other.method && self.url == other.url
    }

    /// A pattern without a query takes any query.
    pub(super) fn matches(&self, method: &str, url: &Url) -> bool {
        let start = if self.url.starts_with('/') { Position::BeforePath } else { Position::BeforeScheme };
        let end = if self.url.contains('?') { Position::AfterQuery } else { Position::AfterPath };
        self.method.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(method))
            && self.pattern.is_match(url[start..end].as_bytes())
    }

    /// For `Fetch.enable`, so that the browser holds up few requests that the rule does not take.
    pub(super) fn coarse_pattern(&self) -> String {
        format!("*{}*", percent_encoded(&self.url).replace('\\', "?"))
    }
}

impl fmt::Display for MockRule {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.method.iter().try_for_each(|method| write!(out, "{method} "))?;
        write!(out, "{} ", clip(&percent_encoded(&self.url), 120))?;
        match &self.outcome {
            MockOutcome::Fail => write!(out, "fails"),
            MockOutcome::Hang => write!(out, "hangs"),
            MockOutcome::Answer { status, .. } => write!(out, "→ {status}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_a_whole_path_or_address() {
        for (pattern, address, is_match) in [
            ("/api/user", "http://a.test/api/user", true),
            ("/api/user", "https://b.test:8443/api/user?id=1#top", true),
            ("/api/user", "http://a.test/api/users", false),
            ("/api/user", "http://a.test/src/api/user", false),
            ("/api/*", "http://a.test/api/orders/7", true),
            ("/api/*", "http://a.test/go?to=/api/orders", false),
            ("*.png", "http://a.test/logo.png?v=2", true),
            ("*.png", "http://a.test/logoxpng", false),
            ("/find?q=*", "http://a.test/find?q=hat", true),
            ("/find?q=*", "http://a.test/find", false),
            ("/café (1)", "http://a.test/café (1)", true),
            ("http://a.test/*", "http://a.test/x", true),
            ("http://a.test/*", "http://b.test/http://a.test/x", false),
        ] {
            let rule = MockRule::new(None, pattern, MockOutcome::Fail).unwrap();
            assert_eq!(rule.matches("GET", &Url::parse(address).unwrap()), is_match, "{pattern} {address}");
        }
    }
}
