//! Masks a dev server's lines: by the patterns, and by the secrets in its environment.

use std::{cmp::Reverse, sync::LazyLock};

use regex::bytes::Regex;

use super::{
    text::{MASK, in_any_case, is_harmless, mask_patterns, mentions_secret},
    traffic::mask_body,
};

/// A shorter value would be found in ordinary text.
const SHORTEST_SECRET: usize = 8;

static SECRET_VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| in_any_case(r"(^|_)(secret(_key_base)?|token|pass(word|wd|phrase)?|key|credentials?|dsn)$"));
/// As Django prints a form: `'password': ['…']`.
static LISTED_VALUE: LazyLock<Regex> = LazyLock::new(|| in_any_case(r#"(['"][\w-]+['"]: ?\[['"])([^\]]+)(['"]\])"#));
static KEY_START: LazyLock<Regex> = LazyLock::new(|| in_any_case("BEGIN [a-z ]*PRIVATE KEY-----"));
static KEY_PART: LazyLock<Regex> = LazyLock::new(|| in_any_case(r"[a-z\d+/]{16,}=*|[a-z\d+/]+=+"));

#[derive(Clone)]
pub struct LineMasker {
    /// Longest first, since one may hold another.
    known: Vec<String>,
    in_private_key: bool,
}

impl LineMasker {
    pub fn new(variables: impl Iterator<Item = (String, String)>) -> Self {
        let secrets = variables.filter(|(name, _)| SECRET_VARIABLE.is_match(name.as_bytes())).map(|(_, value)| value);
        // A word such as "postgres" is a common password in development, and also what errors are about.
        let is_telling = |value: &String| value.len() >= 16 || !value.bytes().all(|byte| byte.is_ascii_lowercase());
        let mut known: Vec<_> = secrets.filter(|value| value.len() >= SHORTEST_SECRET && is_telling(value)).collect();
        known.sort_by_key(|value| Reverse(value.len()));
        Self { known, in_private_key: false }
    }

    /// Takes the lines in their order, since a private key spans several.
    pub fn mask_next(&mut self, line: &str) -> String {
        let mut text = self.known.iter().fold(line.to_owned(), |text, secret| text.replace(secret, MASK)).into_bytes();
        if self.in_private_key {
            self.in_private_key = KEY_PART.is_match(&text);
            text = KEY_PART.replace_all(&text, MASK.as_bytes()).into_owned();
        }
        self.in_private_key |= KEY_START.is_match(&text);
        let text = LISTED_VALUE.replace_all(&text, |found: &regex::bytes::Captures| {
            let (name, value) = (String::from_utf8_lossy(&found[1]), String::from_utf8_lossy(&found[2]));
            let is_secret = mentions_secret(&name) && !is_harmless(&value);
            [&found[1], if is_secret { MASK.as_bytes() } else { &found[2] }, &found[3]].concat()
        });
        mask_body(&mask_patterns(&String::from_utf8_lossy(&text)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_and_all_else_stays() {
        let variables = [("MAIL_KEY", "k9-plain-value"), ("DB_PASSWORD", "postgres"), ("PWD", "/home/you/shop")];
        let mut masker = LineMasker::new(variables.into_iter().map(|(name, value)| (name.into(), value.into())));
        for (line, expected) in [
            ("sending with k9-plain-value", "sending with ***"),
            ("postgres failed in /home/you/shop", "postgres failed in /home/you/shop"),
            ("{'user': ['ada'], 'password': ['a b c']}", "{'user': ['ada'], 'password': ['***']}"),
            ("{ user: 'ada', password: 'hunter' }", "{ user: 'ada', password: '***' }"),
            ("{'theme': 'dark', 'sessionid': 'n4ch3n4vk60vib66'}", "{'theme': 'dark', 'sessionid': '***'}"),
            ("{ 'connect.sid': 's:k3j4h5g6f7.d8s9' }", "{ 'connect.sid': '***' }"),
            (r#"{"_shop_session" => "k3j4h5g6f7d8s9"}"#, r#"{"_shop_session" => "***"}"#),
            ("[PHPSESSID] => k3j4h5g6f7d8s9", "[PHPSESSID] => ***"),
            ("-----BEGIN RSA PRIVATE KEY-----", "-----BEGIN RSA PRIVATE KEY-----"),
            ("MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7", "***"),
            ("Zm9vYg==", "***"),
            ("-----END RSA PRIVATE KEY-----", "-----END RSA PRIVATE KEY-----"),
            ("at calculateShippingCosts", "at calculateShippingCosts"),
        ] {
            assert_eq!(masker.mask_next(line), expected);
        }
    }
}
