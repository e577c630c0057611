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
    let connected = !error.is_connect();
    let cause = anyhow::Error::from(error).root_cause().to_string();
    let with_scheme = |scheme| format!("`aiti proxy {scheme}://{}`", upstream.url.authority());
    let advice = match upstream.url.scheme() {
        _ if cause.contains("certificate") => "If you trust this server, run aiti proxy with --insecure.".into(),
        "https" if cause.contains("corrupt message") => {
            format!("It does not speak HTTPS. Run {}.", with_scheme("http"))
        }
        "http" if connected => format!("It accepts connections. If it speaks HTTPS, run {}.", with_scheme("https")),
        _ => "If your dev server has crashed, its output says why. Otherwise start it, or check its port.".into(),
    };
    if !as_page {
        return plain(StatusCode::BAD_GATEWAY, format!("aiti proxy: {origin} is not answering ({cause}). {advice}"));
    }
    let page = include_str!("down.html")
        .replace("{probe}", &format!("{OWN_PATH}upstream"))
        .replace("{advice}", &escape(&advice))
        .replace("{origin}", &escape(&origin))
        .replace("{cause}", &escape(&cause));
    (StatusCode::BAD_GATEWAY, [(header::CACHE_CONTROL, "no-store"), (header::RETRY_AFTER, "1")], Html(page))
        .into_response()
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
