//! `page_logs` with `source: "steps"`: what the human and agents did in a page.

use serde::Serialize;

use super::{
    context::{Context, ToolResult},
    records::{Counts, flushed, of_page},
};
use crate::{
    hub::timeline::{Entry, Lane},
    protocol::{Actor, NoticeKind, Step, StepRow},
    time,
};

const WITHHELD: &str = "The human's steps on a page that is not on loopback need their grant of control. A page_act \
    call asks for it; then call again.";

#[derive(Serialize)]
struct StepList<'a> {
    steps: Vec<ListedStep<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    withheld: Option<&'a str>,
    #[serde(flatten)]
    counts: Counts,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ListedStep<'a> {
    ts: String,
    by: Actor,
    step: &'a Step,
    #[serde(skip_serializing_if = "Option::is_none")]
    element: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_replayable: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    secret: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    shown: Vec<ListedNotice<'a>>,
}

#[derive(Serialize)]
struct ListedNotice<'a> {
    kind: NoticeKind,
    text: &'a str,
}

fn listed<'a>((entry, row): &(&'a Entry, &'a StepRow)) -> ListedStep<'a> {
    let target = &row.step.target;
    let speaks_for_itself = target.name.is_some() || target.text.is_some() || row.element.is_empty();
    ListedStep {
        ts: time::iso(entry.at),
        by: row.by,
        step: &row.step,
        element: (!speaks_for_itself).then_some(&row.element),
        not_replayable: row.not_replayable.as_deref(),
        secret: row.secret.as_deref(),
        shown: row.notices.iter().map(|notice| ListedNotice { kind: notice.kind, text: &notice.text }).collect(),
    }
}

pub(super) async fn list(context: &mut Context, page_id: Option<&str>, since: i64, limit: usize) -> ToolResult {
    let page = flushed(context, page_id).await?;
    let may_read_human = context.hub.controllable(&page);
    let timeline = page.timeline.lock();
    let readable: Vec<_> = timeline.steps().filter(|(_, row)| may_read_human || row.by == Actor::Agent).collect();
    let matching: Vec<_> = readable.iter().copied().filter(|(entry, _)| entry.until >= since).collect();
    let older_matches = matching.len().saturating_sub(limit);
    let counts = Counts { buffer_size: readable.len(), older_matches, dropped: timeline.dropped(Lane::Steps) };
    let steps = matching[older_matches..].iter().map(listed).collect();
    of_page(&page, StepList { steps, withheld: (!may_read_human).then_some(WITHHELD), counts })
}
