//! Deleting history: messages with their turns, tool calls and closed questions.

use std::collections::BTreeSet;

use rusqlite::{functions::FunctionFlags, named_params};
use serde::{Deserialize, Serialize};

use super::Db;
use crate::{fault::Fallible, protocol::Status, text::json_spellings, time};

/// What to delete: the rows that meet every condition given.
pub struct Selection {
    /// In any case, and anywhere in the row.
    pub text: Option<String>,
    pub before_ms: Option<i64>,
    /// A full key, or an agent id for all its sessions.
    pub agent: Option<String>,
    /// Leaves the messages, and so selects only tool calls and questions.
    pub keep_messages: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Deleted {
    pub messages: usize,
    /// Those of the messages that their agent had not handled.
    pub unhandled: usize,
    pub tool_calls: usize,
    pub questions: usize,
    /// Selected, but kept, since an agent waits for them.
    pub open_questions: usize,
    /// The agents whose inboxes have changed.
    #[serde(skip)]
    pub inboxes: BTreeSet<String>,
}

fn of_agent(key: &str) -> String {
    format!("(:agent IS NULL OR {key} = :agent OR instr({key}, :agent || '/') = 1)")
}

/// The names of JSON's fields are no part of what anyone wrote.
fn json_holds_text(column: &str) -> String {
    format!("EXISTS (SELECT 1 FROM json_tree({column}) WHERE holds_text(CAST(atom AS TEXT)))")
}

fn selected_messages() -> String {
    format!(
        "messages WHERE (kind = 'agent_tool' OR NOT :keep_messages) AND (:before IS NULL OR at < :before) AND {} \
         AND (:text IS NULL OR holds_text(concat_ws(char(10), text, typed, detail, url, ref)) OR {})",
        of_agent("agent_key"),
        json_holds_text("payload")
    )
}

/// What an agent thought, planned and called in a turn. A turn also goes with its message, by a trigger.
fn selected_turn_items() -> String {
    format!(
        "turn_items WHERE (content ->> 'kind' = 'call' OR NOT :keep_messages) AND (:text IS NULL OR {}) \
         AND turn_id IN ({})",
        json_holds_text("content"),
        turns_by_time_and_agent()
    )
}

/// A failed turn quotes its agent's last output.
fn selected_turns() -> String {
    let quotes_text = json_holds_text("turn -> '$.outcome.failure'");
    format!(
        "turns WHERE NOT :keep_messages AND :text IS NOT NULL AND {quotes_text} AND id IN ({})",
        turns_by_time_and_agent()
    )
}

fn turns_by_time_and_agent() -> String {
    format!(
        "SELECT turns.id FROM turns JOIN messages ON seq = message_seq WHERE (:before IS NULL OR at < :before) AND {}",
        of_agent("agent_key")
    )
}

fn selected_questions() -> String {
    format!(
        "questions WHERE (:before IS NULL OR question ->> 'askedAt' < :before) AND {} \
         AND (:text IS NULL OR {} OR {} OR {} OR {})",
        of_agent("(question ->> 'agentKey')"),
        json_holds_text("question"),
        json_holds_text("(SELECT question FROM whole_questions WHERE whole_questions.id = questions.id)"),
        json_holds_text("questions.reply"),
        json_holds_text("(SELECT reply FROM undelivered_replies WHERE undelivered_replies.id = questions.id)")
    )
}

/// Counts what is selected, and unless `dry_run` deletes it. The bytes stay in the file until [`super::compact`].
pub fn delete(db: &Db, selection: &Selection, dry_run: bool) -> Fallible<Deleted> {
    let Selection { text, before_ms, agent, keep_messages } = selection;
    let spellings = json_spellings(&text.as_deref().unwrap_or_default().to_lowercase());
    db.create_scalar_function("holds_text", 1, FunctionFlags::SQLITE_UTF8, move |call| {
        let stored = call.get_raw(0).as_str_or_null()?.unwrap_or_default().to_lowercase();
        Ok(spellings.iter().any(|spelling| stored.contains(spelling)))
    })?;
    let before = before_ms.map(time::iso);
    let of_messages =
        named_params! { ":text": text, ":agent": agent, ":before": before, ":keep_messages": keep_messages };
    let of_questions = named_params! { ":text": text, ":agent": agent, ":before": before_ms };
    let (messages, questions) = (selected_messages(), selected_questions());

    let mut deleted = Deleted::default();
    let mut query = db.prepare(&format!("SELECT kind = 'agent_tool', status, agent_key FROM {messages}"))?;
    for row in query.query_map(of_messages, |row| <(bool, Status, Option<String>)>::try_from(row))? {
        let (is_tool_call, status, key) = row?;
        *(if is_tool_call { &mut deleted.tool_calls } else { &mut deleted.messages }) += 1;
        if matches!(status, Status::Pending | Status::Delivered) {
            deleted.unhandled += 1;
            deleted.inboxes.extend(key);
        }
    }
    let sql = format!("SELECT count(*) FILTER (WHERE handed), count(*) FILTER (WHERE NOT handed) FROM {questions}");
    let (closed, open): (u32, u32) = db.query_row(&sql, of_questions, |row| row.try_into())?;
    (deleted.questions, deleted.open_questions) = (closed as usize, open as usize);
    // The others are counted as the answer, or as rows of the log.
    let items = selected_turn_items();
    let sql =
        format!("SELECT count(*) FROM {items} AND content ->> 'kind' <> 'text' AND content ->> 'pageTool' IS NULL");
    deleted.tool_calls += db.query_row(&sql, of_messages, |row| row.get::<_, u32>(0))? as usize;
    if dry_run {
        return Ok(deleted);
    }
    super::atomically(db, || {
        for selected in [items, selected_turns(), messages] {
            db.execute(&format!("DELETE FROM {selected}"), of_messages)?;
        }
        db.execute(&format!("DELETE FROM {questions} AND handed"), of_questions)?;
        db.execute("DELETE FROM undelivered_replies WHERE id NOT IN (SELECT id FROM questions)", [])?;
        db.execute("DELETE FROM whole_questions WHERE id NOT IN (SELECT id FROM questions)", [])?;
        // A draft's image has no text and no agent to select it by.
        if text.is_none() && agent.is_none() && !keep_messages {
            super::images::delete_unsent_before(db, before_ms.unwrap_or(i64::MAX))?;
        }
        Ok(deleted)
    })
}
