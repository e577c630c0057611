//! Replays a check in a fresh tab of aiti's browser, and gives the verdict.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::{net::TcpStream, time::timeout};
use url::Url;

use super::{Check, CheckStep, NoErrors, Outcome, Plan, Secrets, Verdict, rules, strayed};
use crate::{
    browser::{Browser, Refusal, Tab, TabCopy, Unopened, Wanted, read_upload},
    fault::{Fallible, Fault, Kind},
    hub::{
        Hub,
        page::Page,
        timeline::{self, FrameKind},
    },
    limits, net,
    protocol::{
        ActRequest, ActResult, Action, PageText, Replay, RequestKind, Shot, ShotOptions, SnapshotRequest, Step,
    },
    time::now_ms,
};

const ANSWER_TIME: Duration = Duration::from_secs(5);
const PICTURE_SIDE: u32 = 1280;

pub struct Replayer<'a> {
    pub hub: &'a Arc<Hub>,
    pub browser: &'a Arc<Browser>,
    /// The key of the agent whose tabs these are.
    pub opener: &'a str,
    /// The app's address. Whoever runs the check has allowed its origin.
    pub base: &'a Url,
    /// The cookies and storage with which each tab begins.
    pub copy: Option<Arc<TabCopy>>,
    pub secrets: &'a Secrets,
}

/// A replay that is cancelled leaves no tab behind.
struct OpenTab(Arc<Tab>);

impl Drop for OpenTab {
    fn drop(&mut self) {
        self.0.close("its check has ended");
    }
}

