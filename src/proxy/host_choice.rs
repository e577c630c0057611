//! Which `Host` the dev server is given. Its own passes every check of Host and Origin, so that is the rule. But an app
//! that builds addresses from Host is given the browser's, and then builds them right, until it refuses a request.
//!
//! Both are learnt from the visitor's own requests, by sending one again with the other Host. An app that never names
//! its address gets no request twice.

use std::{collections::HashMap, mem, time::Duration};

use axum::{
    body::{self, Body, HttpBody},
    extract::Request,
    http::{Method, StatusCode, header, request::Parts},
    response::Response,
};
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use tokio::time::timeout;

use super::{
    Upstream,
    document::{self, Purpose},
    notice,
    visit::Visit,
};

/// How often the other Host is tried in vain before the present one stays.
const TRIES: u8 = 3;
/// The most that is held of a request's or a response's body.
const HELD_BYTES: usize = 1 << 20;
const READING_TIME: Duration = Duration::from_millis(500);
/// A response of unknown length may be a stream, whose start must not wait for the rest.
const STREAM_READING_TIME: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Host {
    Servers,
    Browsers,
}

#[derive(Clone, Copy)]
struct Choice {
    host: Host,
    tries_left: u8,
}

/// By the origin at which the proxy is visited.
#[derive(Default)]
pub struct HostChoices(Mutex<HashMap<String, Choice>>);

/// One request on its way to the dev server.
pub struct Exchange<'a> {
    pub upstream: &'a Upstream,
    pub visit: &'a Visit,
    pub purpose: Purpose,
}

