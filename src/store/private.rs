//! The private parts of a card, which `questions` never holds.
//!
//! A held call with a secret is only in memory. A private reply is on disk until its delivery, so that a restart does
//! not lose it, and then briefly in memory, for a call whose response was lost.

use rusqlite::{OptionalExtension, params};
use serde::de::DeserializeOwned;

use super::{Db, Json, questions::Stored};
use crate::{
    fault::Fallible,
    protocol::{Question, Reply},
    redact::card::{redacted_question, redacted_reply, secret_answer},
    text::quoted,
    time::now_ms,
};

const LONGEST_WAIT_MS: i64 = 24 * 60 * 60 * 1000;
const REDELIVERY_MS: i64 = 60_000;

pub(super) const MEMORY_TABLES: &str = "ATTACH ':memory:' AS memory;
    CREATE TABLE memory.held_calls (id TEXT PRIMARY KEY, call TEXT NOT NULL);
    CREATE TABLE memory.delivered_replies (id TEXT PRIMARY KEY, reply TEXT NOT NULL, at INTEGER NOT NULL);";

/// Returns the question as it may be stored.
pub(super) fn withhold_question(db: &Db, question: &Question) -> Fallible<Question> {
    let Some(redacted) = redacted_question(question) else { return Ok(question.clone()) };
    if let Some(call) = &question.held_call {
        db.execute("REPLACE INTO held_calls VALUES (?, ?)", params![question.id, Json(call)])?;
    }
    Ok(redacted)
}

/// Returns the reply as it may be stored.
pub(super) fn withhold_reply(db: &Db, question: &Question, reply: &Reply, at: i64) -> Fallible<Reply> {
    let Some(redacted) = redacted_reply(question, reply) else { return Ok(reply.clone()) };
    db.execute("REPLACE INTO undelivered_replies VALUES (?, ?, ?)", params![question.id, Json(reply), at])?;
    Ok(redacted)
}

fn find<T: DeserializeOwned>(db: &Db, sql: &str, id: &str) -> Fallible<Option<T>> {
    Ok(db.prepare_cached(sql)?.query_row([id], |row| row.get::<_, Json<T>>(0)).optional()?.map(|json| json.0))
}

/// Puts back the held call and the reply, if they are still kept. The prompt stays redacted.
pub(super) fn restore(db: &Db, mut stored: Stored) -> Fallible<Stored> {
    let id = &stored.question.id;
    if stored.reply.is_some() {
        let sql = "SELECT reply FROM undelivered_replies WHERE id = ?1 \
                   UNION ALL SELECT reply FROM delivered_replies WHERE id = ?1";
        stored.reply = find(db, sql, id)?.or(stored.reply);
    }
    let held_call = find(db, "SELECT call FROM held_calls WHERE id = ?", id)?;
    stored.question.held_call = held_call.or(stored.question.held_call);
    Ok(stored)
}

/// Masks a secret answer in the message that told the agent of it.
pub(super) fn mask_answer(db: &Db, question: &Question, reply: &Reply) -> Fallible<()> {
    if let Some(answer) = secret_answer(question, reply) {
        let sql = "UPDATE messages SET text = replace(text, ?2, ?3), payload = replace(payload, ?2, ?3) \
                   WHERE group_id = ?1 AND kind <> 'agent_tool'";
        db.execute(sql, params![question.id, format!("\"text\":{}", quoted(answer)), r#""text":"***""#])?;
    }
    Ok(())
}

/// Takes a private reply off the disk, its write-ahead log included.
pub fn erase_reply(db: &Db, id: &str) -> Fallible<()> {
    let Some(reply) = find::<Reply>(db, "SELECT reply FROM undelivered_replies WHERE id = ?", id)? else {
        return Ok(());
    };
    super::atomically(db, || {
        if let Some(stored) = super::questions::get(db, id)? {
            mask_answer(db, &stored.question, &reply)?;
        }
        db.execute("REPLACE INTO delivered_replies VALUES (?, ?, ?)", params![id, Json(&reply), now_ms()])?;
        Ok(db.execute("DELETE FROM undelivered_replies WHERE id = ?", [id])?)
    })?;
    super::empty_log(db)
}

/// Erases what has waited too long, and answers that the agent took from its inbox.
pub fn erase_expired(db: &Db) -> Fallible<()> {
    let now = now_ms();
    let sql = "SELECT id FROM undelivered_replies AS private WHERE at < ? OR EXISTS (\
                   SELECT 1 FROM messages WHERE group_id = private.id AND kind <> 'agent_tool' \
                   AND status = 'consumed' AND payload ->> '$.value.text' IS NOT NULL)";
    let due: Vec<String> =
        db.prepare_cached(sql)?.query_map([now - LONGEST_WAIT_MS], |row| row.get(0))?.collect::<Result<_, _>>()?;
    due.iter().try_for_each(|id| erase_reply(db, id))?;
    db.execute("DELETE FROM delivered_replies WHERE at < ?", [now - REDELIVERY_MS])?;
    let sql = "DELETE FROM held_calls WHERE NOT EXISTS (\
                   SELECT 1 FROM questions WHERE id = held_calls.id AND NOT spent AND ifnull(replied_at > ?, true))";
    db.execute(sql, [now - LONGEST_WAIT_MS])?;
    Ok(())
}
