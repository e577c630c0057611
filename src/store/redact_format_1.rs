//! Format 1 held tool calls, held calls and private replies as they came. Its migration redacts them.

use rusqlite::params;

use super::{Db, Json, messages, private, questions};
use crate::{
    fault::Fallible,
    protocol::{Question, Reply, Status},
    redact::{Redactor, card::redacted_reply},
    text::{clip, quoted},
};

const ROWS_AT_ONCE: u32 = 1000;

pub(super) fn run(db: &Db) -> Fallible<()> {
    redact_tool_calls(db)?;
    let mut ids = db.prepare("SELECT id FROM questions")?;
    let ids: Vec<String> = ids.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    for id in ids {
        let Some(stored) = questions::get(db, &id)? else { continue };
        redact_question(db, &stored.question)?;
        if let Some(reply) = &stored.reply {
            redact_reply(db, &stored, reply)?;
        }
    }
    Ok(())
}

fn redact_tool_calls(db: &Db) -> Fallible<()> {
    let (mut redactor, mut after) = (Redactor::default(), 0);
    let mut update = db.prepare("UPDATE messages SET detail = ? WHERE seq = ?")?;
    loop {
        let from = "messages WHERE seq > ? AND kind = 'agent_tool' AND detail IS NOT NULL ORDER BY seq LIMIT ?";
        let calls = messages::select(db, from, params![after, ROWS_AT_ONCE])?;
        let Some(last) = calls.last() else { return Ok(()) };
        after = last.seq;
        for call in calls {
            let detail = call.detail.unwrap_or_default();
            let redacted = redactor.old_detail(&call.text, &detail, call.status == Status::Error);
            if redacted != detail {
                update.execute(params![redacted, call.seq])?;
            }
        }
    }
}

/// The message that tells of the reply quotes the prompt, whole or cut.
fn redact_question(db: &Db, question: &Question) -> Fallible<()> {
    let redacted = private::withhold_question(db, question)?;
    db.execute("UPDATE questions SET question = ? WHERE id = ?", params![Json(&redacted), question.id])?;
    let (old, new) = (&question.prompt, &redacted.prompt);
    if old != new {
        let sql = "UPDATE messages SET detail = ?2, text = replace(replace(text, ?3, ?5), ?4, ?5) \
                   WHERE group_id = ?1 AND kind <> 'agent_tool'";
        db.execute(sql, params![question.id, new, quoted(old), quoted(&clip(old, 300)), quoted(new)])?;
    }
    Ok(())
}

fn redact_reply(db: &Db, stored: &questions::Stored, reply: &Reply) -> Fallible<()> {
    let question = &stored.question;
    let Some(redacted) = redacted_reply(question, reply) else { return Ok(()) };
    let unread = messages::in_group(db, &question.id)?.iter().any(|told| told.status != Status::Consumed);
    if unread || !stored.handed {
        private::withhold_reply(db, question, reply, stored.replied_at.unwrap_or_default())?;
    } else {
        private::mask_answer(db, question, reply)?;
    }
    db.execute("UPDATE questions SET reply = ? WHERE id = ?", params![Json(redacted), question.id])?;
    Ok(())
}
