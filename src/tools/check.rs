//! `page_check`: saves a check, and replays it in a fresh copy of a tab.

use std::{path::Path, sync::Arc};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use url::Url;

use super::{
    ask::Resumable,
    context::{Body, Context, EarlyEnd, ToolResult},
    open, picture, schema, table,
};
use crate::{
    browser::{Connection, Settings, TabCopy},
    checks::{Folder, Plan, Replayer, Secrets, recording},
    fault::{Fallible, Kind},
    hub::page::Page,
    net,
    protocol::Capability,
    time,
};

const SIGNED_OUT: &str = "No tab of the app is open, so the check ran signed out.";

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Check {
    name: String,
    from: Option<String>,
    path: Option<String>,
    // Their schema is that of `page_act`, which is too long to give twice.
    #[serde(default)]
    steps: Vec<Map<String, Value>>,
    title: Option<String>,
    page_id: Option<String>,
    /// Only in a call that a grant has held: the origins that the human has allowed for it.
    #[serde(default)]
    #[schemars(skip)]
    origins: Vec<String>,
    #[serde(flatten)]
    _resume: Resumable,
}

/// Reads a step as `page_act` would, with its `secret` beside that.
fn tidy_step(mut step: Map<String, Value>) -> Fallible<Value> {
    let secret = step.shift_remove("secret").filter(|name| !schema::is_absent(name));
    let mut step = schema::tidy(table::find("page_act")?, json!({ "steps": [step] }))?["steps"][0].take();
    if let (Some(secret), Some(fields)) = (secret, step.as_object_mut()) {
        fields.retain(|name, value| name != "value" || !schema::is_absent(value));
        fields.insert("secret".into(), secret);
    }
    Ok(step)
}

fn folder_of(context: &Context, page: Option<&Page>) -> Fallible<Folder> {
    let served = page.and_then(|page| context.hub.served_project(page)).map(String::from);
    let root = served.or(context.hub.agent(&context.key).cwd).ok_or_else(|| {
        Kind::Invalid
            .because("Your project's folder is unknown, and its checks are kept there. Give `cwd` to aiti_hello.")
    })?;
    Ok(Folder { root: Path::new(&root).into() })
}

/// A copy takes neither a tab's mocks nor its network, so a pass would be of another app than the agent sees there.
fn check_own_tab(context: &Context, page: &Page) -> Fallible<()> {
    let Some(Settings { network, mocks, .. }) = context.browser.tab(&page.id).map(|tab| tab.settings()) else {
        return Ok(());
    };
    let (id, origin) = (&page.id, page.origin());
    if context.hub.is_of_other_project(page, &origin) {
        return Err(Kind::Forbidden.because(format!(
            "Page {id} shows {origin}, another project's app, so nothing ran. Pass the pageId of a tab of your own app."
        )));
    }
    if network != Connection::Online || !mocks.is_empty() {
        return Err(Kind::Conflict.because(format!(
            "Page {id} has a mock, or is offline or slowed. A check takes none of that and reaches the real server, so \
             nothing ran. Use page_act with expect steps there, or undo it, or pass another pageId."
        )));
    }
    Ok(())
}

/// What the copy lacks of its tab's look, in words.
fn unemulated(context: &Context, page: &Page) -> Option<String> {
    let Settings { color_scheme, reduced_motion, locale, timezone, .. } = context.browser.tab(&page.id)?.settings();
    (color_scheme.is_some() || reduced_motion || locale.is_some() || timezone.is_some())
        .then(|| format!("The check ran without what Emulation.set has set in page {}.", page.id))
}

/// The app's address, and the copy that the check starts from unless no tab is open.
async fn start_of(
    context: &mut Context,
    page: &Fallible<Arc<Page>>,
    origins: &mut Vec<String>,
    what: &str,
) -> Result<(Url, Option<Arc<TabCopy>>), EarlyEnd> {
    let present = match page {
        Ok(page) => page.present().await.map(|()| page),
        Err(fault) => Err(fault.clone()),
    };
    let (base, copy) = match present {
        Ok(page) => {
            // The dev server must have heard of the last edit, and the tab have come back from its reload.
            context.hub.after_edits(page, async {}).await;
            let copy = open::copy_with_grant(context, page, origins, what).await?;
            (copy.url.clone(), Some(copy))
        }
        Err(fault) => {
            let address = context.hub.agent(&context.key).cwd.and_then(|cwd| context.hub.app_address(&cwd));
            (address.and_then(|address| net::web_url(&address).ok()).ok_or(fault)?, None)
        }
    };
    let origin = net::origin(&base);
    if !net::is_loopback(&base) && !origins.contains(&origin) && !context.hub.granted(&origin, Capability::Control) {
        open::ask_for(context, origins, origin, what).await?;
    }
    Ok((base, copy))
}

