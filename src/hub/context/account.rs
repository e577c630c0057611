//! Puts an episode into words: for a message, and for the report of an agent's steps.

use super::{
    console, contradictions,
    episode::{Episode, Totals},
    excerpt::Excerpt,
    exchange::{Exchange, is_write},
    layout::{Layout, Line, Topic},
    picked,
    printed::{Apart, During, Printed},
    requests::{self, Standing},
    steps,
    tokens::{fit, tokens_in},
    trace::{Digest, Prefixes},
};
use crate::{
    hub::timeline::{Outcome, Request},
    protocol::{CAUSES_HEADING, CONTEXT_HEADING, Device, LineLevel, MessageContext, RequestKind},
};

pub const MESSAGE_TOKENS: usize = 900;
const REPORT_TOKENS: usize = 450;

/// What an account needs beside the timeline.
#[derive(Default)]
pub struct Sources {
    pub origin: String,
    pub prefixes: Prefixes,
    /// The text of what the human picked or acted on, by which the items of a long list are chosen.
    pub focus: String,
    /// Console rows before this time of the page's clock are of code that has been replaced.
    pub errors_since: i64,
    /// The text of what the human picked.
    pub picked: String,
    /// None where the server's lines are not known, or not for this reader.
    pub printed: Option<Printed>,
    pub build_error: Option<String>,
}

impl Sources {
    pub fn during(&self, request: &Request) -> Option<&During> {
        self.printed.as_ref()?.during.get(&request.id)
    }

    /// Without the page's own host, which a socket has under another scheme.
    pub fn path_of<'a>(&self, url: &'a str) -> &'a str {
        let after_scheme = |url: &'a str| url.split_once("://").map(|(_, rest)| rest);
        let host = self.origin.split_once("://").map_or("", |(_, host)| host);
        after_scheme(url).and_then(|rest| rest.strip_prefix(host)).filter(|path| path.starts_with('/')).unwrap_or(url)
    }
}

pub(super) fn line(topic: Topic, rank: usize, label: impl Into<String>, excerpt: Excerpt) -> Line {
    Line { topic, at: i64::MIN, rank, label: label.into(), excerpt, share: (0, 0), focus: String::new() }
}

fn add_warnings(layout: &mut Layout, episode: &Episode, sources: &Sources) {
    if let Some(error) = &sources.build_error {
        layout.add(Line { share: (120, 200), ..line(Topic::Warning, 0, "! ", Excerpt::Text(error.clone())) });
    }
    for (index, text) in contradictions::find(episode, sources).into_iter().enumerate() {
        let contradiction = line(Topic::Warning, 1 + 6 * index, "! ", Excerpt::Text(text));
        layout.add(Line { share: (110, 110), ..contradiction });
    }
}

fn add_server_lines_apart(layout: &mut Layout, episode: &Episode, sources: &Sources) {
    if let Some(load) = &episode.load {
        let digest = requests::server_digest(&load.item, sources);
        let (rank, share) = if digest.tells_of_trouble() { (10, (110, 220)) } else { (19 + 2 * load.age, (50, 120)) };
        if !digest.is_empty() {
            let label = "  server, while the page loaded: ";
            layout.add(Line { at: load.at, share, ..line(Topic::Server, rank, label, Excerpt::Lines(digest)) });
        }
    }
    for Apart { at, level, recurs, lines } in sources.printed.iter().flat_map(|printed| &printed.apart) {
        let digest = Excerpt::Lines(Digest::of_output(lines.iter().map(String::as_str), &sources.prefixes));
        let label = if *recurs { "  server, again and again: " } else { "  server, during none of these requests: " };
        let (rank, share) = if *level == LineLevel::Error && !recurs { (10, (110, 220)) } else { (20, (50, 120)) };
        layout.add(Line { at: *at, share, ..line(Topic::Server, rank, label, digest) });
    }
}

fn add_last_words(layout: &mut Layout, sources: &Sources) {
    let Some(printed) = sources.printed.as_ref().filter(|printed| !printed.last_words.is_empty()) else { return };
    let digest = Excerpt::Lines(Digest::of_output(printed.last_words.iter().map(String::as_str), &sources.prefixes));
    layout.add(Line {
        share: (150, 260),
        ..line(Topic::Server, 4, "  server, its last error before all this: ", digest)
    });
}

fn standing(episode: &Episode, index: usize, picked: Option<usize>) -> Standing {
    let later = episode.exchanges[index + 1..].iter().filter(|later| later.item.is_trouble() && later.item.is_caused);
    Standing { later_troubles: later.count(), is_picked: picked == Some(index) }
}

fn count(number: usize, noun: &str) -> Option<String> {
    (number > 0).then(|| format!("{number} {noun}{}", if number == 1 { "" } else { "s" }))
}

