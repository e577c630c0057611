//! The tools that read what the bridge knows.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::context::{Body, Context, ToolResult};
use crate::{
    fault::{Fallible, Kind},
    hub::page::Page,
    protocol::{FlushRequest, RequestRow},
    time,
};

/// A page that is slow to send its newest rows does not hold back the stored ones.
const FLUSH_TIME: Duration = Duration::from_secs(2);
const LEVELS: [&str; 5] = ["error", "warn", "info", "log", "debug"];

#[derive(Deserialize, JsonSchema)]
pub(super) struct Nothing {}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Logs {
    level: Option<String>,
    /// ISO time
    since: Option<String>,
    limit: Option<usize>,
    page_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Network {
    url: Option<String>,
    status: Option<u16>,
    #[serde(default)]
    error_only: bool,
    limit: Option<usize>,
    page_id: Option<String>,
}

async fn flushed(context: &mut Context, named: Option<&str>) -> Fallible<Arc<Page>> {
    let page = context.page(named).await?;
    if page.live() {
        let _ = tokio::time::timeout(FLUSH_TIME, page.call(FlushRequest, FLUSH_TIME)).await;
    }
    Ok(page)
}

/// The newest matching rows, and what is not among them.
fn newest<Row: Serialize>(
    name: &str,
    rows: &VecDeque<Row>,
    dropped: u64,
    limit: usize,
    wanted: impl Fn(&&Row) -> bool,
) -> Value {
    let matching: Vec<_> = rows.iter().filter(wanted).collect();
    let older = matching.len().saturating_sub(limit);
    let dated = matching[older..].iter().map(|row| {
        let mut row = json!(row);
        row["ts"] = json!(time::iso(row["ts"].as_i64().unwrap_or_default()));
        row
    });
    let mut result = json!({ name: dated.collect::<Vec<_>>(), "bufferSize": rows.len() });
    for (name, count) in
        [("olderMatches", older as u64), ("dropped", dropped)].into_iter().filter(|(_, count)| *count > 0)
    {
        result[name] = json!(count);
    }
    result
}

fn of_page(page: &Page, mut result: Value) -> ToolResult {
    if !page.live() {
        result["pageClosed"] = json!(true);
    }
    Ok(Body::FromPage(result))
}

pub(super) async fn logs(context: &mut Context, Logs { level, since, limit, page_id }: Logs) -> ToolResult {
    let since = since.as_deref().map(time::parse_ms).transpose().map_err(|error| Kind::Invalid.because(error))?;
    let level = level.map(|level| level.to_lowercase().replace("warning", "warn")).filter(|level| level != "all");
    if level.as_ref().is_some_and(|level| !LEVELS.contains(&level.as_str())) {
        return Err(Kind::Invalid.because(format!("`level` is one of {}.", LEVELS.join(", "))).into());
    }
    let page = flushed(context, page_id.as_deref()).await?;
    let rows = page.rows.lock();
    let result = newest("logs", &rows.logs, rows.dropped_logs, limit.unwrap_or(50).min(200), |row| {
        level.as_ref().is_none_or(|level| *level == row.level) && since.is_none_or(|since| row.ts >= since)
    });
    of_page(&page, result)
}

pub(super) async fn network(context: &mut Context, wanted: Network) -> ToolResult {
    let page = flushed(context, wanted.page_id.as_deref()).await?;
    let failed = |row: &RequestRow| row.error.is_some() || row.status >= Some(400);
    let rows = page.rows.lock();
    let result =
        newest("requests", &rows.requests, rows.dropped_requests, wanted.limit.unwrap_or(30).min(100), |row| {
            wanted.url.as_ref().is_none_or(|part| row.url.contains(part))
                && row.status >= wanted.status
                && (!wanted.error_only || failed(row))
        });
    of_page(&page, result)
}

pub(super) async fn status(context: &mut Context, _: Nothing) -> ToolResult {
    let hub = &context.hub;
    let mut pages = hub.page_views();
    // The few that closed last still have logs worth reading.
    let open = pages.iter().filter(|page| page.active).count();
    pages[open..].sort_by_key(|page| -page.last_seen);
    pages.truncate(open + 3);
    let of_pages = pages.iter().map(|page| {
        json!({ "kind": "page", "id": page.page_id, "name": page.device_label, "online": page.active, "lastSeen": page.last_seen })
    });
    let of_agents = hub.agents().into_iter().filter(|agent| agent.present).map(|agent| {
        json!({ "kind": "agent", "id": agent.agent_key, "name": agent.name, "online": agent.online, "lastSeen": agent.last_seen })
    });
    let devices: Vec<_> = of_pages.chain(of_agents).collect();
    let default = hub.default_page(&context.key).ok().filter(|page| page.live()).map(|page| page.id.clone());
    pages.iter_mut().for_each(|page| page.mine = default.as_ref() == Some(&page.page_id));
    Ok(Body::FromPage(
        json!({ "sessions": pages, "activePageId": default, "devices": devices, "agentKey": context.key }),
    ))
}
