//! What the page did that does not fit what it showed or meant to do.

use super::{
    account::Sources,
    claims::{Claim, claim_in},
    episode::Episode,
    exchange::{Exchange, Health, Oddity, is_telemetry, is_write},
    moments::Timed,
    pattern::Pattern,
    requests::{name_of, outcome_of},
    tokens::fit,
};
use crate::{
    hub::timeline::{FrameKind, Request},
    protocol::{Actor, Notice, NoticeKind, RequestKind, StepRow},
    text::quoted,
};

const MOST: usize = 3;
/// A longer text is content, unless it is a toast.
const CLAIM_CHARS: usize = 80;
const CLEARLY_EARLIER_MS: i64 = 10;

/// A response that explains why the page shows a failure.
static REFUSAL: Pattern =
    Pattern::any_of(&[r#"(?i)"(is_?)?(valid|authenticated|allowed|available|verified)": ?false"#]);

fn claims(step: &StepRow) -> impl Iterator<Item = &Notice> {
    step.notices.iter().filter(|notice| match notice.kind {
        NoticeKind::Status | NoticeKind::Dialog => !notice.text.trim_end().ends_with(['?', '？']),
        NoticeKind::Text => notice.text.chars().count() <= CLAIM_CHARS,
        NoticeKind::Invalid | NoticeKind::Disabled => false,
    })
}

/// A new row with the words "fix the error" claims nothing.
fn repeats_typing(notice: &Notice, episode: &Episode) -> bool {
    let mut typed = episode.steps.iter().filter_map(|step| step.item.step.value.as_ref()?.as_str());
    typed.any(|text| notice.text.contains(text) && claim_in(text).is_some())
}

/// The requests whose outcome the step's notices may tell: its own, else those of the step before, if they ended after
/// it began. An agent's call has the notices of all its steps on the last.
fn answered_by<'a>(step: &Timed<StepRow>, episode: &'a Episode) -> Vec<&'a Timed<Exchange>> {
    let may_be_told = |one: &&Timed<Exchange>| {
        let Exchange { request, is_caused, .. } = &one.item;
        let ended_after = request.duration_ms.is_none_or(|took| one.at.saturating_add(took as i64) >= step.at);
        let is_in_time = one.age == step.age || (one.age > step.age && (ended_after || step.item.by == Actor::Agent));
        *is_caused
            && is_in_time
            && !is_telemetry(request)
            && !matches!(request.kind, RequestKind::Asset | RequestKind::WebSocket)
    };
    let mut caused: Vec<_> = episode.exchanges.iter().filter(may_be_told).collect();
    let latest = caused.last().map(|one| one.age);
    caused.retain(|one| Some(one.age) == latest);
    caused
}

/// Whether the failure may be the server's own answer, as when it draws a form again with a status of 200.
fn may_explain(request: &Request, failure: &Notice) -> bool {
    let is_page = request.received.header("content-type").is_some_and(|kind| kind.contains("text/html"));
    let body = request.received.body.as_ref().map_or("", |body| &body.text);
    let says_so = body.contains(&failure.text) || REFUSAL.is_in(body);
    request.kind == RequestKind::Document || request.frames > 0 || (is_page && !body.is_empty()) || says_so
}

fn of_step(step: &Timed<StepRow>, episode: &Episode, sources: &Sources) -> Option<String> {
    let caused = answered_by(step, episode);
    let writes: Vec<_> =
        caused.iter().copied().filter(|one| is_write(&one.item.request) && !one.item.is_aside).collect();
    let shown = |notice: &Notice| format!("Contradiction: the page showed {}", quoted(&fit(&notice.text, 25)));
    let told = |one: &Exchange| format!("{} → {}", name_of(&one.request, sources), outcome_of(one, sources));
    let claims = || claims(&step.item).filter(|notice| !repeats_typing(notice, episode));
    if let Some(failure) = claims().find(|notice| claim_in(&notice.text) == Some(Claim::Failure)) {
        let went_well =
            caused.iter().all(|one| one.item.health == Health::Fine && !may_explain(&one.item.request, failure));
        return writes
            .last()
            .filter(|_| went_well)
            .map(|write| format!("{}, but {}", shown(failure), told(&write.item)));
    }
    let success = claims().find(|notice| claim_in(&notice.text) == Some(Claim::Success))?;
    let is_lost = |one: &Exchange| {
        (one.has_failed() && !one.is_mended) || matches!(one.health, Health::Waiting(2..) | Health::CutByLeaving)
    };
    // Some apps write with a GET, or to a server on the internet. A tab named "Completed" does neither.
    let is_heading = success.kind == NoticeKind::Text && step.item.element.contains(&success.text);
    let lost = match writes.is_empty() {
        false => writes.iter().find(|one| is_lost(&one.item)),
        true => (caused.iter().find(|one| is_lost(&one.item) && is_write(&one.item.request)))
            .or(caused.first().filter(|_| !is_heading && caused.iter().all(|one| is_lost(&one.item)))),
    };
    if let Some(write) = lost {
        let shown_after = step.at.saturating_add(success.after_ms.into()).saturating_sub(write.at);
        let is_early = write.item.request.duration_ms.is_none_or(|took| shown_after + CLEARLY_EARLIER_MS < took as i64);
        let when = if is_early { " before the response came" } else { "" };
        return Some(format!("{}{when}, but {}", shown(success), told(&write.item)));
    }
    let refused = episode.frames.iter().filter(|frame| frame.age == step.age && frame.item.is_trouble);
    refused.map(|frame| frame.item.frame.kind).find_map(|kind| match kind {
        FrameKind::Unsent => Some(format!("{}, but the socket was not open, so nothing was sent", shown(success))),
        FrameKind::Received => Some(format!("{}, but the socket's answer tells of an error", shown(success))),
        _ => None,
    })
}

fn of_exchange(exchange: &Exchange, sources: &Sources) -> Option<String> {
    let name = name_of(&exchange.request, sources);
    Some(match exchange.oddity.as_ref()? {
        Oddity::SentTwice { ms_apart } => format!("{name} was sent twice with the same body, {ms_apart} ms apart"),
        Oddity::Loops => format!("{name} is repeated without a pause"),
        Oddity::Overtaken { by_url } => {
            let later = fit(sources.path_of(by_url), 30);
            format!("Responses came out of order: {name} was answered after the later request to {later}")
        }
    })
}

/// The latest first.
pub fn find(episode: &Episode, sources: &Sources) -> Vec<String> {
    let of_steps = episode.steps.iter().filter_map(|step| Some((step.at, of_step(step, episode, sources)?)));
    let exchanges = episode.exchanges.iter().filter(|exchange| !exchange.item.is_aside);
    let of_exchanges = exchanges.filter_map(|exchange| Some((exchange.at, of_exchange(&exchange.item, sources)?)));
    let mut found: Vec<_> = of_steps.chain(of_exchanges).collect();
    found.sort();
    found.dedup_by(|one, other| one.1 == other.1);
    found.into_iter().rev().take(MOST).map(|(_, text)| text).collect()
}
