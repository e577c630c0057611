//! The address under which a browser sees the proxy.

use axum::http::{HeaderMap, header::HOST};
use url::Url;

use crate::net::is_loopback;

pub struct Visit {
    url: Url,
    /// Another HTTP proxy stands in front, such as one that adds TLS and a name.
    pub fronted: bool,
}

impl Visit {
    /// `None` unless the Host header is a plain name with an optional port.
    pub fn of(headers: &HeaderMap) -> Option<Self> {
        let host = headers.get(HOST)?.to_str().ok()?;
        let plain = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:[]".contains(&byte));
        let front = headers.get("x-forwarded-proto");
        let scheme = if front.is_some_and(|scheme| scheme == "https") { "https" } else { "http" };
        let url = Url::parse(&format!("{scheme}://{host}")).ok().filter(|_| plain)?;
        Some(Self { url, fronted: front.is_some() })
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    pub fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    pub fn name(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }

    pub fn port(&self) -> u16 {
        self.url.port_or_known_default().unwrap_or(80)
    }

    /// Whether the browser takes the page for a secure context.
    pub fn is_secure(&self) -> bool {
        self.is_loopback() || self.url.scheme() == "https"
    }

    /// `allowed` is a name, or `.name` for that and all names under it.
    pub fn has_name(&self, allowed: &str) -> bool {
        let (name, allowed) = (format!(".{}", self.name()), allowed.to_ascii_lowercase());
        if allowed.starts_with('.') { name.ends_with(&allowed) } else { self.name() == allowed }
    }

    pub fn is_under(&self, domain: &str) -> bool {
        self.has_name(&format!(".{domain}"))
    }

    pub fn is_loopback(&self) -> bool {
        is_loopback(&self.url)
    }

    /// An address, unlike a name, cannot be pointed at this machine by someone else's DNS.
    pub fn is_address(&self) -> bool {
        self.url.domain().is_none()
    }
}
