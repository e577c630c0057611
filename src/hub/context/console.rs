//! The lines that tell of errors and other console rows.

use super::{
    account::{Sources, line},
    excerpt::Excerpt,
    layout::{Layout, Line, Topic},
    moments::Timed,
    pattern::Pattern,
    tokens::fits,
    trace::{Digest, has_frames},
};
use crate::protocol::LogRow;

static TOOLING: Pattern = Pattern::any_of(&[
    r"^\[(vite|HMR|Fast Refresh|webpack-dev-server)\] (connect|hot updated|rebuilding|done|Waiting|Server started)",
    r"Download the \w+ Dev[tT]ools|^Angular is running in development mode",
]);

pub fn is_from_tooling(row: &LogRow) -> bool {
    TOOLING.is_in(&row.text)
}

pub fn add(layout: &mut Layout, row: &Timed<LogRow>, sources: &Sources) {
    let LogRow { level, text, count, stack, ts, .. } = &row.item;
    let is_outdated = *ts < sources.errors_since;
    let (topic, rank, share) = match level.as_str() {
        "error" => (Topic::Error, if is_outdated { 24 } else { 4 } + row.age.min(12), (70, 240)),
        "warn" => (Topic::Console, if is_outdated { 26 } else { 16 } + 2 * row.age, (50, 120)),
        _ if row.age < 2 => (Topic::Console, 34 + 4 * row.age, (30, 60)),
        _ => return,
    };
    let times = if *count > 1 { format!(" ({count} times)") } else { String::new() };
    let when = if is_outdated { " (before the page got its current code)" } else { "" };
    let name = if topic == Topic::Error {
        "error"
    } else if level == "warn" {
        "console.warn"
    } else {
        "console.log"
    };
    let is_long = text.contains('\n') && !fits(text, share.1);
    let excerpt = match is_long || has_frames(text) {
        true => Excerpt::Lines(Digest::of_message(text, &sources.prefixes)),
        false => Excerpt::Text(text.clone()),
    };
    let subject =
        layout.add(Line { at: row.at, share, ..line(topic, rank, format!("  {name}{times}{when}: "), excerpt) });
    let frames = Digest::of_stack(stack.as_deref().unwrap_or_default(), &sources.prefixes);
    if !frames.is_empty() {
        layout.add_detail(
            subject,
            Line { share: (60, 110), ..line(Topic::Detail, rank, "    ", Excerpt::Lines(frames)) },
        );
    }
}