impl Exchange<'_> {
    pub async fn send(&self, request: Request) -> Response {
        let Choice { host, tries_left } = self.with_choice(|choice| *choice);
        let (head, body) = request.into_parts();
        let is_small = body.size_hint().upper().is_some_and(|length| length <= HELD_BYTES as u64);
        // A query may make a GET do something, or work only once.
        let is_plain_get = head.method == Method::GET && head.uri.query().is_none() && body.is_end_stream();
        match host {
            Host::Servers if tries_left > 0 && is_plain_get => self.send_watching_for_address(head).await,
            Host::Browsers if tries_left > 0 && is_small => self.send_watching_for_refusal(head, body).await,
            _ => self.send_with(host, head, body).await,
        }
    }

    /// Whether the document may import modules from the dev server, and has no import map: older browsers take only one.
    pub async fn needs_import_map(&self, document: &mut Response) -> bool {
        let Choice { host, tries_left } = self.with_choice(|choice| *choice);
        let may_name_server = host == Host::Servers && tries_left < TRIES;
        if !may_name_server || document.headers().contains_key(header::CONTENT_ENCODING) {
            return false;
        }
        let start = self.peek_at_source(document).await;
        !start.is_empty() && !start.contains("importmap")
    }

    async fn send_watching_for_address(&self, head: Parts) -> Response {
        let mut first = self.send_with(Host::Servers, head.clone(), Body::empty()).await;
        let (server, browser) = (self.upstream.url_for(self.visit), self.visit.url().authority());
        let first_text = self.peek_at_source(&mut first).await;
        if !first_text.contains(server.authority()) || !self.may_try_other_than(Host::Servers) {
            return first;
        }
        let mut second = self.send_with(Host::Browsers, head, Body::empty()).await;
        let second_text = self.peek_at_source(&mut second).await;
        if !second_text.contains(browser) {
            return first;
        }
        self.change(Host::Servers, Choice { host: Host::Browsers, tries_left: TRIES });
        // Nonces and tokens differ, but not in length. Any other difference may be something that is shown only once.
        if second_text.replace(browser, server.authority()).len() != first_text.len() {
            return first;
        }
        let cookies: Vec<_> =
            [&first, &second].iter().flat_map(|one| one.headers().get_all(header::SET_COOKIE)).cloned().collect();
        second.headers_mut().remove(header::SET_COOKIE);
        for cookie in cookies {
            second.headers_mut().append(header::SET_COOKIE, cookie);
        }
        second
    }

    async fn send_watching_for_refusal(&self, head: Parts, body: Body) -> Response {
        let Ok(body) = body::to_bytes(body, HELD_BYTES).await else {
            return notice::plain(StatusCode::BAD_REQUEST, "The request's body broke off.");
        };
        let is_refusal = |response: &Response| match response.status() {
            StatusCode::FORBIDDEN => true,
            // For a POST this may be a wrong password, which must not count twice.
            StatusCode::BAD_REQUEST | StatusCode::UNAUTHORIZED => head.method == Method::GET,
            _ => false,
        };
        let first = self.send_with(Host::Browsers, head.clone(), body.clone().into()).await;
        if !is_refusal(&first) || !self.may_try_other_than(Host::Browsers) {
            return first;
        }
        let second = self.send_with(Host::Servers, head.clone(), body.into()).await;
        if is_refusal(&second) {
            return first;
        }
        self.change(Host::Browsers, Choice { host: Host::Servers, tries_left: 0 });
        second
    }

    async fn send_with(&self, host: Host, head: Parts, body: Body) -> Response {
        let sent = self.upstream.send(Request::from_parts(head, body), self.visit, host).await;
        sent.unwrap_or_else(|error| notice::upstream_down(self.upstream, error, self.purpose != Purpose::Other))
    }

    /// The start of a document, a script or a style sheet; empty for all else. The response keeps its whole body.
    async fn peek_at_source(&self, response: &mut Response) -> String {
        let kind = document::text(response.headers(), "content-type");
        let is_document = document::is_html(response) && self.purpose != Purpose::Other;
        if response.status() != StatusCode::OK || !(is_document || kind.contains("script") || kind.contains("css")) {
            return String::new();
        }
        let has_length = response.headers().contains_key(header::CONTENT_LENGTH);
        let mut rest = mem::take(response.body_mut()).into_data_stream().fuse();
        let (mut start, mut failure) = (Vec::new(), None);
        let read = async {
            while start.len() < HELD_BYTES && failure.is_none() {
                match rest.next().await {
                    Some(Ok(chunk)) => start.extend_from_slice(&chunk),
                    Some(Err(error)) => failure = Some(Err(error)),
                    None => break,
                }
            }
        };
        let _ = timeout(if has_length { READING_TIME } else { STREAM_READING_TIME }, read).await;
        let text = String::from_utf8_lossy(&start).into_owned();
        *response.body_mut() =
            Body::from_stream(stream::iter([Ok(start.into())]).chain(stream::iter(failure)).chain(rest));
        text
    }

    /// Uses up a try, unless another request has changed the choice meanwhile.
    fn may_try_other_than(&self, sent: Host) -> bool {
        self.with_choice(|choice| {
            choice.host != sent || choice.tries_left.checked_sub(1).map(|left| choice.tries_left = left).is_some()
        })
    }

    fn change(&self, from: Host, to: Choice) {
        self.with_choice(|choice| *choice = if choice.host == from { to } else { *choice });
    }

    fn with_choice<T>(&self, work: impl FnOnce(&mut Choice) -> T) -> T {
        let Self { upstream, visit, .. } = self;
        let first_choice = || {
            if upstream.keep_host {
                return Choice { host: Host::Browsers, tries_left: 0 };
            }
            // Under another name, a virtual host is another site. Under another scheme, its addresses would be wrong.
            let same_site = upstream.url.domain().is_none_or(|name| name == "localhost" || visit.is_under(name));
            let may_change = same_site && upstream.url.scheme() == visit.url().scheme();
            Choice { host: Host::Servers, tries_left: if may_change { TRIES } else { 0 } }
        };
        work(upstream.host_choices.0.lock().entry(visit.origin()).or_insert_with(first_choice))
    }
}
