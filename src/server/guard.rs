//! The one check of Host, Origin and credential, ahead of every route and socket.

use std::{net::SocketAddr, sync::Arc};

use axum::{
    extract::{ConnectInfo, Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use url::{Host, Url};

use super::{
    App,
    route::{Access, Route},
};
use crate::{
    fault::{Fallible, Kind},
    net,
};

const FORWARDING: [&str; 6] =
    ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip", "via"];

/// What the guard judges a request by.
pub struct Rules {
    pub app: App,
    pub routes: Vec<Route>,
}

/// A web page that opens its socket.
#[derive(Clone)]
pub struct Visitor {
    pub origin: String,
    /// Peer and origin are loopback, and nothing forwarded the request.
    pub local: bool,
}

pub fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

pub async fn guard(
    State(rules): State<Arc<Rules>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Response {
    let mut response = match check(&rules, peer, &mut request) {
        Err(fault) => fault.into_response(),
        // Without CORS headers, so that no other origin's preflight passes.
        Ok(()) if request.method() == Method::OPTIONS => StatusCode::NO_CONTENT.into_response(),
        Ok(()) => next.run(request).await,
    };
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(net::BRIDGE_MARK, HeaderValue::from_static("1"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

/// Its agent gets messages as prompts and answers in its turn, and the other routes would show it other projects.
const CONVERSATION_ROUTES: [&str; 7] = [
    "/mcp",
    "/bridge/agent/attach",
    "/bridge/agent/tools/call",
    "/bridge/cancel",
    "/bridge/tools",
    "/bridge/agents",
    "/bridge/sessions",
];

fn check(Rules { app, routes }: &Rules, peer: SocketAddr, request: &mut Request) -> Fallible<()> {
    check_host(app, request.headers())?;
    let path_token = normalize(request)?;
    let (method, path, headers) = (request.method(), request.uri().path(), request.headers());
    let mut at_path = routes.iter().filter(|route| route.path == path);
    // A method that the path lacks is still guarded, and then refused by the router.
    let Some(route) = at_path
        .clone()
        .find(|route| route.method == method || (route.method == Method::GET && method == Method::HEAD))
        .or(at_path.next())
    else {
        return Ok(());
    };
    if route.access == Access::Public || method == Method::OPTIONS {
        return Ok(());
    }

    let local_peer = peer.ip().to_canonical().is_loopback();
    let origin = header(headers, "origin").map(|origin| net::web_url(origin).ok());
    let public = |origin: &Url| app.public_url.as_ref().is_some_and(|public| public.origin() == origin.origin());
    let own = |origin: &Url| {
        let host =
            header(headers, "x-forwarded-host").filter(|_| local_peer).or(header(headers, "host")).unwrap_or_default();
        Url::parse(&format!("{}://{host}", origin.scheme())).is_ok_and(|asked| asked.origin() == origin.origin())
    };
    if route.access == Access::Page {
        // The cockpit is never a drivable page, unless the user chose to share its origin with an app.
        let origin = origin.flatten().filter(|origin| public(origin) || !own(origin));
        let origin = origin.ok_or_else(|| {
            Kind::Forbidden.because("Only an app's page, on an http(s) origin of its own, may connect here.")
        })?;
        let forwarded = FORWARDING.iter().any(|name| headers.contains_key(*name));
        let local = local_peer && net::is_loopback(&origin) && !forwarded && !public(&origin);
        request.extensions_mut().insert(Visitor { origin: net::origin(&origin), local });
        return Ok(());
    }
    if origin.is_some_and(|origin| !origin.is_some_and(|origin| own(&origin) || public(&origin))) {
        return Err(Kind::Forbidden.because("A web page on another origin may not use this route."));
    }

    if let Access::Roles(roles) = route.access {
        let caller = path_token.as_deref().or_else(|| bearer(headers)).and_then(|token| app.hub.auth.identify(token)).ok_or_else(|| {
            Kind::Unauthorized.because("The credential is missing or not valid. `aiti url` gives an agent's address; `aiti open` signs a human in.")
        })?;
        if !roles.contains(&caller.role) {
            return Err(Kind::Forbidden.because("This credential's role may not use this route."));
        }
        if caller.is_conversation() && !CONVERSATION_ROUTES.contains(&route.path) {
            return Err(Kind::Forbidden.because("A conversation's token only calls tools. Use /mcp."));
        }
        request.extensions_mut().insert(caller);
    }
    Ok(())
}

/// A name that someone else controls may resolve to this machine, so only known names pass.
fn check_host(app: &App, headers: &HeaderMap) -> Fallible<()> {
    let host = header(headers, "host").filter(|host| !host.contains(['@', '/', '\\', '?', '#']));
    let known = host.and_then(|host| Url::parse(&format!("http://{host}")).ok()).is_some_and(|asked| {
        net::is_loopback(&asked)
            || app.public_url.as_ref().is_some_and(|public| public.host() == asked.host())
            || (app.beyond_loopback && !matches!(asked.host(), Some(Host::Domain(_))))
    });
    known.then_some(()).ok_or_else(|| {
        Kind::Forbidden
            .because("The bridge does not answer to this host name. Use localhost, or start it with --public-url.")
    })
}

/// Takes `/aiti` and `/t/<token>` off the path, and returns the token.
fn normalize(request: &mut Request) -> Fallible<Option<String>> {
    let mut parts: Vec<_> = request.uri().path().split('/').skip(1).collect();
    let mut token = None;
    loop {
        match parts[..] {
            ["aiti", ..] => drop(parts.remove(0)),
            ["t", found, ..] if token.is_none() => {
                token = Some(found.to_owned());
                parts.drain(..2);
            }
            ["mcp", _, ..] => parts.truncate(1),
            _ => break,
        }
    }
    let query = request.uri().query().map(|query| format!("?{query}")).unwrap_or_default();
    *request.uri_mut() =
        format!("/{}{query}", parts.join("/")).parse().map_err(|_| Kind::Invalid.because("The path is not valid."))?;
    Ok(token)
}

/// A browser cannot set a header on a WebSocket, so there the token travels as a subprotocol.
fn bearer(headers: &HeaderMap) -> Option<&str> {
    let plain = header(headers, "authorization")
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let offered =
        || header(headers, "sec-websocket-protocol")?.split(',').find_map(|name| name.trim().strip_prefix("bearer."));
    plain.map(|(_, token)| token.trim()).or_else(offered)
}

#[cfg(test)]
mod tests;
