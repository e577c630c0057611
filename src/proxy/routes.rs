//! Where each request goes: to the dev server, to the bridge, or nowhere.

use axum::{
    extract::Request,
    http::{Method, StatusCode},
    response::Response,
};

use super::{
    Proxy,
    csp::Needs,
    document::{self, Purpose},
    lan, notice, relay,
    visit::Visit,
};
use crate::secret;

/// The only paths that the proxy takes from the app.
pub const OWN_PATH: &str = "/__aiti/";

/// Under this name the proxy's port leads to the bridge. So one forwarded port is enough, and yet the cockpit has
/// another origin than the app.
const BRIDGE_NAME: &str = "aiti.localhost";

pub async fn on_loopback(proxy: &Proxy, mut request: Request) -> Response {
    let known = |visit: &Visit| visit.is_loopback() || proxy.allowed_hosts.iter().any(|name| visit.has_name(name));
    let Some(visit) = Visit::of(request.headers()).filter(known) else {
        let refusal = "aiti proxy does not serve this host name. If it is yours, add --allow-host NAME.";
        return notice::plain(StatusCode::FORBIDDEN, refusal);
    };
    lan::take_passes(request.headers_mut());
    if visit.name() == BRIDGE_NAME {
        return proxy.tether.relay(request).await;
    }
    let forwarded = proxy.one_port || visit.port() != proxy.port;
    let bridge = if visit.is_loopback() && forwarded && !visit.fronted {
        format!("http://{BRIDGE_NAME}:{}", visit.port())
    } else if visit.name() == "localhost" {
        // A frame keeps its storage only on the page's own site.
        proxy.tether.origin().replace("//127.0.0.1:", "//localhost:")
    } else {
        proxy.tether.origin()
    };
    to_app(proxy, &visit, bridge, request).await
}

/// `bridge` is the origin at which this visitor reaches the bridge.
pub async fn to_app(proxy: &Proxy, visit: &Visit, bridge: String, mut request: Request) -> Response {
    if let Some(name) = request.uri().path().strip_prefix(OWN_PATH) {
        return own_file(proxy, name).await;
    }
    let upstream = &proxy.upstream;
    let purpose = if request.method() == Method::HEAD { Purpose::Other } else { document::purpose(request.headers()) };
    if purpose == Purpose::Navigation {
        document::prepare_navigation(request.headers_mut());
    }
    upstream.translate_request(request.headers_mut(), visit);

    let mut response = relay::send(&upstream.http, &upstream.origin(), request)
        .await
        .unwrap_or_else(|error| notice::upstream_down(upstream, error, purpose != Purpose::Other));
    upstream.translate_response(response.headers_mut(), visit);
    if !document::is_html(&response) {
        return response;
    }
    document::vary_by_purpose(&mut response);
    if purpose == Purpose::Other {
        return response;
    }
    proxy.tether.introduce(&visit.origin()).await;
    let needs = Needs {
        nonce: secret::random(28),
        scripts: format!("{}{OWN_PATH}", visit.origin()),
        bridge,
        moved: (upstream.origin(), visit.origin()),
        plain_http: !visit.is_secure(),
    };
    document::with_launcher(response, needs, purpose)
}

/// The launcher's scripts come from the app's origin, where a phone's pass is sent with them. The cockpit never does.
async fn own_file(proxy: &Proxy, name: &str) -> Response {
    let part = name.strip_prefix("aiti-").and_then(|rest| rest.strip_suffix(".js"));
    if part.is_some_and(|part| part.bytes().all(|byte| byte.is_ascii_lowercase())) {
        proxy.tether.public_file(name).await
    } else if name == "upstream" {
        notice::plain(StatusCode::OK, if proxy.upstream.is_up().await { "up" } else { "down" })
    } else {
        notice::plain(StatusCode::NOT_FOUND, "aiti proxy has no such file.")
    }
}
