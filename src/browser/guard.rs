//! Where this browser may go. Its input is trusted, so it must never reach what takes trusted input for the human's.

use std::{fmt, sync::Arc};

use serde_json::Value;
use url::Url;

use crate::{hub::Hub, net, protocol::Capability};

/// Where the bridge answers. Without a server there is no such place.
#[derive(Default)]
pub struct BridgeAddresses {
    /// Under any host name, since any name may lead to this machine.
    pub port: Option<u16>,
    pub public_url: Option<Url>,
}

impl BridgeAddresses {
    pub(super) fn holds(&self, url: &Url) -> bool {
        (self.port.is_some() && url.port_or_known_default() == self.port)
            || url.host_str().is_some_and(|host| host.trim_end_matches('.') == net::BRIDGE_NAME)
            || self.public_url.as_ref().is_some_and(|public| public.origin() == url.origin())
    }

    /// Keeps away what no request's interception sees, such as a WebSocket.
    pub(super) fn resolver_rules(&self) -> String {
        let public =
            self.public_url.as_ref().and_then(|url| Some(format!("{}:{}", url.host()?, url.port_or_known_default()?)));
        let hosts = [Some(net::BRIDGE_NAME.into()), self.port.map(|port| format!("*:{port}")), public];
        hosts.into_iter().flatten().map(|host| format!("MAP {host} ~NOTFOUND")).collect::<Vec<_>>().join(",")
    }
}

/// Something that the browser did not do. Its words hold nothing of a page's but an origin.
#[derive(Debug, Clone, PartialEq)]
pub enum Refusal {
    NotWeb,
    Bridge,
    /// The origin that lacks the human's grant.
    Ungranted(String),
    /// A copy was to load the app of another project.
    OtherProject,
    TooManyTabs,
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotWeb => write!(out, "aiti's browser refused an address that is not http or https."),
            Self::Bridge => {
                write!(out, "aiti's browser refused to load the bridge's own address, which is the human's.")
            }
            Self::Ungranted(origin) => write!(
                out,
                "aiti's browser did not go to {origin}, which needs the human's grant. Ask for it with page_exec \
                 Page.requestOrigin and that `origin`, then repeat the step."
            ),
            Self::OtherProject => write!(
                out,
                "aiti's browser refused to load another project's app in a copy, which may hold the human's sign-in to it."
            ),
            Self::TooManyTabs => write!(
                out,
                "aiti's browser refused a popup, since it has {} tabs, which is its limit. Close one with page_exec \
                 Page.close, then repeat the step.",
                super::TABS
            ),
        }
    }
}

pub struct Guard {
    hub: Arc<Hub>,
    pub bridge: BridgeAddresses,
}

impl Guard {
    pub fn new(hub: Arc<Hub>, bridge: BridgeAddresses) -> Self {
        Self { hub, bridge }
    }

    /// Whether a tab may have this top-level page. `granted` are the origins allowed for that tab alone.
    pub fn check_page(&self, url: &Url, granted: &[String]) -> Result<(), Refusal> {
        let origin = net::origin(url);
        if !is_web(url) {
            Err(Refusal::NotWeb)
        } else if self.bridge.holds(url) {
            Err(Refusal::Bridge)
        } else if net::is_loopback(url) || granted.contains(&origin) || self.hub.granted(&origin, Capability::Control) {
            Ok(())
        } else {
            Err(Refusal::Ungranted(origin))
        }
    }
}

/// `paused` is a request that waits for its verdict. Only one that has its response has any of these headers.
fn response_header<'a>(paused: &'a Value, name: &str) -> Option<&'a str> {
    let is_it = |header: &&Value| header["name"].as_str().is_some_and(|given| given.eq_ignore_ascii_case(name));
    paused["responseHeaders"].as_array()?.iter().find(is_it)?["value"].as_str()
}

/// Whether a response comes from a bridge, under an address that only a proxy or a tunnel knows.
pub fn is_from_bridge(paused: &Value) -> bool {
    response_header(paused, net::BRIDGE_MARK).is_some()
}

/// Such a redirect leads to no further request.
pub fn redirects_off_the_web(url: &Url, paused: &Value) -> bool {
    let redirects = paused["responseStatusCode"].as_u64().is_some_and(|status| status / 100 == 3);
    let destination = response_header(paused, "location").and_then(|location| url.join(location).ok());
    redirects && destination.is_some_and(|url| !is_web(&url))
}

fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bridge_is_known_under_each_of_its_names() {
        let bridge = BridgeAddresses { port: Some(8777), public_url: Url::parse("https://aiti.example/aiti").ok() };
        for (url, is_bridge) in [
            ("http://localhost:8777/aiti/cockpit.html", true),
            ("http://[::1]:8777", true),
            ("http://0x7f.1:8777", true),
            ("http://any.example:8777", true),
            ("http://AITI.localhost.:3000", true),
            ("https://aiti.example:443/", true),
            ("https://aiti.example:444/", false),
            ("http://localhost:3000/aiti/", false),
        ] {
            assert_eq!(bridge.holds(&Url::parse(url).unwrap()), is_bridge, "{url}");
        }
    }
}
