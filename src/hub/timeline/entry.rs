//! An entry of the timeline.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Frame, Request, steps};
use crate::protocol::{LogRow, NavigationRow, StepRow};

/// What an entry takes beside its texts.
const OVERHEAD_BYTES: usize = 200;
/// Frames that begin alike are taken to be of one sort, such as a price's ticks.
const ALIKE_CHARS: usize = 24;

#[derive(Debug, Clone)]
pub struct Entry {
    /// When it began. A console row moves to its latest repeat.
    pub at: i64,
    /// When a request's response came or it failed; for a socket or a stream, its latest frame. Otherwise `at`.
    pub until: i64,
    pub event: Event,
    pub(super) bytes: usize,
    /// The same for entries that repeat each other, as a poll's requests do.
    pub group: u64,
}

#[derive(Debug, Clone)]
pub enum Event {
    Navigation(NavigationRow),
    Request(Box<Request>),
    Frame(Frame),
    Log(LogRow),
    Step(Box<StepRow>),
}

/// The entries that share a limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    Navigations,
    Requests,
    Frames,
    Logs,
    Steps,
}

impl Lane {
    pub(super) const ALL: [Lane; 5] = [Lane::Navigations, Lane::Requests, Lane::Frames, Lane::Logs, Lane::Steps];
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn without_digits(text: impl Iterator<Item = char>) -> String {
    text.filter(|letter| !letter.is_ascii_digit()).collect()
}

impl Entry {
    pub(super) fn new(at: i64, event: Event) -> Self {
        let mut entry = Self { at, until: at, event, bytes: 0, group: 0 };
        entry.measure();
        entry
    }

    pub fn lane(&self) -> Lane {
        match self.event {
            Event::Navigation(_) => Lane::Navigations,
            Event::Request(_) => Lane::Requests,
            Event::Frame(_) => Lane::Frames,
            Event::Log(_) => Lane::Logs,
            Event::Step(_) => Lane::Steps,
        }
    }

    /// Call after a change to `event`.
    pub(super) fn measure(&mut self) {
        let (bytes, group) = match &self.event {
            Event::Navigation(row) => (row.url.len(), hash(&row.how)),
            Event::Request(request) => {
                let address = without_digits(request.address().chars());
                (request.bytes(), hash((request.kind, &request.method, address, request.failed())))
            }
            Event::Frame(frame) => {
                let start = without_digits(frame.text.chars().take(ALIKE_CHARS));
                (frame.text.len(), hash((&frame.request, frame.kind, start)))
            }
            Event::Log(row) => (row.text.len() + row.stack.as_ref().map_or(0, String::len), hash(&row.level)),
            // An agent's many steps displace only each other.
            Event::Step(row) => (steps::bytes_of(row), row.by as u64),
        };
        (self.bytes, self.group) = (bytes + OVERHEAD_BYTES, group);
    }
}
