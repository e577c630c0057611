//! The dev server, and the translation between its address and the proxy's.

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use axum::{
    extract::Request,
    http::{HeaderMap, HeaderName, HeaderValue, header},
    response::Response,
};
use tokio::{net::TcpStream, sync::Notify, time::timeout};
use url::{Position, Url};

use super::{
    addresses::Addresses,
    host_choice::{Host, HostChoices},
    relay,
    visit::Visit,
};
use crate::net::is_loopback;

/// Response headers whose value is an address that the browser or a library will go to.
const REDIRECTS: [&str; 6] =
    ["location", "content-location", "hx-redirect", "hx-location", "x-inertia-location", "x-action-redirect"];

pub struct Upstream {
    pub url: Url,
    http: reqwest::Client,
    pub(super) keep_host: bool,
    pub(super) host_choices: HostChoices,
    /// Notified when the server refuses a connection.
    pub missed: Notify,
}

impl Upstream {
    /// Reads an address as people type it: a port, `host:port`, or a URL.
    pub fn parse_url(typed: &str) -> anyhow::Result<Url> {
        let typed = typed.trim();
        ensure!(
            !typed.starts_with(['.', '/', '~']) && !typed.starts_with("file:"),
            "The proxy needs a server, not files. Serve them, as `python3 -m http.server 8000` does, and give its port"
        );
        let port = typed.trim_start_matches(':');
        let full = if !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit()) {
            format!("http://localhost:{port}")
        } else if typed.contains("://") {
            typed.to_owned()
        } else {
            format!("http://{typed}")
        };
        let mut url = Url::parse(&full).context("Give the dev server's address, such as http://localhost:3000")?;
        ensure!(matches!(url.scheme(), "http" | "https"), "The address must start with http:// or https://");
        if !url.username().is_empty() || url.password().is_some() {
            bail!("Leave the user and password out of the address. The browser will ask for them");
        }
        // Servers print the address that they listen on, which is none to connect to.
        if matches!(url.host_str(), Some("0.0.0.0" | "[::]")) {
            url.set_host(Some("localhost"))?;
        }
        Ok(url)
    }

    pub fn new(url: Url, keep_host: bool, insecure: bool) -> anyhow::Result<Self> {
        // A dev server's certificate is self-signed as a rule, and on loopback nobody stands in between.
        let unchecked = insecure || is_loopback(&url);
        let http = relay::client(&url).tls_danger_accept_invalid_certs(unchecked).build()?;
        Ok(Self { http, url, keep_host, host_choices: HostChoices::default(), missed: Notify::new() })
    }

    pub fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    /// The page that the user named, as seen at the proxy's `origin`.
    pub fn start_page(&self, origin: &str) -> String {
        format!("{origin}{}", &self.url[Position::BeforePath..])
    }

    pub fn port(&self) -> u16 {
        self.url.port_or_known_default().unwrap_or(80)
    }

    pub fn is_local(&self) -> bool {
        is_loopback(&self.url)
    }

    pub fn local_port(&self) -> Option<u16> {
        self.url.port_or_known_default().filter(|_| self.is_local())
    }

    pub async fn is_up(&self) -> bool {
        let name = match self.url.domain() {
            Some(_) if self.is_local() => "localhost",
            _ => self.url.host_str().unwrap_or_default(),
        };
        let connecting = TcpStream::connect(format!("{name}:{}", self.port()));
        matches!(timeout(Duration::from_secs(2), connecting).await, Ok(Ok(_)))
    }

    /// The dev server's address for this visitor. A subdomain of its name is kept, since it may choose a tenant.
    pub(super) fn url_for(&self, visit: &Visit) -> Url {
        let mut url = self.url.clone();
        if self.url.domain().is_some_and(|name| visit.is_under(name) && !visit.fronted) {
            url.set_host(Some(visit.name())).expect("the host of a URL");
        }
        url
    }

    pub(super) async fn send(&self, mut request: Request, visit: &Visit, host: Host) -> reqwest::Result<Response> {
        if host == Host::Servers {
            self.translate_request(request.headers_mut(), visit);
        }
        let sent = relay::send(&self.http, &self.origin(), request).await;
        if sent.as_ref().is_err_and(reqwest::Error::is_connect) {
            self.missed.notify_one();
        }
        let mut response = sent?;
        self.translate_response(response.headers_mut(), visit);
        Ok(response)
    }

    /// Makes the request look as if the browser had gone to the dev server itself, so that its Host and CSRF checks
    /// pass. A foreign Origin stays as it is, for those checks to refuse.
    fn translate_request(&self, headers: &mut HeaderMap, visit: &Visit) {
        let (own, server) = (visit.origin(), self.url_for(visit));
        edit(headers, header::HOST, |_| Some(server.authority().into()));
        for name in [header::ORIGIN, header::REFERER] {
            edit(headers, name, |value| {
                let rest = value.strip_prefix(&own).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
                Some(format!("{}{rest}", crate::net::origin(&server)))
            });
        }
    }

    fn translate_response(&self, headers: &mut HeaderMap, visit: &Visit) {
        let addresses = Addresses::new(self, visit);
        for name in REDIRECTS {
            edit(headers, HeaderName::from_static(name), |address| addresses.at_proxy(address));
        }
        edit(headers, header::REFRESH, |refresh| addresses.refresh_at_proxy(refresh));
        edit(headers, header::SET_COOKIE, |cookie| Some(cookie_for(visit, cookie)));
        headers.remove(header::ALT_SVC);
    }
}

/// Drops the attributes for which the browser would refuse the cookie at the proxy's address.
fn cookie_for(visit: &Visit, cookie: &str) -> String {
    let mut parts = cookie.split(';');
    let pair = parts.next().unwrap_or_default();
    let attributes = parts.filter(|attribute| {
        let attribute = attribute.replace(' ', "").to_ascii_lowercase();
        let needs_https = matches!(attribute.as_str(), "secure" | "samesite=none" | "partitioned");
        let domain = attribute.strip_prefix("domain=");
        let foreign_domain = domain.is_some_and(|domain| !visit.is_under(domain.trim_start_matches('.')));
        !foreign_domain && (visit.is_secure() || !needs_https)
    });
    std::iter::once(pair).chain(attributes).collect::<Vec<_>>().join(";")
}

/// Replaces each value of a header for which `change` gives a new one.
pub(super) fn edit(headers: &mut HeaderMap, name: HeaderName, change: impl Fn(&str) -> Option<String>) {
    let header::Entry::Occupied(mut values) = headers.entry(name) else { return };
    for value in values.iter_mut() {
        let changed = str::from_utf8(value.as_bytes()).ok().and_then(&change);
        if let Some(changed) = changed.and_then(|text| HeaderValue::try_from(text).ok()) {
            *value = changed;
        }
    }
}
