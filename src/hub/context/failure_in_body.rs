//! Whether JSON says that something failed, as GraphQL does under a status of 200.

use serde_json::Value;

use super::{json_excerpt, pattern::Pattern};

/// A failure that lies deeper in a successful response is taken for data, such as a list of failed jobs.
const FAILURE_DEPTH: usize = 3;
/// All that an answer in a batch of GraphQL, tRPC or JSON-RPC has.
const ENVELOPE: [&str; 7] = ["data", "errors", "extensions", "result", "error", "id", "jsonrpc"];
const ACTIONS: [(&str, &str); 3] = [("reject", "rejected"), ("deny", "denied"), ("decline", "declined")];

static FAILURE_NAME: Pattern = Pattern::any_of(&[r"(?i)^(\w*errors?|err|err_?code|exception|failed|failures)$"]);
static FAILURE_FLAG: Pattern = Pattern::any_of(&[r"(?i)^((is|has)_?)?(errors?|err|failed)$"]);
static FAILURE_CODE: Pattern = Pattern::any_of(&[r"(?i)^(error|err|err_?code)$"]);
static FAILURE_WORD: Pattern = Pattern::any_of(&[r"(?i)^(error|fail|failed|failure|rejected|denied|declined)$"]);

/// What the JSON is the answer to.
pub struct Asked<'a> {
    /// The lists and counts in the answer to a write are its results; those in any other are data.
    pub is_write: bool,
    pub url: &'a str,
    pub sent: &'a str,
}

impl Asked<'_> {
    /// A record that is "rejected" after a request to reject it is a success.
    fn wanted(&self, state: &str) -> bool {
        let (state, url, sent) = (state.to_lowercase(), self.url.to_lowercase(), self.sent.to_lowercase());
        let verb = ACTIONS.iter().find(|(_, result)| *result == state).map(|(verb, _)| verb);
        sent.contains(&format!(":\"{state}\"")) || verb.is_some_and(|verb| url.contains(verb) || sent.contains(verb))
    }

    fn is_failure(&self, name: &str, field: &Value) -> bool {
        let is_named = match field {
            Value::Bool(_) => FAILURE_FLAG.is_in(name),
            Value::Number(_) if !self.is_write => FAILURE_CODE.is_in(name),
            _ => FAILURE_NAME.is_in(name),
        };
        is_named && is_something(field) && !self.sent.contains(&format!("\"{name}\":{field}"))
    }
}

fn is_something(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(yes) => *yes,
        Value::Number(number) => number.as_i64() != Some(0),
        Value::String(text) => !matches!(text.as_str(), "" | "0" | "ok" | "none"),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => fields.values().any(is_something),
    }
}

fn reports_failure(value: &Value, asked: &Asked, depth: usize) -> bool {
    let is_within = |inner| depth < FAILURE_DEPTH && reports_failure(inner, asked, depth + 1);
    match value {
        Value::Array(items) => {
            let is_result = |item: &Value| {
                let Some(fields) = item.as_object().filter(|_| depth == 0) else { return false };
                fields.len() == 1 || fields.keys().all(|name| ENVELOPE.contains(&name.as_str()))
            };
            items.iter().any(|item| (asked.is_write || is_result(item)) && is_within(item))
        }
        Value::Object(fields) => fields.iter().any(|(name, field)| match (name.as_str(), field) {
            ("ok" | "success", Value::Bool(yes)) => !yes,
            ("status" | "result" | "type" | "event", Value::String(word)) => {
                FAILURE_WORD.is_in(word) && !asked.wanted(word)
            }
            ("code" | "status" | "statusCode", Value::Number(code)) => {
                let is_explained = ["msg", "message"].iter().any(|name| fields.contains_key(*name));
                is_explained && code.as_i64().is_some_and(|code| !(0..400).contains(&code) && code != 20000)
            }
            _ => asked.is_failure(name, field) || is_within(field),
        }),
        _ => false,
    }
}

pub fn holds_failure(text: &str, asked: &Asked) -> bool {
    json_excerpt::parse(text).is_some_and(|value| reports_failure(&value, asked, 0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_is_told_from_data_that_speaks_of_one() {
        for (call, sent, body, fails) in [
            ("GET /a", "", r#"{"error":1}"#, true),
            ("GET /a", "", r#"{"status":"error"}"#, true),
            ("GET /graphql", "", r#"[{"data":{}},{"data":null,"errors":[{"message":"no"}]}]"#, true),
            ("GET /rpc", "", r#"[{"jsonrpc":"2.0","id":1,"error":{"code":-1}}]"#, true),
            ("POST /import", "", r#"{"imported":3,"failed":2}"#, true),
            ("POST /pay", "", r#"{"status":"declined"}"#, true),
            ("POST /a", "", r#"{"hasErrors":true}"#, true),
            ("POST /graphql", r#"{"query":"mutation{a{userErrors}}"}"#, r#"{"data":{"a":{"userErrors":[1]}}}"#, true),
            ("GET /runs", "", r#"{"passed":10,"failed":2,"errors":1}"#, false),
            ("GET /jobs", "", r#"[{"id":1,"name":"a","error":"no"}]"#, false),
            ("PUT /settings", "", r#"{"notifyOnError":true}"#, false),
            ("PUT /hook", r#"{"onError":"retry"}"#, r#"{"onError":"retry"}"#, false),
            ("POST /leave/3/reject", "", r#"{"status":"rejected"}"#, false),
            ("PATCH /leave/3", r#"{"action":"deny"}"#, r#"{"status":"denied"}"#, false),
            ("PATCH /leave/3", r#"{"status":"denied"}"#, r#"{"status":"denied"}"#, false),
            ("PATCH /test/3", r#"{"status":"FAILED"}"#, r#"{"status":"FAILED"}"#, false),
        ] {
            let asked = Asked { is_write: !call.starts_with("GET"), url: call, sent };
            assert_eq!(holds_failure(body, &asked), fails, "{call} {body}");
        }
    }
}
