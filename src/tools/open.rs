//! `page_open`, and the commands of `page_exec` that aiti's browser runs itself.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::{
    ask::Resumable,
    context::{Body, Context, ToolResult},
};
use crate::{
    browser::{Refusal, Unopened, Wanted},
    fault::{Fallible, Kind},
    hub::page::Page,
    text::{clip, quoted},
};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Open {
    url: String,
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
    crate::net::web_url(text).map_err(|_| {
        Kind::Invalid.because(format!(
            "aiti's browser opens only http and https, and {} is neither. Give a whole address, such as \
             http://localhost:3000/cart.",
            quoted(&clip(text, 200))
        ))
    })
}

pub(super) async fn open(context: &mut Context, Open { url, viewport, visible, mut origins, .. }: Open) -> ToolResult {
    let (url, viewport) = (address(&url)?, viewport.map(|text| text.parse()).transpose()?);
    let tab = loop {
        let wanted =
            Wanted { url: url.clone(), opener: context.key.clone(), viewport, visible, granted: origins.clone() };
        match context.browser.open(wanted).await {
            Ok(tab) => break tab,
            Err(Unopened::Failed(fault)) => return Err(fault.into()),
            Err(Unopened::Refused(Refusal::Ungranted(origin))) => {
                origins.push(origin.clone());
                context.call.args["origins"] = json!(origins);
                context.require_origin(origin, &format!("page_open {url}")).await?;
            }
            Err(Unopened::Refused(refusal)) => return Err(Kind::Forbidden.because(refusal.to_string()).into()),
        }
    };
    let facts = context.page(Some(&tab.page.id)).await?.facts();
    Ok(Body::FromPage(json!({ "url": facts.url, "title": facts.title, "viewport": facts.device.viewport })))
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
