//! The tabs of aiti's browser: the human watches and closes them, and a proxy supplies the cookies of a copy.

use std::time::Duration;

use axum::{Extension, extract::State};
use serde::Deserialize;
use serde_json::json;

use super::{
    App,
    json::{Input, JsonResult, Params, done, ok},
    route::{Access, HUMAN, Route, get, post},
};
use crate::{
    fault::{Fault, Kind},
    hub::auth::Caller,
    protocol::CookieReport,
};

/// Less than a reverse proxy waits for an answer.
const PICTURE_WAIT: Duration = Duration::from_secs(20);

pub fn routes() -> Vec<Route> {
    vec![
        get("/bridge/browser/picture", HUMAN, picture),
        post("/bridge/browser/close", HUMAN, close),
        // The report's ticket is its credential, since the Vite plugin has no other.
        post("/bridge/browser/cookies", Access::SignedOut, cookies),
    ]
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OnTab {
    page_id: String,
    /// The id of the picture that the viewer has.
    seen: Option<String>,
}

fn no_such_tab() -> Fault {
    Kind::PageGone.because("aiti's browser has no such tab. It may have been closed.")
}

async fn picture(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Params(on): Params<OnTab>,
) -> JsonResult {
    let tab = app.browser.tab(&on.page_id).ok_or_else(no_such_tab)?;
    tokio::select! {
        biased;
        () = caller.revoked.cancelled() => Err(Kind::Unauthorized.because("This sign-in was revoked.")),
        picture = tab.next_picture(on.seen.as_deref()) => ok(json!({ "picture": *picture? })),
        () = tokio::time::sleep(PICTURE_WAIT) => ok(json!({ "picture": null })),
    }
}

async fn close(State(app): State<App>, Input(on): Input<OnTab>) -> JsonResult {
    app.browser.tab(&on.page_id).ok_or_else(no_such_tab)?.close_for_human();
    done()
}

async fn cookies(State(app): State<App>, Input(report): Input<CookieReport>) -> JsonResult {
    ok(app.browser.cookie_tickets.receive(report)?)
}
