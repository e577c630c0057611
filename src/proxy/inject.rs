//! Puts the launcher's tag into a stream of HTML, and points what the parser loads at the proxy. Bytes that are not
//! rewritten pass as they came, so every encoding that extends ASCII is safe.

use std::{
    io, mem,
    sync::{Arc, LazyLock},
};

use axum::body::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use lol_html::{
    MemorySettings, element,
    errors::RewritingError,
    html_content::ContentType,
    send::{Element, HtmlRewriter, Settings},
};
use parking_lot::Mutex;
use regex::{Captures, Regex};

use super::{
    addresses::Addresses,
    csp::{self, Needs},
    unpack::Chunks,
};

/// The parser holds one tag or comment at a time. From a longer one on, the document passes as it is.
const LARGEST_TAG: usize = 1 << 20;

pub fn inject(
    html: Chunks,
    needs: Needs,
    addresses: Addresses,
    only_if_whole: bool,
) -> impl Stream<Item = io::Result<Bytes>> + Send {
    let Needs { scripts, bridge, nonce, .. } = &needs;
    let hosts = addresses.server_hosts.join(" ");
    let import_map = match addresses.maps_imports {
        true => format!(r#"<script type="importmap" data-aiti="" nonce="{nonce}">{}</script>"#, addresses.import_map()),
        false => String::new(),
    };
    let tag = format!(
        r#"{import_map}<script src="{scripts}aiti-launcher.js" data-bridge-url="{bridge}/aiti" data-server-hosts="{hosts}" data-injected="" nonce="{nonce}"></script>"#
    );
    let pending = Arc::new(Mutex::new(Pending { tag: Some(tag), is_document: !only_if_whole }));
    let output = Arc::new(Mutex::new(Vec::new()));
    let sink = output.clone();
    let settings = settings(needs, addresses, pending.clone());
    let mut rewriter = Some(HtmlRewriter::new(settings, move |bytes: &[u8]| sink.lock().extend(bytes)));

    // `None` follows the last chunk.
    html.map_ok(Some).chain(stream::iter([Ok(None)])).map(move |chunk| {
        let chunk = chunk?;
        let outcome = match (rewriter.take(), &chunk) {
            (Some(mut working), Some(chunk)) => working.write(chunk).map(|()| rewriter = Some(working)),
            (Some(working), None) => working.end(),
            (None, Some(chunk)) => return Ok(chunk.clone()),
            (None, None) => Ok(()),
        };
        match outcome {
            // The rewriter has written out all that it held.
            Ok(()) | Err(RewritingError::MemoryLimitExceeded(_)) => {}
            Err(error) => return Err(io::Error::other(error)),
        }
        let mut written = mem::take(&mut *output.lock());
        if chunk.is_none() {
            written.extend(pending.lock().take().unwrap_or_default().bytes());
        }
        Ok(written.into())
    })
}

/// The tag, until it has been placed.
struct Pending {
    tag: Option<String>,
    is_document: bool,
}

impl Pending {
    fn take(&mut self) -> Option<String> {
        self.tag.take().filter(|_| self.is_document)
    }
}

fn settings(needs: Needs, addresses: Addresses, pending: Arc<Mutex<Pending>>) -> Settings<'static, 'static> {
    let (at_doctype, at_element) = (pending.clone(), pending);
    let memory = MemorySettings::new()
        .with_max_allowed_memory_usage(LARGEST_TAG)
        .with_graceful_bail_out_on_memory_limit_exceeded(true);

    Settings::new_send()
        .with_strict(false)
        .with_memory_settings(memory)
        .append_element_content_handler(element!("*", move |element: &mut Element| {
            let mut pending = at_element.lock();
            if pending.tag.is_some() {
                pending.is_document |= matches!(element.tag_name().as_str(), "html" | "head" | "body");
                if let Some(tag) = (!stays_ahead(element)).then(|| pending.take()).flatten() {
                    element.before(&tag, ContentType::Html);
                }
            }
            if pending.is_document && is_meta(element, "content-security-policy") {
                let policy = unescape(&element.get_attribute("content").unwrap_or_default());
                element.set_attribute("content", &csp::widen(&policy, &needs).replace('&', "&amp;"))?;
            }
            if pending.is_document
                && let Some((name, address)) = address_at_proxy(element, &addresses)
            {
                element.set_attribute(name, &address.replace('&', "&amp;"))?;
            }
            Ok(())
        }))
        .append_document_content_handler(lol_html::doctype!(move |_| {
            at_doctype.lock().is_document = true;
            Ok(())
        }))
}

/// The attribute, and its new value, by which the parser itself would go to the dev server. Links, forms and pictures
/// are left to the page, since a framework that hydrates them would find them changed.
fn address_at_proxy(element: &Element, addresses: &Addresses) -> Option<(&'static str, String)> {
    let loads = |rel: String| ["stylesheet", "preload", "manifest"].iter().any(|kind| rel.contains(kind));
    let name = match element.tag_name().as_str() {
        "script" | "iframe" | "frame" => "src",
        "base" => "href",
        "link" if element.get_attribute("rel").is_some_and(loads) => "href",
        "meta" if is_meta(element, "refresh") => "content",
        _ => return None,
    };
    let value = unescape(&element.get_attribute(name).filter(|value| value.is_ascii())?);
    Some((name, if name == "content" { addresses.refresh_at_proxy(&value) } else { addresses.at_proxy(&value) }?))
}

/// The encoding must be declared within the first 1024 bytes, so the launcher does not push it back.
fn stays_ahead(element: &Element) -> bool {
    match element.tag_name().as_str() {
        "html" | "head" => true,
        "meta" => element.has_attribute("charset") || is_meta(element, "content-type"),
        _ => false,
    }
}

fn is_meta(element: &Element, header: &str) -> bool {
    element.get_attribute("http-equiv").is_some_and(|name| name.eq_ignore_ascii_case(header))
        && element.tag_name() == "meta"
}

/// Template engines escape a policy's quotes, and the `;` of a character reference is not one between directives.
fn unescape(attribute: &str) -> String {
    static REFERENCE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"&(?:#[xX]([0-9a-fA-F]+)|#([0-9]+)|(apos|quot|amp));").expect("a valid pattern"));
    let decode = |found: &Captures| {
        let number = |group, radix| char::from_u32(u32::from_str_radix(found.get(group)?.as_str(), radix).ok()?);
        let named = match &found[0] {
            "&apos;" => '\'',
            "&quot;" => '"',
            "&amp;" => '&',
            _ => char::REPLACEMENT_CHARACTER,
        };
        number(1, 16).or(number(2, 10)).unwrap_or(named).to_string()
    };
    REFERENCE.replace_all(attribute, decode).into_owned()
}
