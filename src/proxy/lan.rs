//! The two doors for devices on the local network: one to the app, one to the bridge. Both want a pass, and a pass
//! comes only from a single-use link.

use std::{
    collections::{HashMap, HashSet},
    io,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Context;
use axum::{
    Router,
    extract::{ConnectInfo, Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header},
    response::{IntoResponse, Redirect, Response},
};
use parking_lot::Mutex;
use tokio::net::TcpListener;

use super::{
    Proxy, notice,
    routes::{self, OWN_PATH},
    visit::Visit,
};
use crate::secret::{self, digest};

const LINK_LIFE: Duration = Duration::from_secs(10 * 60);

/// Cookies ignore ports, so each proxy adds its own to the name.
const PASS_PREFIX: &str = "aiti_pass_";

/// Interfaces that lead to containers and virtual machines, where no phone is.
const VIRTUAL: [&str; 8] = ["docker", "br-", "veth", "vEthernet", "virbr", "vmnet", "vboxnet", "bridge"];

/// This machine's most likely address on the local network. A public address is never chosen unasked.
pub fn find_address() -> anyhow::Result<Ipv4Addr> {
    let interfaces = if_addrs::get_if_addrs().context("Could not list the network interfaces")?;
    let ranked = interfaces.iter().filter_map(|interface| match interface.ip() {
        IpAddr::V4(address) if address.is_private() => {
            let is_virtual = VIRTUAL.iter().any(|prefix| interface.name.starts_with(prefix));
            Some(((!interface.is_oper_up(), is_virtual, interface.is_p2p(), address.octets()[0] != 192), address))
        }
        _ => None,
    });
    let none = "This machine has no address on a private network. Join one, or name an address: --lan=ADDRESS";
    ranked.min().map(|(_, address)| address).context(none)
}

pub struct Lan {
    proxy: Arc<Proxy>,
    pub app: SocketAddr,
    pub bridge: SocketAddr,
    /// Both by digest, so that a lookup's timing gives nothing away.
    links: Mutex<HashMap<String, Instant>>,
    passes: Mutex<HashSet<String>>,
}

impl Lan {
    pub fn new(proxy: Arc<Proxy>, app: SocketAddr, bridge: SocketAddr) -> Arc<Self> {
        Arc::new(Self { proxy, app, bridge, links: Default::default(), passes: Default::default() })
    }

    pub fn new_link(&self) -> String {
        let key = secret::random(26);
        self.links.lock().insert(digest(&[&key]), Instant::now() + LINK_LIFE);
        format!("http://{}{OWN_PATH}pair/{key}", self.app)
    }

    pub async fn serve(self: Arc<Self>, app: TcpListener, bridge: TcpListener) -> io::Result<()> {
        let app = super::run(app, Router::new().fallback(app_door).with_state(self.clone()));
        let bridge = super::run(bridge, Router::new().fallback(bridge_door).with_state(self));
        tokio::try_join!(app, bridge).map(drop)
    }

    fn bridge_origin(&self, visit: &Visit) -> String {
        format!("http://{}:{}", visit.name(), self.bridge.port())
    }

    fn has_pass(&self, headers: &mut HeaderMap) -> bool {
        take_passes(headers).iter().any(|pass| self.passes.lock().contains(&digest(&[pass])))
    }

    /// Trades a link for a pass, and sends the device on to sign in to the cockpit and then to the app.
    async fn pair(&self, visit: &Visit, key: &str) -> anyhow::Result<Response> {
        if self.links.lock().remove(&digest(&[key])).is_none_or(|expires| expires < Instant::now()) {
            let used = "This link is used or expired. Press Enter where aiti runs, and scan the new code.";
            return Ok(notice::plain(StatusCode::FORBIDDEN, used));
        }
        self.proxy.bridge.admit(&visit.origin()).await?;
        let app = self.proxy.upstream().start_page(&visit.origin());
        let sign_in = self.proxy.bridge.sign_in_link(&self.bridge_origin(visit), &app).await?;
        let pass = secret::token();
        self.passes.lock().insert(digest(&[&pass]));
        let cookie = format!("{PASS_PREFIX}{}={pass}; Path=/; HttpOnly; SameSite=Lax; Max-Age=604800", self.app.port());
        let headers = [(header::SET_COOKIE, cookie.as_str()), (header::CACHE_CONTROL, "no-store")];
        Ok((headers, Redirect::to(&sign_in)).into_response())
    }
}

async fn app_door(State(lan): State<Arc<Lan>>, mut request: Request) -> Response {
    let Some(visit) = visit_by_address(&request) else { return turn_away() };
    let key = request.uri().path().strip_prefix(OWN_PATH).and_then(|path| path.strip_prefix("pair/"));
    if let Some(key) = key.filter(|_| request.method() == Method::GET).map(String::from) {
        let failed = |error| notice::plain(StatusCode::BAD_GATEWAY, format!("Could not pair: {error:#}"));
        return lan.pair(&visit, &key).await.unwrap_or_else(failed);
    }
    if !lan.has_pass(request.headers_mut()) {
        return turn_away();
    }
    routes::to_app(&lan.proxy, &visit, lan.bridge_origin(&visit), request).await
}

async fn bridge_door(
    State(lan): State<Arc<Lan>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
) -> Response {
    if visit_by_address(&request).is_none() || !lan.has_pass(request.headers_mut()) {
        return turn_away();
    }
    // These headers tell the bridge that the request is not from this machine, whatever its Origin claims.
    let headers = request.headers_mut();
    let said = [
        ("x-forwarded-host", headers.remove(header::HOST)),
        ("x-forwarded-for", HeaderValue::try_from(peer.ip().to_string()).ok()),
        ("x-forwarded-proto", Some(HeaderValue::from_static("http"))),
    ];
    for (name, value) in said {
        let Some(value) = value else { return turn_away() };
        headers.insert(name, value);
    }
    headers.remove(header::FORWARDED);
    lan.proxy.bridge.relay(request).await
}

fn visit_by_address(request: &Request) -> Option<Visit> {
    Visit::of(request.headers()).filter(|visit| visit.is_address() && !visit.is_secure())
}

fn turn_away() -> Response {
    notice::plain(StatusCode::FORBIDDEN, "This device is not paired. Scan the QR code that aiti proxy --lan prints.")
}

/// Removes every proxy's pass from the request's cookies, so that no app ever sees one, and returns them.
pub(super) fn take_passes(headers: &mut HeaderMap) -> Vec<String> {
    let lines: Vec<_> = headers.get_all(header::COOKIE).iter().cloned().collect();
    let cookies = lines.iter().flat_map(|line| line.as_bytes().split(|byte| *byte == b';')).map(<[u8]>::trim_ascii);
    let (passes, others): (Vec<_>, Vec<_>) = cookies.partition(|cookie| cookie.starts_with(PASS_PREFIX.as_bytes()));
    if !passes.is_empty() {
        headers.remove(header::COOKIE);
        let rest = HeaderValue::from_bytes(&others.join(&b"; "[..])).ok().filter(|rest| !rest.is_empty());
        headers.extend(rest.map(|rest| (header::COOKIE, rest)));
    }
    passes.iter().filter_map(|cookie| Some(str::from_utf8(cookie).ok()?.split_once('=')?.1.to_owned())).collect()
}
