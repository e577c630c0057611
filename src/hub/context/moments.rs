//! The moments by which other entries are judged: when steps began, and when documents gave way to others.

use std::ops::RangeInclusive;

use crate::{
    hub::timeline::{Event, Timeline},
    protocol::RequestKind,
};

/// A page that leaves is told of its broken connections about when the next one starts.
const LEAVING_MS: i64 = 100;

pub struct Timed<Item> {
    pub at: i64,
    /// How many steps came after it.
    pub age: usize,
    pub item: Item,
}

pub struct Moments {
    /// Oldest first.
    steps: Vec<i64>,
    /// From each request for a document until that document ran.
    departures: Vec<RangeInclusive<i64>>,
    /// Of the current document.
    pub loaded_at: i64,
}

impl Moments {
    pub fn of(timeline: &Timeline) -> Self {
        let mut moments = Self { steps: Vec::new(), departures: Vec::new(), loaded_at: i64::MIN };
        let mut asked_at = None;
        for entry in timeline.entries() {
            match &entry.event {
                Event::Step(_) => moments.steps.push(entry.at),
                Event::Request(request) if request.kind == RequestKind::Document => asked_at = Some(entry.at),
                Event::Navigation(row) if !row.same_document => {
                    moments.loaded_at = asked_at.take().unwrap_or(entry.at);
                    moments.departures.push(moments.loaded_at..=entry.at.saturating_add(LEAVING_MS));
                }
                _ => {}
            }
        }
        moments
    }

    pub fn timed<Item>(&self, at: i64, item: Item) -> Timed<Item> {
        Timed { at, age: self.steps.len() - self.steps.partition_point(|step| *step <= at), item }
    }

    /// The start of a step, counted back from the latest.
    pub fn step(&self, age: usize) -> Option<i64> {
        self.steps.iter().rev().nth(age).copied()
    }

    /// Whether a connection that began at `from` and broke at `to` did so because its page left.
    pub fn was_cut_by_leaving(&self, from: i64, to: i64) -> bool {
        self.departures.iter().any(|span| span.contains(&to) && from < span.end().saturating_sub(LEAVING_MS))
    }

    pub fn stepped_between(&self, from: i64, to: i64) -> bool {
        self.timed(from, ()).age != self.timed(to, ()).age
    }
}
