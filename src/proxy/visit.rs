//! The address under which a browser sees the proxy.

use axum::http::{HeaderMap, header::HOST};
use url::Url;

use crate::net::is_loopback;

pub struct Visit {
    url: Url,
}

impl Visit {
    /// `None` unless the Host header is a plain name with an optional port.
    pub fn of(headers: &HeaderMap) -> Option<Self> {
        let host = headers.get(HOST)?.to_str().ok()?;
        let plain = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:[]".contains(&byte));
        Url::parse(&format!("http://{host}")).ok().filter(|_| plain).map(|url| Self { url })
    }

    pub fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    pub fn name(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }

    pub fn port(&self) -> u16 {
        self.url.port().unwrap_or(80)
    }

    pub fn is_loopback(&self) -> bool {
        is_loopback(&self.url)
    }

    /// An address, unlike a name, cannot be pointed at this machine by someone else's DNS.
    pub fn is_address(&self) -> bool {
        self.url.domain().is_none()
    }
}
