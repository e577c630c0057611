//! A card and its reply as the database keeps them.

use serde_json::{Value, json};

use super::{
    Redactor,
    call::reads_secrets,
    text::{MASK, mask_patterns, mentions_secret},
};
use crate::protocol::{Card, HeldCall, Question, Reply};

const NOT_KEPT: &str = "aiti keeps such an answer only until it is delivered, and a day at most. Ask again.";

/// The error for a call whose arguments were withheld.
pub const CALL_NOT_KEPT: &str = "Nothing ran. aiti keeps a waiting call for a day after the reply, and one that holds \
    a secret only until the bridge restarts. Make the call again.";

/// `None` if the question can be stored as it is.
pub fn redacted_question(question: &Question) -> Option<Question> {
    let (tool, args, card) = match (&question.held_call, &question.card) {
        (Some(call), _) if call.withheld => return None,
        (Some(call), card) => (call.tool.as_str(), call.args.clone(), card.clone()),
        (None, Card::Gesture { cmd, args }) => {
            ("page_exec", json!({ "cmd": cmd, "args": args }), Card::Gesture { cmd: cmd.clone(), args: json!({}) })
        }
        (None, Card::Input { default_value }) if !default_value.is_empty() && mentions_secret(&question.prompt) => {
            return Some(Question { card: Card::Input { default_value: String::new() }, ..question.clone() });
        }
        _ => return None,
    };
    let whole = args.to_string();
    let shown = Redactor::default().arguments(args);
    (shown != whole).then(|| Question {
        card,
        prompt: format!("{tool} {shown}"),
        held_call: Some(HeldCall { tool: tool.into(), args: Value::Null, withheld: true }),
        ..question.clone()
    })
}

/// Whether the question names a secret, or holds something of a secret's shape.
pub fn shows_secret(question: &Question) -> bool {
    let text = json!([question.prompt, question.card, question.held_call]).to_string();
    mentions_secret(&text) || mask_patterns(&text) != text
}

/// What the human typed where an agent asked for a secret. A sentence is an answer about one instead.
pub fn secret_answer<'a>(question: &Question, reply: &'a Reply) -> Option<&'a str> {
    let (Card::Input { .. }, Reply::Answered { value }) = (&question.card, reply) else { return None };
    let is_sentence = |text: &str| {
        text.trim().contains(' ')
            && !text.contains(|letter: char| letter.is_ascii_digit())
            && !question.prompt.to_lowercase().contains("passphrase")
    };
    value["text"].as_str().filter(|text| *text != MASK && mentions_secret(&question.prompt) && !is_sentence(text))
}

/// What is stored in the place of a picture, the clipboard, a file or a secret; `None` for any other reply.
pub fn redacted_reply(question: &Question, reply: &Reply) -> Option<Reply> {
    let Reply::Answered { value } = reply else { return None };
    let private = match &question.card {
        Card::Screenshot { .. } => true,
        Card::Gesture { cmd, .. } => reads_secrets(cmd) && value.get("error").is_none(),
        _ => secret_answer(question, reply).is_some(),
    };
    private.then(|| Reply::Answered { value: json!({ "error": NOT_KEPT }) })
}