impl Replayer<'_> {
    pub async fn run(&self, plan: &Plan) -> Outcome {
        let began = Instant::now();
        let mut outcome = self.replay(plan).await.unwrap_or_else(|fault| Outcome::unknown(&plan.name, fault.message));
        outcome.mask(self.secrets);
        let (name, title, digest) = (plan.name.clone(), plan.check.title.clone(), plan.digest());
        Outcome { name, title, digest, duration_ms: began.elapsed().as_millis() as u64, ..outcome }
    }

    async fn replay(&self, plan: &Plan) -> Fallible<Outcome> {
        let mut since = now_ms();
        let tab = self.open(&plan.sign_in.as_ref().unwrap_or(&plan.check).path, plan).await?;
        // A missing secret or file is found before any step has had an effect.
        let steps = self.steps_of(&plan.check, plan, &tab.0).await?;
        if let Some(sign_in) = &plan.sign_in {
            let signing_in = self.steps_of(sign_in, plan, &tab.0).await?;
            let outcome = self.judge(&tab.0, sign_in, signing_in, since).await;
            if outcome.verdict != Verdict::Pass {
                let (name, reason) =
                    (plan.check.sign_in.as_deref().unwrap_or_default(), outcome.reason.unwrap_or_default());
                let reason = Some(format!("Its sign-in, {name}, did not pass. {reason}"));
                return Ok(Outcome { verdict: Verdict::Unknown, step: None, reason, writes: false, ..outcome });
            }
            since = now_ms();
            let navigate = Step::bare(Action::Navigate, Some(self.address_of(&plan.check.path)?.as_str()));
            if let ActResult::Stopped { failure, .. } = act(&tab.0.page, vec![navigate], false).await? {
                return Err(Kind::Unavailable.because(failure.message));
            }
        }
        Ok(self.judge(&tab.0, &plan.check, steps, since).await)
    }

    fn address_of(&self, path: &str) -> Fallible<Url> {
        self.base.join(path).map_err(|cause| Kind::Invalid.because(format!("The check's path is no address: {cause}.")))
    }

    /// The steps as the page takes them: with their secrets, files and whole addresses.
    async fn steps_of(&self, check: &Check, plan: &Plan, tab: &Tab) -> Fallible<Vec<Step>> {
        let (mut steps, mut room) = (Vec::new(), limits::UPLOAD_BYTES);
        for CheckStep { mut step, secret } in check.steps.clone() {
            let path = step.value.as_ref().and_then(|value| value.as_str()).filter(|value| value.starts_with('/'));
            step.value = match (secret, step.r#do, path) {
                (Some(name), ..) => Some(self.secrets.value(&name)?.into()),
                (_, Action::Navigate, Some(path)) => Some(self.address_of(path)?.as_str().into()),
                (_, Action::Upload, _) => {
                    Some(read_upload(self.hub, &plan.root, Some(tab), step.value, &mut room).await?)
                }
                _ => step.value,
            };
            steps.push(step);
        }
        Ok(steps)
    }

    async fn open(&self, path: &str, plan: &Plan) -> Fallible<OpenTab> {
        let wanted = Wanted {
            url: self.address_of(path)?,
            opener: self.opener.into(),
            viewport: plan.check.viewport.as_deref().map(str::parse).transpose()?,
            visible: false,
            granted: vec![net::origin(self.base)],
            copy: self.copy.clone(),
        };
        self.browser.open(wanted).await.map(OpenTab).map_err(|unopened| match unopened {
            Unopened::Failed(fault) => fault,
            Unopened::Refused(refusal) => Kind::Forbidden.because(words_of(&refusal)),
        })
    }

    /// Runs the steps in a tab that has just loaded the check's path. `since` is when that load began.
    async fn judge(&self, tab: &Arc<Tab>, check: &Check, steps: Vec<Step>, since: i64) -> Outcome {
        let (page, began_at) = (&tab.page, now_ms());
        let (_followed, no_errors) = (tab.follow_steps(), NoErrors::among(&steps));
        let (result, broken_code) = self.hub.after_edits(page, act(page, steps, true)).await;
        let mut outcome = outcome_of(result, check);
        page.catch_up().await;
        let seen = Seen::in_timeline(page, since);
        outcome.writes = seen.writes;
        outcome.has_written_secret = has_written_secret(page, check, began_at);
        if outcome.verdict == Verdict::Pass
            && let Some(no_errors) = no_errors
            && let Some(missed) = no_errors.missed(page, Some(tab), since, began_at)
        {
            outcome.step = Some(no_errors.step);
            outcome.overrule(Verdict::Fail, format!("Step {} (expect): {missed}", no_errors.step));
        }
        if outcome.verdict == Verdict::Pass
            && let Some(reason) = strayed::reason(check, &page.facts().url)
        {
            outcome.overrule(Verdict::Unknown, reason);
        }
        for refusal in tab.take_refusals() {
            if outcome.verdict != Verdict::Pass && matches!(refusal, Refusal::Ungranted(_) | Refusal::Bridge) {
                outcome.overrule(Verdict::Unknown, words_of(&refusal));
            } else {
                outcome.evidence.push(words_of(&refusal));
            }
        }
        if seen.has_gateway_error || (seen.has_lost_request && !is_up(self.base).await) {
            let origin = net::origin(self.base);
            outcome.overrule(
                Verdict::Unknown,
                format!("The server of {origin} is down. Start it, then run the check again."),
            );
        }
        if let Some(notice) = broken_code {
            outcome.overrule(Verdict::Unknown, notice);
        }
        if outcome.verdict != Verdict::Pass && !outcome.has_written_secret {
            outcome.shot = self.picture(tab, check).await;
        }
        if outcome.verdict != Verdict::Pass || seen.has_trouble {
            outcome.evidence.extend(self.hub.causes_since(page, since, self.opener).await);
        }
        outcome
    }

    /// None where it may show a secret: in a field that the check has filled, or in the page's text.
    async fn picture(&self, tab: &Tab, check: &Check) -> Option<Shot> {
        let whole =
            SnapshotRequest { r#ref: None, selector: None, query: None, max_tokens: Some(50_000), cursor: None };
        let PageText(outline) = tab.page.call(whole, ANSWER_TIME).await.ok()?;
        // The page has masked what its sign-in entered, which the screen still shows.
        let is_masked = check.sign_in.is_some() && (outline.contains("***") || outline.contains(rules::MASKED));
        if check.secret_names().next().is_some() || is_masked || self.secrets.mask(&outline) != outline {
            return None;
        }
        let options = ShotOptions::default();
        timeout(ANSWER_TIME, tab.screenshot(&options, PICTURE_SIDE)).await.ok()?.ok()
    }
}

