//! Which `Host` the dev server is given. Its own passes every check of Host and Origin, so that is the rule. But an app
//! that builds addresses from Host is given the browser's, if it accepts that, and then builds them right.
//!
//! The choice is made before a visitor's first request and never changes, since apps tie sessions and signatures to Host.

use std::{collections::HashMap, sync::Arc, time::Duration};

use axum::http::{StatusCode, header};
use parking_lot::Mutex;
use tokio::{sync::OnceCell, time::timeout};
use url::{Position, Url};

use super::{Upstream, visit::Visit};

/// A dev server may first have to build the page.
const ANSWER_TIME: Duration = Duration::from_secs(5);
/// The page may be a stream that never ends.
const READING_TIME: Duration = Duration::from_millis(500);
const READ_BYTES: usize = 1 << 20;
const REDIRECTS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Host {
    Servers,
    Browsers,
}

/// By the origin at which the proxy is visited.
#[derive(Default)]
pub struct HostChoices(Mutex<HashMap<String, Arc<OnceCell<Host>>>>);

impl HostChoices {
    pub async fn host_for(&self, upstream: &Upstream, visit: &Visit) -> Host {
        // Under another name, a virtual host is another site. Under another scheme, its addresses would be wrong.
        let same_site = upstream.url.domain().is_none_or(|name| name == "localhost" || visit.is_under(name));
        if !same_site || upstream.url.scheme() != visit.url().scheme() {
            return Host::Servers;
        }
        let choice = self.0.lock().entry(visit.origin()).or_default().clone();
        choice.get_or_try_init(|| choose(upstream, visit)).await.copied().unwrap_or(Host::Servers)
    }
}

/// The choice is left for the next request.
struct NotListening;

async fn choose(upstream: &Upstream, visit: &Visit) -> Result<Host, NotListening> {
    let builds_from_host =
        front_page_names(upstream, &upstream.url_for(visit)).await? && front_page_names(upstream, visit.url()).await?;
    Ok(if builds_from_host { Host::Browsers } else { Host::Servers })
}

/// Whether the server gives its front page to a request for `site`, and names that site in it. The request has no
/// cookies, and is never for the visitor's own address, which may work only once.
async fn front_page_names(upstream: &Upstream, site: &Url) -> Result<bool, NotListening> {
    let mut page = site.join("/").expect("a web address");
    for _ in 0..=REDIRECTS {
        let request = upstream
            .http
            .get(format!("{}{}", upstream.origin(), &page[Position::BeforePath..]))
            .header(header::HOST, site.authority())
            .header(header::ORIGIN, crate::net::origin(site))
            .header(header::ACCEPT, "text/html");
        let response = match timeout(ANSWER_TIME, request.send()).await {
            Ok(Ok(response)) => response,
            Ok(Err(error)) if error.is_connect() => return Err(NotListening),
            _ => break,
        };
        let Some(location) = response.headers().get(header::LOCATION).and_then(|value| value.to_str().ok()) else {
            return Ok(response.status() == StatusCode::OK && first_part(response).await.contains(site.authority()));
        };
        match page.join(location) {
            Ok(next) if next.origin() != site.origin() => break,
            Ok(_) if location.contains(site.authority()) => return Ok(true),
            Ok(next) => page = next,
            Err(_) => break,
        }
    }
    Ok(false)
}

async fn first_part(mut response: reqwest::Response) -> String {
    let mut bytes = Vec::new();
    let read = async {
        while bytes.len() < READ_BYTES
            && let Ok(Some(chunk)) = response.chunk().await
        {
            bytes.extend(chunk);
        }
    };
    let _ = timeout(READING_TIME, read).await;
    String::from_utf8_lossy(&bytes).into_owned()
}
