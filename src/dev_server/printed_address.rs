//! The addresses on this machine that a dev server's lines name.

use std::{collections::HashMap, sync::LazyLock};

use parking_lot::Mutex;
use regex::bytes::{Regex, RegexBuilder};
use tokio::sync::Notify;
use url::Url;

use crate::{net::is_loopback, proxy::Upstream};

const MOST_PORTS: usize = 100;

/// The first group is the label by which Vite, Next.js, Astro, Nuxt and Angular announce their pages.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let source = r#"(\bLocal:? +)?(https?://(?:[\w.-]+|\[[\da-f:]+\]):\d{2,5}(?:/[\w./~%@-]*)?)"#;
    RegexBuilder::new(source).unicode(false).build().expect("the pattern is valid")
});

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Printed {
    pub url: Url,
    pub is_announced: bool,
}

#[derive(Default)]
pub struct PrintedAddresses {
    by_port: Mutex<HashMap<u16, Printed>>,
    pub(super) added: Notify,
}

fn addresses_in(line: &str) -> impl Iterator<Item = Printed> {
    ADDRESS.captures_iter(line.as_bytes()).filter_map(|found| {
        let mut url = Upstream::parse_url(str::from_utf8(&found[2]).ok()?).ok().filter(is_loopback)?;
        // An announced path is the app's base. Any other may be one endpoint.
        let is_announced = found.get(1).is_some();
        if !is_announced {
            url.set_path("/");
        }
        Some(Printed { url, is_announced })
    })
}

impl PrintedAddresses {
    pub fn read(&self, line: &str) {
        if !line.contains("://") {
            return;
        }
        for printed in addresses_in(line) {
            let (mut known, Some(port)) = (self.by_port.lock(), printed.url.port_or_known_default()) else { continue };
            if printed.is_announced || (known.len() < MOST_PORTS && !known.contains_key(&port)) {
                known.insert(port, printed);
                self.added.notify_one();
            }
        }
    }

    pub(super) fn all(&self) -> HashMap<u16, Printed> {
        self.by_port.lock().clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_addresses_on_this_machine_count() {
        for (line, expected) in [
            ("  ➜  Local:   http://localhost:5173/shop/", Some(("http://localhost:5173/shop/", true))),
            ("┃ Local    https://app.localhost:4321/", Some(("https://app.localhost:4321/", true))),
            ("Starting development server at http://127.0.0.1:8000/", Some(("http://127.0.0.1:8000/", false))),
            ("Serving HTTP on :: port 8000 (http://[::]:8000/) ...", Some(("http://localhost:8000/", false))),
            ("GraphQL at http://0.0.0.0:4000/graphql.", Some(("http://localhost:4000/", false))),
            ("Network: http://192.0.2.7:5173/", None),
            ("See https://example.test:8443/docs", None),
            ("http://localhost:99999", None),
        ] {
            let found = addresses_in(line).next();
            assert_eq!(found.as_ref().map(|found| (found.url.as_str(), found.is_announced)), expected, "{line}");
        }
    }
}
