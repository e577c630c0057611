//! The latest errors of a page's current code, which the cockpit offers and agents may subscribe to.

use std::collections::VecDeque;

use crate::{
    protocol::{LoadedCode, LogRow, PageError},
    time,
};

const OFFERED_ERRORS: usize = 3;
/// Enough to see past a helper that throws for its callers. Deeper frames differ with how the same code was reached.
const TELLING_FRAMES: usize = 3;

#[derive(Default)]
pub(super) struct RecentErrors {
    offered: VecDeque<OfferedError>,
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

impl RecentErrors {
    pub(super) fn is_repeat(&self, earlier: &LogRow, row: &LogRow) -> bool {
        repeats(earlier, row, self.code.loaded_at)
    }

    /// Returns the row as an error, if it is one that was not just seen.
    pub(super) fn offer(&mut self, page_id: &str, row: &LogRow) -> Option<PageError> {
        let kind = row.kind.clone().filter(|_| row.ts >= self.code.errors_since)?;
        let loaded_at = self.code.loaded_at;
        if let Some(known) = self.offered.iter_mut().find(|known| repeats(&known.row, row, loaded_at)) {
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
        self.offered.retain(|earlier| !is_same_line(&earlier.row, row));
        self.offered.push_back(OfferedError { row: row.clone(), error: error.clone() });
        if self.offered.len() > OFFERED_ERRORS {
            self.offered.pop_front();
        }
        Some(error)
    }

    /// Withdraws the errors of code that the page has replaced. One that is not fixed is then announced again.
    pub(super) fn set_code(&mut self, code: LoadedCode) {
        self.code = code;
        self.offered.retain(|offered| offered.row.ts >= code.errors_since);
    }

    pub(super) fn list(&self) -> Vec<PageError> {
        self.offered.iter().map(|offered| offered.error.clone()).collect()
    }
}
