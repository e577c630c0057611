//! The part of a timeline that an account may tell of, copied so that the timeline's lock is held only briefly.

use std::collections::{HashMap, HashSet};

use super::{
    exchange::Exchange,
    failure_in_body::{Asked, holds_failure},
    moments::{Moments, Timed},
    trace::tells_of_trouble,
};
use crate::{
    hub::timeline::{Entry, Event, Frame, FrameKind, Request, Timeline, eviction_order},
    protocol::{Action, LogRow, NavigationRow, RequestKind, StepRow},
};

const STEPS: usize = 10;
const CONSOLE_ROWS_OF_A_LEVEL: usize = 4;
const LATEST_FRAMES: usize = 4;
const FRAMES_SEARCHED: usize = 300;

pub struct SocketFrame {
    pub frame: Frame,
    /// The address of its socket or stream.
    pub url: String,
    pub is_trouble: bool,
}

/// How many entries the episode and the current document have, for saying what was left out.
#[derive(Default)]
pub struct Totals {
    pub steps: usize,
    pub requests: usize,
    pub failed_requests: usize,
    pub frames: usize,
    pub errors: usize,
    pub other_console_rows: usize,
    pub has_earlier: bool,
}

/// Each list is oldest first.
pub struct Episode {
    pub from: i64,
    pub steps: Vec<Timed<StepRow>>,
    /// Those that no step names already.
    pub navigations: Vec<Timed<NavigationRow>>,
    pub exchanges: Vec<Timed<Exchange>>,
    /// The request for the current document, where it is not among `exchanges`.
    pub load: Option<Timed<Request>>,
    pub frames: Vec<Timed<SocketFrame>>,
    pub console: Vec<Timed<LogRow>>,
    pub totals: Totals,
}

/// Where a message's account begins: at the latest steps, or at the load of the document if that is earlier, but not
/// before a message that told of what came before those steps.
pub fn start_for_message(timeline: &Timeline, earlier_messages: &[i64]) -> i64 {
    let moments = Moments::of(timeline);
    let told_until = earlier_messages.iter().copied().filter(|sent| moments.step(0).is_some_and(|last| last > *sent));
    told_until.fold(moments.step(STEPS - 1).map_or(i64::MIN, |step| step.min(moments.loaded_at)), i64::max)
}

fn navigations(timeline: &Timeline, from: i64, moments: &Moments) -> Vec<Timed<NavigationRow>> {
    let (mut found, mut is_named_by_step) = (Vec::new(), false);
    for entry in timeline.entries().filter(|entry| entry.at >= from) {
        match &entry.event {
            Event::Step(row) => {
                let address = row.step.value.as_ref().and_then(|value| value.as_str());
                is_named_by_step = row.step.r#do == Action::Navigate && !matches!(address, Some("back" | "forward"));
            }
            Event::Navigation(row) if !std::mem::take(&mut is_named_by_step) => {
                found.push(moments.timed(entry.at, row.clone()));
            }
            _ => {}
        }
    }
    found.split_off(found.len().saturating_sub(STEPS))
}

