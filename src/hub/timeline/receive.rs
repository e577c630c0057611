//! Turns what a page reports into entries: a repeat is counted, and the parts of one request become one entry.

use super::{
    Entry, Event, Frame, FrameKind, Lane, Outcome, Request, Timeline, builds::tells_of_code, request::address_of,
};
use crate::{
    protocol::{Dropped, FrameRow, LogRow, NavigationRow, PageEntry, PageError, RequestKind, RequestRow},
    redact::mask_body,
    text::clip,
};

/// Above what the launcher sends, so these cut only a page that is not using it.
pub(super) const TEXT_CHARS: usize = 4200;
pub(super) const WORD_CHARS: usize = 100;
/// How far apart two reports of one request's start may be.
const SAME_START_MS: u64 = 1500;

/// The page sends frames group by group. Requests and navigations keep its order, since an end's time is an estimate.
fn order_of_handling(entry: &PageEntry) -> Option<(i64, u64)> {
    match entry {
        PageEntry::Navigation(_) | PageEntry::Request(_) | PageEntry::Step(_) => None,
        PageEntry::Frame(row) => Some((row.ts, row.number)),
        PageEntry::Log(row) => Some((row.ts, u64::MAX)),
    }
}

/// Whether a row that tells only of a request's end is about this request.
fn is_ended_by(entry: &Entry, request: &Request, end: &RequestRow, at: i64) -> bool {
    let same_url = request.url == end.url;
    let is_begun = request.outcome == Outcome::Pending;
    match (request.kind, end.kind) {
        (RequestKind::Beacon, RequestKind::Beacon) => is_begun && same_url,
        _ if entry.at.abs_diff(at) > SAME_START_MS => false,
        (RequestKind::Document, RequestKind::Document) => is_begun,
        // An element and the resource timing both tell of a failed asset, and a frame's timing of its document.
        (RequestKind::Asset | RequestKind::Document, RequestKind::Asset) => same_url,
        (RequestKind::Asset, RequestKind::Document) => same_url,
        _ => false,
    }
}

impl Timeline {
    /// Returns the errors among the entries that were not just seen.
    pub(in crate::hub) fn receive(
        &mut self,
        page_id: &str,
        mut entries: Vec<PageEntry>,
        lost: Dropped,
    ) -> Vec<PageError> {
        entries.sort_by_key(order_of_handling);
        let mut errors = Vec::new();
        for entry in entries {
            match entry {
                PageEntry::Navigation(row) => self.add_navigation(row),
                PageEntry::Request(row) => self.add_request(*row),
                PageEntry::Frame(row) => self.add_frame(row),
                PageEntry::Step(row) => self.add_step(*row),
                PageEntry::Log(row) => errors.extend(self.add_log(page_id, row)),
            }
        }
        for (lane, count) in Lane::ALL.into_iter().zip([lost.navigation, lost.request, lost.frame, lost.log, lost.step])
        {
            self.dropped[lane as usize] += count as usize;
            self.trim(lane);
        }
        errors
    }

    fn add_log(&mut self, page_id: &str, row: LogRow) -> Option<PageError> {
        let mut row = LogRow {
            level: clip(&row.level, WORD_CHARS),
            text: mask_body(&clip(&row.text, TEXT_CHARS)),
            kind: row.kind.map(|kind| clip(&kind, WORD_CHARS)),
            stack: row.stack.map(|stack| clip(&stack, TEXT_CHARS)),
            ..row
        };
        let error = self.errors.offer(page_id, &row);
        if let Some(index) = self.entries.iter().rposition(|entry| entry.lane() == Lane::Logs)
            && let Event::Log(last) = &self.entries[index].event
            && self.errors.is_repeat(last, &row)
        {
            row = LogRow { ts: row.ts, count: last.count.saturating_add(row.count), ..last.clone() };
            self.entries.remove(index);
        }
        self.insert(Entry::new(self.bridge_time(row.ts), Event::Log(row)));
        error
    }

