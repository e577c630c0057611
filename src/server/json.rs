//! JSON in and out. Every failure leaves as `{ok: false, error, code}`.

use std::{error::Error, time::Duration};

use axum::{
    Json,
    body::{Body, HttpBody},
    extract::{FromRequest, FromRequestParts, Query, Request},
    http::{StatusCode, request::Parts},
    response::{IntoResponse, Response},
};
use futures_util::StreamExt;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::{
    fault::{Fallible, Fault, Kind},
    limits,
    text::{clip, mend_surrogates},
};

const DISCARD_TIME: Duration = Duration::from_secs(30);

pub type JsonResult = Fallible<Response>;

#[derive(Serialize)]
struct Envelope<T> {
    ok: bool,
    #[serde(flatten)]
    body: T,
}

/// The body's fields, after `ok: true`.
pub fn ok(body: impl Serialize) -> JsonResult {
    Ok(Json(Envelope { ok: true, body }).into_response())
}

/// A failure that the compatible protocol sends with the status 200.
pub fn not_ok(body: impl Serialize) -> JsonResult {
    Ok(Json(Envelope { ok: false, body }).into_response())
}

pub fn done() -> JsonResult {
    ok(())
}

fn too_large() -> Fault {
    Kind::TooLarge.because("A request may have at most 16 MiB. Send less at a time.")
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        let status = match self.kind {
            Kind::Invalid => StatusCode::BAD_REQUEST,
            Kind::Unauthorized | Kind::SignInLinkSpent => StatusCode::UNAUTHORIZED,
            Kind::Forbidden | Kind::UnknownPairingCode | Kind::FileOutsideProject => StatusCode::FORBIDDEN,
            Kind::NotFound | Kind::PageGone | Kind::PageFrozen | Kind::NoEditor => StatusCode::NOT_FOUND,
            Kind::Conflict | Kind::MessageNotWaiting | Kind::QuestionClosed | Kind::TreeBusy | Kind::FilesChanged => {
                StatusCode::CONFLICT
            }
            Kind::TooLarge | Kind::TextTooLong => StatusCode::PAYLOAD_TOO_LARGE,
            Kind::Unavailable | Kind::PageUnresponsive | Kind::PageLeftDuringCall => StatusCode::SERVICE_UNAVAILABLE,
        };
        (status, Json(json!({ "ok": false, "error": self.message, "code": self.kind }))).into_response()
    }
}

/// Through `Value`, so that the nesting limit holds for fields that nobody reads too.
pub fn parse(bytes: &[u8]) -> Fallible<Value> {
    if bytes.len() > limits::BODY_BYTES {
        return Err(too_large());
    }
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)).map_err(|error| {
        Kind::Invalid.because(format!("The request is not JSON of at most 128 levels: {error}. Correct it."))
    })
}

async fn read(body: Body) -> Fallible<Vec<u8>> {
    let announced = body.size_hint().lower() as usize;
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    while announced.max(bytes.len()) <= limits::BODY_BYTES {
        let Some(chunk) = chunks.next().await else { return Ok(bytes) };
        bytes.extend_from_slice(&chunk.map_err(|_| Kind::Invalid.because("The body broke off. Send it again."))?);
    }
    // Closing on a client that is still sending would reset the connection, and lose the refusal.
    tokio::spawn(timeout(DISCARD_TIME, chunks.count()));
    Err(too_large())
}

/// A JSON body. An empty one counts as `{}`.
pub struct Input<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Input<T> {
    type Rejection = Fault;

    async fn from_request(request: Request, _: &S) -> Fallible<Self> {
        let mut bytes = read(request.into_body()).await?;
        mend_surrogates(&mut bytes);
        serde_path_to_error::deserialize(parse(if bytes.is_empty() { b"{}" } else { &bytes })?)
            .map(Input)
            .map_err(|error| Kind::Invalid.because(format!("The body is wrong: {}.", clip(&error.to_string(), 300))))
    }
}

/// The query string. A parameter without a value counts as absent.
pub struct Params<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Params<T> {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Fallible<Self> {
        let pairs = parts.uri.query().unwrap_or_default().split('&');
        let given: Vec<_> =
            pairs.filter(|pair| pair.split_once('=').is_some_and(|(_, value)| !value.is_empty())).collect();
        let uri = format!("/?{}", given.join("&")).parse().unwrap_or_default();
        Query::try_from_uri(&uri).map(|Query(params)| Params(params)).map_err(|rejection| {
            let cause = rejection.source().map(ToString::to_string).unwrap_or_default();
            Kind::Invalid.because(format!("The query is wrong: {}.", clip(&cause, 300)))
        })
    }
}
