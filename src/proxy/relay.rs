//! Passes one request on and its response back, as streams. An upgraded connection becomes a tunnel.

use std::{
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use axum::{
    body::{Body, HttpBody},
    extract::Request,
    http::{
        HeaderMap, HeaderValue, StatusCode,
        header::{CONNECTION, UPGRADE},
    },
    response::Response,
};
use hyper_util::rt::TokioIo;
use reqwest::{Client, ClientBuilder};
use url::Url;

use crate::client;

const HOP_BY_HOP: [&str; 8] = [
    "connection",
    "keep-alive",
    "proxy-connection",
    "proxy-authorization",
    "te",
    "transfer-encoding",
    "upgrade",
    "expect",
];

pub fn client(server: &Url) -> ClientBuilder {
    let mut builder = client::http()
        .http1_only()
        .connect_timeout(Duration::from_secs(10))
        // Dev servers close idle connections after 2 to 5 s; a request sent just then would be lost.
        .pool_idle_timeout(Duration::from_secs(1));
    if server.scheme() == "http" {
        builder = builder.tls_certs_only([]);
    }
    // Browsers take every `*.localhost` name for loopback; not every system's resolver does.
    let loopback = [SocketAddr::from((Ipv4Addr::LOCALHOST, 0)), SocketAddr::from((Ipv6Addr::LOCALHOST, 0))];
    match server.domain() {
        Some(name) if name.ends_with(".localhost") => builder.resolve_to_addrs(name, &loopback),
        _ => builder,
    }
}

/// Sends the request to the same path at `origin`. Its Host header, if it has one, is kept.
pub async fn send(http: &Client, origin: &str, mut request: Request) -> reqwest::Result<Response> {
    let protocol = request.headers().get(UPGRADE).filter(|name| *name != "h2c").cloned();
    let browser_side = hyper::upgrade::on(&mut request);
    let (mut head, body) = request.into_parts();
    keep_end_to_end(&mut head.headers, protocol);

    // The path always starts with a slash, so that it cannot extend the origin's name.
    let path = head.uri.path_and_query().map(|path| path.as_str()).filter(|path| path.starts_with('/'));
    let mut outgoing = http.request(head.method, format!("{origin}{}", path.unwrap_or("/"))).headers(head.headers);
    if !body.is_end_stream() {
        outgoing = outgoing.body(reqwest::Body::wrap_stream(body.into_data_stream()));
    }
    let incoming = outgoing.send().await?;

    let (status, mut headers) = (incoming.status(), incoming.headers().clone());
    let switched = status == StatusCode::SWITCHING_PROTOCOLS;
    let protocol = headers.get(UPGRADE).filter(|_| switched).cloned();
    keep_end_to_end(&mut headers, protocol);
    let body = if switched {
        let mut server_side = incoming.upgrade().await?;
        tokio::spawn(async move {
            if let Ok(browser_side) = browser_side.await {
                // Either side may drop the connection; that ends the tunnel and is no fault.
                let _ = tokio::io::copy_bidirectional(&mut TokioIo::new(browser_side), &mut server_side).await;
            }
        });
        Body::empty()
    } else {
        Body::from_stream(incoming.bytes_stream())
    };
    let mut response = Response::new(body);
    (*response.status_mut(), *response.headers_mut()) = (status, headers);
    Ok(response)
}

fn keep_end_to_end(headers: &mut HeaderMap, upgrade: Option<HeaderValue>) {
    for name in HOP_BY_HOP {
        headers.remove(name);
    }
    if let Some(protocol) = upgrade {
        headers.insert(CONNECTION, HeaderValue::from_static("Upgrade"));
        headers.insert(UPGRADE, protocol);
    }
}
