//! What the command line does with the owner's key.

use axum::{extract::State, response::Response};
use serde::Deserialize;

use super::{
    App,
    json::{Input, JsonResult, done, ok},
    streams,
};
use crate::{
    VERSION,
    data_dir::Credential,
    fault::{Fallible, Kind},
    hub::projects::Term,
    limits, net,
    project::Project,
    protocol::{BridgeStatus, ClaimRequest, DeadEnd},
};

/// Dropping this ends a held claim, so an origin leaves its project when the proxy or plugin does.
struct HeldClaim {
    app: App,
    term: Term,
}

impl Drop for HeldClaim {
    fn drop(&mut self) {
        // A bridge that stops leaves the claim on disk for the next one.
        if !self.app.stop.is_cancelled() {
            self.app.hub.release_origins(&self.term);
        }
    }
}

#[derive(Deserialize)]
pub struct Origin {
    origin: String,
}

pub fn origin_of(address: &str) -> Fallible<String> {
    limits::check_field("origin", &address)?;
    net::web_url(address)
        .map(|url| net::origin(&url))
        .map_err(|error| Kind::Invalid.because(format!("`origin` is wrong: {error}.")))
}

pub async fn status(State(app): State<App>) -> JsonResult {
    let hub = &app.hub;
    ok(BridgeStatus {
        url: app.url.clone(),
        browser_url: app.browser_url().to_owned(),
        version: VERSION.into(),
        pid: std::process::id(),
        background: app.background,
        data_dir: hub.data.path().to_string_lossy().into(),
        pages: hub.page_views(),
        agents: hub.agents(),
        open_questions: hub.questions.list().len(),
        sign_ins: hub.auth.sign_ins(),
        runs_tasks: hub.auth.any_task(),
    })
}

pub async fn set_project(State(app): State<App>, Input(project): Input<ClaimRequest>) -> Fallible<Response> {
    limits::check_field("root", &project.root)?;
    let term = if project.hold { Term::held() } else { Term::UntilReplaced };
    app.hub.claim_origin(
        &origin_of(&project.origin)?,
        Project::resolved(project.root.into()),
        term.clone(),
        project.server_port,
    );
    if !project.hold {
        return done();
    }
    Ok(streams::holding(HeldClaim { app, term }))
}

pub async fn admit(State(app): State<App>, Input(Origin { origin }): Input<Origin>) -> JsonResult {
    app.hub.admit_unasked(origin_of(&origin)?).await?;
    done()
}

pub async fn note_dead_end(State(app): State<App>, Input(dead_end): Input<DeadEnd>) -> JsonResult {
    app.hub.note_dead_end(dead_end);
    done()
}

pub async fn rotate(State(app): State<App>) -> JsonResult {
    let unwritable = |cause| Kind::Unavailable.because(format!("{}: {cause}", app.hub.data.unwritable()));
    app.hub.auth.replace_agent_token(app.hub.data.renew(Credential::Agent).map_err(unwritable)?);
    app.publish().map_err(unwritable)?;
    done()
}

pub async fn stop(State(app): State<App>) -> JsonResult {
    app.stop.cancel();
    done()
}
