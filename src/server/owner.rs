//! What the command line does with the owner's key.

use axum::extract::State;
use serde::Deserialize;
use serde_json::json;

use super::{
    App,
    json::{Answered, Input, done, ok},
};
use crate::{
    VERSION,
    data_dir::Credential,
    fault::{Fallible, Kind},
    net,
    protocol::DeadEnd,
};

#[derive(Deserialize)]
pub struct Project {
    origin: String,
    root: String,
}

#[derive(Deserialize)]
pub struct Origin {
    origin: String,
}

pub fn origin_of(address: &str) -> Fallible<String> {
    net::web_url(address)
        .map(|url| net::origin(&url))
        .map_err(|error| Kind::Invalid.because(format!("`origin` is wrong: {error}.")))
}

pub async fn status(State(app): State<App>) -> Answered {
    let hub = &app.hub;
    ok(json!({
        "url": app.url, "browserUrl": app.browser_url(), "version": VERSION, "pid": std::process::id(), "background": app.background,
        "dataDir": hub.data.path().to_string_lossy(), "pages": hub.page_views(), "agents": hub.agents(),
        "openQuestions": hub.open_questions().len(), "signIns": hub.auth.sign_ins(), "runsTasks": hub.auth.any_task(),
    }))
}

pub async fn set_project(State(app): State<App>, Input(Project { origin, root }): Input<Project>) -> Answered {
    app.hub.change_site(origin_of(&origin)?, |site| site.project = Some(root)).await?;
    done()
}

pub async fn admit(State(app): State<App>, Input(Origin { origin }): Input<Origin>) -> Answered {
    app.hub.admit_unasked(origin_of(&origin)?).await?;
    done()
}

pub async fn note_dead_end(State(app): State<App>, Input(dead_end): Input<DeadEnd>) -> Answered {
    app.hub.note_dead_end(dead_end);
    done()
}

pub async fn rotate(State(app): State<App>) -> Answered {
    let unwritable = |cause| Kind::Unavailable.because(format!("{}: {cause}", app.hub.data.unwritable()));
    app.hub.auth.replace_agent_token(app.hub.data.renew(Credential::Agent).map_err(unwritable)?);
    app.publish().map_err(unwritable)?;
    done()
}

pub async fn stop(State(app): State<App>) -> Answered {
    app.stop.cancel();
    done()
}
