//! What an agent needs to follow a flow through a popup, such as a sign-in at another origin.

use serde::Deserialize;
use serde_json::json;

use super::context::{Body, Context, ToolResult};
use crate::{
    browser::Refusal,
    fault::Kind,
    hub::page::Page,
    net,
    protocol::{Action, Capability},
    text::{clip, quoted},
};

#[derive(Deserialize)]
pub(super) struct RequestOrigin {
    origin: String,
}

/// `Page.requestOrigin`: asks the human to let this very tab and its popups go to an origin.
pub(super) async fn request_origin(context: &mut Context, page: &Page, wanted: RequestOrigin) -> ToolResult {
    let Some(tab) = context.tab.clone() else {
        let not_own =
            || Kind::Forbidden.because("Page.requestOrigin is only for a tab from page_open. Pass its pageId.");
        return Err(if page.is_own() { page.closed().await } else { not_own() }.into());
    };
    let url = net::web_url(&wanted.origin).map_err(|_| {
        let given = quoted(&clip(&wanted.origin, 200));
        Kind::Invalid.because(format!("{given} is no origin. Give one such as https://accounts.example."))
    })?;
    // A call that is resumed has its grant already.
    if let (Err(Refusal::Ungranted(origin)), None) = (tab.check_page(&url), context.allowed) {
        context.call.args["pageId"] = json!(page.id);
        let what = format!("Go to {origin} from {}, in aiti's browser", page.origin());
        context.require_origin(origin, &what).await?;
    }
    // An approval with "always" is the hub's to keep, so that revoking it holds for this tab too.
    match tab.check_page(&url) {
        Ok(()) => {}
        Err(Refusal::Ungranted(origin)) if context.allowed == Some(Capability::Control) => tab.grant(origin),
        Err(refusal) => return Err(Kind::Forbidden.because(refusal.to_string()).into()),
    }
    Ok(Body::Json(json!({ "allowed": net::origin(&url) })))
}

/// The report of a call whose popup closed under it, and whether that is a failure.
pub(super) fn closing_report(begun: usize, steps: usize, last: Action) -> (String, bool) {
    if begun < steps {
        let next = begun + 1;
        return (format!("The popup closed before step {next} of {steps} was done. No step after that ran."), true);
    }
    let done = if steps == 1 { "1 step".into() } else { format!("{steps} steps") };
    // A field for a code may close its popup at any key.
    let doubt = if last == Action::Type { " Whether it got all of the keys is unknown." } else { "" };
    (format!("{done} done\nThe popup closed.{doubt} Its opener shows what came of that."), false)
}
