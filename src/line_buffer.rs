//! The newest of a dev server's lines, bounded by bytes. Both the command that collects them and the bridge keep one.

use std::collections::VecDeque;

use crate::{
    limits::SERVER_LINE_BYTES,
    protocol::{LineLevel, ServerLine},
};

/// Errors have their own room, so that a flood of other lines costs no trace.
#[derive(Default)]
pub struct LineBuffer {
    errors: Lane,
    others: Lane,
    added: u64,
}

#[derive(Default)]
struct Lane {
    lines: VecDeque<ServerLine>,
    bytes: usize,
}

fn bytes_of(line: &ServerLine) -> usize {
    size_of::<ServerLine>() + line.text.capacity()
}

impl LineBuffer {
    pub fn add(&mut self, at: i64, level: LineLevel, text: String) {
        self.added += 1;
        let line = ServerLine { number: self.added, at, level, text };
        let lane = if level == LineLevel::Error { &mut self.errors } else { &mut self.others };
        lane.bytes += bytes_of(&line);
        lane.lines.push_back(line);
        while lane.bytes > SERVER_LINE_BYTES
            && let Some(oldest) = lane.lines.pop_front()
        {
            lane.bytes -= bytes_of(&oldest);
        }
    }

    /// Counts lines that were dropped before they got here.
    pub fn skip(&mut self, count: u64) {
        self.added = self.added.saturating_add(count);
    }

    /// Oldest first.
    pub fn select(&self, wanted: impl Fn(&ServerLine) -> bool) -> Vec<ServerLine> {
        let all = self.errors.lines.iter().chain(&self.others.lines);
        let mut lines: Vec<_> = all.filter(|line| wanted(line)).cloned().collect();
        lines.sort_by_key(|line| line.number);
        lines
    }

    pub fn kept(&self) -> usize {
        self.errors.lines.len() + self.others.lines.len()
    }

    pub fn dropped(&self) -> usize {
        self.added as usize - self.kept()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_keeps_its_end_and_an_earlier_error() {
        let mut buffer = LineBuffer::default();
        buffer.add(0, LineLevel::Error, "TypeError".into());
        (0..5000).for_each(|at| buffer.add(at, LineLevel::Log, "x".repeat(1000)));
        let lines = buffer.select(|_| true);
        assert_eq!((lines[0].text.as_str(), lines.last().unwrap().number), ("TypeError", 5001));
        assert!(lines[1..].iter().map(bytes_of).sum::<usize>() <= SERVER_LINE_BYTES);
        assert_eq!(buffer.dropped(), 5001 - lines.len());
    }
}
