//! The routes that read and delete stored messages.

use axum::{Extension, extract::State};
use serde::Deserialize;
use serde_json::json;

use super::{
    App,
    json::{Input, JsonResult, Params, ok},
};
use crate::{
    conversations::changes,
    fault::{Fallible, Kind},
    hub::auth::Caller,
    project::Project,
    protocol::{AgentView, HistoryPage, InboxStatus},
    store::{
        deletion::Selection,
        history::{self, Search},
    },
    time,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OfAgent {
    #[serde(alias = "agentKey")]
    agent_id: String,
    limit: Option<u32>,
    since: Option<String>,
    before: Option<String>,
}

#[derive(Deserialize)]
pub struct Wanted {
    q: Option<String>,
    agent: Option<String>,
    tools: Option<bool>,
    #[serde(default)]
    stored: bool,
    /// Only this project's conversation.
    project: Option<Project>,
    /// Only what belongs to no project's page.
    #[serde(default)]
    projectless: bool,
    after: Option<i64>,
    before: Option<i64>,
    limit: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Deletion {
    all: bool,
    text: Option<String>,
    before: Option<String>,
    agent: Option<String>,
    keep_messages: bool,
    dry_run: bool,
}

impl OfAgent {
    fn agent(&self, app: &App, caller: &Caller) -> Fallible<AgentView> {
        app.hub.find_agent(caller.only_agent.as_ref().unwrap_or(&self.agent_id))
    }
}

fn stored_time(text: Option<String>) -> Fallible<Option<String>> {
    text.map(|text| time::parse_ms(&text).map(time::iso).map_err(|error| Kind::Invalid.because(error))).transpose()
}

pub async fn delete(State(app): State<App>, Input(wanted): Input<Deletion>) -> JsonResult {
    let Deletion { all, text, before, agent, keep_messages, dry_run } = wanted;
    if text.as_ref().is_some_and(|text| text.trim().is_empty()) {
        return Err(Kind::Invalid.because("The text is blank, so nothing was deleted. Give the words to look for."));
    }
    if all == (text.is_some() || before.is_some() || agent.is_some()) {
        return Err(Kind::Invalid.because("Nothing was deleted. Give either `all`, or `text`, `before` or `agent`."));
    }
    let before_ms = before.as_deref().map(time::parse_ms).transpose().map_err(|error| Kind::Invalid.because(error))?;
    ok(changes::delete_history(&app.hub, Selection { text, before_ms, agent, keep_messages }, dry_run).await?)
}

pub async fn inbox_status(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Params(wanted): Params<OfAgent>,
) -> JsonResult {
    let agent = wanted.agent(&app, &caller)?;
    let key = agent.agent_key.clone();
    let messages = app.hub.store.run(move |db| history::received(db, &key, 50)).await?;
    let AgentView { agent_key, agent_id, session_id, inbox_pending, .. } = agent;
    ok(InboxStatus { agent_key, agent_id, session_id, queue_size: inbox_pending, messages })
}

pub async fn messages(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Params(wanted): Params<OfAgent>,
) -> JsonResult {
    let key = wanted.agent(&app, &caller)?.agent_key;
    let (since, before, limit) =
        (stored_time(wanted.since)?, stored_time(wanted.before)?, wanted.limit.unwrap_or(50).min(200));
    app.hub.flush().await;
    let read = app.hub.store.run(move |db| {
        let messages = history::of_agent(db, &key, since.as_deref(), before.as_deref(), limit)?;
        Ok(json!({ "total": history::total(db, &key)?, "agentKey": key, "since": since, "messages": messages }))
    });
    ok(read.await?)
}

pub async fn history(State(app): State<App>, Params(wanted): Params<Wanted>) -> JsonResult {
    let Wanted { q, agent, tools, stored, project, projectless, after, before, limit } = wanted;
    let (before, limit, store) = (before.unwrap_or(i64::MAX), limit.unwrap_or(50).min(1000), &app.hub.store);
    app.hub.flush().await;
    let plain = q.is_none() && agent.is_none() && tools.is_none() && after.is_none();
    let (messages, more) = if project.is_some() || projectless {
        if !plain {
            return Err(Kind::Invalid.because("`project` and `projectless` go only with `before` and `limit`."));
        }
        let wanted = app.hub.conversation_filter(project);
        store.scan(move |db| history::part_of_conversation(db, before, limit, wanted)).await?
    } else if plain {
        store.run(move |db| history::conversation(db, before, limit)).await?
    } else {
        let search =
            Search { text: q.unwrap_or_default(), stored, agent, tools: tools == Some(true), after, before, limit };
        store.scan(move |db| history::search(db, &search)).await?
    };
    ok(HistoryPage { messages, more })
}
