//! Hosts, origins and ports.

use std::{io, net::IpAddr};

use anyhow::anyhow;
use tokio::net::TcpListener;
use url::{Host, Url};

/// Under this name the proxy's port leads to the bridge. So one forwarded port is enough, and yet the cockpit has
/// another origin than the app.
pub const BRIDGE_NAME: &str = "aiti.localhost";
/// A header of each response of a bridge, by which aiti's browser knows one under any address.
pub const BRIDGE_MARK: &str = "x-aiti-bridge";

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => IpAddr::V6(address).to_canonical().is_loopback(),
        None => false,
    }
}

/// An http or https address.
pub fn web_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| "expected an address that begins with http:// or https://".into())
}

pub fn origin(url: &Url) -> String {
    url.origin().ascii_serialization()
}

/// Never ends whatever holds the port. `flag` is how the user chooses another.
pub async fn listen(host: &str, port: u16, flag: &str) -> anyhow::Result<TcpListener> {
    TcpListener::bind((host, port)).await.map_err(|cause| match cause.kind() {
        io::ErrorKind::AddrInUse => {
            anyhow!("Another program uses port {port}. Stop it, or choose another port with {flag}.")
        }
        _ => {
            anyhow!("Cannot listen on {host}:{port} ({cause}). Check the address, or choose another port with {flag}.")
        }
    })
}