async fn act(page: &Page, steps: Vec<Step>, from_load: bool) -> Fallible<ActResult> {
    let request = ActRequest { steps, replay: Some(Replay { from_load }) };
    let limit = request.time_limit();
    page.call(request, limit).await
}

fn words_of(refusal: &Refusal) -> String {
    match refusal {
        Refusal::Ungranted(origin) => format!("The page headed for {origin}, and a check stays on the app's origin."),
        other => other.to_string(),
    }
}

fn outcome_of(result: Result<ActResult, Fault>, check: &Check) -> Outcome {
    match result {
        Err(fault) => Outcome::unknown("", fault.message),
        Ok(ActResult::Replayed { seen }) => Outcome { verdict: Verdict::Pass, evidence: seen, ..Outcome::default() },
        Ok(ActResult::Stopped { failure, seen, .. }) => {
            let step = check.steps.get(failure.step.wrapping_sub(1)).map(|each| each.step.r#do);
            let action = serde_json::json!(step);
            Outcome {
                verdict: if failure.unmet { Verdict::Fail } else { Verdict::Unknown },
                step: Some(failure.step),
                reason: Some(format!(
                    "Step {} ({}): {}",
                    failure.step,
                    action.as_str().unwrap_or_default(),
                    failure.message
                )),
                nearest: failure.nearest,
                evidence: seen,
                ..Outcome::default()
            }
        }
        Ok(ActResult::Report(_)) => Outcome::unknown("", "The page's answer is unreadable. Run the check again."),
    }
}

/// Whether the page masked what a step entered as a `value` of its own.
fn has_written_secret(page: &Page, check: &Check, began_at: i64) -> bool {
    let enters_text = |step: &Step| matches!(step.r#do, Action::Fill | Action::Type | Action::Press);
    let timeline = page.timeline.lock();
    let recorded = timeline.steps().filter(|(entry, row)| entry.at >= began_at && enters_text(&row.step));
    let written = check.steps.iter().filter(|each| enters_text(&each.step));
    written.zip(recorded).any(|(written, (_, row))| {
        written.secret.is_none() && row.step.value.as_ref().is_some_and(|value| value == rules::MASKED)
    })
}

/// What the timeline says of a replay.
#[derive(Default)]
struct Seen {
    writes: bool,
    /// A request failed, or the page had an error.
    has_trouble: bool,
    /// A request got no response.
    has_lost_request: bool,
    /// A proxy answered in place of the app's page.
    has_gateway_error: bool,
}

impl Seen {
    fn in_timeline(page: &Page, since: i64) -> Self {
        let (timeline, mut seen) = (page.timeline.lock(), Self::default());
        for (_, request) in timeline.requests().filter(|(entry, request)| entry.until >= since && !request.is_tooling())
        {
            let mut frames = timeline.frames().filter(|(_, frame)| frame.request == request.id);
            seen.writes |= !matches!(request.method.as_str(), "" | "GET" | "HEAD" | "OPTIONS")
                || (request.kind == RequestKind::WebSocket && frames.any(|(_, frame)| frame.kind == FrameKind::Sent));
            seen.has_trouble |= request.failed();
            seen.has_lost_request |= !matches!(request.outcome, timeline::Outcome::Answered { .. });
            seen.has_gateway_error |= request.kind == RequestKind::Document
                && matches!(request.outcome, timeline::Outcome::Answered { status: 502..=504, .. });
        }
        seen.has_trouble |= timeline.logs().any(|(entry, row)| entry.at >= since && row.level == "error");
        seen
    }
}

/// Whether anything listens at the address.
pub async fn is_up(url: &Url) -> bool {
    // Browsers take every name under `localhost` for this machine, and not every resolver does.
    let host = url.host_str().map(|host| if host.ends_with(".localhost") { "localhost" } else { host });
    let address = format!("{}:{}", host.unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
    timeout(ANSWER_TIME, TcpStream::connect(address)).await.is_ok_and(|connected| connected.is_ok())
}