fn load(timeline: &Timeline, from: i64, moments: &Moments) -> Option<Timed<Request>> {
    let is_load = |(entry, request): &(&Entry, &Request)| {
        entry.at == moments.loaded_at && entry.at >= from && request.kind == RequestKind::Document
    };
    let (entry, request) = timeline.requests().rfind(is_load).filter(|(_, request)| request.is_routine())?;
    // The step that stands for a load has the time of the document's start.
    let step = timeline.steps().find(|(step, row)| step.at >= entry.at && row.step.r#do == Action::Navigate);
    Some(moments.timed(step.map_or(entry.at, |(step, _)| step.at), request.clone()))
}

/// A failed asset is told as a request.
fn is_own_row(row: &LogRow) -> bool {
    row.kind.as_deref() != Some("resource") && row.level != "debug" && !super::console::is_from_tooling(row)
}

/// The latest distinct rows of each level, and the first error, from which the later ones often follow.
fn console(timeline: &Timeline, from: i64, moments: &Moments) -> Vec<Timed<LogRow>> {
    let mut distinct: Vec<Timed<LogRow>> = Vec::new();
    let mut places = HashMap::new();
    // A build error has a line of its own, for as long as it stands.
    let rows = timeline.logs().rev().filter(|(_, row)| row.kind.as_deref() != Some("build"));
    for (entry, row) in rows.filter(|(entry, row)| entry.at >= from && is_own_row(row)) {
        let place = *places.entry(&row.text).or_insert(distinct.len());
        match distinct.get_mut(place) {
            Some(later) => later.item.count = later.item.count.saturating_add(row.count),
            None => distinct.push(moments.timed(entry.at, row.clone())),
        }
    }
    let latest_age = distinct.iter().find(|row| row.item.level == "error").map(|row| row.age);
    let first_error = distinct.iter().rposition(|row| row.item.level == "error" && Some(row.age) == latest_age);
    let mut counts = HashMap::new();
    let mut index = 0..;
    distinct.retain(|row| {
        let count = counts.entry(row.item.level.replace("info", "log")).or_insert(0);
        *count += 1;
        index.next() == first_error || *count <= CONSOLE_ROWS_OF_A_LEVEL
    });
    distinct.reverse();
    distinct
}

fn is_trouble(frame: &Frame) -> bool {
    match frame.kind {
        FrameKind::Unsent | FrameKind::Failed | FrameKind::Closed => true,
        FrameKind::Opened | FrameKind::Sent => false,
        FrameKind::Received => {
            // Socket.IO and event streams put a few characters before their JSON.
            let json = frame.text.find(['{', '[']).map_or("", |start| &frame.text[start..]);
            let opening = &frame.text[..frame.text.floor_char_boundary(40)];
            holds_failure(json, &Asked { is_write: true, url: "", sent: "" })
                || tells_of_trouble(frame.event.as_deref().unwrap_or(opening))
        }
    }
}

/// The latest frames of different sorts, the latest that tell of trouble, and those that followed the last step.
fn frames(timeline: &Timeline, from: i64, moments: &Moments) -> Vec<Timed<SocketFrame>> {
    let is_told = |entry: &Entry, socket: &Request| !socket.is_tooling() && entry.at >= from.min(moments.loaded_at);
    let sockets: HashMap<_, _> = (timeline.requests())
        .filter(|(entry, request)| request.frames > 0 && is_told(entry, request))
        .map(|(entry, request)| (request.id.as_str(), (entry.at, request)))
        .collect();
    let says_something = |(entry, frame): &(&Entry, &Frame)| {
        sockets.get(frame.request.as_str()).is_some_and(|(opened_at, _)| match frame.kind {
            FrameKind::Opened => false,
            FrameKind::Failed | FrameKind::Closed => !moments.was_cut_by_leaving(*opened_at, entry.at),
            FrameKind::Sent | FrameKind::Unsent | FrameKind::Received => true,
        })
    };
    let all: Vec<_> = timeline.frames().filter(|(entry, _)| entry.at >= from).filter(says_something).collect();
    let most_distinct_first = || eviction_order(all.iter().map(|(entry, _)| *entry), 1).into_iter().rev();
    let troubled: HashSet<_> =
        most_distinct_first().take(FRAMES_SEARCHED).filter(|index| is_trouble(all[*index].1)).take(3).collect();
    let last_step = all.partition_point(|(entry, _)| moments.step(0).is_some_and(|step| entry.at < step));
    let mut chosen: Vec<_> = most_distinct_first().take(LATEST_FRAMES).chain(troubled.iter().copied()).collect();
    chosen.extend((last_step..all.len()).take(2));
    chosen.sort_unstable();
    chosen.dedup();
    let told = |index: usize| {
        let (entry, frame) = all[index];
        let url = sockets[frame.request.as_str()].1.address().to_owned();
        moments.timed(entry.at, SocketFrame { frame: frame.clone(), url, is_trouble: troubled.contains(&index) })
    };
    chosen.into_iter().map(told).collect()
}

fn totals(timeline: &Timeline, from: i64) -> Totals {
    let has_earlier = timeline.steps().next().is_some_and(|(first, _)| first.at < from.saturating_sub(1));
    let mut totals = Totals { has_earlier, ..Totals::default() };
    let mut texts = HashSet::new();
    for entry in timeline.entries().filter(|entry| entry.at >= from.saturating_sub(1)) {
        match &entry.event {
            Event::Step(_) => totals.steps += 1,
            Event::Request(request) if !request.is_routine() => {
                totals.requests += 1;
                totals.failed_requests += usize::from(request.failed());
                totals.frames += request.frames.saturating_sub(1) as usize;
            }
            Event::Log(row) if is_own_row(row) && texts.insert(&row.text) => match row.level.as_str() {
                "error" => totals.errors += 1,
                _ => totals.other_console_rows += 1,
            },
            _ => {}
        }
    }
    totals
}

impl Episode {
    pub fn since(timeline: &Timeline, from: i64, origin: &str) -> Self {
        let moments = Moments::of(timeline);
        let latest_steps = timeline.steps().rev().take_while(|(entry, _)| entry.at >= from).take(STEPS).enumerate();
        let mut steps: Vec<_> =
            latest_steps.map(|(age, (entry, row))| Timed { at: entry.at, age, item: row.clone() }).collect();
        steps.reverse();
        Self {
            from,
            navigations: navigations(timeline, steps.first().map_or(from, |first| first.at), &moments),
            steps,
            exchanges: Exchange::all_since(timeline, from, origin, &moments),
            load: load(timeline, from, &moments),
            frames: frames(timeline, from, &moments),
            console: console(timeline, from, &moments),
            totals: totals(timeline, from.min(moments.loaded_at)),
        }
    }
}
