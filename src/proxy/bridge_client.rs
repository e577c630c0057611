//! The proxy's side of the bridge: keeps one running, registers the project's origins, and relays requests to it.

use std::{collections::HashSet, convert::Infallible, time::Duration};

use anyhow::Context;
use axum::{
    body::Body,
    extract::Request,
    http::{Method, StatusCode},
    response::Response,
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use url::{Url, form_urlencoded};

use super::{notice, relay};
use crate::{
    client::{self, Bridge, BridgeLocator, ProjectClaim},
    protocol::SignInCode,
};

/// How long a document waits for the bridge to learn its project.
const CLAIM_TIME: Duration = Duration::from_millis(500);

pub struct BridgeClient {
    locator: BridgeLocator,
    root: String,
    joined: Bridge,
    /// Where the bridge is now.
    origin: Mutex<String>,
    registered_origins: Mutex<HashSet<String>>,
    http: reqwest::Client,
}

impl BridgeClient {
    pub async fn join(locator: BridgeLocator, root: String) -> anyhow::Result<Self> {
        let bridge = locator.join_or_start().await?;
        let http = relay::client(&Url::parse(&bridge.url)?).build()?;
        Ok(Self {
            locator,
            root,
            origin: bridge.url.clone().into(),
            joined: bridge,
            registered_origins: Default::default(),
            http,
        })
    }

    pub async fn keep_running(&self) -> Infallible {
        self.locator.keep_running(self.joined.clone(), |url| *self.origin.lock() = url.into()).await
    }

    pub fn origin(&self) -> String {
        self.origin.lock().clone()
    }

    /// Makes the pages of this origin the project's while the proxy runs. A bridge that is slow or away must not cost
    /// the user the page, so it learns of the origin when it is back.
    pub async fn register_origin(&self, origin: &str, server_port: Option<u16>) {
        if !self.registered_origins.lock().insert(origin.into()) {
            return;
        }
        let claim =
            ProjectClaim { locator: self.locator.clone(), origin: origin.into(), root: self.root.clone(), server_port };
        let (trying, tried) = oneshot::channel::<()>();
        tokio::spawn(async move {
            let made = claim.make().await.ok();
            drop(trying);
            claim.keep(made).await
        });
        let _ = tokio::time::timeout(CLAIM_TIME, tried).await;
    }

    pub(super) async fn admit(&self, origin: &str) -> anyhow::Result<()> {
        self.as_owner("/bridge/sites/admit", json!({ "origin": origin })).await.map(drop)
    }

    /// A single-use link that signs in the cockpit at `origin`, then goes on to `next`.
    pub async fn sign_in_link(&self, origin: &str, next: &str) -> anyhow::Result<String> {
        let SignInCode { code, .. } = serde_json::from_value(self.as_owner("/bridge/login/code", json!({})).await?)?;
        let fragment = form_urlencoded::Serializer::new(String::new())
            .extend_pairs([("code", code.as_str()), ("next", next)])
            .finish();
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

    /// Another program may hold the bridge's port by now, so the bridge proves itself before it gets the key.
    pub(super) async fn as_owner(&self, path: &str, body: Value) -> anyhow::Result<Value> {
        let bridge = self.locator.find().await?.context("The bridge is not running")?;
        let request = bridge.owner(Method::POST, path);
        client::json(request.json(&body).timeout(Duration::from_secs(5))).await
    }
}
