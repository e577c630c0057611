//! The proxy's tie to the bridge: it keeps one running, tells it about the project, and relays to it.

use std::{collections::HashSet, time::Duration};

use anyhow::Context;
use axum::{
    body::Body,
    extract::Request,
    http::{Method, StatusCode},
    response::Response,
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use super::{notice, relay};
use crate::{
    client::{self, Bridge, Place},
    text::printable,
};

pub struct Tether {
    place: Place,
    root: String,
    bridge: Bridge,
    introduced: Mutex<HashSet<String>>,
    http: reqwest::Client,
}

impl Tether {
    pub async fn join(place: Place, root: String) -> anyhow::Result<Self> {
        let bridge = place.join_or_start().await?;
        let http = relay::client(&Url::parse(&bridge.url)?).build()?;
        Ok(Self { place, root, bridge, introduced: Default::default(), http })
    }

    /// Never returns: the app stays up without a bridge, so a failure is told and tried again.
    pub async fn keep(&self) {
        let mut told = String::new();
        loop {
            let failure = printable(&format!("{:#}", self.place.keep_running(&self.bridge).await));
            if failure != told {
                eprintln!("aiti: {failure}");
            }
            told = failure;
        }
    }

    pub fn origin(&self) -> String {
        self.bridge.url.clone()
    }

    /// Tells the bridge that pages of this origin belong to the project. A failure must not cost the user the page,
    /// so it is left for the next one.
    pub async fn introduce(&self, origin: &str) {
        if self.introduced.lock().contains(origin) {
            return;
        }
        if self.as_owner("/bridge/sites/project", json!({ "origin": origin, "root": self.root })).await.is_ok() {
            self.introduced.lock().insert(origin.into());
        }
    }

    pub(super) async fn admit(&self, origin: &str) -> anyhow::Result<()> {
        self.as_owner("/bridge/sites/admit", json!({ "origin": origin })).await.map(drop)
    }

    /// A single-use link that signs in the cockpit at `origin`, then goes on to `next`.
    pub async fn sign_in_link(&self, origin: &str, next: &str) -> anyhow::Result<String> {
        let answer = self.as_owner("/bridge/login/code", json!({})).await?;
        let code = answer["code"].as_str().context("The bridge gave no sign-in code")?;
        let fragment =
            form_urlencoded::Serializer::new(String::new()).extend_pairs([("code", code), ("next", next)]).finish();
        Ok(format!("{origin}/aiti/cockpit.html#{fragment}"))
    }

    /// Passes a request on with the credentials that it has; the proxy adds none.
    pub(super) async fn relay(&self, request: Request) -> Response {
        let down =
            |_| notice::plain(StatusCode::BAD_GATEWAY, "The aiti bridge is not answering. Try again in a moment.");
        relay::send(&self.http, &self.origin(), request).await.unwrap_or_else(down)
    }

    pub(super) async fn public_file(&self, name: &str) -> Response {
        self.relay(Request::get(format!("/aiti/{name}")).body(Body::empty()).expect("a checked file name")).await
    }

    async fn as_owner(&self, path: &str, body: Value) -> anyhow::Result<Value> {
        let request = self.bridge.owner(Method::POST, path);
        client::json(request.json(&body).timeout(Duration::from_secs(5))).await
    }
}
