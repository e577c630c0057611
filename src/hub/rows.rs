//! A page's console output and requests. Both are bounded; the oldest rows go, and are counted.

use std::collections::VecDeque;

use crate::{
    limits::PAGE_ROWS,
    protocol::{LoadedCode, LogRow, PageError, RequestRow},
    text::clip,
    time,
};

const OFFERED_ERRORS: usize = 3;
/// Enough to see past a helper that throws for its callers. Deeper frames differ with how the same code was reached.
const TELLING_FRAMES: usize = 3;
/// Above what the launcher sends, so these cut only a page that is not using it.
const TEXT_CHARS: usize = 4200;
const WORD_CHARS: usize = 100;

#[derive(Default)]
pub struct Rows {
    pub logs: VecDeque<LogRow>,
    pub requests: VecDeque<RequestRow>,
    pub dropped_logs: u64,
    pub dropped_requests: u64,
    errors: VecDeque<OfferedError>,
    last_error_at: i64,
    code: LoadedCode,
}

struct OfferedError {
    /// With the time of its last repeat.
    row: LogRow,
    error: PageError,
}

fn app_frames(row: &LogRow) -> impl Iterator<Item = &str> {
    let lines = row.stack.as_deref().unwrap_or_default().lines();
    lines.filter(|line| line.contains("://") && !line.contains("node_modules")).take(TELLING_FRAMES)
}

/// Whether two rows say the same, from the same place. An agent's click gives a shorter stack than a human's.
fn is_same_line(one: &LogRow, other: &LogRow) -> bool {
    one.text == other.text && one.level == other.level && app_frames(one).zip(app_frames(other)).all(|(a, b)| a == b)
}

/// A row of newly loaded code is no repeat: it shows that a fix has not worked.
fn repeats(earlier: &LogRow, row: &LogRow, loaded_at: i64) -> bool {
    is_same_line(earlier, row) && (earlier.ts >= loaded_at) == (row.ts >= loaded_at)
}

fn append<T>(rows: &mut VecDeque<T>, row: T, dropped: &mut u64) {
    if rows.len() == PAGE_ROWS {
        rows.pop_front();
        *dropped += 1;
    }
    rows.push_back(row);
}

impl Rows {
    /// Returns the row as an error, if it is one that was not just seen.
    pub(super) fn add_log(&mut self, page_id: &str, row: LogRow) -> Option<PageError> {
        let row = LogRow {
            level: clip(&row.level, WORD_CHARS),
            text: clip(&row.text, TEXT_CHARS),
            kind: row.kind.map(|kind| clip(&kind, WORD_CHARS)),
            stack: row.stack.map(|stack| clip(&stack, TEXT_CHARS)),
            ..row
        };
        let error = self.offer_error(page_id, &row);
        let loaded_at = self.code.loaded_at;
        match self.logs.back_mut().filter(|last| repeats(last, &row, loaded_at)) {
            Some(last) => (last.count, last.ts) = (last.count.saturating_add(row.count), row.ts),
            None => append(&mut self.logs, row, &mut self.dropped_logs),
        }
        error
    }

    fn offer_error(&mut self, page_id: &str, row: &LogRow) -> Option<PageError> {
        let kind = row.kind.clone().filter(|_| row.ts >= self.code.errors_since)?;
        let loaded_at = self.code.loaded_at;
        if let Some(known) = self.errors.iter_mut().find(|known| repeats(&known.row, row, loaded_at)) {
            known.row.ts = row.ts;
            return None;
        }
        // The cockpit tells a page's errors apart, and the new from the old, by their times.
        self.last_error_at = row.ts.max(self.last_error_at.saturating_add(1));
        let error = PageError {
            kind,
            message: row.text.clone(),
            stack: row.stack.clone().unwrap_or_default(),
            page_id: page_id.into(),
            at: time::iso(self.last_error_at),
        };
        self.errors.retain(|earlier| !is_same_line(&earlier.row, row));
        self.errors.push_back(OfferedError { row: row.clone(), error: error.clone() });
        if self.errors.len() > OFFERED_ERRORS {
            self.errors.pop_front();
        }
        Some(error)
    }

    /// Withdraws the errors of code that the page has replaced. One that is not fixed is then announced again.
    pub(super) fn set_code(&mut self, code: LoadedCode) {
        self.code = code;
        self.errors.retain(|offered| offered.row.ts >= code.errors_since);
    }

    /// A request is sent when it starts and again when it ends.
    pub(super) fn add_request(&mut self, row: RequestRow) {
        let row = RequestRow {
            id: clip(&row.id, WORD_CHARS),
            kind: clip(&row.kind, WORD_CHARS),
            method: clip(&row.method, WORD_CHARS),
            url: clip(&row.url, TEXT_CHARS),
            status_text: clip(&row.status_text, WORD_CHARS),
            error: row.error.map(|error| clip(&error, TEXT_CHARS)),
            ..row
        };
        match self.requests.iter_mut().rev().find(|known| known.status.is_none() && known.id == row.id) {
            Some(known) => *known = row,
            None => append(&mut self.requests, row, &mut self.dropped_requests),
        }
    }

    pub(super) fn recent_errors(&self) -> Vec<PageError> {
        self.errors.iter().map(|offered| offered.error.clone()).collect()
    }
}

#[cfg(test)]
mod tests;
