//! `page_open`, and the commands of `page_exec` that aiti's browser runs itself.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::{
    ask::Resumable,
    context::{Body, Context, EarlyEnd, ToolResult},
};
use crate::{
    browser::{Refusal, TabCopy, Unopened, Wanted, at_origin},
    fault::{Fallible, Kind},
    hub::page::Page,
    net,
    protocol::{Capability, Restored},
    text::{clip, quoted},
};

const WITHOUT_HTTP_ONLY: &str = "HttpOnly cookies were not copied, so this copy may be signed out. aiti gets them only \
    from a tab that `aiti dev`, `aiti proxy` or the Vite plugin serves. Ask the human to open the app that way, or sign \
    in here.";

#[derive(Deserialize, JsonSchema)]
pub(super) struct Open {
    url: Option<String>,
    from: Option<String>,
    /// 390x844
    viewport: Option<String>,
    #[serde(default)]
    visible: bool,
    /// Only in a call that a grant has held: the origins that the human has allowed for it.
    #[serde(default)]
    #[schemars(skip)]
    origins: Vec<String>,
    #[serde(flatten)]
    _resume: Resumable,
}

fn address(text: &str) -> Fallible<Url> {
    net::web_url(text).map_err(|_| {
        Kind::Invalid.because(format!(
            "aiti's browser opens only http and https, and {} is neither. Give a whole address, such as \
             http://localhost:3000/cart.",
            quoted(&clip(text, 200))
        ))
    })
}

pub(super) async fn open(
    context: &mut Context,
    Open { url, from, viewport, visible, mut origins, .. }: Open,
) -> ToolResult {
    let viewport = viewport.map(|text| text.parse()).transpose()?;
    let (url, copy, what) = match (url, from) {
        (url, Some(from)) => {
            let (url, copy, what) = read_tab(context, &from, url, &mut origins).await?;
            (url, Some(copy), what)
        }
        (Some(url), None) => address(&url).map(|url| (url.clone(), None, format!("page_open {url}")))?,
        (None, None) => {
            return Err(Kind::Invalid
                .because("Give `url`, an address, or `from`, the pageId of a tab to copy.")
                .into());
        }
    };
    let viewport = viewport.or(copy.as_ref().and_then(|copy| copy.viewport));
    let tab = loop {
        let (opener, granted) = (context.key.clone(), origins.clone());
        let wanted = Wanted { url: url.clone(), opener, viewport, visible, granted, copy: copy.clone() };
        match context.browser.open(wanted).await {
            Ok(tab) => break tab,
            Err(Unopened::Failed(fault)) => return Err(fault.into()),
            Err(Unopened::Refused(Refusal::Ungranted(origin))) => ask_for(context, &mut origins, origin, &what).await?,
            Err(Unopened::Refused(refusal)) => return Err(Kind::Forbidden.because(refusal.to_string()).into()),
        }
    };
    let facts = context.page(Some(&tab.page.id)).await?.facts();
    let mut result = json!({ "url": facts.url, "title": facts.title, "viewport": facts.device.viewport });
    super::emulate::describe_screen(&tab, &mut result);
    if let Some((copy, copied)) = copy.zip(tab.copied()) {
        let Restored { local_storage, session_storage, indexed_db, not_copied } = &copied.stored;
        result["copied"] = json!({
            "cookies": copied.cookies, "localStorage": local_storage, "sessionStorage": session_storage, "indexedDB": indexed_db,
        });
        if !not_copied.is_empty() {
            result["notCopied"] = json!(not_copied);
        }
        if !copy.has_http_only_cookies {
            result["warning"] = json!(WITHOUT_HTTP_ONLY);
        }
    }
    Ok(Body::FromPage(result))
}

/// Returns once the human has allowed the origin for this call.
pub(super) async fn ask_for(
    context: &mut Context,
    origins: &mut Vec<String>,
    origin: String,
    what: &str,
) -> Result<(), EarlyEnd> {
    origins.push(origin.clone());
    context.call.args["origins"] = json!(origins);
    context.require_origin(origin, what).await
}

/// Call `Hub::check_may_copy` first. `what` is the call in words, for a card.
pub(super) async fn copy_with_grant(
    context: &mut Context,
    page: &Page,
    origins: &mut Vec<String>,
    what: &str,
) -> Result<Arc<TabCopy>, EarlyEnd> {
    let origin = page.origin();
    if !page.local && !origins.contains(&origin) && !context.hub.granted(&origin, Capability::Control) {
        ask_for(context, origins, origin, what).await?;
    }
    Ok(context.browser.copy_of(page).await?)
}

/// Gives the address that the copy opens, the copy, and the call in words for a card.
async fn read_tab(
    context: &mut Context,
    from: &str,
    url: Option<String>,
    origins: &mut Vec<String>,
) -> Result<(Url, Arc<TabCopy>, String), EarlyEnd> {
    let page = context.hub.find_page(&context.key, Some(from)).await?;
    context.hub.check_may_copy(&context.key, &page)?;
    page.present().await?;
    let origin = page.origin();
    let on_origin = |text: String| {
        let url = if text.starts_with('/') { format!("{origin}{text}") } else { text };
        let elsewhere = format!("A copy of page {} opens only at {origin}. Give a `url` there, or a path.", page.id);
        Some(address(&url)?).filter(|url| net::origin(url) == origin).ok_or_else(|| Kind::Invalid.because(elsewhere))
    };
    let url = url.map(on_origin).transpose()?;
    // A call that a card holds must copy this very page.
    context.call.args["from"] = json!(page.id);
    let what = format!("page_open: a copy of the tab at {origin}, with its storage and cookies");
    let copy = copy_with_grant(context, &page, origins, &what).await?;
    let url = url.and_then(|url| at_origin(&url, &copy.url)).unwrap_or_else(|| copy.url.clone());
    Ok((url, copy, what))
}

pub(super) fn close(context: &Context, page: &Page) -> ToolResult {
    if !page.is_own() {
        return Err(Kind::Forbidden
            .because(format!("Page {} is the human's tab. Page.close closes only a tab from page_open.", page.id))
            .into());
    }
    context.browser.tab(&page.id).inspect(|tab| tab.close("an agent called Page.close"));
    // The next call without a pageId goes to the human's page again.
    context.hub.update_agent(&context.key, |record| {
        record.last_page.take_if(|id| *id == page.id);
        record.bound_page.take_if(|id| *id == page.id);
    });
    Ok(Body::Json(json!({ "closed": true })))
}

/// Refuses what only the human can do, in a tab where nobody is the human.
pub(super) fn require_human(page: &Page, what: &str) -> Fallible<()> {
    if page.is_own() {
        return Err(Kind::Forbidden.because(format!(
            "{what} needs the human, and page {} is a tab of aiti's browser, where there is none. Pass the pageId of \
             the human's tab.",
            page.id
        )));
    }
    Ok(())
}
