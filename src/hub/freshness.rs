//! Whether a page runs its project's code as that is on disk. After an edit, a call waits here for the hot update.

use std::{fmt, path::Path, time::Duration};

use tokio::{task::spawn_blocking, time::sleep};

use super::{
    Hub,
    edits::{self, Edit},
    page::Page,
    timeline::{BuildError, Builds, Outcome, Request},
};
use crate::{
    fault::{Fallible, Fault},
    files,
    limits::MESSAGE_BYTES,
    protocol::{CompareEditsRequest, EditState, EditedFile, FlushRequest, PageText, RequestKind},
    time::now_ms,
};

/// How long after an edit a dev server's silence may still be a delay. Then the file is taken to be none of the page's.
const NOTICE_MS: i64 = 1500;
/// How long after an edit a call waits for an update that is known to be due.
const UPDATE_MS: i64 = 5000;
/// The same while Next.js compiles, or the page reloads.
const BUILD_MS: i64 = 15_000;
/// Frameworks gather updates for a moment before they render.
const RENDER_MS: i64 = 150;
/// How long after its load a server's error page may take to hear of the build error behind it.
const ERROR_PAGE_MS: i64 = 3000;
const POLL: Duration = Duration::from_millis(25);
const ANSWER_TIME: Duration = Duration::from_secs(5);
/// A large project's files are not looked at again for each of many quick calls, unless its dev server has news.
const ALWAYS_SCANNED_ENTRIES: usize = 500;
const ENTRIES_PER_MS_OF_PAUSE: usize = 10;
const NAMED_FILES: usize = 3;

/// What a page's earlier calls have found out.
#[derive(Clone, Copy, Default)]
pub struct EditChecks {
    /// The page has all that it needs of the edits up to this time.
    fresh_until: i64,
    scanned_at: i64,
    next_scan_at: i64,
}

/// Why a page's code is, or may be, older than the files.
struct Staleness {
    files: Vec<String>,
    cause: Cause,
    document_at: Option<i64>,
}

enum Cause {
    NotLoaded,
    StillBuilding,
    /// The page may or may not be made from the file.
    Unsure,
}

impl fmt::Display for Staleness {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut files = self.files[..self.files.len().min(NAMED_FILES)].join(", ");
        if self.files.len() > NAMED_FILES {
            files += &format!(" and {} more", self.files.len() - NAMED_FILES);
        }
        const RELOAD: &str = "Reload it (a navigate step with the value reload) before you judge the edit.";
        match self.cause {
            Cause::NotLoaded => write!(out, "stale code: the page has not loaded the edit of {files}. {RELOAD}"),
            Cause::StillBuilding => write!(out, "stale code: the dev server is still building {files}. Call again."),
            Cause::Unsure => write!(out, "the page may be stale: {files} changed after it loaded. {RELOAD}"),
        }
    }
}

fn builds_of(page: &Page) -> Builds {
    page.timeline.lock().builds().clone()
}

/// Whether the page still fetches or renders what the dev server last told it of.
fn is_applying_update(page: &Page, heard_at: i64, now: i64) -> bool {
    let timeline = page.timeline.lock();
    // Next.js fetches a server component's new output.
    let mut fetches =
        timeline.requests().filter(|(entry, request)| entry.at >= heard_at && request.url.contains("_rsc"));
    now < heard_at + RENDER_MS
        || fetches.any(|(entry, request)| request.outcome == Outcome::Pending || now < entry.until + RENDER_MS)
}

fn is_new_error_page(page: &Page) -> bool {
    let timeline = page.timeline.lock();
    let builds = timeline.builds();
    let is_new = builds.heard_at == 0 && builds.document_at.is_some_and(|at| now_ms() < at + ERROR_PAGE_MS);
    let mut documents = timeline.requests().filter(|(_, request)| request.kind == RequestKind::Document);
    let has_failed = |(_, request): (_, &Request)| matches!(request.outcome, Outcome::Answered { status: 500, .. });
    builds.expects_socket && is_new && documents.next_back().is_some_and(has_failed)
}

async fn states_of(page: &Page, edits: &[Edit]) -> Option<Vec<EditState>> {
    let now = now_ms();
    let edits = edits.iter().map(|edit| EditedFile { file: edit.file.clone(), age_ms: now - edit.at }).collect();
    let states = page.call(CompareEditsRequest { edits }, ANSWER_TIME).await.ok()?;
    page.call(FlushRequest, ANSWER_TIME).await.ok()?;
    Some(states)
}

enum Verdict {
    Wait,
    Fresh,
    Stale(Staleness),
}

