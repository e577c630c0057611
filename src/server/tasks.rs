//! "Run as task": the queue of a page's project, for the human alone. The command line's tasks borrow their tools here.

use axum::{extract::State, response::IntoResponse};
use serde::Deserialize;

use super::{
    App, human,
    json::{Input, JsonResult, Params, ok},
    route::{HUMAN, OWNER, Route, get, post},
    streams,
};
use crate::{
    fault::{Fallible, Kind},
    project::Project,
    protocol::{LOAN_ADDRESS, LOAN_TOKEN, LoanRequest},
    tasks::{
        UndoRequest,
        cockpit::{self, HeldLoan, StartTask},
    },
    worktree::{Choice, Direction},
};

pub fn routes() -> Vec<Route> {
    vec![
        get("/bridge/tasks", HUMAN, list),
        get("/bridge/tasks/runtimes", HUMAN, installed),
        get("/bridge/tasks/show", HUMAN, show),
        post("/bridge/tasks/start", HUMAN, start),
        post("/bridge/tasks/cancel", HUMAN, cancel),
        post("/bridge/tasks/undo", HUMAN, undo),
        post("/bridge/tasks/redo", HUMAN, redo),
        post("/bridge/tasks/lend", OWNER, lend),
    ]
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OfPage {
    page_id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OneTask {
    page_id: String,
    id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ChosenFiles {
    page_id: String,
    id: String,
    #[serde(flatten)]
    choice: Choice,
}

/// The project comes from what the owner registered for the origin, never from the page or the request.
fn project_of(app: &App, page_id: &str) -> Fallible<Project> {
    app.hub.served_project(&*human::page(app, page_id)?).ok_or_else(|| {
        Kind::Conflict
            .because("This page's project is not known. Run `aiti proxy` or the Vite plugin in the project's folder.")
    })
}

async fn list(State(app): State<App>, Params(OfPage { page_id }): Params<OfPage>) -> JsonResult {
    ok(cockpit::list(project_of(&app, &page_id)?).await?)
}

async fn installed() -> JsonResult {
    ok(cockpit::installed_runtimes().await?)
}

async fn show(State(app): State<App>, Params(OneTask { page_id, id }): Params<OneTask>) -> JsonResult {
    ok(cockpit::show(project_of(&app, &page_id)?, id).await?)
}

async fn cancel(State(app): State<App>, Input(OneTask { page_id, id }): Input<OneTask>) -> JsonResult {
    ok(cockpit::cancel(project_of(&app, &page_id)?, id).await?)
}

async fn undo(State(app): State<App>, Input(chosen): Input<ChosenFiles>) -> JsonResult {
    reverse(app, chosen, Direction::Undo).await
}

async fn redo(State(app): State<App>, Input(chosen): Input<ChosenFiles>) -> JsonResult {
    reverse(app, chosen, Direction::Redo).await
}

async fn reverse(app: App, ChosenFiles { page_id, id, choice }: ChosenFiles, direction: Direction) -> JsonResult {
    let request = UndoRequest { direction, choice };
    ok(cockpit::undo(project_of(&app, &page_id)?, id, request).await?)
}

async fn start(State(app): State<App>, Input(request): Input<StartTask>) -> JsonResult {
    let project = project_of(&app, &request.page_id)?;
    ok(cockpit::start(app.hub.clone(), app.url.clone(), project, request).await?)
}

async fn lend(State(app): State<App>, Input(request): Input<LoanRequest>) -> JsonResult {
    let loan = HeldLoan::new(&app.hub, request, app.stop.clone())?;
    let headers = [(LOAN_TOKEN, loan.lent.token.clone()), (LOAN_ADDRESS, loan.address.clone())];
    Ok((headers, streams::holding(loan)).into_response())
}
