//! Becoming the human, and ceasing to be.

use std::time::Duration;

use axum::{Extension, extract::State, http::HeaderMap};
use serde::Deserialize;

use super::{
    App,
    guard::header,
    json::{Input, JsonResult, done, ok},
};
use crate::{
    hub::auth::Caller,
    protocol::{PairingStarted, PairingState, SignInCode, SignInList, SignInsRevoked, SignedIn},
};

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

pub async fn login(
    State(app): State<App>,
    headers: HeaderMap,
    Input(Login { code, held }): Input<Login>,
) -> JsonResult {
    if let Some(token) = held
        && let Some(sign_in) = app.hub.auth.identify(&token).and_then(|caller| caller.sign_in)
    {
        app.hub.keep_sign_in(&code, sign_in).await?;
        return ok(SignedIn { token });
    }
    ok(SignedIn { token: app.hub.sign_in(&code, header(&headers, "user-agent").unwrap_or_default()).await? })
}

pub async fn new_code(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Input(NewCode { twin }): Input<NewCode>,
) -> JsonResult {
    let code = app.hub.auth.new_code_joining(caller.sign_in.filter(|_| twin));
    ok(SignInCode { link: app.link(&code), code })
}

pub async fn start_pairing(State(app): State<App>) -> JsonResult {
    let (code, ticket) = app.hub.auth.start_pairing();
    ok(PairingStarted { code, ticket })
}

pub async fn await_pairing(State(app): State<App>, Input(Ticket { ticket }): Input<Ticket>) -> JsonResult {
    ok(PairingState { code: app.hub.auth.await_pairing(&ticket, PAIRING_POLL).await? })
}

pub async fn confirm_pairing(State(app): State<App>, Input(Code { code }): Input<Code>) -> JsonResult {
    app.hub.auth.confirm_pairing(&code)?;
    done()
}

pub async fn list(State(app): State<App>, Extension(caller): Extension<Caller>) -> JsonResult {
    ok(SignInList { sign_ins: app.hub.auth.sign_ins(), current: caller.sign_in.map(|own| own.id) })
}

pub async fn revoke(State(app): State<App>, Input(Which { id }): Input<Which>) -> JsonResult {
    ok(SignInsRevoked { revoked: app.hub.sign_out(id).await? })
}