    fn add_navigation(&mut self, row: NavigationRow) {
        let row = NavigationRow { url: clip(&row.url, TEXT_CHARS), how: clip(&row.how, WORD_CHARS), ..row };
        let at = self.bridge_time(row.ts);
        if row.same_document {
            // A router took the navigation over, so no document was asked for.
            let asked = self.find_request(|entry, request| {
                let is_begun = request.kind == RequestKind::Document && request.outcome == Outcome::Pending;
                is_begun && request.url == row.url && entry.at.abs_diff(at) <= SAME_START_MS
            });
            if let Some(index) = asked {
                self.entries.remove(index);
            }
            // Apps save their state, such as how far the page is scrolled, under the same address.
            let latest = self.entries.iter().rfind(|entry| entry.lane() == Lane::Navigations);
            if latest.is_some_and(|entry| matches!(&entry.event, Event::Navigation(last) if last.url == row.url)) {
                return;
            }
        } else {
            self.abandon_requests(at);
            self.forget_builds(at);
            self.add_step_for_new_document(&row);
        }
        self.insert(Entry::new(at, Event::Navigation(row)));
    }

    /// The requests that an earlier document still waited for will not be told of again.
    fn abandon_requests(&mut self, at: i64) {
        for entry in self.entries.iter_mut().filter(|entry| entry.at < at) {
            let Event::Request(request) = &mut entry.event else { continue };
            if request.outcome == Outcome::Pending {
                request.outcome = match request.kind {
                    RequestKind::Document => Outcome::Unknown("no page with aiti came: a download, or another site"),
                    RequestKind::Fetch | RequestKind::Xhr => {
                        Outcome::Failed("the page left before the response came".into())
                    }
                    _ => Outcome::Unknown("the page left before the response came"),
                };
                entry.until = at;
                entry.measure();
            }
        }
    }

    fn find_request(&self, wanted: impl Fn(&Entry, &Request) -> bool) -> Option<usize> {
        self.entries.iter().rposition(|entry| matches!(&entry.event, Event::Request(request) if wanted(entry, request)))
    }

    fn add_request(&mut self, row: RequestRow) {
        let at = self.bridge_time(row.ts);
        let until = at.saturating_add(row.duration_ms.unwrap_or_default() as i64);
        let is_end = row.method.is_empty();
        let begun = |entry: &Entry, request: &Request| is_end && is_ended_by(entry, request, &row, at);
        let known = (self.find_request(|_, request| request.id == row.id || request.end_id.as_ref() == Some(&row.id)))
            .or_else(|| self.find_request(|entry, request| request.url == row.url && begun(entry, request)))
            .or_else(|| self.find_request(begun));
        let Some(index) = known else {
            return self.insert(Entry { until, ..Entry::new(at, Event::Request(Box::new(Request::new(row)))) });
        };
        let entry = &mut self.entries[index];
        if let Event::Request(request) = &mut entry.event {
            if request.id != row.id && (row.kind != RequestKind::Asset || request.kind == RequestKind::Asset) {
                request.kind = row.kind;
                request.end_id = Some(clip(&row.id, WORD_CHARS));
                request.redirected_to = Some(address_of(&row)).filter(|url| *url != request.url);
            }
            request.update(row);
        }
        entry.until = entry.until.max(until);
        entry.measure();
    }

    fn add_frame(&mut self, row: FrameRow) {
        let at = self.bridge_time(row.ts);
        let (page_time, frame) = (row.ts, Frame::from(row));
        // A bridge that has restarted does not know the sockets that were open already.
        let mut may_tell_of_builds = frame.kind == FrameKind::Closed || tells_of_code(&frame.text);
        if let Some(index) = self.find_request(|_, request| request.id == frame.request) {
            let entry = &mut self.entries[index];
            if let Event::Request(request) = &mut entry.event {
                request.follow(&frame);
                may_tell_of_builds = request.is_tooling();
            }
            entry.until = entry.until.max(at);
        }
        if may_tell_of_builds {
            self.follow_builds(at, page_time, &frame);
        }
        self.insert(Entry::new(at, Event::Frame(frame)));
    }
}
