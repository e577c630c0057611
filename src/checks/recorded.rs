//! The steps that the human took before a message, as the start of a check.

use url::{Position, Url};

use super::CheckStep;
use crate::{
    fault::{Fallible, Kind},
    hub::timeline::{Event, Lane, Timeline},
    protocol::{Action, Actor, StepRow},
};

pub struct Recording {
    pub path: String,
    pub steps: Vec<CheckStep>,
}

fn path_of(address: &str) -> Option<String> {
    Some(Url::parse(address).ok()?[Position::BeforePath..].to_owned())
}

/// The human opened an address or reloaded, which begins afresh.
fn is_new_start(row: &StepRow) -> bool {
    row.step.r#do == Action::Navigate
        && row.step.value.as_ref().is_some_and(|value| value != "back" && value != "forward")
}

fn replayable(row: &StepRow) -> Fallible<CheckStep> {
    if let Some(cause) = &row.not_replayable {
        let action = serde_json::json!(row.step.r#do);
        return Err(Kind::Invalid.because(format!(
            "The human's {action} step cannot be replayed, since {cause}. Name a later `path` to start at, or leave \
             `from` out and give every step. page_logs with source \"steps\" lists theirs."
        )));
    }
    let mut step = row.step.clone();
    step.value = step.value.filter(|_| row.secret.is_none());
    Ok(CheckStep { step, secret: row.secret.clone() })
}

/// From the last page load that the human acted in, or from their last visit to `start`, until `sent_at`.
pub fn recording(timeline: &Timeline, sent_at: i64, start: Option<&str>) -> Fallible<Recording> {
    let taken: Vec<_> = timeline.steps().filter(|(entry, row)| entry.at <= sent_at && row.by == Actor::Human).collect();
    // A page that their last step led to, such as the answer to a form, is the outcome and not the start.
    let acted_at = taken.last().filter(|(_, row)| !is_new_start(row)).map_or(sent_at, |(entry, _)| entry.at);
    let visits = || {
        timeline.entries().rev().filter_map(|entry| match &entry.event {
            Event::Navigation(row) if entry.at <= sent_at => Some((entry.at, row.same_document, path_of(&row.url)?)),
            _ => None,
        })
    };
    let is_start =
        |path: &str| start.is_some_and(|start| start == path || path.split(['?', '#']).next() == Some(start));
    let named = || visits().filter(|(_, _, path)| is_start(path));
    let visit = (named().find(|(at, ..)| *at < acted_at).or_else(|| named().next()))
        .or_else(|| visits().find(|(at, same_document, _)| !same_document && *at <= acted_at));
    let has_lost_steps = |at| timeline.dropped(Lane::Steps) > 0 && taken.first().is_none_or(|(entry, _)| entry.at > at);
    let (at, _, path) = visit.filter(|(at, ..)| !has_lost_steps(*at)).ok_or_else(|| {
        Kind::NotFound
            .because("aiti no longer has the steps of that message. Leave `from` out, and give `path` and every step.")
    })?;
    let path = start.filter(|_| !is_start(&path)).map_or(path, Into::into);
    if path.contains("***") {
        return Err(
            Kind::Invalid.because("The address at which the human began holds a secret. Give a `path` without it.")
        );
    }
    let steps = taken.iter().filter(|(entry, _)| entry.at > at).map(|(_, row)| replayable(row));
    Ok(Recording { path, steps: steps.collect::<Fallible<_>>()? })
}
