//! `page_logs` with `source: "server"`: the dev server's lines, each with the requests during which it appeared.

use std::sync::Arc;

use serde::Serialize;
use serde_json::json;

use super::{
    context::{Body, Context, ToolResult},
    records::{Counts, flushed},
};
use crate::{
    hub::{
        page::Page,
        server_output::{RequestSpans, no_server_output},
    },
    protocol::{LineLevel, ServerLine},
    time,
};

/// The lines of a trace or a warning share a row, up to this size.
const ROW_BYTES: usize = 4000;
const SAME_ROW_MS: i64 = 50;
/// Of the rows' texts together.
const RESULT_BYTES: usize = 40_000;
const NAMED_REQUESTS: usize = 5;

pub(super) struct Wanted<'a> {
    pub level: Option<&'a str>,
    pub since: i64,
    pub limit: usize,
    pub page_id: Option<&'a str>,
}

#[derive(Serialize)]
struct ServerLogList<'a> {
    logs: Vec<Row<'a>>,
    #[serde(flatten)]
    counts: Counts,
}

#[derive(Serialize)]
struct Row<'a> {
    ts: String,
    level: LineLevel,
    text: String,
    /// The only request that ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    request: Option<&'a str>,
    /// The latest of the requests that overlapped.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    during: Vec<&'a str>,
}

/// Joins the lines of each trace.
fn join_traces(lines: Vec<ServerLine>) -> Vec<ServerLine> {
    let mut rows: Vec<ServerLine> = Vec::new();
    for line in lines {
        let continues = |row: &&mut ServerLine| {
            let is_next = row.number + 1 == line.number && line.at - row.at <= SAME_ROW_MS;
            is_next && row.level == line.level && row.level != LineLevel::Log && row.text.len() < ROW_BYTES
        };
        match rows.last_mut().filter(continues) {
            Some(row) => {
                row.text.extend(["\n", &line.text]);
                row.number = line.number;
            }
            None => rows.push(line),
        }
    }
    rows
}

fn row(line: ServerLine, spans: &RequestSpans) -> Row<'_> {
    let mut labels: Vec<_> = spans.at(line.at).into_iter().map(|span| span.label.as_str()).collect();
    let request = if labels.len() == 1 { labels.pop() } else { None };
    let during = labels.split_off(labels.len().saturating_sub(NAMED_REQUESTS));
    Row { ts: time::iso(line.at), level: line.level, text: line.text, request, during }
}

pub(super) async fn list(context: &mut Context, Wanted { level, since, limit, page_id }: Wanted<'_>) -> ToolResult {
    // A server that cannot start has no page, and its lines say why.
    let is_readable = |page: Arc<Page>| context.hub.project_for_server_lines(&context.key, Some(&page)).is_ok();
    let has_page = page_id.is_some() || context.hub.default_page(&context.key).is_ok_and(is_readable);
    let page = if has_page { Some(flushed(context, page_id).await?) } else { None };
    let project = context.hub.project_for_server_lines(&context.key, page.as_deref())?;
    let is_wanted = |line: &ServerLine| line.at >= since && level.is_none_or(|level| level == line.level.name());
    let lines = context.hub.kept_server_lines(&project, is_wanted).ok_or_else(no_server_output)?;
    let mut rows = join_traces(lines.matching);
    let mut bytes = 0;
    let fits = |row: &&ServerLine| {
        bytes += row.text.len();
        bytes <= RESULT_BYTES
    };
    let older_matches = rows.len() - rows.iter().rev().take(limit).take_while(fits).count();
    let spans = context.hub.request_spans(&project);
    let pages = context.hub.pages_of_project(&project);
    let masked = |line: ServerLine| ServerLine {
        text: pages.iter().fold(line.text, |text, page| page.mask_entered(&text)),
        ..line
    };
    let logs = rows.drain(older_matches..).map(|line| row(masked(line), &spans)).collect();
    let counts = Counts { buffer_size: lines.kept, older_matches, dropped: lines.dropped };
    Ok(Body::FromPage(json!(ServerLogList { logs, counts })))
}
