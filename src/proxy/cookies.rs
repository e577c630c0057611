//! Gives the bridge the cookies of a tab that it is copying, HttpOnly ones too. The proxy itself keeps no value.
//! `integrations/vite/cookies.js` does the same in a Vite server.

use axum::{
    Json,
    extract::Request,
    http::{HeaderMap, Method, StatusCode, header},
    response::{IntoResponse, Response},
};
use parking_lot::Mutex;
use serde_json::json;

use super::{Proxy, document::text, notice, visit::Visit};
use crate::protocol::{COOKIE_PATH, CookieReport};

const KEPT_LINES: usize = 200;

/// The server's latest `Set-Cookie` lines, without what changes from one to the next. A request does not tell a
/// cookie's attributes.
#[derive(Default)]
pub struct CookieAttributes(Mutex<Vec<String>>);

impl CookieAttributes {
    pub(super) fn note(&self, request_path: &str, response: &HeaderMap) {
        for line in response.get_all(header::SET_COOKIE) {
            let line = without_value(&String::from_utf8_lossy(line.as_bytes()), request_path);
            let mut kept = self.0.lock();
            kept.retain(|other| *other != line);
            kept.push(line);
            if kept.len() > KEPT_LINES {
                kept.remove(0);
            }
        }
    }
}

fn without_value(line: &str, request_path: &str) -> String {
    let mut parts = line.split(';').map(str::trim);
    let (name, _) = parts.next().and_then(|pair| pair.split_once('=')).unwrap_or_default();
    let folder = request_path.rsplit_once('/').map(|(folder, _)| folder).filter(|folder| !folder.is_empty());
    let is_kept = |part: &&str| {
        let part = part.replace(' ', "").to_ascii_lowercase();
        ["path=/", "domain=", "samesite=", "secure", "httponly"].iter().any(|start| part.starts_with(start))
    };
    // Of two paths the last counts, so the default comes first.
    let start = format!("{name}; Path={}", folder.unwrap_or("/"));
    parts.filter(is_kept).fold(start, |line, part| format!("{line}; {part}"))
}

/// `None` unless the request is the launcher's for this purpose.
pub(super) fn report_of(proxy: &Proxy, visit: &Visit, request: &Request) -> Option<CookieReport> {
    let folder = request.uri().path().strip_suffix(COOKIE_PATH).filter(|_| request.method() == Method::POST)?;
    let lines = request.headers().get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    // The LAN's door and a forwarded port lead here only from the visitor's side.
    let name = if visit.is_loopback() { visit.name() } else { "localhost" };
    let is_elsewhere = !visit.fronted && (visit.port() != proxy.port || (visit.is_address() && !visit.is_loopback()));
    Some(CookieReport {
        ticket: text(request.headers(), "x-aiti-ticket"),
        host: visit.url().authority().into(),
        folder: folder.into(),
        cookies: lines.collect::<Vec<_>>().join("; "),
        attributes: proxy.cookie_attributes.0.lock().clone(),
        local_origin: is_elsewhere.then(|| format!("http://{name}:{}", proxy.port)),
    })
}

pub(super) async fn send(proxy: &Proxy, report: CookieReport) -> Response {
    match proxy.bridge.as_owner("/bridge/browser/cookies", json!(report)).await {
        Ok(folders) => Json(folders).into_response(),
        Err(_) => notice::plain(StatusCode::FORBIDDEN, "The aiti bridge is copying no tab with this ticket."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_keeps_no_value_and_has_a_path() {
        for (line, path, kept) in [
            ("id=a=b; Max-Age=5; HttpOnly; path=/api", "/login", "id; Path=/; HttpOnly; path=/api"),
            ("id=1; Path=relative; SameSite=Lax", "/auth/login", "id; Path=/auth; SameSite=Lax"),
            ("only-a-value", "/", "; Path=/"),
        ] {
            assert_eq!(without_value(line, path), kept);
        }
    }
}
