//! Where a tab went that did not come back, and why no launcher is there.

use std::{sync::Arc, time::Duration};

use tokio::time::Instant;

use super::{
    Hub,
    page::{Page, RELOAD_TIME, SocketState},
};
use crate::{
    net,
    protocol::{DeadEnd, DeadEndCause},
    text::{clip, quoted},
};

/// A navigation may end in a download or be cancelled, so one that began longer ago than this before the tab left
/// does not explain why it left.
const NAVIGATION_TIME: Duration = Duration::from_secs(5);
/// The proxy reports a response as it passes it on, and the tab leaves when it arrives. For a page that named no such
/// address, only that nearness in time ties the two together.
const RESPONSE_TIME: Duration = Duration::from_secs(2);

/// What was heard, and when, about the end of a page's present document.
#[derive(Default)]
pub(super) struct Departure {
    /// From the page: the address for which it set out.
    heading: Option<(Instant, String)>,
    /// From the proxy, which cannot tell which of an origin's tabs asked.
    dead_end: Option<(Instant, Arc<DeadEnd>)>,
}

impl Departure {
    fn heads_for(&self, address: &str) -> bool {
        self.heading.as_ref().is_some_and(|(_, url)| url.split(['?', '#']).next() == Some(address))
    }
}

impl Hub {
    pub fn note_dead_end(&self, dead_end: DeadEnd) {
        let dead_end = Arc::new(dead_end);
        let Ok(origin) = net::web_url(&dead_end.asked).map(|url| net::origin(&url)) else { return };
        let mut pages = self.pages.all();
        pages.retain(|page| page.origin() == origin && !page.is_own() && page.may_return());
        // After a redirect or an address that the human typed, no page has named it, and any may be the one.
        let is_named = pages.iter().any(|page| page.state.lock().departure.heads_for(&dead_end.asked));
        for page in pages {
            let is_live = page.live();
            let departure = &mut page.state.lock().departure;
            let may_have_asked =
                if is_named { departure.heads_for(&dead_end.asked) } else { is_live || departure.dead_end.is_none() };
            if may_have_asked {
                departure.dead_end = Some((Instant::now(), dead_end.clone()));
            }
        }
    }
}

impl Page {
    pub(super) fn note_heading(&self, url: &str) {
        self.state.lock().departure = Departure { heading: Some((Instant::now(), clip(url, 500))), dead_end: None };
    }

    /// Continues the words "Page ID". `None` if nothing tells the page's leaving from the closing of its tab.
    pub(super) fn whereabouts(&self) -> Option<String> {
        if self.is_own() {
            return None;
        }
        let SocketState::Down(left) = *self.socket.borrow() else { return None };
        let departure = &self.state.lock().departure;
        let near = |heard: Instant, within| heard.max(left) - heard.min(left) < within;
        let dead_end = departure.dead_end.as_ref().filter(|(heard, dead_end)| {
            near(*heard, if departure.heads_for(&dead_end.asked) { RELOAD_TIME } else { RESPONSE_TIME })
        });
        let is_elsewhere = |url: &str| net::web_url(url).is_ok_and(|url| net::origin(&url) != self.origin());
        Some(match (&departure.heading, dead_end) {
            (Some((begun, url)), _) if near(*begun, NAVIGATION_TIME) && is_elsewhere(url) => {
                format!("went to {}, {OTHER_ORIGIN}", quoted(url))
            }
            (Some(_), Some((_, dead_end))) => format!("went to {}", explained(dead_end)),
            (None, Some((_, dead_end))) => format!("was closed, or went to {}", explained(dead_end)),
            (Some((begun, url)), None) if near(*begun, NAVIGATION_TIME) => format!(
                "went to {}, where aiti's launcher has not started: that address is not HTML, redirects to another \
                 origin, does not load, or lacks the launcher, as a page from a service worker's cache may",
                quoted(url)
            ),
            (_, None) => return None,
        })
    }
}

const OTHER_ORIGIN: &str = "which is on another origin; if aiti runs there too, bridge_status lists it as a new page";

fn explained(DeadEnd { url, cause, .. }: &DeadEnd) -> String {
    let name = |text: &str| quoted(&clip(text, 100));
    let why = match cause {
        DeadEndCause::NotHtml { status, content_type } => format!(
            "which answered {status} with {}, and only HTML can hold aiti's launcher; to read such an address, \
             fetch it with page_exec Runtime.evaluate",
            if content_type.is_empty() { "no content type".into() } else { name(content_type) }
        ),
        DeadEndCause::Redirect => format!("by a redirect, {OTHER_ORIGIN}"),
        DeadEndCause::Packed { coding } => {
            format!("whose HTML is compressed as {}, so that the proxy cannot add aiti's launcher", name(coding))
        }
    };
    format!("{}, {why}", quoted(&clip(url, 500)))
}
