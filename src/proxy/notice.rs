//! What the proxy itself answers when it cannot or will not pass a request on.

use axum::{
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
};

use super::{Upstream, routes::OWN_PATH};

pub fn plain(status: StatusCode, text: impl Into<String>) -> Response {
    let headers = [(header::CACHE_CONTROL, "no-store"), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")];
    (status, headers, text.into() + "\n").into_response()
}

/// Reloads once the server accepts connections. It never probes the page's own URL, which may work only once.
pub fn upstream_down(upstream: &Upstream, error: reqwest::Error, as_page: bool) -> Response {
    let origin = upstream.origin();
    let cause = anyhow::Error::from(error).root_cause().to_string();
    let advice = if cause.contains("certificate") {
        "If you trust this server, run aiti proxy with --insecure."
    } else {
        "Start your dev server, or check the address given to aiti proxy: its port, and http or https."
    };
    if !as_page {
        return plain(StatusCode::BAD_GATEWAY, format!("aiti proxy: {origin} is not answering ({cause}). {advice}"));
    }
    let page = include_str!("down.html")
        .replace("{probe}", &format!("{OWN_PATH}upstream"))
        .replace("{advice}", advice)
        .replace("{origin}", &escape(&origin))
        .replace("{cause}", &escape(&cause));
    (StatusCode::BAD_GATEWAY, [(header::CACHE_CONTROL, "no-store"), (header::RETRY_AFTER, "1")], Html(page))
        .into_response()
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
