//! The commands of `page_exec` that change what a tab of aiti's browser pretends, and the rules of a `resize` step.

use std::sync::Arc;

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use super::{
    context::{Body, Context, ToolResult},
    schema,
};
use crate::{
    browser::{Connection, MockOutcome, MockRule, Settings, Tab, Viewport},
    fault::{Fallible, Fault, Kind},
    hub::page::Page,
    protocol::{Action, Step},
    text::{clip, quoted},
};

const RULES: usize = 20;
const BODY_BYTES: usize = 1_000_000;
/// Puts a setting back to the browser's own.
const DEFAULT: &str = "default";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Emulate {
    color_scheme: Option<String>,
    reduced_motion: Option<bool>,
    locale: Option<String>,
    timezone: Option<String>,
    network: Option<Connection>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Mock {
    url: String,
    method: Option<String>,
    status: Option<u16>,
    body: Option<Value>,
    content_type: Option<String>,
    #[serde(default)]
    fail: bool,
    #[serde(default)]
    hang: bool,
}

#[derive(Deserialize)]
struct Unmock {
    url: Option<String>,
    method: Option<String>,
}

/// Drops blank arguments, and reads a number or a boolean that came as text.
pub(super) fn parse<Args: DeserializeOwned>(cmd: &str, args: Value) -> Fallible<Args> {
    let mut fields: Map<String, Value> = serde_json::from_value(args).unwrap_or_default();
    fields.retain(|_, value| !schema::is_absent(value));
    for name in ["status", "fail", "hang", "reducedMotion", "fullPage", "top"] {
        fields.get_mut(name).into_iter().for_each(schema::unwrap_text);
    }
    schema::parse(cmd, Value::Object(fields))
}

fn needs_own_tab(page: &Page, what: &str) -> Fault {
    Kind::Forbidden.because(format!(
        r#"{what} works only in aiti's browser, and page {0} is the human's tab, so nothing ran. Do it in a copy of that tab, which page_open {{"from":"{0}"}} opens."#,
        page.id
    ))
}

pub(super) async fn own_tab(context: &Context, page: &Page, what: &str) -> Fallible<Arc<Tab>> {
    if !page.is_own() {
        return Err(needs_own_tab(page, what));
    }
    match context.browser.tab(&page.id) {
        Some(tab) => Ok(tab),
        None => Err(page.closed().await),
    }
}

/// Finds a `resize` that cannot run before any step does.
pub(super) fn check_resizes(page: &Page, steps: &[Step]) -> Fallible<()> {
    for step in steps.iter().filter(|step| step.r#do == Action::Resize) {
        if !page.is_own() {
            return Err(needs_own_tab(page, "A resize step"));
        }
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        step.value.as_ref().map(text).unwrap_or_default().parse::<Viewport>()?;
    }
    Ok(())
}

/// Adds the tab's screen to the result of `page_open`, whose `viewport` is that of the page's layout until then.
pub(super) fn describe_screen(tab: &Tab, result: &mut Value) {
    let Some(viewport) = tab.settings().viewport.filter(|viewport| viewport.touch) else { return };
    let layout = std::mem::replace(&mut result["viewport"], json!(viewport.to_string()));
    result["touch"] = json!(true);
    let width = layout.as_str().and_then(|size| size.split_once('x')?.0.parse::<u32>().ok());
    if let Some(width) = width.filter(|width| *width > viewport.width) {
        result["note"] = json!(format!("The page is {width} px wide: it overflows, or has no meta viewport."));
    }
}

/// None of these waits for the page, which a rule may be keeping from loading.
pub(super) async fn run(context: &Context, page: &Page, cmd: &str, args: Value) -> ToolResult {
    let tab = own_tab(context, page, cmd).await?;
    match cmd {
        "Emulation.set" => return Ok(Body::Json(emulate(&tab, parse(cmd, args)?).await?)),
        "Network.mock" => {
            let rule = rule_of(parse(cmd, args)?)?;
            tab.change_settings(|settings| add_rule(&mut settings.mocks, rule)).await?;
        }
        "Network.unmock" => {
            let wanted = parse(cmd, args)?;
            tab.change_settings(|settings| remove_rules(&mut settings.mocks, wanted)).await?;
        }
        _ => {}
    }
    Ok(Body::Json(json!({ "mocks": tab.settings().mocks.iter().map(ToString::to_string).collect::<Vec<_>>() })))
}

fn no_setting(text: &str, what: &str, example: &str) -> Fault {
    Kind::Invalid
        .because(format!("{} is no {what}, so nothing changed. Give {example}, or {DEFAULT}.", quoted(&clip(text, 40))))
}

fn locale_of(text: &str) -> Fallible<String> {
    let parts: Vec<_> = text.split(['-', '_']).collect();
    let is_part = |part: &&str| (2..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let is_language = parts[0].len() <= 3 && parts[0].bytes().all(|byte| byte.is_ascii_alphabetic());
    let is_locale = is_language && parts.len() <= 4 && parts.iter().all(is_part);
    is_locale.then(|| parts.join("-")).ok_or_else(|| no_setting(text, "locale", "one such as de-DE"))
}

fn update<Setting>(
    setting: &mut Option<Setting>,
    given: Option<&str>,
    read: impl FnOnce(&str) -> Fallible<Setting>,
) -> Fallible<()> {
    if let Some(text) = given {
        *setting = (text != DEFAULT).then(|| read(text)).transpose()?;
    }
    Ok(())
}

async fn emulate(tab: &Tab, wanted: Emulate) -> Fallible<Value> {
    let edit = |settings: &mut Settings| {
        settings.reduced_motion = wanted.reduced_motion.unwrap_or(settings.reduced_motion);
        settings.network = wanted.network.unwrap_or(settings.network);
        update(&mut settings.color_scheme, wanted.color_scheme.as_deref(), |text| {
            serde_json::from_value(json!(text)).map_err(|_| no_setting(text, "colour scheme", "light, dark"))
        })?;
        update(&mut settings.locale, wanted.locale.as_deref(), locale_of)?;
        update(&mut settings.timezone, wanted.timezone.as_deref(), |text| Ok(text.into()))
    };
    // Only the browser knows which time zones it has.
    tab.change_settings(edit).await.map_err(|fault| match &wanted.timezone {
        Some(zone) if fault.message.contains("Invalid timezone") => {
            no_setting(zone, "time zone", "one such as Asia/Tokyo")
        }
        _ => fault,
    })?;
    let Settings { color_scheme, reduced_motion, locale, timezone, network, .. } = tab.settings();
    let mut result = json!({
        "colorScheme": color_scheme.map_or(json!(DEFAULT), |scheme| json!(scheme)), "reducedMotion": reduced_motion,
        "locale": locale.as_deref().unwrap_or(DEFAULT), "timezone": timezone.as_deref().unwrap_or(DEFAULT),
        "network": network,
    });
    if wanted.locale.is_some() || wanted.timezone.is_some() {
        result["note"] = json!("What the page has rendered stays as it is until a reload.");
    }
    Ok(result)
}

fn rule_of(Mock { url, method, status, body, content_type, fail, hang }: Mock) -> Fallible<MockRule> {
    let status = status.filter(|status| *status != 0);
    let outcome = match (status.is_some() || body.is_some(), fail, hang) {
        (true, false, false) => answer_of(status.unwrap_or(200), body, content_type)?,
        (false, true, false) => MockOutcome::Fail,
        (false, false, true) => MockOutcome::Hang,
        _ => return Err(Kind::Invalid.because("Give a mock one outcome: a `status` or a `body`, `fail`, or `hang`.")),
    };
    MockRule::new(method.as_deref(), &url, outcome)
}

fn answer_of(status: u16, body: Option<Value>, content_type: Option<String>) -> Fallible<MockOutcome> {
    if !matches!(status, 200..300 | 400..600) {
        return Err(Kind::Invalid.because("A mock's `status` is 2xx, 4xx or 5xx. A mock cannot redirect."));
    }
    let body = match body {
        None => String::new(),
        Some(Value::String(text)) => text,
        Some(value) => value.to_string(),
    };
    if body.len() > BODY_BYTES {
        return Err(Kind::TooLarge.because("A mock's `body` is at most 1 MB. Give a shorter one."));
    }
    let guessed = match serde_json::from_str::<serde::de::IgnoredAny>(&body) {
        Ok(_) => "application/json",
        Err(_) if body.trim_start().starts_with('<') => "text/html; charset=utf-8",
        Err(_) => "text/plain; charset=utf-8",
    };
    let content_type = content_type.unwrap_or_else(|| guessed.into());
    if content_type.len() > 200 || !content_type.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic()) {
        return Err(Kind::Invalid.because("`contentType` is a media type, such as text/csv."));
    }
    Ok(MockOutcome::Answer { status, content_type, body: body.into() })
}

fn add_rule(rules: &mut Vec<MockRule>, rule: MockRule) -> Fallible<()> {
    rules.retain(|other| !other.takes_same_requests(&rule));
    if rules.len() == RULES {
        return Err(Kind::TooLarge.because(format!("A tab has at most {RULES} mocks. Remove one with Network.unmock.")));
    }
    rules.push(rule);
    Ok(())
}

fn remove_rules(rules: &mut Vec<MockRule>, Unmock { url, method }: Unmock) -> Fallible<()> {
    let (count, method) = (rules.len(), method.map(|method| method.to_ascii_uppercase()));
    rules
        .retain(|rule| url.as_ref().is_some_and(|url| *url != rule.url) || (method.is_some() && method != rule.method));
    if rules.len() == count && (url.is_some() || method.is_some()) {
        return Err(Kind::NotFound.because("This tab has no such mock. Network.getMocks lists those that it has."));
    }
    Ok(())
}
