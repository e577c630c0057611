//! JSON in and out. Every failure leaves as `{ok: false, error}`.

use axum::{
    Json,
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Query, Request},
    http::{StatusCode, request::Parts},
    response::{IntoResponse, Response},
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    fault::{Fallible, Fault, Kind},
    text::clip,
};

pub type Answered = Fallible<Json<Value>>;

/// The fields, after `ok: true`.
pub fn ok(fields: Value) -> Answered {
    let mut all = serde_json::Map::from_iter([("ok".to_owned(), json!(true))]);
    if let Value::Object(fields) = fields {
        all.extend(fields);
    }
    Ok(Json(all.into()))
}

pub fn done() -> Answered {
    ok(Value::Null)
}

pub fn too_large() -> Fault {
    Kind::TooLarge.because("A request may have at most 16 MiB. Send less at a time.")
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        let status = match self.kind {
            Kind::Invalid => StatusCode::BAD_REQUEST,
            Kind::Unauthorized => StatusCode::UNAUTHORIZED,
            Kind::Forbidden => StatusCode::FORBIDDEN,
            Kind::NotFound => StatusCode::NOT_FOUND,
            Kind::Conflict => StatusCode::CONFLICT,
            Kind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Kind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        };
        (status, Json(json!({ "ok": false, "error": self.message }))).into_response()
    }
}

/// A JSON body. An empty one counts as `{}`.
pub struct Input<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Input<T> {
    type Rejection = Fault;

    async fn from_request(request: Request, state: &S) -> Fallible<Self> {
        let bytes = Bytes::from_request(request, state).await.map_err(|rejection| match rejection.status() {
            StatusCode::PAYLOAD_TOO_LARGE => too_large(),
            _ => Kind::Invalid.because("The body broke off. Send the request again."),
        })?;
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        // Through `Value`, so that the nesting limit holds for fields that the route ignores too.
        let value = serde_json::from_slice::<Value>(if text.is_empty() { b"{}" } else { text })
            .map_err(|error| Kind::Invalid.because(format!("The body is not JSON of at most 128 levels: {error}.")))?;
        let parsed = serde_path_to_error::deserialize(value);
        parsed
            .map(Input)
            .map_err(|error| Kind::Invalid.because(format!("The body is wrong: {}.", clip(&error.to_string(), 300))))
    }
}

/// The query string.
pub struct Params<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Params<T> {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Fallible<Self> {
        Query::try_from_uri(&parts.uri)
            .map(|Query(params)| Params(params))
            .map_err(|rejection| Kind::Invalid.because(rejection.body_text()))
    }
}
