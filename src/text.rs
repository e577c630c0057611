//! Making other parties' text fit to store or show.

/// At most `limit` characters; a cut is marked.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}… [cut, {} more bytes]", &text[..end], text.len() - end),
        None => text.to_owned(),
    }
}

/// Text that cannot steer a terminal. Controls become `\u` escapes, so JSON keeps its meaning.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        let reorders = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (letter.is_control() && !matches!(letter, '\n' | '\t')) {
            safe.push_str(&format!("\\u{:04x}", u32::from(letter)));
        } else {
            safe.push(letter);
        }
    }
    safe
}

/// A page's text as one JSON string, so that it cannot pass for the words around it.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// An error with its causes. Where a message ends in a next step, the cause goes before that sentence.
pub fn explain(error: &anyhow::Error) -> String {
    let messages = error.chain().rev().map(ToString::to_string);
    let join = |cause: String, message: String| match message.rsplit_once(". ") {
        Some((what, next)) => format!("{what}: {}. {}.", cause.trim_end_matches('.'), next.trim_end_matches('.')),
        None => format!("{}: {cause}", message.trim_end_matches('.')),
    };
    messages.reduce(join).unwrap_or_default()
}
