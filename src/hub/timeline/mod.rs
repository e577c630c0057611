//! One ordered record of what happened in a page, across its documents. It is in memory only, and bounded.
//!
//! An entry's times are milliseconds of the bridge's clock. Whoever shows an agent a body, a header or a frame of a
//! page checks `Hub::controllable` first, unless the human sends it in a message.

mod body;
mod build_error;
mod builds;
mod crowding;
mod entry;
mod errors;
mod frame;
mod receive;
mod request;
mod steps;

use std::collections::HashSet;

pub use body::Body;
pub use build_error::BuildError;
pub use builds::Builds;
pub use crowding::eviction_order;
pub use entry::{Entry, Event, Lane};
pub use frame::{Frame, FrameKind};
pub use request::{Outcome, Payload, Request};

use crate::{
    limits::{TIMELINE_BYTES, TIMELINE_ENTRIES},
    protocol::{LoadedCode, LogRow, PageError},
};

/// So many entries of one group are no crowd.
const KEPT_ALIKE: usize = 20;
/// Two clocks that differ by less are taken to be the same one, if the page is on this machine.
const SAME_CLOCK_MS: i64 = 2000;
/// No batch is on its way for so long, so a clock has been set.
const CLOCK_JUMP_MS: i64 = 30_000;

#[derive(Default)]
pub struct Timeline {
    /// In the order of `Entry::at`.
    entries: Vec<Entry>,
    dropped: [usize; Lane::ALL.len()],
    errors: errors::RecentErrors,
    builds: Builds,
    /// The bridge's clock minus the page's, as seen by the quickest batch.
    clock_offset: Option<i64>,
    has_no_human: bool,
}

impl Timeline {
    /// For a tab of aiti's browser, where an agent has opened every address.
    pub(super) fn without_human() -> Self {
        Self { has_no_human: true, ..Self::default() }
    }

    /// Oldest first, as are the entries of one type below.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter()
    }

    pub fn logs(&self) -> impl DoubleEndedIterator<Item = (&Entry, &LogRow)> {
        self.entries().filter_map(|entry| match &entry.event {
            Event::Log(row) => Some((entry, row)),
            _ => None,
        })
    }

    pub fn requests(&self) -> impl DoubleEndedIterator<Item = (&Entry, &Request)> {
        self.entries().filter_map(|entry| match &entry.event {
            Event::Request(request) => Some((entry, &**request)),
            _ => None,
        })
    }

    pub fn frames(&self) -> impl DoubleEndedIterator<Item = (&Entry, &Frame)> {
        self.entries().filter_map(|entry| match &entry.event {
            Event::Frame(frame) => Some((entry, frame)),
            _ => None,
        })
    }

    /// How many entries had to go, in the page or here.
    pub fn dropped(&self, lane: Lane) -> usize {
        self.dropped[lane as usize]
    }

    pub(super) fn recent_errors(&self) -> Vec<PageError> {
        self.errors.list()
    }

    pub(super) fn set_code(&mut self, code: LoadedCode) {
        self.errors.set_code(code);
    }

    /// Takes the page's time as it sent a batch, and the bridge's as that came.
    pub(super) fn compare_clocks(&mut self, page_now: i64, bridge_now: i64, is_local: bool) {
        let seen = bridge_now.saturating_sub(page_now);
        let seen = if is_local && seen.unsigned_abs() < SAME_CLOCK_MS.unsigned_abs() { 0 } else { seen };
        let known = self.clock_offset.filter(|known| seen.saturating_sub(*known) < CLOCK_JUMP_MS);
        self.clock_offset = Some(known.map_or(seen, |known| known.min(seen)));
    }

    fn bridge_time(&self, page_time: i64) -> i64 {
        page_time.saturating_add(self.clock_offset.unwrap_or(0))
    }

    /// Goes after the entries of the same millisecond.
    fn insert(&mut self, entry: Entry) {
        let place = self.entries.partition_point(|earlier| earlier.at <= entry.at);
        self.entries.insert(place, entry);
    }

    /// Each lane has its own room, so a flood of one type of entry costs no other.
    fn trim(&mut self, lane: Lane) {
        let members: Vec<_> = self.entries.iter().enumerate().filter(|(_, entry)| entry.lane() == lane).collect();
        let mut bytes: usize = members.iter().map(|(_, entry)| entry.bytes).sum();
        let fits = |count: usize, bytes: usize| count <= TIMELINE_ENTRIES && bytes <= TIMELINE_BYTES;
        if fits(members.len(), bytes) {
            return;
        }
        let mut evicted = HashSet::new();
        for member in eviction_order(members.iter().map(|(_, entry)| *entry), KEPT_ALIKE) {
            if fits(members.len() - evicted.len(), bytes) {
                break;
            }
            let (index, entry) = members[member];
            bytes -= entry.bytes;
            evicted.insert(index);
        }
        self.dropped[lane as usize] += evicted.len();
        let mut indexes = 0..;
        self.entries.retain(|_| indexes.next().is_some_and(|index| !evicted.contains(&index)));
    }
}

#[cfg(test)]
mod tests;
