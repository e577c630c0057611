//! Replaces a template language's code by holes of the same length, so that what is left reads as HTML.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// Code that may write anything, tags too.
pub const OUTPUT: u8 = 1;
/// A condition or a loop, which drops or repeats what is written beside it.
pub const CONTROL: u8 = 2;
/// Text that is not spelled out, such as an entity.
pub const TEXT: u8 = 3;
pub const HOLES: [char; 3] = [OUTPUT as char, CONTROL as char, TEXT as char];

const COMMENTS: &str = r"<!--.*?-->|\{\{--.*?--\}\}|\{\{!--.*?--\}\}|<%!--.*?--%>|\{#[^\n]*?#\}|\{#\s.*?#\}|<%#.*?%>|\{%-?\s*comment\b.*?endcomment\s*-?%\}";
const CODE: &str = r"\{\{.*?\}\}\}?|\{%.*?%\}|\{!!.*?!!\}|<%.*?%>|<\?.*?(?:\?>|\z)|&#?\w+;";
const ARGUMENTS: &str = r"(?:[ ]*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))?";

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?s-u){source}")).expect("a valid pattern")
}

fn syntax(own: &str) -> Regex {
    pattern(&format!("{COMMENTS}|{CODE}|{own}|[{{}}]"))
}

/// Angular's blocks are in `.html` files too.
static COMMON: LazyLock<Regex> =
    LazyLock::new(|| syntax(&format!(r"@(?:if|else if|else|for|empty|switch|case|default|defer){ARGUMENTS}\s*\{{")));
static BLADE: LazyLock<Regex> = LazyLock::new(|| syntax(&format!(r"@php\s.*?@endphp|\B@[a-zA-Z]+{ARGUMENTS}")));
/// An Astro expression may hold tags, which stay.
static BRACES: LazyLock<Regex> =
    LazyLock::new(|| syntax(r"\A(?:\xEF\xBB\xBF)?---.*?\n---|\{(?:[^{}<]|<[ =]|\{[^{}<]*\})*\}"));

static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"\A(?:{COMMENTS}|(?:\xEF\xBB\xBF)?---)")));
static CONDITION_OR_LOOP: LazyLock<Regex> = LazyLock::new(|| {
    let words =
        "if|elif|elseif|else|unless|for|foreach|forelse|each|range|while|empty|with|set|load|switch|case|end\\w*";
    pattern(&format!(r"\A(?:(?:\{{%-?|@|<\?php|\{{\{{[#/-]?)\s*(?:{words})\b|<%[^=-]|[{{}}]\z)"))
});
static TRANSLATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\A(?:&|\{%-?\s*(?:block)?trans)"));
static STRING: LazyLock<Regex> = LazyLock::new(|| pattern(r#""[^"]*"|'[^']*'"#));

/// A string within code stays, between holes, since it is often what the code writes: `{% trans "Save" %}`.
pub fn with_holes(file: &str, text: &[u8]) -> Vec<u8> {
    let syntax = match file.rsplit('.').next() {
        Some("astro" | "heex" | "ex" | "jsx" | "tsx") => &BRACES,
        _ if file.ends_with(".blade.php") => &BLADE,
        _ => &COMMON,
    };
    let mut masked = text.to_vec();
    for found in syntax.find_iter(text) {
        let (code, hole) = (found.as_bytes(), &mut masked[found.range()]);
        if COMMENT.is_match(code) {
            hole.fill(b' ');
        } else if CONDITION_OR_LOOP.is_match(code) {
            hole.fill(CONTROL);
        } else {
            hole.fill(if TRANSLATION.is_match(code) { TEXT } else { OUTPUT });
            for inner in STRING.find_iter(code).map(|string| string.start() + 1..string.end() - 1) {
                if !code[inner.clone()].iter().any(|byte| b"<>\"'=".contains(byte)) {
                    hole[inner.clone()].copy_from_slice(&code[inner]);
                }
            }
        }
    }
    // A file in an older encoding, such as Windows-1252, spells its accents in bytes that are not UTF-8.
    masked.utf8_chunks().flat_map(|chunk| chunk.valid().bytes().chain(chunk.invalid().iter().map(|_| TEXT))).collect()
}
