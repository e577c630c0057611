//! A build error, read from a dev server's message. The timeline cuts long messages, so no JSON parser can read them.

use std::{fmt, sync::LazyLock};

use regex::Regex;

use crate::{redact::mask_patterns, text::clip};

const MESSAGE_CHARS: usize = 300;
const FRAME_LINES: usize = 9;
const FRAME_LINE_CHARS: usize = 160;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static STRING_FIELD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#""([a-zA-Z]+)":"((?:[^"\\]|\\[^u]|\\u[0-9a-f]{4})*)"#));
static LOCATION: LazyLock<Regex> = LazyLock::new(|| pattern(r#""loc":\{[^}]*"line":([0-9]+)"#));
static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*m"));
/// A numbered line of a code frame, or a line of marks under one.
static FRAME_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[ >]*([0-9]*) *[|│:] ?(.*)$"));
static VUE_SCRIPT_ERROR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(\[@?vue/compiler-sfc\] .*?)(?: \([0-9]+:[0-9]+\))?\n\n(.+\.vue)\n"));
static FIRST_LINE_PLACE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(.+?\.[a-z]+)(?::([0-9]+)(?::[0-9]+)?)?(?: \(.*\))?$"));

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BuildTool {
    Vite,
    Next,
}

#[derive(Debug, Clone, PartialEq)]
pub struct BuildError {
    pub tool: BuildTool,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub message: String,
    /// The code around the error.
    pub frame: Option<String>,
}

impl fmt::Display for BuildError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(if self.tool == BuildTool::Vite { "Vite" } else { "Next.js" })?;
        out.write_str(" cannot build")?;
        self.file.iter().try_for_each(|file| write!(out, " {file}"))?;
        self.line.iter().filter(|_| self.file.is_some()).try_for_each(|line| write!(out, ":{line}"))?;
        write!(out, ": {}", self.message)
    }
}

/// The first string of that name, without colours. They may have hidden a secret from the page's masking.
fn field(json: &str, name: &str) -> Option<String> {
    let found = STRING_FIELD.captures_iter(json).find(|found| &found[1] == name)?;
    let text: String = serde_json::from_str(&format!("\"{}\"", &found[2])).ok()?;
    Some(mask_patterns(&COLOUR.replace_all(&text, ""))).filter(|text| !text.trim().is_empty())
}

