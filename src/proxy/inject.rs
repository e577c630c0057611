//! Puts the launcher's tag into a stream of HTML. Bytes that are not rewritten pass as they came, so every encoding
//! that extends ASCII is safe.

use std::{io, mem, sync::Arc};

use axum::body::Bytes;
use futures_util::{Stream, StreamExt, stream};
use lol_html::{
    MemorySettings, element, end,
    html_content::ContentType,
    send::{Element, HtmlRewriter, Settings},
};
use parking_lot::Mutex;
use regex_lite::{Captures, Regex};

use super::csp::{self, Needs};

/// The parser holds one tag at a time, and a tag may hold a large `data:` URL.
const LARGEST_TAG: usize = 256 << 20;

pub fn inject(
    html: impl Stream<Item = io::Result<Bytes>> + Send + Unpin + 'static,
    needs: Needs,
    only_if_whole: bool,
) -> impl Stream<Item = io::Result<Bytes>> + Send {
    let output = Arc::new(Mutex::new(Vec::new()));
    let sink = output.clone();
    let rewriter = HtmlRewriter::new(settings(needs, only_if_whole), move |bytes: &[u8]| sink.lock().extend(bytes));
    stream::try_unfold((html, Some(rewriter), output), async |(mut html, rewriter, output)| {
        let Some(mut rewriter) = rewriter else { return Ok(None) };
        let rewriter = match html.next().await {
            Some(chunk) => rewriter.write(&chunk?).map(|()| Some(rewriter)),
            None => rewriter.end().map(|()| None),
        };
        let written = Bytes::from(mem::take(&mut *output.lock()));
        Ok(Some((written, (html, rewriter.map_err(io::Error::other)?, output))))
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

fn settings(needs: Needs, only_if_whole: bool) -> Settings<'static, 'static> {
    let Needs { scripts, bridge, nonce, .. } = &needs;
    let tag = format!(
        r#"<script src="{scripts}aiti-launcher.js" data-bridge-url="{bridge}/aiti" data-injected="" nonce="{nonce}"></script>"#
    );
    let pending = Arc::new(Mutex::new(Pending { tag: Some(tag), is_document: !only_if_whole }));
    let (at_doctype, at_element, at_end) = (pending.clone(), pending.clone(), pending);

    Settings::new_send()
        .with_strict(false)
        .with_memory_settings(MemorySettings::new().with_max_allowed_memory_usage(LARGEST_TAG))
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
            Ok(())
        }))
        .append_document_content_handler(lol_html::doctype!(move |_| {
            at_doctype.lock().is_document = true;
            Ok(())
        }))
        .append_document_content_handler(end!(move |end| {
            if let Some(tag) = at_end.lock().take() {
                end.append(&tag, ContentType::Html);
            }
            Ok(())
        }))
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
    let reference = Regex::new(r"&(?:#[xX]([0-9a-fA-F]+)|#([0-9]+)|(apos|quot|amp));").expect("a valid pattern");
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
    reference.replace_all(attribute, decode).into_owned()
}
