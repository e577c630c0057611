//! Turns an address of the dev server's into the same one at the proxy. `web/proxy/addresses.ts` does so in the page.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use url::{Position, Url};

use super::{Upstream, visit::Visit};

const THIS_MACHINE: [&str; 4] = ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"];

pub struct Addresses {
    /// Each name of the dev server, as `name:port`.
    pub server_hosts: Vec<String>,
    /// Whether the document gets [`Self::import_map`].
    pub maps_imports: bool,
    server: Url,
    proxy_origin: String,
}

impl Addresses {
    pub fn new(upstream: &Upstream, visit: &Visit) -> Self {
        let server = upstream.url_for(visit);
        let mut names: BTreeSet<_> = server.host_str().into_iter().chain(upstream.url.host_str()).collect();
        if THIS_MACHINE.iter().any(|name| names.contains(name)) {
            names.extend(THIS_MACHINE);
        }
        let mut server_hosts: Vec<_> = names.iter().map(|name| format!("{name}:{}", upstream.port())).collect();
        // An HTTPS server that was given the proxy's Host puts its own scheme before it.
        server_hosts.push(format!("{}:{}", visit.name(), visit.port()));
        Self { server_hosts, maps_imports: false, proxy_origin: visit.origin(), server }
    }

    /// `None` unless the address is absolute, and the dev server's.
    pub fn at_proxy(&self, address: &str) -> Option<String> {
        let url = if address.starts_with("//") { self.server.join(address) } else { Url::parse(address) }.ok()?;
        let host = format!("{}:{}", url.host_str()?, url.port_or_known_default()?);
        self.server_hosts.contains(&host).then(|| format!("{}{}", self.proxy_origin, &url[Position::BeforePath..]))
    }

    /// The same for the value of a `Refresh` header or meta tag.
    pub fn refresh_at_proxy(&self, refresh: &str) -> Option<String> {
        let (delay, address) = refresh.split_once('=')?;
        Some(format!("{delay}={}", self.at_proxy(address.trim_matches([' ', '\'', '"']))?))
    }

    /// No script can wrap `import`, but an import map redirects it.
    pub fn import_map(&self) -> String {
        let mut imports = BTreeMap::new();
        for host in &self.server_hosts {
            imports.insert(format!("{}://{host}/", self.server.scheme()), format!("{}/", self.proxy_origin));
        }
        json!({ "imports": imports }).to_string()
    }
}
