//! Tells documents from all other traffic, and gives them the launcher.

use std::mem;

use axum::{
    body::Body,
    http::{HeaderMap, HeaderValue, header},
    response::Response,
};

use super::{
    addresses::Addresses,
    csp::{self, Needs},
    inject::inject,
    unpack::{self, Chunks},
    upstream::edit,
};

/// A response with this header has the launcher, so a service worker need not ask for it.
pub const LAUNCHER_MARK: &str = "x-aiti-launcher";

/// Set by libraries that fetch HTML to merge it into the page.
const FETCH_MARKS: [&str; 4] = ["x-requested-with", "hx-request", "turbo-frame", "x-turbo-request-id"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Navigation,
    Other,
    /// Not a browser: the response counts as a document if it starts like one.
    Unknown,
}

pub fn purpose(request: &HeaderMap) -> Purpose {
    // Plain HTTP off loopback has no `Sec-Fetch-*`, and a service worker's pass-through has the destination "empty".
    // Browsers send `Upgrade-Insecure-Requests` with every navigation, in both cases too.
    let destination = text(request, "sec-fetch-dest");
    if matches!(destination.as_str(), "document" | "iframe" | "frame")
        || (request.contains_key(header::UPGRADE_INSECURE_REQUESTS) && matches!(destination.as_str(), "" | "empty"))
    {
        return Purpose::Navigation;
    }
    let accept = text(request, "accept");
    let marked = FETCH_MARKS.iter().any(|mark| request.contains_key(*mark)) || request.contains_key(header::UPGRADE);
    let from_browser = text(request, "user-agent").starts_with("mozilla/");
    match (marked || !destination.is_empty(), from_browser) {
        (false, _) if accept.starts_with("text/html,application/xhtml+xml") => Purpose::Navigation,
        (false, false) => Purpose::Unknown,
        _ => Purpose::Other,
    }
}

/// Asks for the whole file, plain: a copy in the browser's cache may lack the launcher, or name another bridge.
pub fn ask_for_fresh_copy(request: &mut HeaderMap) {
    request.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
    request.remove(header::IF_NONE_MATCH);
    request.remove(header::IF_MODIFIED_SINCE);
}

pub fn is_html(response: &Response) -> bool {
    let kind = text(response.headers(), "content-type");
    matches!(kind.split(';').next().unwrap_or_default().trim(), "text/html" | "application/xhtml+xml")
        && !text(response.headers(), "content-disposition").starts_with("attachment")
        && !matches!(response.status().as_u16(), 100..200 | 204..=206 | 301..=308)
}

/// Keeps the browser's cache from giving a navigation what a script fetched, and the reverse.
pub fn vary_by_purpose(response: &mut Response) {
    response.headers_mut().append(header::VARY, HeaderValue::from_static("Upgrade-Insecure-Requests"));
}

/// Where a server says nothing of caching, a browser guesses from the file's age, and a reload would miss an edit.
pub fn revalidate_code(response: &mut Response) {
    let headers = response.headers_mut();
    let kind = text(headers, "content-type");
    if (kind.contains("javascript") || kind.starts_with("text/css")) && !headers.contains_key(header::EXPIRES) {
        headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-cache"));
    }
}

/// A document that cannot be unpacked is left as it is, without the mark.
pub fn add_launcher(response: &mut Response, needs: Needs, addresses: Addresses, purpose: Purpose) {
    let Some(html) = take_plain_body(response) else { return };
    let headers = response.headers_mut();
    headers.insert(LAUNCHER_MARK, HeaderValue::from_static("added"));
    for name in [header::CONTENT_SECURITY_POLICY, header::CONTENT_SECURITY_POLICY_REPORT_ONLY] {
        edit(headers, name, |policies| Some(csp::widen_header(policies, &needs)));
    }
    *response.body_mut() = Body::from_stream(inject(html, needs, addresses, purpose == Purpose::Unknown));
}

/// Takes out a body that is about to change, and the headers that describe it. `None` if it cannot be unpacked.
pub fn take_plain_body(response: &mut Response) -> Option<Chunks> {
    let headers = response.headers_mut();
    let codings = unpack::codings(&text(headers, "content-encoding"))?;
    for stale in ["content-length", "content-encoding", "etag", "last-modified", "expires", "accept-ranges"] {
        headers.remove(stale);
    }
    if !text(headers, "cache-control").contains("no-store") {
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    }
    let content_type = text(headers, "content-type");
    Some(unpack::unpack(mem::take(response.body_mut()), codings, content_type))
}

/// A header's value in lower case; empty if there is none.
pub fn text(headers: &HeaderMap, name: &str) -> String {
    headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).to_ascii_lowercase()).unwrap_or_default()
}
