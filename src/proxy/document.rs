//! Tells documents from all other traffic, and unpacks them for the injector.

use std::{io, pin::Pin};

use async_compression::tokio::bufread::{BrotliDecoder, GzipDecoder, ZlibDecoder, ZstdDecoder};
use axum::{
    body::{Body, Bytes},
    http::{HeaderMap, HeaderValue, header},
    response::Response,
};
use futures_util::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use tokio::io::{AsyncRead, AsyncReadExt, BufReader};
use tokio_util::io::{ReaderStream, StreamReader};

use super::{
    csp::{self, Needs},
    inject::inject,
    upstream::edit,
};

type Reader = Pin<Box<dyn AsyncRead + Send>>;

/// Set by libraries that fetch HTML to merge it into the page.
const FETCH_MARKS: [&str; 4] = ["x-requested-with", "hx-request", "turbo-frame", "x-turbo-request-id"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Navigation,
    Other,
    /// Not a browser: the response counts as a document if it starts like one.
    Unknown,
}

pub fn purpose(request: &HeaderMap) -> Purpose {
    // Plain HTTP off loopback has no `Sec-Fetch-*`, and a service worker's pass-through has the destination "empty".
    // Browsers send `Upgrade-Insecure-Requests` with every navigation, in both cases too.
    let destination = text(request, "sec-fetch-dest");
    if matches!(destination.as_str(), "document" | "iframe" | "frame")
        || (request.contains_key(header::UPGRADE_INSECURE_REQUESTS) && matches!(destination.as_str(), "" | "empty"))
    {
        return Purpose::Navigation;
    }
    let accept = text(request, "accept");
    let marked = FETCH_MARKS.iter().any(|mark| request.contains_key(*mark)) || request.contains_key(header::UPGRADE);
    let from_browser = text(request, "user-agent").starts_with("mozilla/");
    match (marked || !destination.is_empty(), from_browser) {
        (false, _) if accept.starts_with("text/html,application/xhtml+xml") => Purpose::Navigation,
        (false, false) => Purpose::Unknown,
        _ => Purpose::Other,
    }
}

/// Asks for the whole document, plain: a copy in the browser's cache may lack the launcher, or name another bridge.
pub fn prepare_navigation(request: &mut HeaderMap) {
    request.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
    request.remove(header::IF_NONE_MATCH);
    request.remove(header::IF_MODIFIED_SINCE);
}

pub fn is_html(response: &Response) -> bool {
    let kind = text(response.headers(), "content-type");
    matches!(kind.split(';').next().unwrap_or_default().trim(), "text/html" | "application/xhtml+xml")
        && !text(response.headers(), "content-disposition").starts_with("attachment")
        && !matches!(response.status().as_u16(), 100..200 | 204..=206 | 301..=308)
}

/// Keeps the browser's cache from giving a navigation what a script fetched, and the reverse.
pub fn vary_by_purpose(response: &mut Response) {
    response.headers_mut().append(header::VARY, HeaderValue::from_static("Upgrade-Insecure-Requests"));
}

pub fn with_launcher(response: Response, needs: Needs, purpose: Purpose) -> Response {
    let codings = text(response.headers(), "content-encoding");
    let Some(decoders) = codings.rsplit(',').map(|name| decoder(name.trim())).collect::<Option<Vec<_>>>() else {
        return response;
    };
    let (mut head, body) = response.into_parts();
    let headers = &mut head.headers;
    for stale in ["content-length", "content-encoding", "etag", "last-modified", "expires", "accept-ranges"] {
        headers.remove(stale);
    }
    if !text(headers, "cache-control").contains("no-store") {
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    }
    for name in [header::CONTENT_SECURITY_POLICY, header::CONTENT_SECURITY_POLICY_REPORT_ONLY] {
        edit(headers, name, |policies| Some(csp::widen_header(policies, &needs)));
    }

    let declared = text(headers, "content-type");
    let packed: Reader = Box::pin(StreamReader::new(body.into_data_stream().map_err(io::Error::other)));
    let plain = decoders.into_iter().fold(packed, |reader, decode| decode(reader));
    let html = stream::once(ascii_compatible(plain, declared)).try_flatten().boxed();
    Response::from_parts(head, Body::from_stream(inject(html, needs, purpose == Purpose::Unknown)))
}

fn decoder(coding: &str) -> Option<fn(Reader) -> Reader> {
    Some(match coding {
        "" | "identity" => |reader| reader,
        "gzip" | "x-gzip" => |reader| Box::pin(GzipDecoder::new(BufReader::new(reader))),
        "deflate" => |reader| Box::pin(ZlibDecoder::new(BufReader::new(reader))),
        "br" => |reader| Box::pin(BrotliDecoder::new(BufReader::new(reader))),
        "zstd" => |reader| {
            // A server that streams may send a frame for each flush.
            let mut decoder = ZstdDecoder::new(BufReader::new(reader));
            decoder.multiple_members(true);
            Box::pin(decoder)
        },
        _ => return None,
    })
}

/// The injector cannot read UTF-16. Such a document becomes UTF-8 with a BOM, which outranks any declared charset.
async fn ascii_compatible(mut html: Reader, content_type: String) -> io::Result<BoxStream<'static, io::Result<Bytes>>> {
    let mut bytes = Vec::new();
    (&mut html).take(2).read_to_end(&mut bytes).await?;
    let unit: fn([u8; 2]) -> u16 = match bytes[..] {
        [0xfe, 0xff] => u16::from_be_bytes,
        [0xff, 0xfe] => u16::from_le_bytes,
        [0, _] if content_type.contains("utf-16") => u16::from_be_bytes,
        [_, 0] if content_type.contains("utf-16") => u16::from_le_bytes,
        _ => return Ok(ReaderStream::with_capacity(io::Cursor::new(bytes).chain(html), 64 << 10).boxed()),
    };
    html.read_to_end(&mut bytes).await?;
    let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
    let utf8 = format!("\u{feff}{}", String::from_utf16_lossy(&units).trim_start_matches('\u{feff}'));
    Ok(stream::iter([Ok(utf8.into())]).boxed())
}

fn text(headers: &HeaderMap, name: &str) -> String {
    headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).to_ascii_lowercase()).unwrap_or_default()
}