pub(super) async fn check(context: &mut Context, wanted: Check) -> ToolResult {
    let Check { name, from, path, steps, title, page_id, mut origins, .. } = wanted;
    let message = match &from {
        Some(id) => Some(context.hub.message_to(&context.key, Some(id.clone()).filter(|id| id != "latest")).await?),
        None => None,
    };
    let named = message.as_ref().and_then(|message| message.page_id.clone()).or(page_id);
    let page = match context.hub.find_page(&context.key, named.as_deref()).await {
        Err(fault) if named.is_some() => return Err(fault.into()),
        page => page,
    };
    if let Ok(page) = &page {
        context.hub.check_may_copy(&context.key, page)?;
        check_own_tab(context, page)?;
        // A call that a card holds must go on with this very page and message.
        context.call.args["pageId"] = json!(page.id);
        context.call.args["from"] = json!(message.as_ref().map(|message| &message.id));
    }
    let folder = folder_of(context, page.as_deref().ok())?;
    let is_new = from.is_some() || path.is_some() || title.is_some() || !steps.is_empty();
    let saved = (!is_new).then(|| folder.plan(&name)).transpose()?;
    let what = format!("page_check {name}: runs steps in a copy of the tab, with its storage and cookies");
    let (base, copy) = start_of(context, &page, &mut origins, &what).await?;

    let plan: Plan = match saved {
        Some(plan) => plan,
        None => {
            let (mut path, mut all) = (path, Vec::new());
            if let Some(message) = &message {
                let page = page.as_ref().ok().filter(|page| Some(&page.id) == message.page_id.as_ref());
                let page = page.ok_or_else(|| {
                    Kind::Invalid
                        .because("That message came from no page. Leave `from` out, and give `path` and every step.")
                })?;
                page.catch_up().await;
                let sent_at = time::parse_ms(&message.at).map_err(|cause| Kind::Invalid.because(cause))?;
                let recorded = recording(&page.timeline.lock(), sent_at, path.as_deref())?;
                path = Some(recorded.path);
                all.extend(recorded.steps.iter().map(|step| json!(step)));
            }
            all.extend(steps.into_iter().map(tidy_step).collect::<Fallible<Vec<_>>>()?);
            let path = path.ok_or_else(|| {
                Kind::Invalid
                    .because(r#"To save a check, give `from`, or the `path` at which it starts, such as "/cart"."#)
            })?;
            let mut draft = json!({ "title": title.unwrap_or_else(|| name.clone()), "path": path, "steps": all });
            if let Some(viewport) = copy.as_ref().and_then(|copy| copy.viewport) {
                draft["viewport"] = json!(viewport.spelling());
            }
            folder.draft(&name, draft)?
        }
    };

    let secrets = Secrets::from_environment();
    let is_signed_out = copy.is_none() && plan.sign_in.is_none();
    // A sign-in expects a tab that is signed out.
    let copy = copy.filter(|_| plan.sign_in.is_none());
    let replayer = Replayer {
        hub: &context.hub,
        browser: &context.browser,
        opener: &context.key,
        base: &base,
        copy,
        secrets: &secrets,
    };
    let mut outcome = replayer.run(&plan).await;
    outcome.evidence.extend(is_signed_out.then(|| SIGNED_OUT.into()));
    outcome.evidence.extend(page.as_ref().ok().and_then(|page| unemulated(context, page)));
    let mut result = json!(outcome);
    result["origin"] = json!(net::origin(&base));
    if is_new {
        result["saved"] = json!(folder.save(&plan, &outcome)?);
    }
    result["untrusted"] = json!("page content");
    Ok(match outcome.shot.map(|shot| picture::result(shot, None)) {
        Some(Ok(Body::Picture(_, image))) => Body::Picture(result, image),
        _ => Body::Json(result),
    })
}
