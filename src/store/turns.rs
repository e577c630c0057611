//! The turns of conversations, and their items.

use rusqlite::{OptionalExtension, params};

use super::{Db, Json, messages};
use crate::{
    fault::Fallible,
    protocol::{Message, StoredTurn, Turn, TurnItem, TurnOutcome},
    time,
};

pub fn insert(db: &Db, turn: &Turn, message: &Message) -> Fallible<()> {
    let values = params![turn.id, turn.conversation_id, message.id, message.seq, turn];
    db.prepare_cached("INSERT INTO turns VALUES (?, ?, ?, ?, TRUE, ?)")?.execute(values)?;
    Ok(())
}

/// Stores the turn and those of its items that have changed. A deleted turn stays deleted, and an ended one ended.
pub fn update(db: &Db, turn: &Turn, items: &[TurnItem]) -> Fallible<()> {
    let sql = "UPDATE turns SET turn = ?2, running = ?3 WHERE id = ?1 AND (running OR NOT ?3)";
    db.prepare_cached(sql)?.execute(params![turn.id, turn, turn.outcome == TurnOutcome::Running])?;
    let mut put = db.prepare_cached("REPLACE INTO turn_items SELECT id, ?2, ?3 FROM turns WHERE id = ?1")?;
    for item in items {
        put.execute(params![turn.id, item.id as i64, item.content])?;
    }
    Ok(())
}

fn select(db: &Db, condition: &str, values: impl rusqlite::Params) -> Fallible<Vec<StoredTurn>> {
    let mut turns = db.prepare(&format!("SELECT turn FROM turns WHERE {condition} ORDER BY message_seq"))?;
    let mut items = db.prepare("SELECT id, content FROM turn_items WHERE turn_id = ? ORDER BY id")?;
    let turns = turns.query_map(values, |row| {
        let turn: Turn = row.get(0)?;
        let items = items
            .query_map([&turn.id], |row| Ok(TurnItem { id: row.get::<_, u32>(0)? as usize, content: row.get(1)? }))?;
        Ok(StoredTurn { items: items.collect::<Result<_, _>>()?, turn })
    })?;
    Ok(turns.collect::<Result<_, _>>()?)
}

pub fn of_messages(db: &Db, ids: &[String]) -> Fallible<Vec<StoredTurn>> {
    select(db, "message_id IN (SELECT value FROM json_each(?))", [Json(ids)])
}

/// The `agent_tool` rows that the agent wrote during the turn, oldest first.
pub fn logged_calls(db: &Db, agent_key: &str, turn: &Turn) -> Fallible<Vec<Message>> {
    let from = "messages WHERE agent_key = ? AND at BETWEEN ? AND ? AND kind = 'agent_tool' ORDER BY seq";
    let end = turn.updated_at.max(turn.ended_at.unwrap_or_default());
    messages::select(db, from, params![agent_key, time::iso(turn.started_at), time::iso(end)])
}

pub fn running(db: &Db) -> Fallible<Vec<StoredTurn>> {
    select(db, "running", [])
}

/// The message that began a turn; `None` once the history has lost either.
pub fn message_of(db: &Db, turn_id: &str) -> Fallible<Option<Message>> {
    Ok(messages::select(db, "messages WHERE seq = (SELECT message_seq FROM turns WHERE id = ?)", [turn_id])?.pop())
}

pub(super) fn first_message_seq(db: &Db, conversation_id: &str) -> Fallible<Option<i64>> {
    let sql = "SELECT message_seq FROM turns WHERE conversation_id = ? ORDER BY message_seq LIMIT 1";
    Ok(db.query_row(sql, [conversation_id], |row| row.get(0)).optional()?)
}
