//! Becoming the human, and ceasing to be.

use std::time::Duration;

use axum::{Extension, extract::State, http::HeaderMap};
use serde::Deserialize;
use serde_json::json;

use super::{
    App,
    guard::header,
    json::{Answered, Input, done, ok},
};
use crate::hub::auth::Caller;

const PAIRING_POLL: Duration = Duration::from_secs(25);

#[derive(Deserialize)]
pub struct Code {
    code: String,
}

#[derive(Deserialize)]
pub struct Login {
    code: String,
    /// The token that this cockpit has already. It is kept if it is still valid.
    held: Option<String>,
}

#[derive(Deserialize)]
pub struct NewCode {
    /// The code is for the caller's own browser, under another loopback name.
    #[serde(default)]
    twin: bool,
}

#[derive(Deserialize)]
pub struct Ticket {
    ticket: String,
}

#[derive(Deserialize)]
pub struct Which {
    id: Option<String>,
}

pub async fn login(State(app): State<App>, headers: HeaderMap, Input(Login { code, held }): Input<Login>) -> Answered {
    if let Some(sign_in) = held.as_ref().and_then(|token| app.hub.auth.identify(token)?.sign_in) {
        app.hub.keep_sign_in(&code, sign_in).await?;
        return ok(json!({ "token": held }));
    }
    ok(json!({ "token": app.hub.sign_in(&code, header(&headers, "user-agent").unwrap_or_default()).await? }))
}

pub async fn new_code(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Input(NewCode { twin }): Input<NewCode>,
) -> Answered {
    let code = app.hub.auth.new_code_joining(caller.sign_in.filter(|_| twin));
    ok(json!({ "link": app.link(&code), "code": code }))
}

pub async fn start_pairing(State(app): State<App>) -> Answered {
    let (code, ticket) = app.hub.auth.start_pairing();
    ok(json!({ "code": code, "ticket": ticket }))
}

pub async fn await_pairing(State(app): State<App>, Input(Ticket { ticket }): Input<Ticket>) -> Answered {
    ok(json!({ "code": app.hub.auth.await_pairing(&ticket, PAIRING_POLL).await? }))
}

pub async fn confirm_pairing(State(app): State<App>, Input(Code { code }): Input<Code>) -> Answered {
    app.hub.auth.confirm_pairing(&code)?;
    done()
}

pub async fn list(State(app): State<App>, Extension(caller): Extension<Caller>) -> Answered {
    ok(json!({ "signIns": app.hub.auth.sign_ins(), "current": caller.sign_in.map(|own| own.id) }))
}

pub async fn revoke(State(app): State<App>, Input(Which { id }): Input<Which>) -> Answered {
    ok(json!({ "revoked": app.hub.sign_out(id).await? }))
}
