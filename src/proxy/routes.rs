//! Where each request goes: to the dev server, to the bridge, or nowhere.

use std::{sync::Arc, time::Duration};

use axum::{
    extract::Request,
    http::{Method, StatusCode, header},
    response::Response,
};

use super::{
    Proxy,
    addresses::Addresses,
    cookies,
    csp::Needs,
    dead_end,
    document::{self, Purpose},
    host_choice::Exchange,
    lan, notice, own_files, service_worker,
    visit::Visit,
};
use crate::{net::BRIDGE_NAME, secret};

/// The only paths that the proxy takes from the app, apart from those that end in `COOKIE_PATH`.
pub const OWN_PATH: &str = "/__aiti/";

/// A browser opens one WebSocket at a time to a port, so one that waits for the bridge holds up the app's.
const BRIDGE_SOCKET_TIME: Duration = Duration::from_secs(2);

pub async fn on_loopback(proxy: &Arc<Proxy>, mut request: Request) -> Response {
    let known = |visit: &Visit| visit.is_loopback() || proxy.allowed_hosts.iter().any(|name| visit.has_name(name));
    let Some(visit) = Visit::of(request.headers()).filter(known) else {
        let refusal = "aiti proxy does not serve this host name. If it is yours, add --allow-host NAME.";
        return notice::plain(StatusCode::FORBIDDEN, refusal);
    };
    lan::take_passes(request.headers_mut());
    if visit.name() == BRIDGE_NAME {
        return to_bridge(proxy, request).await;
    }
    let forwarded = proxy.one_port || visit.port() != proxy.port;
    let bridge = if visit.is_loopback() && forwarded && !visit.fronted {
        format!("http://{BRIDGE_NAME}:{}", visit.port())
    } else if visit.name() == "localhost" {
        // A frame keeps its storage only on the page's own site.
        proxy.bridge.origin().replace("//127.0.0.1:", "//localhost:")
    } else {
        proxy.bridge.origin()
    };
    to_app(proxy, &visit, bridge, request).await
}

async fn to_bridge(proxy: &Proxy, request: Request) -> Response {
    let limit = if request.headers().contains_key(header::UPGRADE) { BRIDGE_SOCKET_TIME } else { Duration::MAX };
    let silent = |_| notice::plain(StatusCode::GATEWAY_TIMEOUT, "The aiti bridge does not answer. Run `aiti status`.");
    tokio::time::timeout(limit, proxy.bridge.relay(request)).await.unwrap_or_else(silent)
}

/// `bridge` is the origin at which this visitor reaches the bridge.
pub async fn to_app(proxy: &Arc<Proxy>, visit: &Visit, bridge: String, mut request: Request) -> Response {
    if let Some(report) = cookies::report_of(proxy, visit, &request) {
        return cookies::send(proxy, report).await;
    }
    match request.uri().path().strip_prefix(OWN_PATH) {
        Some("document") => {
            return match service_worker::posted_document(request).await {
                Ok(document) => {
                    with_launcher(
                        &Exchange { upstream: &proxy.upstream(), visit, purpose: Purpose::Navigation },
                        proxy,
                        bridge,
                        document,
                    )
                    .await
                }
                Err(refusal) => refusal,
            };
        }
        Some(name) => return own_files::serve(proxy, name).await,
        None => {}
    }
    let purpose = if request.method() == Method::HEAD { Purpose::Other } else { document::purpose(request.headers()) };
    let is_worker = service_worker::is_script_request(request.headers());
    if purpose == Purpose::Navigation || is_worker {
        document::ask_for_fresh_copy(request.headers_mut());
    }
    let path = request.uri().path().to_owned();
    let upstream = proxy.upstream();
    let exchange = Exchange { upstream: &upstream, visit, purpose };
    let mut response = exchange.send(request).await;
    proxy.cookie_attributes.note(&path, response.headers());
    if is_worker {
        return service_worker::with_document_hook(response);
    }
    document::revalidate_code(&mut response);
    if document::is_html(&response) {
        document::vary_by_purpose(&mut response);
        if purpose != Purpose::Other {
            response = with_launcher(&exchange, proxy, bridge, response).await;
        }
    }
    if purpose == Purpose::Navigation && !response.headers().contains_key(document::LAUNCHER_MARK) {
        dead_end::report(proxy, visit, &path, &response);
    }
    response
}

async fn with_launcher(exchange: &Exchange<'_>, proxy: &Proxy, bridge: String, mut response: Response) -> Response {
    let Exchange { upstream, visit, purpose } = *exchange;
    proxy.bridge.register_origin(&visit.origin(), upstream.local_port()).await;
    let needs = Needs {
        nonce: secret::random(28),
        scripts: format!("{}{OWN_PATH}", visit.origin()),
        bridge,
        moved: (upstream.origin(), visit.origin()),
        plain_http: !visit.is_secure(),
    };
    let mut addresses = Addresses::new(upstream, visit);
    addresses.maps_imports = exchange.needs_import_map(&mut response).await;
    document::add_launcher(&mut response, needs, addresses, purpose);
    response
}
