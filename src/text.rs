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

/// A text as it is, in a JSON string, and in JSON that is itself in a string.
pub fn json_spellings(text: &str) -> Vec<String> {
    let escaped = |text: &String| {
        let string = quoted(text);
        Some(string[1..string.len() - 1].to_owned())
    };
    let mut spellings: Vec<_> = std::iter::successors(Some(text.to_owned()), escaped).take(3).collect();
    spellings.dedup();
    spellings
}

/// Where JSON has the escape of half an emoji, which JavaScript writes for a cut string and Rust's parsers refuse.
pub fn lone_surrogates(json: &[u8]) -> Vec<usize> {
    let unit = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(skipped) = json.get(at..).and_then(|rest| rest.iter().position(|byte| *byte == b'\\')) {
        at += skipped;
        match (unit(at), unit(at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => at += 6,
            (Some(0xd800..=0xdfff), _) => found.push(at),
            _ => {}
        }
        at += 2;
    }
    found
}

/// Each lone surrogate becomes U+FFFD.
pub fn mend_surrogates(json: &mut [u8]) {
    for at in lone_surrogates(json) {
        json[at + 2..at + 6].copy_from_slice(b"fffd");
    }
}

/// JSON as other programs write it, without a BOM or a lone surrogate.
pub fn mended_json(json: &[u8]) -> Vec<u8> {
    let mut json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json).to_vec();
    mend_surrogates(&mut json);
    json
}

/// An error's context that has a next step, which `explain` puts after the causes.
#[derive(Debug, thiserror::Error)]
#[error("{problem}. {next_step}")]
pub struct Advice {
    problem: String,
    next_step: String,
}

/// Each part is a sentence without its full stop.
pub fn advice(problem: impl Into<String>, next_step: impl Into<String>) -> Advice {
    Advice { problem: problem.into(), next_step: next_step.into() }
}

/// An error with its causes, and then its next step.
pub fn explain(error: &anyhow::Error) -> String {
    let messages = error.chain().rev().map(ToString::to_string);
    let advice = error.downcast_ref::<Advice>();
    let join = |cause: String, message: String| match advice.filter(|advice| advice.to_string() == message) {
        Some(Advice { problem, next_step }) => format!("{problem}: {}. {next_step}.", cause.trim_end_matches('.')),
        None => format!("{}: {cause}", message.trim_end_matches('.')),
    };
    messages.reduce(join).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_step_follows_the_cause() {
        let error = anyhow::anyhow!("disk full.").context(advice("Cannot write a. b.txt", "Free some space"));
        assert_eq!(explain(&error.context("Saving")), "Saving: Cannot write a. b.txt: disk full. Free some space.");
        assert_eq!(explain(&anyhow::anyhow!("gone").context("Cannot read a. b.txt")), "Cannot read a. b.txt: gone");
    }
}
