//! Masks what a coding agent writes. That is mostly code and prose, where a secret's name is followed by an expression
//! or a label far more often than by a secret, so the value itself must look like one.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::text::{Finding, in_any_case, is_name_of_secret, mask_findings, mentions_secret};

const CONTEXT_BYTES: usize = 40;
const SHORTEST_SECRET: usize = 6;
const SHORTEST_WITHOUT_DIGIT: usize = 12;
const SHORTEST_CARD: usize = 15;

static ISSUED_KEY: LazyLock<Regex> = LazyLock::new(|| in_any_case(r"^(eyJ|AKIA|AIza|gh[pousr]_)[\w-]{8}"));
/// The name of an algorithm, or a read of the environment.
static TERM: LazyLock<Regex> = LazyLock::new(|| {
    in_any_case(r"^((sha|base|aes|oauth|argon|pbkdf|[her]s|u?int)-?\d{1,3}|uuid-?v\d)$|\benv(iron)?[.\[]|getenv\(")
});
static NUMBERS: LazyLock<Regex> = LazyLock::new(|| in_any_case(r"^[\d -]+$"));
static CARD_NAME: LazyLock<Regex> = LazyLock::new(|| in_any_case(r"card|\bcc|visa|amex"));
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| in_any_case(r"\$[{(]|\{\w*[{}]|(^|:)[<$%]|[^;] "));
static EXPRESSION: LazyLock<Regex> = LazyLock::new(|| in_any_case(r"[(\[{<]|^[a-z_$]\w*(\??\.[a-z_$]\w*)+!?$"));
static OPENS_STRING: LazyLock<Regex> = LazyLock::new(|| in_any_case(r#"["']$"#));
/// A variable of an environment file, or the sign-in part of a URL.
static OPENS_SETTING: LazyLock<Regex> = LazyLock::new(|| in_any_case(r#"(?-i:[A-Z]{3})=["']?$|//$"#));

fn is_credential(Finding { before, value, after }: Finding) -> bool {
    let before = &before[before.len().saturating_sub(CONTEXT_BYTES)..];
    let value = String::from_utf8_lossy(value);
    let value = value.trim_end_matches(['`', '.', '*', ')']);
    let (bytes, has_digit) = (value.as_bytes(), value.contains(|letter: char| letter.is_ascii_digit()));
    if before.ends_with(b"KEY-----") || ISSUED_KEY.is_match(bytes) {
        true
    } else if value.len() < SHORTEST_SECRET || is_name_of_secret(value) || TERM.is_match(bytes) {
        false
    } else if NUMBERS.is_match(bytes) {
        // One run of numbers in ten passes a card's checksum.
        value.len() < SHORTEST_CARD || CARD_NAME.is_match(before)
    } else if PLACEHOLDER.is_match(bytes) {
        false
    } else if OPENS_SETTING.is_match(before) {
        true
    } else if OPENS_STRING.is_match(before) {
        has_digit || (value.is_ascii() && value.len() >= SHORTEST_WITHOUT_DIGIT && !mentions_secret(value))
    } else {
        has_digit && !EXPRESSION.is_match(bytes) && !after.starts_with(b"(")
    }
}

pub fn mask_credentials(text: &str) -> String {
    mask_findings(text, is_credential)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_and_prose_stay() {
        let numbers: String = (0..7000).map(|number| format!("{number} ")).collect();
        for text in [
            &numbers,
            "Use `password: hash(x)` there.",
            "{ password: sha256(input), token: oauth2.accessToken, apiKey: process.env.KEY }",
            "login(password=password2, token=next_token)",
            "const token = base64Encode(user);",
            r#"{ password: "Enter your password", token: "string", secret: "${SECRET_1}" }"#,
            r#"password: "Contraseña", "max_token": 4096"#,
            "fetch(`/reset?token=${token}&code=${code}`)",
            "postgres://${user}:${password}@db and ssh://git@host",
            "API_KEY=<your-key-1>",
            "const API_KEY=process.env.API_KEY;",
            "Store the token sha256 hash.",
        ] {
            assert_eq!(mask_credentials(text), text);
        }
    }

    #[test]
    fn credentials_go() {
        for (before, secret, after) in [
            ("password=", "hunter2x9", " near"),
            ("password: '", "Tr0ub(4dor", "',"),
            ("\"secret\": \"", "correcthorsebattery", "\""),
            ("DB_PASSWORD=", "swordfish", "\n"),
            ("postgres://", "shop:swordfish", "@db"),
            ("Authorization: Bearer ", "a81bc0f2e7", ""),
            ("Use ", "sk-proj-4fTq9ZmW2xLp8RvB1nYc", " there"),
            ("It sent ", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.abcdef", ""),
            ("The card is ", "4242 4242 4242 4242", "."),
        ] {
            assert_eq!(mask_credentials(&format!("{before}{secret}{after}")), format!("{before}***{after}"));
        }
    }
}