fn frame_in(text: &str) -> Option<String> {
    let lines =
        text.lines().filter(|line| FRAME_LINE.captures(line).is_some_and(|found| found[1].len() + found[2].len() > 0));
    let lines: Vec<_> = lines.take(FRAME_LINES).map(|line| clip(line.trim_end(), FRAME_LINE_CHARS)).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// The lines before the code frame, as one.
fn headline(text: &str) -> String {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let words = lines.take_while(|line| !FRAME_LINE.is_match(line) && !line.contains("─[") && !line.starts_with(",-"));
    clip(&words.take(2).collect::<Vec<_>>().join(" "), MESSAGE_CHARS)
}

/// As in `App.jsx:8:17`, or Babel's `App.jsx: Unexpected token (8:17)`.
fn line_in(text: &str, file: &str) -> Option<u32> {
    let name = regex::escape(file.rsplit(['/', '\\']).next()?);
    let found = Regex::new(&format!(r"{name}:([0-9]+):[0-9]|{name}: .*\(([0-9]+):[0-9]+\)")).ok()?.captures(text)?;
    found.get(1).or(found.get(2))?.as_str().parse().ok()
}

impl BuildError {
    /// `None` for an error that Astro's pages threw as they ran, which it sends in the same way.
    pub(super) fn of_vite(json: &str) -> Option<Self> {
        let stack = field(json, "stack").unwrap_or_default();
        if json.contains("__isEnhancedAstroErrorPayload") && !stack.contains("transform") && !stack.contains("Module(")
        {
            return None;
        }
        let text = field(json, "message").unwrap_or(stack);
        let file = field(json, "id").or_else(|| field(json, "file"));
        // Vue names the file only in its message, and counts the lines of the script alone. The frame has the file's.
        if let Some(found) = VUE_SCRIPT_ERROR.captures(&text) {
            let (file, message) = (Some(found[2].to_owned()), clip(&found[1], MESSAGE_CHARS));
            return Some(Self { tool: BuildTool::Vite, file, line: None, message, frame: frame_in(&text) });
        }
        let file = file.map(|file| file.split('?').next().unwrap_or_default().to_owned());
        let located = || LOCATION.captures(json)?[1].parse().ok();
        let line = file.as_ref().and_then(|file| line_in(&text, file)).or_else(located);
        let frame = frame_in(&field(json, "frame").unwrap_or(text.clone()));
        Some(Self { tool: BuildTool::Vite, file, line, message: headline(&text), frame })
    }

    /// The first of a build's errors. Its message begins with a line that names the file.
    pub(super) fn of_next(json: &str) -> Option<Self> {
        let (_, errors) = json.split_once(r#""errors":[{"#)?;
        let text = field(errors, "message")?;
        let (first, rest) = text.split_once('\n').unwrap_or(("", &text));
        let place = FIRST_LINE_PLACE.captures(first).filter(|_| first.starts_with('.'));
        let file = place.as_ref().map(|place| place[1].to_owned()).or_else(|| field(errors, "moduleName"));
        let line = file.as_ref().and_then(|file| line_in(&text, file));
        let message = headline(if place.is_some() { rest } else { &text });
        Some(Self { tool: BuildTool::Next, file, line, message, frame: frame_in(&text) })
    }

    /// Finds the line that the frame marks in the file's text. The frame's own numbers may be of compiled code.
    pub fn marked_line_in(&self, source: &str) -> Option<u32> {
        let plain = |code: &str| code.replace([' ', '\t', ';'], "").replace('\'', "\"");
        let frame: Vec<_> = self.frame.as_ref()?.lines().filter_map(|line| FRAME_LINE.captures(line)).collect();
        let marked = &frame.windows(2).find(|pair| pair[1][1].is_empty() && pair[1][2].contains('^'))?[0];
        let code = plain(&marked[2]);
        let alike: Vec<_> =
            (1..).zip(source.lines()).filter(|(_, line)| plain(line) == code).map(|(at, _)| at).collect();
        match alike[..] {
            [only] => Some(only),
            _ => marked[1].parse().ok().filter(|number| alike.contains(number)),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_compiler_gives_its_file_and_line() {
        let vite = |message: &str| {
            let err = json!({ "message": message, "stack": "at x", "id": "/shop/App.jsx?v=1", "pluginCode": "long" });
            let whole = json!({ "type": "error", "err": err }).to_string();
            BuildError::of_vite(&whole[..whole.len() - 5]).unwrap().to_string()
        };
        let next = |message: &str| {
            BuildError::of_next(&json!({ "errors": [{ "message": message }] }).to_string()).unwrap().to_string()
        };
        for (found, expected) in [
            (
                vite("Transform failed:\n\n[PARSE_ERROR] No tag.\n   ╭─[ App.jsx:8:17 ]\n 8 │ <h1>"),
                "Vite cannot build /shop/App.jsx:8: Transform failed: [PARSE_ERROR] No tag.",
            ),
            (
                vite("/shop/App.jsx: Unexpected token (3:4)\n\n> 3 | a b"),
                "Vite cannot build /shop/App.jsx:3: /shop/App.jsx: Unexpected token (3:4)",
            ),
            (
                vite("[vue/compiler-sfc] Unexpected token (2:0)\n\n/shop/Cart.vue\n7 |  }\n  |  ^"),
                "Vite cannot build /shop/Cart.vue: [vue/compiler-sfc] Unexpected token",
            ),
            (vite("No such import"), "Vite cannot build /shop/App.jsx: No such import"),
            (
                next("./app/[id]/page.jsx:8:17\n\x1b[31mError\x1b[39m: No tag\n> 8 | <h1>"),
                "Next.js cannot build ./app/[id]/page.jsx:8: Error: No tag",
            ),
            (
                next("./app/page.jsx\nError:   x No tag\n   ,-[/shop/app/page.jsx:5:1]\n 5 | <h1>"),
                "Next.js cannot build ./app/page.jsx:5: Error:   x No tag",
            ),
        ] {
            assert_eq!(found, expected);
        }
    }
}
