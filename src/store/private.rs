//! The private parts of a card, which `questions` never holds.
//!
//! A held call or a private reply is on disk until the agent collects the reply, so that a restart does not lose it,
//! and then briefly in memory, for a call whose response was lost. A call that shows a secret is only ever in memory.

use rusqlite::{OptionalExtension, params, types::FromSql};

use super::{Db, questions::QuestionRow};
use crate::{
    fault::Fallible,
    protocol::{Question, Reply},
    redact::card::{redacted_question, redacted_reply, secret_answer, shows_secret},
    text::quoted,
    time::now_ms,
};

const LONGEST_WAIT_MS: i64 = 24 * 60 * 60 * 1000;
const REDELIVERY_MS: i64 = 60_000;

pub(super) const MEMORY_TABLES: &str = "ATTACH ':memory:' AS memory;
    CREATE TABLE memory.unsaved_questions (id TEXT PRIMARY KEY, question TEXT NOT NULL);
    CREATE TABLE memory.delivered_replies (id TEXT PRIMARY KEY, reply TEXT NOT NULL, at INTEGER NOT NULL);";

/// Returns the question as it may be stored.
pub(super) fn withhold_question(db: &Db, question: &Question) -> Fallible<Question> {
    let Some(redacted) = redacted_question(question) else { return Ok(question.clone()) };
    let table = if shows_secret(question) { "unsaved_questions" } else { "whole_questions" };
    db.execute(&format!("REPLACE INTO {table} VALUES (?, ?)"), params![question.id, question])?;
    Ok(redacted)
}

/// Returns the reply as it may be stored.
pub(super) fn withhold_reply(db: &Db, question: &Question, reply: &Reply, at: i64) -> Fallible<Reply> {
    let Some(redacted) = redacted_reply(question, reply) else { return Ok(reply.clone()) };
    db.execute("REPLACE INTO undelivered_replies VALUES (?, ?, ?)", params![question.id, reply, at])?;
    Ok(redacted)
}

fn find<T: FromSql>(db: &Db, sql: &str, id: &str) -> Fallible<Option<T>> {
    Ok(db.prepare_cached(sql)?.query_row([id], |row| row.get(0)).optional()?)
}

/// Puts back what is still kept. After the reply the prompt stays redacted, since a message will quote it.
pub(super) fn restore(db: &Db, mut stored: QuestionRow) -> Fallible<QuestionRow> {
    let id = &stored.question.id;
    if stored.reply.is_some() {
        let sql = "SELECT reply FROM undelivered_replies WHERE id = ?1 \
                   UNION ALL SELECT reply FROM delivered_replies WHERE id = ?1";
        stored.reply = find(db, sql, id)?.or(stored.reply);
    }
    let sql = "SELECT question FROM whole_questions WHERE id = ?1 \
               UNION ALL SELECT question FROM unsaved_questions WHERE id = ?1";
    match find::<Question>(db, sql, id)? {
        Some(whole) if stored.reply.is_none() => stored.question = whole,
        Some(whole) => stored.question.held_call = whole.held_call,
        None => {}
    }
    Ok(stored)
}

/// Masks a secret answer in the message that told the agent of it.
fn mask_answer(db: &Db, question: &Question, reply: &Reply) -> Fallible<()> {
    if let Some(answer) = secret_answer(question, reply) {
        let sql = "UPDATE messages SET text = replace(text, ?2, ?3), payload = replace(payload, ?2, ?3) \
                   WHERE group_id = ?1 AND kind <> 'agent_tool'";
        db.execute(sql, params![question.id, format!("\"text\":{}", quoted(answer)), r#""text":"***""#])?;
    }
    Ok(())
}

/// Takes a question that has its reply out of `whole_questions`.
fn erase_question(db: &Db, id: &str) -> Fallible<()> {
    let sql = "REPLACE INTO unsaved_questions SELECT id, whole.question FROM whole_questions AS whole \
               JOIN questions USING (id) WHERE id = ? AND reply IS NOT NULL";
    if db.prepare_cached(sql)?.execute([id])? == 0 {
        return Ok(());
    }
    db.execute("DELETE FROM whole_questions WHERE id = ?", [id])?;
    super::empty_log(db)
}

/// Takes a private reply, and the call that waited for it, off the disk, its write-ahead log included.
pub fn erase_reply(db: &Db, id: &str) -> Fallible<()> {
    erase_question(db, id)?;
    let Some(reply) = find::<Reply>(db, "SELECT reply FROM undelivered_replies WHERE id = ?", id)? else {
        return Ok(());
    };
    super::atomically(db, || {
        if let Some(stored) = super::questions::get(db, id)? {
            mask_answer(db, &stored.question, &reply)?;
        }
        db.execute("REPLACE INTO delivered_replies VALUES (?, ?, ?)", params![id, reply, now_ms()])?;
        Ok(db.execute("DELETE FROM undelivered_replies WHERE id = ?", [id])?)
    })?;
    super::empty_log(db)
}

/// Erases what has waited too long, answers that the agent took from its inbox, and calls that will not run.
pub fn erase_expired(db: &Db) -> Fallible<()> {
    let now = now_ms();
    let sql = "SELECT id FROM undelivered_replies AS private WHERE at < ? OR EXISTS (\
                   SELECT 1 FROM messages WHERE group_id = private.id AND kind <> 'agent_tool' \
                   AND status = 'consumed' AND payload ->> '$.value.text' IS NOT NULL)";
    let due: Vec<String> =
        db.prepare_cached(sql)?.query_map([now - LONGEST_WAIT_MS], |row| row.get(0))?.collect::<Result<_, _>>()?;
    due.iter().try_for_each(|id| erase_reply(db, id))?;
    db.execute("DELETE FROM delivered_replies WHERE at < ?", [now - REDELIVERY_MS])?;
    for table in ["unsaved_questions", "whole_questions"] {
        let sql = format!(
            "DELETE FROM {table} WHERE NOT EXISTS (SELECT 1 FROM questions WHERE id = {table}.id AND NOT spent \
             AND (reply IS NULL OR (reply ->> 'status' = 'answered' AND replied_at > ?)))"
        );
        if db.execute(&sql, [now - LONGEST_WAIT_MS])? > 0 {
            super::empty_log(db)?;
        }
    }
    Ok(())
}
