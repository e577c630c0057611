//! Secrets in a request's headers and bodies that the page's patterns leave, since only their place gives them away.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::text::{MASK, in_any_case, is_harmless, mentions_secret};

/// Names that are too common to mask in ordinary text.
const SESSION_NAME: &str = r"(?:sess(?:ion)?(?:[-_]?id)?|\bsid|\bauth|signature|[cx]srf|\brefresh|\baccess)";

/// `Bearer undefined` and the scheme of any other value stay, since they help whoever looks for the bug.
pub fn mask_header(name: &str, value: &str) -> String {
    static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| in_any_case(&format!("(?:{SESSION_NAME}|-key)$")));
    static SCHEME: LazyLock<Regex> = LazyLock::new(|| in_any_case("^(?:Bearer|Basic|Token|Digest)(?: |$)"));
    let is_cors = name.to_lowercase().starts_with("access-control-");
    if is_cors || !(mentions_secret(name) || SECRET_NAME.is_match(name.as_bytes())) {
        return value.to_owned();
    }
    let (scheme, secret) = value.split_at(SCHEME.find(value.as_bytes()).map_or(0, |scheme| scheme.end()));
    if secret == MASK || (is_harmless(secret) && !secret.contains(' ')) {
        value.to_owned()
    } else {
        format!("{scheme}{MASK}")
    }
}

/// Masks a session's id and its kin, in JSON, in a form's body, in a debug page's rows and in printed cookies.
pub fn mask_body(text: &str) -> String {
    static NAMED_VALUE: LazyLock<Regex> = LazyLock::new(|| {
        in_any_case(&format!(r#"({SESSION_NAME}\\?["'\]]?(?:: ?| ?=> ?|=)\\?["']?)([\w.~+/%:=-]{{12,}})"#))
    });
    let masked = NAMED_VALUE.replace_all(text.as_bytes(), |found: &Captures| {
        let is_random = found[2].iter().any(u8::is_ascii_digit) && found[2].iter().any(u8::is_ascii_alphabetic);
        if is_random { [&found[1], MASK.as_bytes()].concat() } else { found[0].to_vec() }
    });
    String::from_utf8_lossy(&masked).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_is_masked_by_its_name() {
        for (name, value, masked) in [
            ("Authorization", "opensesame", "***"),
            ("authorization", "Bearer abc", "Bearer ***"),
            ("authorization", "Bearer undefined", "Bearer undefined"),
            ("authorization", "Bearer", "Bearer"),
            ("authorization", "Digest user=\"ada\", response=\"1f\"", "Digest ***"),
            ("x-functions-key", "abc", "***"),
            ("x-session-id", "abc", "***"),
            ("access-control-allow-credentials", "yes", "yes"),
            ("content-type", "text/plain", "text/plain"),
        ] {
            assert_eq!(mask_header(name, value), masked, "{name}");
        }
    }

    #[test]
    fn a_body_keeps_all_but_random_values_of_a_session() {
        for (body, masked) in [
            (r#"{"sessionId":"k3j4h5g6f7d8s9","n":1}"#, r#"{"sessionId":"***","n":1}"#),
            ("sessionid: 'k3j4h5g6f7d8s9'", "sessionid: '***'"),
            ("_csrf=k3j4h5g6f7d8s9&a=1", "_csrf=***&a=1"),
            (
                r#"{"access":"administrators","id":"k3j4h5g6f7d8s9"}"#,
                r#"{"access":"administrators","id":"k3j4h5g6f7d8s9"}"#,
            ),
        ] {
            assert_eq!(mask_body(body), masked);
        }
    }
}