fn left_out(rest: &Totals, has_server_lines: bool) -> String {
    let failed = if rest.failed_requests > 0 { format!(", {} failed", rest.failed_requests) } else { String::new() };
    let rows = [count(rest.errors, "error"), count(rest.other_console_rows, "console row")];
    let rows = rows.into_iter().flatten().reduce(|errors, others| format!("{errors} and {others}"));
    let parts = [
        count(rest.steps, "step").map(|steps| format!(r#"{steps} (page_logs source:"steps")"#)),
        count(rest.requests, "request").map(|requests| format!("{requests}{failed} (page_network)")),
        Some(count(rest.frames, "frame").map_or("whole bodies".into(), |frames| format!("{frames} and whole bodies")))
            .map(|bodies| format!("{bodies} (page_network id)")),
        rows.map(|rows| format!("{rows} (page_logs)")),
        has_server_lines.then(|| r#"other server lines (page_logs source:"server")"#.into()),
        rest.has_earlier.then(|| "earlier pages (page_logs, page_network)".into()),
    ];
    format!("Left out: {}.", parts.into_iter().flatten().collect::<Vec<_>>().join("; "))
}

fn heading(device: &Device) -> String {
    let facts = [
        Some(format!("viewport {}", fit(&device.viewport, 10))).filter(|_| !device.viewport.is_empty()),
        device.touch.then(|| "touch".into()),
        (!device.online && !device.viewport.is_empty()).then(|| "offline".into()),
    ];
    let facts = facts.into_iter().flatten().reduce(|all, fact| format!("{all}, {fact}"));
    format!("{CONTEXT_HEADING}{}", facts.map(|facts| format!(" {facts}.")).unwrap_or_default())
}

pub fn for_message(episode: &Episode, sources: &Sources, device: &Device) -> MessageContext {
    let mut layout = Layout::default();
    add_warnings(&mut layout, episode, sources);
    episode.steps.iter().for_each(|step| steps::add_step(&mut layout, step, episode));
    let (picked, has_server_lines) = (picked::source_of(&sources.picked, episode), sources.printed.is_some());
    let first_step = episode.steps.first().map_or(i64::MIN, |step| step.at);
    for (index, exchange) in episode.exchanges.iter().enumerate() {
        let is_by_the_way = exchange.item.is_aside && !exchange.item.is_caused && !exchange.item.is_trouble();
        if !is_by_the_way && (exchange.at >= first_step || !exchange.item.is_mended) {
            requests::add(&mut layout, exchange, standing(episode, index, picked), sources, true);
        }
    }
    episode.navigations.iter().for_each(|navigation| steps::add_navigation(&mut layout, navigation, sources));
    episode.frames.iter().for_each(|frame| steps::add_frame(&mut layout, frame, sources));
    episode.console.iter().for_each(|row| console::add(&mut layout, row, sources));
    add_server_lines_apart(&mut layout, episode, sources);
    add_last_words(&mut layout, sources);

    let (heading, all) = (heading(device), &episode.totals);
    let frame_tokens = tokens_in(&heading) + tokens_in(&left_out(all, has_server_lines)) + 4;
    let lines = layout.print(MESSAGE_TOKENS - frame_tokens, &sources.focus);
    let told = |wanted: Topic| lines.iter().filter(|(topic, _)| *topic == wanted).count();
    let rest = Totals {
        steps: all.steps.saturating_sub(told(Topic::Step)),
        requests: all.requests.saturating_sub(told(Topic::Request) + told(Topic::FailedRequest)),
        failed_requests: all.failed_requests.saturating_sub(told(Topic::FailedRequest)),
        frames: all.frames.saturating_sub(told(Topic::Frame)),
        errors: all.errors.saturating_sub(told(Topic::Error)),
        other_console_rows: all.other_console_rows.saturating_sub(told(Topic::Console)),
        has_earlier: all.has_earlier,
    };
    let has_more =
        all.requests + rest.steps + rest.errors + rest.other_console_rows > 0 || all.has_earlier || has_server_lines;
    let ending = if has_more { left_out(&rest, has_server_lines) } else { "No requests were recorded.".into() };
    let body = lines.iter().map(|(_, text)| text.as_str());
    MessageContext {
        text: [heading.as_str()].into_iter().chain(body).chain([ending.as_str()]).collect::<Vec<_>>().join("\n"),
        steps: told(Topic::Step),
        requests: told(Topic::Request),
        failed_requests: told(Topic::FailedRequest),
        errors: told(Topic::Error),
        warnings: told(Topic::Warning),
    }
}

/// Whether a server's trace, or a body that the app has not read, may still be on its way.
pub fn may_get_more(episode: &Episode, sources: &Sources) -> bool {
    episode.exchanges.iter().map(|one| &one.item).filter(|one| one.is_caused && !one.is_aside).any(|one| {
        let Exchange { request, .. } = one;
        match request.outcome {
            Outcome::Answered { status: 500.., .. } => {
                sources.printed.is_some() && requests::server_digest(request, sources).is_empty()
            }
            Outcome::Answered { status: 200..=202, .. } => {
                is_write(request)
                    && requests::answers_json(request)
                    && request.received.body.is_none()
                    && request.frames == 0
            }
            _ => false,
        }
    })
}

/// What the page's own report lacks: reasons, the server's lines, frames of stacks, and contradictions.
pub fn for_report(episode: &Episode, sources: &Sources) -> Option<String> {
    let mut layout = Layout::default();
    add_warnings(&mut layout, episode, sources);
    for (index, exchange) in episode.exchanges.iter().enumerate() {
        let one = &exchange.item;
        let has_reason = one.has_failed() && (one.request.received.body.is_some() || one.request.sent.body.is_some());
        let is_diverted = one.request.redirected_to.is_some() && one.request.kind == RequestKind::Fetch;
        let is_odd = is_diverted || requests::json_fault(&one.request).is_some();
        if one.is_caused && (has_reason || is_odd || !requests::server_digest(&one.request, sources).is_empty()) {
            requests::add(&mut layout, exchange, standing(episode, index, None), sources, false);
        }
    }
    add_last_words(&mut layout, sources);
    let troubled = episode.frames.iter().filter(|frame| frame.item.is_trouble);
    troubled.for_each(|frame| steps::add_frame(&mut layout, frame, sources));
    let thrown =
        episode.console.iter().filter(|row| row.item.kind.as_deref().is_some_and(|kind| kind != "console.error"));
    thrown.filter(|row| row.item.stack.is_some()).for_each(|row| console::add(&mut layout, row, sources));
    let lines = layout.print(REPORT_TOKENS, &sources.focus);
    (!lines.is_empty()).then(|| lines.into_iter().fold(CAUSES_HEADING.to_owned(), |all, (_, line)| all + "\n" + &line))
}
