//! Documents that an app's service worker serves. `web/proxy/service-worker.ts` is the worker's half.

use axum::{
    body::{self, Body, Bytes},
    extract::Request,
    http::{HeaderMap, Method, StatusCode, header},
    response::Response,
};
use futures_util::{StreamExt, stream};

use super::{document, notice, own_files};
use crate::limits;

pub fn is_script_request(request: &HeaderMap) -> bool {
    request.get("service-worker").is_some_and(|value| value == "script")
}

/// aiti's part comes last, so that the worker keeps its "use strict" and its source map's positions.
pub fn with_document_hook(mut response: Response) -> Response {
    let is_script = document::text(response.headers(), "content-type").contains("script");
    if response.status() != StatusCode::OK || !is_script {
        return response;
    }
    if let Some(script) = document::take_plain_body(&mut response) {
        let hook = Bytes::from([b"\n;", &own_files::asset("proxy/service-worker.js")[..]].concat());
        *response.body_mut() = Body::from_stream(script.chain(stream::iter([Ok(hook)])));
    }
    response
}

/// The document that a worker has posted, as if the dev server had sent it. Only a script of the app's own origin can
/// set the mark, so no other site can make the proxy show its HTML.
pub async fn posted_document(request: Request) -> Result<Response, Response> {
    let (head, posted) = request.into_parts();
    if head.method != Method::POST || !head.headers.contains_key(document::LAUNCHER_MARK) {
        return Err(notice::plain(StatusCode::FORBIDDEN, "This path is for the app's service worker."));
    }
    // Read whole, since a browser does not read the answer until it has sent everything.
    let html = body::to_bytes(posted, limits::BODY_BYTES)
        .await
        .map_err(|_| notice::plain(StatusCode::PAYLOAD_TOO_LARGE, "A worker's document may have at most 16 MiB."))?;
    let mut response = Response::new(html.into());
    for name in [header::CONTENT_TYPE, header::CONTENT_SECURITY_POLICY, header::CONTENT_SECURITY_POLICY_REPORT_ONLY] {
        response.headers_mut().extend(head.headers.get(&name).map(|value| (name, value.clone())));
    }
    Ok(response)
}
