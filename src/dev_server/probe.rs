//! Asks a server for its first page, to tell an app's pages from its API.

use std::time::Duration;

use reqwest::{Response, header};
use url::Url;

use crate::proxy::relay;

/// Enough for a dev server to compile the page.
const ANSWER_TIME: Duration = Duration::from_secs(20);
const READ_BYTES: usize = 64 << 10;
const DEV_CLIENTS: [&str; 4] = ["/@vite/client", "/_next/", "/_nuxt/", "webpack"];

/// How sure it is that a server has the app's pages, least first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// It speaks HTTP, and gave no page.
    Api,
    /// It gave a redirect or an error page, as an app with no page at `/` does.
    Doubtful,
    Page,
    /// It was announced as dev servers do, and has not answered yet.
    Announced,
    DevServer,
}

/// `None` if it does not speak HTTP, or not yet. The address is given back with the scheme that it speaks.
pub(super) async fn probe(mut url: Url, is_announced: bool) -> Option<(Url, Rank)> {
    for scheme in [url.scheme().to_owned(), "https".to_owned()] {
        url.set_scheme(&scheme).ok()?;
        let client = relay::client(&url).tls_danger_accept_invalid_certs(true).timeout(ANSWER_TIME).build().ok()?;
        match client.get(url.clone()).header(header::ACCEPT, "text/html,*/*").send().await {
            Ok(response) => return Some((url, rank(response, is_announced).await)),
            Err(error) if error.is_timeout() => {
                return Some((url, if is_announced { Rank::Announced } else { Rank::Api }));
            }
            Err(error) if error.is_connect() => break,
            Err(_) => {}
        }
    }
    None
}

async fn rank(mut response: Response, is_announced: bool) -> Rank {
    let status = response.status();
    let kind = response.headers().get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).map(str::to_owned);
    let mut start = Vec::new();
    while kind.as_ref().is_none_or(|kind| kind.contains("html"))
        && start.len() < READ_BYTES
        && let Ok(Some(chunk)) = response.chunk().await
    {
        start.extend(chunk);
    }
    let start = String::from_utf8_lossy(&start);
    // Express calls any text HTML, and so is its answer to a path without a route.
    let is_page = start.contains('<') && !start.contains("<pre>Cannot GET ");
    match (is_page || status.is_redirection(), is_announced) {
        (true, true) => Rank::DevServer,
        // Vite answers so when the app has no `index.html`.
        (false, true) if kind.is_none() => Rank::Doubtful,
        (false, _) => Rank::Api,
        _ if DEV_CLIENTS.iter().any(|client| start.contains(client)) => Rank::DevServer,
        _ if status.is_success() => Rank::Page,
        _ => Rank::Doubtful,
    }
}
