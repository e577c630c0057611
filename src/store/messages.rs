//! Writing messages, and the open ones of each inbox.

use rusqlite::{OptionalExtension, Params, Row, params};

use super::{Db, Json};
use crate::{
    fault::Fallible,
    protocol::{Message, Status},
};

/// Spelled as in the partial index, so that SQLite uses it.
const OPEN: &str = "messages INDEXED BY open_messages WHERE status IN ('pending', 'delivered')";
const OPEN_BY_ID: &str = "messages INDEXED BY open_ids WHERE status IN ('pending', 'delivered')";
const PUSH: &str = "sender = 'window' AND kind <> 'user_answer'";
/// How far back an answer looks for its message, so that it costs the same however long the history is.
const RECENT_ROWS: u32 = 500;

fn with_key_halves(mut message: Message) -> Message {
    let halves = message.agent_key.as_deref().and_then(|key| key.split_once('/'));
    (message.agent_id, message.session_id) = halves.map(|(id, session)| (id.to_owned(), session.to_owned())).unzip();
    message
}

pub(super) fn read(row: &Row) -> rusqlite::Result<Message> {
    Ok(with_key_halves(Message {
        seq: row.get(0)?,
        id: row.get(1)?,
        group: row.get(2)?,
        kind: row.get(3)?,
        from: row.get(4)?,
        agent_key: row.get(5)?,
        page_id: row.get(6)?,
        url: row.get(7)?,
        r#ref: row.get(8)?,
        text: row.get(9)?,
        typed: row.get(10)?,
        detail: row.get(11)?,
        payload: row.get::<_, Option<Json<_>>>(12)?.map(|json| json.0),
        at: row.get(13)?,
        status: row.get(14)?,
        ..Message::default()
    }))
}

/// `from` is the query after `SELECT * FROM`. Columns are read by position, which is faster than by name.
pub(super) fn select(db: &Db, from: &str, values: impl Params) -> Fallible<Vec<Message>> {
    Ok(db.prepare_cached(&format!("SELECT * FROM {from}"))?.query_map(values, read)?.collect::<Result<_, _>>()?)
}

pub fn insert(db: &Db, new: Message) -> Fallible<Message> {
    let sql = "INSERT INTO messages VALUES (\
               1 + max(ifnull((SELECT max(seq) FROM messages), 0), (SELECT seq FROM last_deleted)), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    let payload = new.payload.as_ref().map(Json);
    let seq = db.prepare_cached(sql)?.insert(params![
        new.id,
        new.group,
        new.kind,
        new.from,
        new.agent_key,
        new.page_id,
        new.url,
        new.r#ref,
        new.text,
        new.typed,
        new.detail,
        payload,
        new.at,
        new.status
    ])?;
    Ok(with_key_halves(Message { seq, ..new }))
}

pub fn in_group(db: &Db, group: &str) -> Fallible<Vec<Message>> {
    select(db, "messages WHERE group_id = ? AND kind <> 'agent_tool' ORDER BY seq", [group])
}

/// The oldest messages of an inbox in one open state, after `seq`.
pub fn open(db: &Db, key: &str, status: Status, after: i64, limit: u32) -> Fallible<Vec<Message>> {
    let from = format!("{OPEN} AND agent_key = ? AND status = ? AND seq > ? ORDER BY seq LIMIT ?");
    select(db, &from, params![key, status, after, limit])
}

pub(super) fn first_open_seq(db: &Db) -> Fallible<Option<i64>> {
    Ok(db.query_row(&format!("SELECT min(seq) FROM {OPEN}"), [], |row| row.get(0))?)
}

pub fn unaddressed(db: &Db) -> Fallible<Vec<Message>> {
    select(db, &format!("{OPEN} AND agent_key IS NULL ORDER BY seq"), [])
}

pub fn address(db: &Db, message: Message, key: &str) -> Fallible<Message> {
    let values = params![key, message.payload.as_ref().map(Json), message.seq];
    db.execute("UPDATE messages SET agent_key = ?, payload = ? WHERE seq = ?", values)?;
    Ok(with_key_halves(Message { agent_key: Some(key.to_owned()), ..message }))
}

/// The human's message with this id, if no agent has read it.
pub fn unread_push(db: &Db, id: &str) -> Fallible<Option<Message>> {
    Ok(select(db, &format!("{OPEN_BY_ID} AND id = ? AND status = 'pending' AND {PUSH}"), [id])?.pop())
}

pub fn cancel(db: &Db, message: Message) -> Fallible<Message> {
    db.execute("UPDATE messages SET status = ? WHERE seq = ?", params![Status::Cancelled, message.seq])?;
    Ok(Message { status: Status::Cancelled, ..message })
}

/// The human's message that an agent answers: an open one among `ids`, else its latest, a read one preferred.
pub fn answered_push(db: &Db, key: &str, ids: &[String]) -> Fallible<Option<Message>> {
    let named = format!("{OPEN_BY_ID} AND id IN (SELECT value FROM json_each(?)) AND agent_key = ? AND {PUSH} LIMIT 1");
    if let Some(message) = select(db, &named, params![Json(ids), key])?.pop() {
        return Ok(Some(message));
    }
    recent_push(db, key, None)
}

/// One of the human's recent messages to an agent, read or not: that with this id, or the latest.
pub fn recent_push(db: &Db, key: &str, id: Option<&str>) -> Fallible<Option<Message>> {
    let from = format!(
        "(SELECT * FROM messages WHERE agent_key = ? ORDER BY at DESC LIMIT {RECENT_ROWS}) \
         WHERE {PUSH} AND status <> 'cancelled' AND id = coalesce(?, id) \
         ORDER BY status = 'pending', seq DESC LIMIT 1"
    );
    Ok(select(db, &from, params![key, id])?.pop())
}

/// How many of an inbox's messages are undelivered, and how many are unconsumed.
pub fn count_open(db: &Db, key: &str) -> Fallible<(usize, usize)> {
    let mut query = db.prepare_cached("SELECT pending, pending + delivered FROM message_totals WHERE agent_key = ?")?;
    let (pending, open): (u32, u32) = query.query_row([key], |row| row.try_into()).optional()?.unwrap_or_default();
    Ok((pending as usize, open as usize))
}

/// Moves open messages of one inbox forward, and returns the ids that moved. Without `ids`: all delivered ones.
pub fn advance(db: &Db, key: &str, ids: Option<&[String]>, to: Status) -> Fallible<Vec<String>> {
    let chosen = match ids {
        Some(_) => format!("{OPEN_BY_ID} AND id IN (SELECT value FROM json_each(?3))"),
        None => format!("{OPEN} AND status = 'delivered' AND ?3 IS NULL"),
    };
    let sql = format!(
        "UPDATE messages SET status = ?1 \
         WHERE seq IN (SELECT seq FROM {chosen} AND agent_key = ?2 AND status <> ?1) RETURNING id"
    );
    let mut update = db.prepare_cached(&sql)?;
    let moved = update.query_map(params![to, key, ids.map(Json)], |row| row.get(0))?;
    Ok(moved.collect::<Result<_, _>>()?)
}
