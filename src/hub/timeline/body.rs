//! The start of a request's or a response's body.

use std::sync::LazyLock;

use regex::{Captures, Regex, RegexBuilder};

use crate::{
    protocol::BodyExcerpt,
    redact::{mask_body, mask_patterns},
};

/// What the launcher sends at most, so this cuts only a page that is not using it.
const BODY_CHARS: usize = 128_000;

#[derive(Debug, Clone)]
pub struct Body {
    /// Masked. An HTML page of a failed response stands as its text.
    pub text: String,
    /// The body went on after `text`.
    pub cut: bool,
}

impl Body {
    pub(super) fn new(BodyExcerpt { text, cut }: BodyExcerpt) -> Self {
        let mut body = Self { text, cut }.start(BODY_CHARS);
        body.text = mask_body(&body.text);
        body
    }

    /// A debug page lists cookies and settings in tables, where only its text has each name beside its value.
    pub(super) fn of_error_page(BodyExcerpt { text, cut }: BodyExcerpt) -> Self {
        let Self { text: html, cut } = Self { text, cut }.start(BODY_CHARS);
        Self { text: mask_body(&mask_patterns(&text_of_page(&html))), cut }
    }

    /// At most so many characters.
    pub fn start(mut self, chars: usize) -> Self {
        if let Some((end, _)) = self.text.char_indices().nth(chars) {
            self = Self { text: self.text[..end].to_owned(), cut: true };
        }
        self
    }
}

fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).dot_matches_new_line(true).build().expect("the pattern is valid")
}

/// A line for each block, and `name: value` for a table's row. Scripts go, but for JSON, where Next.js has its error.
fn text_of_page(html: &str) -> String {
    static REPLACEMENTS: LazyLock<[(Regex, &str); 5]> = LazyLock::new(|| {
        [
            (r#"<script[^>]*json[^>]*>([^<]*)</script>|<script.*?(?:</script>|$)|<!--.*?-->"#, "\n$1\n"),
            (r":?</t[dh]>[ \t\r\n]*<td[^>]*>[ \t\r\n]*(?:<(?:pre|div)[^>]*>)?", ": "),
            (
                r"</?(?:title|h[1-6]|p|div|pre|li|tr|dt|dd|br|header|section|summary|textarea)(?:[ \t\r\n/][^>]*)?>",
                "\n",
            ),
            (r"</?[a-zA-Z!][^>]*(?:>|$)", ""),
            (r"[ \t\r]*\n[ \t\r\n]*", "\n"),
        ]
        .map(|(source, replacement)| (pattern(source), replacement))
    });
    let text = (REPLACEMENTS.iter())
        .fold(html.to_owned(), |text, (find, replacement)| find.replace_all(&text, *replacement).into_owned());
    unescape(text.trim())
}

fn unescape(text: &str) -> String {
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| pattern("&(?:#[xX]([0-9a-fA-F]+)|#([0-9]+)|([a-z]+));"));
    const NAMED: [(&str, char); 6] =
        [("lt", '<'), ("gt", '>'), ("amp", '&'), ("quot", '"'), ("apos", '\''), ("nbsp", ' ')];
    let decode = |found: &Captures| {
        let number = |group, radix| char::from_u32(u32::from_str_radix(found.get(group)?.as_str(), radix).ok()?);
        let named = NAMED.iter().find(|(name, _)| found.get(3).is_some_and(|given| given.as_str() == *name));
        let letter = number(1, 16).or(number(2, 10)).or(named.map(|(_, letter)| *letter));
        letter.map_or_else(|| found[0].to_owned(), String::from)
    };
    REFERENCE.replace_all(text, decode).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_has_one_colon_between_name_and_value() {
        let rows = "<tr><th>Method:</th><td>POST</td></tr><tr><td>DEBUG</td><td>True</td></tr>";
        assert_eq!(text_of_page(rows), "Method: POST\nDEBUG: True");
    }
}
