//! Guesses whether a server's line is an error or a warning.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::protocol::LineLevel;

/// A server names a line's level near its start.
const READ_BYTES: usize = 200;

fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the pattern is valid")
}

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let signs = [
        r"(^|[^/\w-])(\w*(Error|Exception)|ERROR|ERR|FATAL|CRITICAL)([^/\w.-]|$)",
        r#"(^\s*|\] ?|\[|level"?[=:] ?"?)(error|fatal|panic|fail)\b"#,
        // Pino and Bunyan number their levels.
        r#""level":[56]0,"#,
        r"Traceback \(most|panicked at|Failed to |Internal server error|Fatal error|^\s*\*\* \(|⨯",
        r#"HTTP/[\d.]+" 5\d\d |(GET|POST|PUT|PATCH|DELETE) \S+ 5\d\d\b"#,
    ];
    pattern(&signs.join("|"))
});
static WARNING: LazyLock<Regex> = LazyLock::new(|| pattern(r#"Warning\b|"level":40,|(?i)(^|[^/\w-])warn(ing)?\b|⚠"#));
/// By which `concurrently`, Compose, Foreman and Turborepo say whose line it is.
static PROCESS_LABEL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(\[[\w:. -]{1,30}\]|(\d\d:\d\d:\d\d )?[\w.-]{1,40} +\||[\w@/-]+:dev:) "));
/// Frames that are not indented: those of Ruby, PHP and Java's causes, and a code frame's marked line.
static TRACE_PART: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(\s|\S+:\d+:in |#\d+ |Caused by|Stack trace|> ?\d+ ?\||\d+ +\||[}\]]$)"));
static PYTHON_TRACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^Traceback \(most"));

#[derive(Default)]
pub struct Levels {
    previous: LineLevel,
    /// Python names the exception after its frames, and that name may be any word.
    in_python_trace: bool,
}

impl Levels {
    /// `follows_at_once`: the line came together with the one before it, as those of a trace do.
    pub fn of_next(&mut self, line: &str, follows_at_once: bool) -> LineLevel {
        let start = &line.as_bytes()[..line.len().min(READ_BYTES)];
        let unlabelled = || &start[PROCESS_LABEL.find(start).map_or(0, |label| label.end())..];
        let continues = follows_at_once && self.previous != LineLevel::Log && TRACE_PART.is_match(unlabelled());
        if continues && self.previous == LineLevel::Error {
            return LineLevel::Error;
        }
        let ends_python_trace = std::mem::take(&mut self.in_python_trace) && follows_at_once;
        self.previous = if ends_python_trace || ERROR.is_match(start) {
            self.in_python_trace = PYTHON_TRACE.is_match(unlabelled());
            LineLevel::Error
        } else if continues || WARNING.is_match(start) {
            LineLevel::Warn
        } else {
            LineLevel::Log
        };
        self.previous
    }
}

#[cfg(test)]
mod tests {
    use super::{LineLevel::*, *};

    #[test]
    fn a_whole_trace_is_an_error_and_a_request_for_an_error_page_is_none() {
        let lines = [
            (Log, r#"[02/Jan/2027 10:00:00] "GET /errors/ HTTP/1.1" 200 5"#),
            (Log, "GET /src/ErrorBoundary.jsx 200, 0 errors"),
            (Log, "  ➜  Local: http://localhost:5173/"),
            (Error, "Traceback (most recent call last):"),
            (Error, r#"  File "/shop/views.py", line 3, in save"#),
            (Error, "shop.models.Item.DoesNotExist: no such item"),
            (Log, "saved"),
            (Error, "[api] TypeError: total is not a function"),
            (Error, "[api]     at save (file:///shop/api.js:4:9)"),
            (Log, "[api] listening"),
            (Warn, "(node:7) DeprecationWarning: old"),
            (Warn, "    at main (index.js:1:1)"),
            (Error, " POST /api/save 500 in 12ms"),
            (Log, "ready"),
            (Error, r#"{"level":"error","msg":"no stock"}"#),
            (Log, r#"{"level":30,"msg":"served"}"#),
            (Warn, r#"{"level":40,"msg":"slow"}"#),
            (Error, r#"{"level":50,"msg":"no stock"}"#),
            (Error, "NoMethodError (undefined method 'total' for nil):"),
            (Error, "app/controllers/carts_controller.rb:4:in 'show'"),
        ];
        let mut levels = Levels::default();
        for (level, line) in lines {
            assert_eq!(levels.of_next(line, true), level, "{line}");
        }
        assert_eq!(levels.of_next("  indented, much later", false), Log);
    }
}
