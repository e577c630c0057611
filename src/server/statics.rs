//! What anyone may fetch: the web files and the health check.

use axum::{
    Json,
    extract::State,
    http::{HeaderMap, Method, StatusCode, Uri},
    response::{AppendHeaders, IntoResponse, Redirect, Response},
};
use serde::Deserialize;
use serde_json::json;

use super::{App, guard::header, json::Params};
use crate::{VERSION, assets, protocol::Capability, secret};

/// Any page may load these, one that demands cross-origin isolation too.
const LOADABLE: [(&str, &str); 2] =
    [("access-control-allow-origin", "*"), ("cross-origin-resource-policy", "cross-origin")];

#[derive(Deserialize)]
pub struct HealthQuery {
    challenge: Option<String>,
}

pub async fn health(State(app): State<App>, Params(query): Params<HealthQuery>) -> Response {
    let auth = &app.hub.auth;
    let mut health = json!({ "ok": true, "name": "aiti", "version": VERSION, "id": auth.seal("bridge", "")[..16] });
    if let Some(challenge) = query.challenge {
        health["proof"] = json!(secret::proof(&auth.agent_token(), &challenge));
        health["background"] = json!(app.background);
        health["build"] = json!(app.build);
    }
    (LOADABLE, Json(health)).into_response()
}

/// The cockpit probes the addresses that the human types, hence `connect-src *`.
fn policy(app: &App) -> String {
    let admitted =
        app.hub.sites().into_iter().filter(|site| site.grants.contains(&Capability::Connect)).map(|site| site.origin);
    let spellable =
        |origin: &String| origin.chars().all(|letter| letter.is_ascii_alphanumeric() || ":/.-_".contains(letter));
    let loopback = ["localhost", "*.localhost", "127.0.0.1"].map(|name| format!("http://{name}:* https://{name}:*"));
    let framers = loopback.into_iter().chain(admitted.filter(spellable)).collect::<Vec<_>>().join(" ");
    format!(
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; media-src blob: mediastream:; \
         connect-src * ws: wss: data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'self' {framers}"
    )
}

pub async fn file(State(app): State<App>, method: Method, uri: Uri, headers: HeaderMap) -> Response {
    let name = uri.path().trim_start_matches('/');
    if name.is_empty() {
        return Redirect::temporary("/aiti/cockpit.html").into_response();
    }
    let wanted = matches!(method, Method::GET | Method::HEAD) && !name.contains("..");
    let Some(contents) = wanted.then(|| assets::get(&format!("public/{name}"))).flatten() else {
        return (StatusCode::NOT_FOUND, "The bridge has no such path. docs/http-api.md lists its routes.")
            .into_response();
    };
    let mut own = vec![("content-type", content_type(name)), ("cache-control", "no-cache".into())];
    if name.ends_with(".html") {
        let isolation = ("cross-origin-embedder-policy", "require-corp".into());
        own.extend([("content-security-policy", policy(&app)), isolation, ("referrer-policy", "no-referrer".into())]);
    } else {
        let tag = format!(
            "\"{:x}\"",
            std::hash::BuildHasher::hash_one(
                &std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::new(),
                &contents
            )
        );
        if header(&headers, "if-none-match") == Some(&tag) {
            return (StatusCode::NOT_MODIFIED, LOADABLE, AppendHeaders(own)).into_response();
        }
        own.push(("etag", tag));
    }
    (LOADABLE, AppendHeaders(own), Response::new(axum::body::Body::from(contents))).into_response()
}

pub fn content_type(name: &str) -> String {
    let guessed = mime_guess::from_path(name).first_or_octet_stream();
    if guessed.type_() == "text" { format!("{guessed}; charset=utf-8") } else { guessed.to_string() }
}
