//! Reading past messages. Each page costs the same however long the history is; only a search or a filter scans.

use rusqlite::{OptionalExtension, functions::FunctionFlags, params};

use super::{Db, messages::select, visible_text};
use crate::{fault::Fallible, protocol::Message};

const TOOL_CALLS_PER_PAGE: u32 = 300;

fn oldest_first(mut rows: Vec<Message>) -> Vec<Message> {
    rows.sort_by_key(|message| message.seq);
    rows
}

pub fn total(db: &Db, key: &str) -> Fallible<i64> {
    let total = db.query_row("SELECT total FROM message_totals WHERE agent_key = ?", [key], |row| row.get(0));
    Ok(total.optional()?.unwrap_or(0))
}

/// One agent's rows: the first from `since` on, else the last before `before`.
pub fn of_agent(db: &Db, key: &str, since: Option<&str>, before: Option<&str>, limit: u32) -> Fallible<Vec<Message>> {
    let (from, time) = match since {
        Some(since) => ("messages WHERE agent_key = ? AND at >= ? ORDER BY at, seq LIMIT ?", since),
        None => ("messages WHERE agent_key = ? AND at < ? ORDER BY at DESC, seq DESC LIMIT ?", before.unwrap_or("9")),
    };
    select(db, from, params![key, time, limit]).map(oldest_first)
}

/// The last `limit` messages before `seq`, with the tool calls among them, and whether older ones exist.
pub fn conversation(db: &Db, before: i64, limit: u32) -> Fallible<(Vec<Message>, bool)> {
    conversation_where(db, before, limit, "TRUE")
}

/// Like `conversation`, with only the rows whose `payload.project` and agent's key pass `wanted`.
pub fn part_of_conversation(
    db: &Db,
    before: i64,
    limit: u32,
    wanted: impl Fn(Option<&str>, Option<&str>) -> bool + Send + 'static,
) -> Fallible<(Vec<Message>, bool)> {
    db.create_scalar_function("wanted", 2, FunctionFlags::SQLITE_DETERMINISTIC, move |call| {
        Ok(wanted(call.get_raw(0).as_str().ok(), call.get_raw(1).as_str().ok()))
    })?;
    conversation_where(db, before, limit, "wanted(payload ->> 'project', agent_key)")
}

pub(super) fn conversation_where(db: &Db, before: i64, limit: u32, condition: &str) -> Fallible<(Vec<Message>, bool)> {
    let last = format!("AND seq < ? AND {condition} ORDER BY seq DESC LIMIT ?");
    let from = format!("messages INDEXED BY conversation WHERE kind <> 'agent_tool' {last}");
    let mut rows = select(db, &from, params![before, limit + 1])?;
    let older = if rows.len() > limit as usize { rows.pop() } else { None };
    let start = older.as_ref().and(rows.last()).map_or(0, |first| first.seq);
    let from = format!("messages WHERE kind = 'agent_tool' AND seq > ? {last}");
    rows.extend(select(db, &from, params![start, before, TOOL_CALLS_PER_PAGE])?);
    Ok((oldest_first(rows), older.is_some()))
}

pub struct Search {
    pub text: String,
    /// Also matches what only the agent reads, and Markdown as it was written.
    pub stored: bool,
    /// A full key, or an agent id for all its sessions.
    pub agent: Option<String>,
    pub tools: bool,
    /// Forward from this `seq`; without it, backward from `before`.
    pub after: Option<i64>,
    pub before: i64,
    pub limit: u32,
}

pub fn search(db: &Db, search: &Search) -> Fallible<(Vec<Message>, bool)> {
    let order = if search.after.is_some() { "ASC" } else { "DESC" };
    let from = format!(
        "messages WHERE seq > ?1 AND seq < ?2 AND (?3 OR kind <> 'agent_tool') \
         AND (?4 IS NULL OR agent_key = ?4 OR instr(agent_key, ?4 || '/') = 1) \
         AND (?5 = '' OR shows(kind, sender, text, typed, detail, payload) OR (?7 AND holds(text, ?5))) \
         ORDER BY seq {order} LIMIT ?6"
    );
    // SQLite's own case folding knows ASCII alone.
    db.create_scalar_function("holds", 2, FunctionFlags::SQLITE_DETERMINISTIC, |call| {
        let (text, wanted) = (call.get_raw(0).as_str_or_null()?, call.get_raw(1).as_str()?);
        Ok(text.is_some_and(|text| text.to_lowercase().contains(wanted)))
    })?;
    let visible = visible_text::comparable(&search.text);
    db.create_scalar_function("shows", 6, FunctionFlags::SQLITE_DETERMINISTIC, move |call| {
        let [text, typed, detail, payload] = [2, 3, 4, 5].map(|index| call.get_raw(index).as_str().ok());
        let (kind, sender, text) = (call.get(0)?, call.get(1)?, text.unwrap_or_default());
        let row = visible_text::Row { kind, sender, text, typed, detail, payload };
        Ok(!visible.is_empty() && visible_text::shows(&row, &visible))
    })?;
    let Search { agent, tools, after, before, limit, stored, .. } = search;
    let wanted = search.text.to_lowercase();
    let mut rows = select(db, &from, params![after.unwrap_or(0), before, tools, agent, wanted, limit + 1, stored])?;
    let more = rows.len() > *limit as usize;
    rows.truncate(*limit as usize);
    Ok((oldest_first(rows), more))
}

/// The last messages that were addressed to an agent.
pub fn received(db: &Db, key: &str, limit: u32) -> Fallible<Vec<Message>> {
    select(
        db,
        "messages WHERE agent_key = ? AND sender <> 'agent' ORDER BY at DESC, seq DESC LIMIT ?",
        params![key, limit],
    )
    .map(oldest_first)
}
