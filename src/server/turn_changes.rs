//! A turn's diff, Undo and Redo, for the human alone.

use axum::extract::State;
use serde::Deserialize;

use super::{
    App,
    json::{Input, JsonResult, Params, ok},
    route::{HUMAN, Route, get, post},
};
use crate::{
    conversations::changes,
    worktree::{Choice, Direction},
};

pub fn routes() -> Vec<Route> {
    vec![
        get("/bridge/turns/changes", HUMAN, show),
        post("/bridge/turns/undo", HUMAN, undo),
        post("/bridge/turns/redo", HUMAN, redo),
    ]
}

#[derive(Deserialize)]
struct OneTurn {
    id: String,
}

#[derive(Deserialize)]
struct ChosenFiles {
    id: String,
    #[serde(flatten)]
    choice: Choice,
}

async fn show(State(app): State<App>, Params(OneTurn { id }): Params<OneTurn>) -> JsonResult {
    ok(changes::show(app.hub.data.clone(), id).await?)
}

async fn undo(State(app): State<App>, Input(ChosenFiles { id, choice }): Input<ChosenFiles>) -> JsonResult {
    ok(changes::reverse(app.hub.data.clone(), id, Direction::Undo, choice).await?)
}

async fn redo(State(app): State<App>, Input(ChosenFiles { id, choice }): Input<ChosenFiles>) -> JsonResult {
    ok(changes::reverse(app.hub.data.clone(), id, Direction::Redo, choice).await?)
}
