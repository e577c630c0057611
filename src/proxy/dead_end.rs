//! Tells the bridge of a navigation whose response cannot hold the launcher, so that an agent learns where its tab went.

use std::sync::Arc;

use axum::{
    http::{HeaderMap, StatusCode},
    response::Response,
};
use serde_json::json;
use url::Url;

use super::{Proxy, document::text, visit::Visit};
use crate::protocol::{DeadEnd, DeadEndCause};

/// The response does not wait for the bridge.
pub fn report(proxy: &Arc<Proxy>, visit: &Visit, path: &str, response: &Response) {
    let mut asked = visit.url().clone();
    asked.set_path(path);
    let Some((url, cause)) = destination(asked.clone(), response.status(), response.headers()) else { return };
    // A query may hold a token.
    let url = format!("{}{}", crate::net::origin(&url), url.path());
    let (proxy, dead_end) = (proxy.clone(), DeadEnd { asked: asked.into(), url, cause });
    tokio::spawn(async move { proxy.bridge.as_owner("/bridge/pages/dead-end", json!(dead_end)).await });
}

/// `None` if the tab stays where it is, or comes back to the proxy.
fn destination(asked: Url, status: StatusCode, headers: &HeaderMap) -> Option<(Url, DeadEndCause)> {
    if status.is_redirection() {
        let next = asked.join(headers.get("location")?.to_str().ok()?).ok()?;
        return (next.origin() != asked.origin()).then_some((next, DeadEndCause::Redirect));
    }
    if matches!(status.as_u16(), 204 | 205) || text(headers, "content-disposition").starts_with("attachment") {
        return None;
    }
    let content_type = text(headers, "content-type").split(';').next().unwrap_or_default().to_owned();
    let cause = match content_type.as_str() {
        "text/html" => DeadEndCause::Packed { coding: text(headers, "content-encoding") },
        _ => DeadEndCause::NotHtml { status: status.as_u16(), content_type },
    };
    Some((asked, cause))
}
