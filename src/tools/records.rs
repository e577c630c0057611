//! The tools that read what the bridge knows.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    context::{Body, Context, ToolResult},
    server_logs, steps,
};
use crate::{
    fault::{Fallible, Kind},
    hub::{page::Page, timeline::Lane},
    time,
};

const LEVELS: [&str; 5] = ["error", "warn", "info", "log", "debug"];

#[derive(Deserialize, JsonSchema)]
pub(super) struct Nothing {}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum LogSource {
    Console,
    Server,
    Steps,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Logs {
    source: Option<LogSource>,
    level: Option<String>,
    /// ISO time
    since: Option<String>,
    limit: Option<usize>,
    page_id: Option<String>,
}

/// What a list of the timeline's entries leaves out.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Counts {
    pub buffer_size: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub older_matches: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub dropped: usize,
}

#[derive(Serialize)]
struct LogList<'a> {
    logs: Vec<ListedLog<'a>>,
    #[serde(flatten)]
    counts: Counts,
}

#[derive(Serialize)]
struct ListedLog<'a> {
    ts: String,
    level: &'a str,
    text: &'a str,
    count: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stack: Option<&'a str>,
}

pub(super) fn is_zero(count: &usize) -> bool {
    *count == 0
}

pub(super) fn parse_since(since: Option<&str>) -> Fallible<i64> {
    since.map_or(Ok(i64::MIN), time::parse_ms).map_err(|error| Kind::Invalid.because(error))
}

/// The page, once it has sent what it held back.
pub(super) async fn flushed(context: &mut Context, named: Option<&str>) -> Fallible<Arc<Page>> {
    let page = context.page(named).await?;
    page.catch_up().await;
    Ok(page)
}

pub(super) fn of_page(page: &Page, view: impl Serialize) -> ToolResult {
    let mut result = json!(view);
    if !page.live() {
        result["pageClosed"] = json!(true);
    }
    Ok(Body::FromPage(result))
}

pub(super) async fn logs(context: &mut Context, Logs { source, level, since, limit, page_id }: Logs) -> ToolResult {
    let since = parse_since(since.as_deref())?;
    let limit = limit.unwrap_or(50).min(200);
    if let Some(LogSource::Steps) = source {
        return steps::list(context, page_id.as_deref(), since, limit).await;
    }
    let level = level.map(|level| level.to_lowercase().replace("warning", "warn")).filter(|level| level != "all");
    if level.as_ref().is_some_and(|level| !LEVELS.contains(&level.as_str())) {
        return Err(Kind::Invalid.because(format!("`level` is one of {}.", LEVELS.join(", "))).into());
    }
    if let Some(LogSource::Server) = source {
        let wanted = server_logs::Wanted { level: level.as_deref(), since, limit, page_id: page_id.as_deref() };
        return server_logs::list(context, wanted).await;
    }
    let page = flushed(context, page_id.as_deref()).await?;
    let timeline = page.timeline.lock();
    let matching: Vec<_> = timeline
        .logs()
        .filter(|(entry, row)| entry.at >= since && level.as_ref().is_none_or(|level| *level == row.level))
        .collect();
    let older_matches = matching.len().saturating_sub(limit);
    let logs = matching[older_matches..].iter().map(|(entry, row)| ListedLog {
        ts: time::iso(entry.at),
        level: &row.level,
        text: &row.text,
        count: row.count,
        kind: row.kind.as_deref(),
        stack: row.stack.as_deref(),
    });
    let counts = Counts { buffer_size: timeline.logs().count(), older_matches, dropped: timeline.dropped(Lane::Logs) };
    of_page(&page, LogList { logs: logs.collect(), counts })
}

pub(super) async fn status(context: &mut Context, _: Nothing) -> ToolResult {
    let hub = &context.hub;
    let mut pages = hub.page_views_for(&context.key);
    // The few that closed last still have logs worth reading.
    let open = pages.iter().filter(|page| page.active).count();
    pages[open..].sort_by_key(|page| -page.last_seen);
    pages.truncate(open + 3);
    let of_pages = pages.iter().map(|page| {
        json!({ "kind": "page", "id": page.page_id, "name": page.device_label, "online": page.active, "lastSeen": page.last_seen })
    });
    let of_agents = hub.agents_for(&context.key).into_iter().filter(|agent| agent.present).map(|agent| {
        json!({ "kind": "agent", "id": agent.agent_key, "name": agent.name, "online": agent.online, "lastSeen": agent.last_seen })
    });
    let devices: Vec<_> = of_pages.chain(of_agents).collect();
    let default = hub.default_page(&context.key).ok().filter(|page| page.live()).map(|page| page.id.clone());
    pages.iter_mut().for_each(|page| page.mine = default.as_ref() == Some(&page.page_id));
    Ok(Body::FromPage(
        json!({ "sessions": pages, "activePageId": default, "devices": devices, "agentKey": context.key }),
    ))
}
