//! A copy of a tab: read once, held in memory, and put into any number of new tabs before their first page loads.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::future::join_all;
use serde_json::{Value, json};
use url::{Position, Url};

use super::{
    Browser, Viewport,
    cookies::{Attributes, Evidence},
    tab::Tab,
};
use crate::{
    assets,
    fault::{Fallible, Kind},
    hub::page::Page,
    net,
    protocol::{ReadTabRequest, Restored},
    text::clip,
};

const READ_TIME: Duration = Duration::from_secs(20);
/// Only a document of an origin can write that origin's storage. The bridge supplies this one, and no server sees it.
const BLANK_PATH: &str = "/__aiti/blank";
const BLANK_PAGE: &str = r#"<!doctype html><link rel="icon" href="data:,">"#;

/// It holds a sign-in, so it can be neither printed nor serialized.
pub struct TabCopy {
    /// The tab's address. It may hold a token.
    pub url: Url,
    pub viewport: Option<Viewport>,
    /// False if only the page's scripts could be asked for its cookies.
    pub has_http_only_cookies: bool,
    /// The parameters of `Network.setCookie` for each.
    cookies: Vec<Value>,
    storage: String,
}

/// What a tab got of a copy.
pub struct Copied {
    pub cookies: usize,
    pub stored: Restored,
}

/// A tab's part in being a copy.
#[derive(Default)]
pub(super) struct Filling {
    wants_blank_page: AtomicBool,
    copied: OnceLock<Copied>,
}

impl Browser {
    /// Reads a tab of the human's or of this browser, and changes nothing in it. Whether an agent may have the copy is
    /// for the caller to ask, with `Hub::check_may_copy`.
    pub async fn copy_of(&self, page: &Page) -> Fallible<Arc<TabCopy>> {
        let own_tab = self.tab(&page.id);
        let origin = net::web_url(&page.origin()).map_err(|cause| Kind::Invalid.because(cause))?;
        // Without a project there is no proxy or plugin, and the requests would reach the app.
        let is_served = own_tab.is_none() && self.hub.served_project(page).is_some();
        let ticket = is_served.then(|| self.cookie_tickets.issue(origin.clone()));
        let request = ReadTabRequest { ticket: ticket.as_ref().map(|ticket| ticket.text.clone()) };
        let state = page.call(request, READ_TIME).await?;
        let mut reported = ticket.map(|ticket| ticket.redeem()).unwrap_or_default();
        // Without the root's, every other folder's cookies would seem to be that folder's own.
        if !reported.sent.contains_key("") {
            reported = Default::default();
        }

        let url = Url::parse(&state.url).ok().filter(|url| url.origin() == origin.origin()).ok_or_else(|| {
            Kind::Conflict.because(format!(
                "Page {} has left {}, so it was not copied. Try again.",
                page.id,
                page.origin()
            ))
        })?;
        let url = reported.local_origin.as_ref().and_then(|origin| at_origin(&url, origin)).unwrap_or(url);
        let cookies = match &own_tab {
            Some(tab) => {
                tab.send("Network.getAllCookies", json!({})).await?["cookies"].as_array().cloned().unwrap_or_default()
            }
            None => {
                reported.attributes.extend(state.cookie_attributes.iter().map(|line| Attributes::from_page(line)));
                Evidence { url: &url, visible: &state.cookies, sent: &reported.sent, attributes: &reported.attributes }
                    .cookies()
            }
        };
        Ok(Arc::new(TabCopy {
            url,
            viewport: own_tab.as_ref().and_then(|tab| tab.settings().viewport).or(Viewport::of(&page.facts().device)),
            has_http_only_cookies: own_tab.is_some() || !reported.sent.is_empty(),
            cookies,
            storage: state.storage,
        }))
    }
}

/// The same path, query and fragment at another origin.
pub fn at_origin(url: &Url, origin: &Url) -> Option<Url> {
    Url::parse(&format!("{}{}", net::origin(origin), &url[Position::BeforePath..])).ok()
}

impl Tab {
    /// `None` unless the tab was opened as a copy.
    pub fn copied(&self) -> Option<&Copied> {
        self.filling.copied.get()
    }

    /// Call before the tab is prepared, so that neither the launcher nor the hub learns of the blank page.
    pub(super) async fn fill(&self, copy: &TabCopy) -> Fallible<()> {
        let origin = net::origin(&copy.url);
        self.filling.wants_blank_page.store(true, Ordering::SeqCst);
        self.send("Runtime.runIfWaitingForDebugger", json!({})).await?;
        self.send("Page.navigate", json!({ "url": format!("{origin}{BLANK_PATH}") })).await?;
        let script = assets::get("browser/aiti-restore.js").expect("web/browser/build.mjs makes this file");
        let (script, storage) = (String::from_utf8_lossy(&script), json!(copy.storage));
        let expression = format!("(()=>{{{script}\nreturn part.restore({},{storage})}})()", json!(origin));
        let mut evaluated = self
            .send("Runtime.evaluate", json!({ "expression": expression, "awaitPromise": true, "returnByValue": true }))
            .await?;
        // An exception's words may quote what is stored, so they are not passed on.
        let mut stored: Restored = serde_json::from_value(evaluated["result"]["value"].take()).map_err(|_| {
            Kind::Unavailable.because(format!(
                "aiti's browser could not store the tab's data for {origin}. Try again, or open the address without `from`."
            ))
        })?;
        // One at a time, since the browser refuses a whole list for one cookie.
        let answers = join_all(copy.cookies.iter().map(|cookie| self.send("Network.setCookie", cookie.clone()))).await;
        let cookies = answers.iter().flatten().filter(|answer| answer["success"] != false).count();
        if cookies < answers.len() {
            stored.not_copied.insert(0, format!("cookies that the browser refused: {}", answers.len() - cookies));
        }
        stored.not_copied.truncate(20);
        stored.not_copied.iter_mut().for_each(|line| *line = clip(line, 200));
        let _ = self.filling.copied.set(Copied { cookies, stored });
        Ok(())
    }

    /// The parameters of `Fetch.fulfillRequest`, if the request is for the blank page.
    pub(super) fn take_blank_page(&self, request_id: &str) -> Option<Value> {
        self.filling.wants_blank_page.swap(false, Ordering::SeqCst).then(|| {
            json!({
                "requestId": request_id, "responseCode": 200, "body": BASE64_STANDARD.encode(BLANK_PAGE),
                "responseHeaders": [{ "name": "content-type", "value": "text/html" }],
            })
        })
    }

    /// Cookies ignore ports, so a copy holds the human's sign-ins to every app on its host.
    pub(super) fn would_sign_in_to_other_project(&self, url: &Url) -> bool {
        self.first().wanted.copy.is_some() && self.hub.is_of_other_project(&self.page, &net::origin(url))
    }
}
