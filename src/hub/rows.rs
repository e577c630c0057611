//! A page's console output and requests. Both are bounded; the oldest rows go, and are counted.

use std::collections::VecDeque;

use crate::{
    limits::PAGE_ROWS,
    protocol::{LogRow, PageError, RequestRow},
    text::clip,
    time,
};

const OFFERED_ERRORS: usize = 3;
/// Above what the launcher sends, so these cut only a page that is not using it.
const TEXT_CHARS: usize = 4200;
const WORD_CHARS: usize = 100;

#[derive(Default)]
pub struct Rows {
    pub logs: VecDeque<LogRow>,
    pub requests: VecDeque<RequestRow>,
    pub dropped_logs: u64,
    pub dropped_requests: u64,
    errors: VecDeque<PageError>,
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
        let known = self.errors.iter().any(|error| error.message == row.text);
        let error = row.kind.clone().filter(|_| !known).map(|kind| PageError {
            kind,
            message: row.text.clone(),
            stack: row.stack.clone().unwrap_or_default(),
            page_id: page_id.into(),
            at: time::iso(row.ts),
        });
        self.errors.extend(error.clone());
        if self.errors.len() > OFFERED_ERRORS {
            self.errors.pop_front();
        }
        match self.logs.back_mut().filter(|last| last.text == row.text && last.level == row.level) {
            Some(last) => (last.count, last.ts) = (last.count.saturating_add(row.count), row.ts),
            None => append(&mut self.logs, row, &mut self.dropped_logs),
        }
        error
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
        self.errors.iter().cloned().collect()
    }
}
