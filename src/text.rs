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