fn judge(page: &Page, edits: &[Edit], states: &[EditState]) -> Verdict {
    let (builds, now) = (builds_of(page), now_ms());
    let age = now - edits[0].at;
    let unloaded = || edits.iter().zip(states).filter(|(edit, _)| Some(edit.at) > builds.document_at);
    let files_where = |wanted: &dyn Fn(&Edit, EditState) -> bool| -> Vec<String> {
        unloaded().filter(|(edit, state)| wanted(edit, **state)).map(|(edit, _)| edit.file.clone()).collect()
    };
    let stale = |files, cause| Verdict::Stale(Staleness { files, cause, document_at: builds.document_at });
    let older_where =
        |wanted: &dyn Fn(&Edit) -> bool| files_where(&|edit, state| state == EditState::Older && wanted(edit));
    // A page that has had an update since may have dropped the file's import.
    let behind = older_where(&|edit| !edit.has_namesake && edit.at > builds.heard_at);
    let awaited = older_where(&|edit| match edit.has_namesake {
        // If no new load follows the dev server's news, the page has the namesake, and not the file.
        true => edit.at <= builds.heard_at && now < builds.heard_at + NOTICE_MS,
        false => now < edit.at + UPDATE_MS,
    });
    let unannounced = files_where(&|edit, state| state != EditState::Current && edit.at > builds.heard_at);
    let has_failed = builds.error.is_some() && builds.heard_at >= edits[0].at;
    if builds.is_building && !has_failed {
        return if age < BUILD_MS { Verdict::Wait } else { stale(vec![edits[0].file.clone()], Cause::StillBuilding) };
    }
    let is_due = (builds.reloads && age < BUILD_MS)
        || !awaited.is_empty()
        || (!unannounced.is_empty() && age < NOTICE_MS)
        || (is_applying_update(page, builds.heard_at, now) && age < BUILD_MS);
    let unsure = files_where(&|edit, state| match builds.has_socket() {
        true => state == EditState::Older && !edit.has_namesake,
        false => state == EditState::Older || edit.is_template,
    });
    if builds.has_socket() && is_due && !has_failed {
        Verdict::Wait
    } else if !behind.is_empty() {
        stale(behind, Cause::NotLoaded)
    } else if !unsure.is_empty() {
        stale(unsure, Cause::Unsure)
    } else {
        Verdict::Fresh
    }
}

impl Hub {
    async fn edits_for(&self, page: &Page) -> Option<Vec<Edit>> {
        let (project, checks, now) = (self.served_project(page)?, page.state.lock().edit_checks, now_ms());
        let builds = builds_of(page);
        let loaded_at = builds.document_at.or_else(|| Some(page.facts().code?.loaded_at))?;
        let has_news = builds.is_building || builds.heard_at >= checks.scanned_at;
        if !page.live() || (now < checks.next_scan_at && !has_news) {
            return None;
        }
        let after = loaded_at.max(checks.fresh_until);
        let scan = spawn_blocking(move || edits::scan(project.root(), after, now)).await.ok()?;
        let pause = scan.entries.saturating_sub(ALWAYS_SCANNED_ENTRIES) / ENTRIES_PER_MS_OF_PAUSE;
        let checks = &mut page.state.lock().edit_checks;
        checks.scanned_at = now;
        // A page that is found stale must be told so at every call.
        checks.next_scan_at = if scan.edits.is_empty() { now + pause as i64 } else { 0 };
        Some(scan.edits).filter(|edits| !edits.is_empty())
    }

    /// Returns at once unless a file has changed since the page loaded.
    async fn await_fresh_code(&self, page: &Page) -> Option<Staleness> {
        let edits = self.edits_for(page).await?;
        loop {
            match judge(page, &edits, &states_of(page, &edits).await?) {
                Verdict::Wait => sleep(POLL).await,
                Verdict::Stale(staleness) => return Some(staleness),
                Verdict::Fresh => break,
            }
        }
        page.state.lock().edit_checks.fresh_until = edits[0].at;
        None
    }

    /// Runs a call once the page has the latest edits. Its text, a failure's too, begins with what is wrong with the code.
    pub async fn with_fresh_code(
        &self,
        page: &Page,
        call: impl Future<Output = Fallible<PageText>>,
    ) -> Fallible<PageText> {
        let (mut result, notice) = self.after_edits(page, call).await;
        if let Some(notice) = notice {
            let (Ok(PageText(text)) | Err(Fault { message: text, .. })) = &mut result;
            *text = format!("{notice}\n{text}");
        }
        result
    }

    /// Runs a call once the page has the latest edits. Also gives what is wrong with the code, if anything is.
    pub async fn after_edits<T>(&self, page: &Page, call: impl Future<Output = T>) -> (T, Option<String>) {
        let staleness = self.await_fresh_code(page).await;
        (call.await, self.code_notice(page, staleness).await)
    }

    /// The build error, else that the code is stale, unless the call has loaded the page anew.
    async fn code_notice(&self, page: &Page, staleness: Option<Staleness>) -> Option<String> {
        if staleness.is_some() || builds_of(page).error.is_some() {
            let _ = page.call(FlushRequest, ANSWER_TIME).await;
        }
        while is_new_error_page(page) {
            sleep(POLL).await;
        }
        if let Some(error) = self.build_error(page) {
            let frame = error.frame.as_ref().map(|frame| format!("{frame}\n")).unwrap_or_default();
            return Some(format!("build error: {error}\n{frame}Fix that first: the page runs stale code, or none."));
        }
        staleness.filter(|staleness| staleness.document_at == builds_of(page).document_at).map(|it| it.to_string())
    }

    /// The one that stands at present, with its file named from the project's root.
    pub fn build_error(&self, page: &Page) -> Option<BuildError> {
        let mut error = builds_of(page).error?;
        let (Some(project), Some(file)) = (self.served_project(page), &error.file) else { return Some(error) };
        // Turbopack names a file from the root of its workspace.
        let mut guesses = project.root().ancestors().filter_map(|base| files::inside(project.root(), &base.join(file)));
        if let Some(path) = guesses.find(|path| path.is_file()) {
            error.line = error.line.or_else(|| marked_line(&error, &path));
            let relative = path.strip_prefix(project.root()).unwrap_or(&path);
            error.file = Some(relative.to_string_lossy().replace('\\', "/"));
        }
        Some(error)
    }
}

fn marked_line(error: &BuildError, path: &Path) -> Option<u32> {
    error.marked_line_in(&String::from_utf8_lossy(&files::read_bounded(path, MESSAGE_BYTES).ok()??))
}
