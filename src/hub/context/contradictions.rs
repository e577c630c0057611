//! What the page did that does not fit what it showed or meant to do.

use super::{
    account::Sources,
    episode::Episode,
    exchange::{Exchange, Health, Oddity, is_write},
    moments::Timed,
    pattern::Pattern,
    requests::{name_of, outcome_of},
    tokens::fit,
};
use crate::{
    hub::timeline::FrameKind,
    protocol::{Actor, Notice, NoticeKind, RequestKind, StepRow},
    text::quoted,
};

const MOST: usize = 3;
/// A longer text is content, unless it is a toast.
const CLAIM_CHARS: usize = 80;
const CLEARLY_EARLIER_MS: i64 = 10;

static SUCCESS: Pattern = Pattern::any_of(&[
    r"(?i)\b(saved|success\w*|done|added|sent|updated|deleted|removed|created|completed?|submitted|published|placed)\b",
    r"(?i)\b(uploaded|applied|confirmed|changed|renamed|archived|subscribed|booked|paid|thanks?|all set)\b",
    r"(?i)gespeichert|erfolgreich|enregistré|guardad[oa]|salvo|成功|完成|已(保存|添加|发送|更新|删除|提交|创建|发布)|しました|✓|✔|✅",
]);
static FAILURE: Pattern = Pattern::any_of(&[
    r"(?i)\b(error|fail\w*|wrong|unable|cannot|denied|problem|try again|retry|sorry)\b|could(n't|n’t| not)|can('|’)t",
    r"(?i)fehler|erreur|échec|失败|错误|出错|无法|失敗",
]);
static NEGATION: Pattern = Pattern::any_of(&[r"(?i)\b(not|no|never|nothing|nicht|pas)\b|n('|’)t\b|未|没|不"]);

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
    typed.any(|text| notice.text.contains(text) && (SUCCESS.is_in(text) || FAILURE.is_in(text)))
}

/// The requests whose outcome the step's notices may tell: its own, else those of the step before, if they ended after
/// it began. An agent's call has the notices of all its steps on the last.
fn answered_by<'a>(step: &Timed<StepRow>, episode: &'a Episode) -> Vec<&'a Timed<Exchange>> {
    let may_be_told = |one: &&Timed<Exchange>| {
        let Exchange { request, is_caused, .. } = &one.item;
        let ended_after = request.duration_ms.is_none_or(|took| one.at.saturating_add(took as i64) >= step.at);
        let is_in_time = one.age == step.age || (one.age > step.age && (ended_after || step.item.by == Actor::Agent));
        *is_caused && is_in_time && !matches!(request.kind, RequestKind::Asset | RequestKind::WebSocket)
    };
    let mut caused: Vec<_> = episode.exchanges.iter().filter(may_be_told).collect();
    let latest = caused.last().map(|one| one.age);
    caused.retain(|one| Some(one.age) == latest);
    caused
}

fn of_step(step: &Timed<StepRow>, episode: &Episode, sources: &Sources) -> Option<String> {
    let caused = answered_by(step, episode);
    let writes: Vec<_> =
        caused.iter().copied().filter(|one| is_write(&one.item.request) && !one.item.is_aside).collect();
    let shown = |notice: &Notice| format!("Contradiction: the page showed {}", quoted(&fit(&notice.text, 25)));
    let told = |one: &Exchange| format!("{} → {}", name_of(&one.request, sources), outcome_of(one, sources));
    let claims = || claims(&step.item).filter(|notice| !repeats_typing(notice, episode));
    if let Some(failure) = claims().find(|notice| FAILURE.is_in(&notice.text)) {
        let went_well = caused.iter().all(|one| one.item.health == Health::Fine);
        return writes
            .last()
            .filter(|_| went_well)
            .map(|write| format!("{}, but {}", shown(failure), told(&write.item)));
    }
    let success = claims().find(|notice| SUCCESS.is_in(&notice.text) && !NEGATION.is_in(&notice.text))?;
    let is_lost = |one: &Exchange| {
        (one.has_failed() && !one.is_mended) || matches!(one.health, Health::Waiting(2..) | Health::CutByLeaving)
    };
    // Some apps write with a GET, or to a server on the internet.
    let candidates = if writes.is_empty() { &caused } else { &writes };
    if let Some(write) =
        candidates.iter().find(|one| is_lost(&one.item) && one.item.request.kind != RequestKind::Beacon)
    {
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
