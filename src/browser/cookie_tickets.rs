//! The way of HttpOnly cookies from a proxy or plugin to the bridge. The page gets a ticket and sends requests with
//! it; whoever serves them reports their cookies under that ticket, and the page sees none.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use parking_lot::Mutex;
use url::Url;

use super::cookies::Attributes;
use crate::{
    fault::{Fallible, Kind},
    net,
    protocol::{CookieFolders, CookieReport},
    secret::{self, digest},
};

/// The page asks under fewer.
const FOLDERS: usize = 100;
const HEADER_BYTES: usize = 256 << 10;

#[derive(Default)]
pub struct Reported {
    /// The Cookie header, by folder.
    pub sent: BTreeMap<String, String>,
    pub attributes: Vec<Attributes>,
    pub local_origin: Option<Url>,
}

/// Each open ticket's tab, by its address, and what has been reported. The key is a digest, so that a lookup's timing
/// gives nothing away.
#[derive(Default)]
pub struct CookieTickets(Mutex<HashMap<String, (Url, Reported)>>);

/// It is void once dropped.
pub struct Ticket<'a> {
    all: &'a CookieTickets,
    pub text: String,
}

impl CookieTickets {
    pub(super) fn issue(&self, origin: Url) -> Ticket<'_> {
        let text = secret::token();
        self.0.lock().insert(digest(&[&text]), (origin, Reported::default()));
        Ticket { all: self, text }
    }

    pub fn receive(&self, report: CookieReport) -> Fallible<CookieFolders> {
        let mut open = self.0.lock();
        // A page could take its ticket to another app, whose cookies would then go to the page's own server.
        let is_host = |origin: &Url| {
            net::web_url(&format!("{}://{}", origin.scheme(), report.host))
                .is_ok_and(|url| url.origin() == origin.origin())
        };
        let Some((_, reported)) = open.get_mut(&digest(&[&report.ticket])).filter(|(origin, _)| is_host(origin)) else {
            return Err(Kind::Forbidden.because("No tab of this host is being copied with this ticket."));
        };
        if reported.sent.len() >= FOLDERS || report.folder.len() + report.cookies.len() > HEADER_BYTES {
            return Err(Kind::TooLarge.because("This copy takes no more cookies."));
        }
        reported.sent.insert(report.folder, report.cookies);
        reported.attributes = report.attributes.iter().map(|line| Attributes::parse(line)).collect();
        reported.local_origin = report.local_origin.and_then(|text| net::web_url(&text).ok()).filter(net::is_loopback);
        let folders: BTreeSet<_> = reported.attributes.iter().map(|known| known.folder().to_owned()).collect();
        Ok(CookieFolders { folders: folders.into_iter().collect() })
    }
}

impl Ticket<'_> {
    pub fn redeem(self) -> Reported {
        self.all.0.lock().remove(&digest(&[&self.text])).map(|(_, reported)| reported).unwrap_or_default()
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.all.0.lock().remove(&digest(&[&self.text]));
    }
}
