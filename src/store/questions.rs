//! The questions table.

use rusqlite::{OptionalExtension, Row, params};

use super::{Db, private};
use crate::{
    fault::Fallible,
    protocol::{Question, Reply},
};

pub struct QuestionRow {
    pub question: Question,
    pub reply: Option<Reply>,
    pub replied_at: Option<i64>,
    pub handed: bool,
}

fn read(row: &Row) -> rusqlite::Result<QuestionRow> {
    Ok(QuestionRow {
        question: row.get("question")?,
        reply: row.get("reply")?,
        replied_at: row.get("replied_at")?,
        handed: row.get("handed")?,
    })
}

pub fn save(db: &Db, question: &Question) -> Fallible<()> {
    let sql = "INSERT INTO questions (id, question) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET question = ?2";
    db.execute(sql, params![question.id, private::withhold_question(db, question)?])?;
    Ok(())
}

pub fn get(db: &Db, id: &str) -> Fallible<Option<QuestionRow>> {
    let stored = db.query_row("SELECT * FROM questions WHERE id = ?", [id], read).optional()?;
    stored.map(|stored| private::restore(db, stored)).transpose()
}

/// Those that are open, or whose reply has not reached the agent.
pub fn unfinished(db: &Db) -> Fallible<Vec<QuestionRow>> {
    let mut query = db.prepare("SELECT * FROM questions WHERE handed = 0")?;
    query.query_map([], read)?.map(|stored| private::restore(db, stored?)).collect()
}

pub fn reply(db: &Db, question: &Question, reply: &Reply, at: i64) -> Fallible<()> {
    let reply = private::withhold_reply(db, question, reply, at)?;
    db.execute("UPDATE questions SET reply = ?, replied_at = ? WHERE id = ?", params![reply, at, question.id])?;
    Ok(())
}

pub fn mark_handed(db: &Db, id: &str) -> Fallible<()> {
    db.execute("UPDATE questions SET handed = 1 WHERE id = ?", [id])?;
    Ok(())
}

/// True for the first caller alone.
pub fn mark_spent(db: &Db, id: &str) -> Fallible<bool> {
    Ok(db.execute("UPDATE questions SET spent = 1 WHERE id = ? AND spent = 0", [id])? == 1)
}
