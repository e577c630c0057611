//! The images of drafts and messages, for the cockpit.

use axum::extract::State;
use serde::Deserialize;

use super::{
    App,
    json::{Input, JsonResult, Params, done, ok},
};
use crate::protocol::NewImage;

#[derive(Deserialize)]
pub struct OnImage {
    id: String,
}

pub async fn add(State(app): State<App>, Input(NewImage { data }): Input<NewImage>) -> JsonResult {
    ok(app.hub.add_image(&data).await?)
}

pub async fn show(State(app): State<App>, Params(OnImage { id }): Params<OnImage>) -> JsonResult {
    ok(app.hub.image(id).await?)
}

pub async fn discard(State(app): State<App>, Input(OnImage { id }): Input<OnImage>) -> JsonResult {
    app.hub.discard_image(id).await?;
    done()
}
