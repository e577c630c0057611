//! Which conversation each of a project's messages belongs to, and the agents' sessions.

use std::collections::HashMap;

use rusqlite::{OptionalExtension, functions::FunctionFlags, params};
use serde::{Serialize, de::DeserializeOwned};

use super::{Db, Json, history, messages, turns, visible_text};
use crate::{
    fault::Fallible,
    project::Project,
    protocol::{ConversationSummary, Message, MessageKind, Sender, Status},
    secret,
};

const TITLE_CHARS: usize = 120;

/// A project's conversations, in the order in which they became current, each with the last `seq` before that.
#[derive(Clone)]
pub struct Spans(Vec<(i64, String)>);

impl Spans {
    pub fn of(db: &Db, project: &Project) -> Fallible<Self> {
        let sql = "SELECT after_seq, conversation_id FROM conversation_spans WHERE project = ? ORDER BY rowid";
        let mut spans = vec![(0, secret::digest(&["first conversation", project.as_str()])[..24].to_owned())];
        for span in db.prepare_cached(sql)?.query_map([project.as_str()], |row| row.try_into())? {
            spans.push(span?);
        }
        Ok(Self(spans))
    }

    pub fn current(&self) -> &str {
        self.at(i64::MAX)
    }

    pub fn has(&self, id: &str) -> bool {
        self.0.iter().any(|(_, known)| known == id)
    }

    fn at(&self, seq: i64) -> &str {
        self.0.iter().rfind(|(after, _)| *after < seq).map_or("", |(_, id)| id)
    }

    /// `taken_in` is the conversation of the message's turn. An unread message stays in sight, in the current one.
    fn holder<'a>(&'a self, taken_in: Option<&'a str>, seq: i64, status: Status) -> &'a str {
        taken_in.unwrap_or_else(|| if status == Status::Pending { self.current() } else { self.at(seq) })
    }

    /// No message of the conversation is older, so a new conversation is read without a scan of the whole history.
    fn first_seq(&self, db: &Db, id: &str) -> Fallible<i64> {
        let began = self.0.iter().find(|(_, known)| known == id).map(|(after, _)| after + 1);
        let bounds = [began, turns::first_message_seq(db, id)?, messages::first_open_seq(db)?];
        Ok(bounds.into_iter().flatten().min().unwrap_or_default())
    }
}

pub fn make_current(db: &Db, project: &Project, id: &str) -> Fallible<()> {
    let sql = "INSERT INTO conversation_spans VALUES \
               (?, max(ifnull((SELECT max(seq) FROM messages), 0), (SELECT seq FROM last_deleted)), ?)";
    db.execute(sql, [project.as_str(), id])?;
    Ok(())
}

pub fn session<T: DeserializeOwned>(db: &Db, id: &str) -> Fallible<Option<T>> {
    let sql = "SELECT session FROM agent_sessions WHERE conversation_id = ?";
    Ok(db.query_row(sql, [id], |row| row.get::<_, Json<T>>(0)).optional()?.map(|json| json.0))
}

pub fn put_session(db: &Db, id: &str, session: &impl Serialize) -> Fallible<()> {
    db.prepare_cached("REPLACE INTO agent_sessions VALUES (?, ?)")?.execute(params![id, Json(session)])?;
    Ok(())
}

/// A page of one conversation, as [`history::conversation`] gives one of the whole history. `in_project` is asked
/// with a row's project and its agent's key.
pub fn page(
    db: &Db,
    (spans, id): (Spans, String),
    in_project: impl Fn(Option<&str>, Option<&str>) -> bool + Send + 'static,
    before: i64,
    limit: u32,
) -> Fallible<(Vec<Message>, bool)> {
    let first = spans.first_seq(db, &id)?;
    db.create_scalar_function("belongs", 5, FunctionFlags::SQLITE_DETERMINISTIC, move |call| {
        let [project, key, taken_in] = [0, 1, 2].map(|index| call.get_raw(index).as_str().ok());
        Ok(spans.holder(taken_in, call.get(3)?, call.get(4)?) == id && (taken_in.is_some() || in_project(project, key)))
    })?;
    let belongs = "belongs(payload ->> 'project', agent_key, payload ->> 'conversation', seq, status)";
    // A turn lists its own calls.
    let is_call_of_turn = "kind = 'agent_tool' AND agent_key GLOB 'conversation/*'";
    history::conversation_where(db, before, limit, &format!("seq >= {first} AND NOT ({is_call_of_turn}) AND {belongs}"))
}

/// The conversations that have a message which shows `words`, the latest first.
pub fn list(
    db: &Db,
    spans: &Spans,
    in_project: impl Fn(Option<&str>, Option<&str>) -> bool,
    words: &str,
) -> Fallible<Vec<ConversationSummary>> {
    let wanted = visible_text::comparable(words);
    let mut found: HashMap<String, (ConversationSummary, bool)> = HashMap::new();
    let mut query =
        db.prepare("SELECT * FROM messages INDEXED BY conversation WHERE kind <> 'agent_tool' ORDER BY seq")?;
    for message in query.query_map([], messages::read)? {
        let message = message?;
        let (project, taken_in) = (message.project(), message.conversation());
        let id = spans.holder(taken_in, message.seq, message.status);
        let fits =
            taken_in.is_some() || in_project(project.as_ref().map(Project::as_str), message.agent_key.as_deref());
        if fits && spans.has(id) {
            let (summary, matches) = found.entry(id.into()).or_insert_with(|| (summary(spans, id, &message), false));
            count_in(summary, &message);
            *matches = *matches || wanted.is_empty() || visible_text::message_shows(&message, &wanted);
        }
    }
    let mut listed: Vec<_> = found.into_values().filter_map(|(summary, matches)| matches.then_some(summary)).collect();
    let sql = "SELECT turn ->> 'agentTitle' FROM turns WHERE conversation_id = ? ORDER BY message_seq DESC LIMIT 1";
    for summary in &mut listed {
        summary.agent_title = db.prepare_cached(sql)?.query_row([&summary.id], |row| row.get(0)).optional()?;
    }
    listed.sort_by(|one, other| other.last_at.cmp(&one.last_at));
    Ok(listed)
}

fn summary(spans: &Spans, id: &str, first: &Message) -> ConversationSummary {
    ConversationSummary {
        id: id.into(),
        title: title(first),
        agent_title: None,
        started_at: first.at.clone(),
        last_at: first.at.clone(),
        messages: 0,
        current: id == spans.current(),
    }
}

fn count_in(summary: &mut ConversationSummary, message: &Message) {
    summary.last_at.clone_from(&message.at);
    if message.from == Sender::Window && message.kind != MessageKind::UserAnswer {
        if summary.messages == 0 {
            summary.title = title(message);
        }
        summary.messages += 1;
    }
}

fn title(message: &Message) -> String {
    let typed = message.typed.as_ref().unwrap_or(&message.text);
    typed.trim().lines().next().unwrap_or_default().chars().take(TITLE_CHARS).collect()
}
