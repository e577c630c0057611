//! A project's conversation with the agent that the bridge starts.

use axum::extract::State;
use serde::Deserialize;

use super::{
    App,
    json::{Input, JsonResult, Params, done, ok},
    route::{HUMAN, HUMAN_OR_OWNER, OWNER, Route, get, post},
};
use crate::{
    conversations::history,
    project::Project,
    protocol::{AgentChosen, AgentsEnded, ConversationViews, SentAgain},
};

pub fn routes() -> Vec<Route> {
    vec![
        get("/bridge/conversations", HUMAN_OR_OWNER, views),
        get("/bridge/conversations/agents", HUMAN, offer),
        get("/bridge/conversations/list", HUMAN, list),
        get("/bridge/conversations/history", HUMAN, page),
        get("/bridge/conversations/turns", HUMAN, turns),
        post("/bridge/conversations/choose", HUMAN, choose),
        post("/bridge/conversations/start", HUMAN, start),
        post("/bridge/conversations/stop", HUMAN, stop),
        post("/bridge/conversations/new", HUMAN, new),
        post("/bridge/conversations/open", HUMAN, open),
        post("/bridge/conversations/setting", HUMAN, change_setting),
        post("/bridge/conversations/again", HUMAN, send_again),
        post("/bridge/conversations/reload", OWNER, reload),
        post("/bridge/conversations/end", OWNER, end),
    ]
}

#[derive(Deserialize)]
struct OfProject {
    project: Project,
}

/// Unknown fields are refused, so that nobody takes a `command` here for accepted.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Choice {
    project: Project,
    agent: String,
    #[serde(default)]
    install: bool,
}

#[derive(Deserialize)]
struct OneConversation {
    project: Project,
    id: String,
}

#[derive(Deserialize)]
struct Setting {
    project: Project,
    id: String,
    value: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OneTurn {
    turn_id: String,
}

#[derive(Deserialize)]
struct Search {
    project: Project,
    #[serde(default)]
    q: String,
}

#[derive(Deserialize)]
struct WantedPage {
    project: Project,
    id: Option<String>,
    before: Option<i64>,
    limit: Option<u32>,
}

#[derive(Deserialize)]
struct OfMessages {
    /// Ids, with commas between them.
    #[serde(default)]
    messages: String,
}

async fn views(State(app): State<App>) -> JsonResult {
    ok(ConversationViews { conversations: app.conversations.views() })
}

async fn offer(State(app): State<App>) -> JsonResult {
    ok(app.conversations.offer().await?)
}

async fn list(State(app): State<App>, Params(Search { project, q }): Params<Search>) -> JsonResult {
    ok(history::list(&app.hub, project, q).await?)
}

async fn page(
    State(app): State<App>,
    Params(WantedPage { project, id, before, limit }): Params<WantedPage>,
) -> JsonResult {
    app.hub.flush().await;
    ok(history::page(&app.hub, project, id, before.unwrap_or(i64::MAX), limit.unwrap_or(50).min(1000)).await?)
}

async fn turns(State(app): State<App>, Params(OfMessages { messages }): Params<OfMessages>) -> JsonResult {
    ok(history::turns_of(&app.hub, messages.split(',').map(Into::into).collect()).await?)
}

async fn choose(State(app): State<App>, Input(Choice { project, agent, install }): Input<Choice>) -> JsonResult {
    ok(AgentChosen { agent_key: app.conversations.choose(&project, &agent, install).await? })
}

async fn start(State(app): State<App>, Input(OfProject { project }): Input<OfProject>) -> JsonResult {
    app.conversations.start(&project).await?;
    done()
}

async fn stop(State(app): State<App>, Input(OfProject { project }): Input<OfProject>) -> JsonResult {
    app.conversations.stop_turn(&project).await?;
    done()
}

async fn new(State(app): State<App>, Input(OfProject { project }): Input<OfProject>) -> JsonResult {
    app.conversations.switch(&project, None).await?;
    done()
}

async fn open(State(app): State<App>, Input(OneConversation { project, id }): Input<OneConversation>) -> JsonResult {
    app.conversations.switch(&project, Some(id)).await?;
    done()
}

async fn change_setting(State(app): State<App>, Input(Setting { project, id, value }): Input<Setting>) -> JsonResult {
    app.conversations.change_setting(&project, id, value).await?;
    done()
}

async fn send_again(State(app): State<App>, Input(OneTurn { turn_id }): Input<OneTurn>) -> JsonResult {
    ok(SentAgain { message: app.hub.send_again(turn_id).await? })
}

async fn reload(State(app): State<App>) -> JsonResult {
    app.conversations.reload_choices().await?;
    done()
}

async fn end(State(app): State<App>, Input(OfProject { project }): Input<OfProject>) -> JsonResult {
    ok(AgentsEnded { ended: app.conversations.end_agents(&project).await? })
}
