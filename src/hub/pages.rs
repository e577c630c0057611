//! All pages: who gets which id, what they send, and whose project they are.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use tokio::{sync::watch, time::Instant};

use super::{
    Hub,
    calls::Event,
    device,
    page::{Page, PageSender, SocketState},
};
use crate::{
    fault::{Fallible, Kind},
    limits,
    project::Project,
    protocol::{Capability, Claim, FromPage, PageView, compat},
    secret,
    text::clip,
    time::now_ms,
};

#[derive(Default)]
pub(super) struct Pages {
    pub by_id: Mutex<HashMap<String, Arc<Page>>>,
    /// The project of each closed page when it left, since another may take over its origin.
    closed_in: Mutex<HashMap<String, Option<Project>>>,
    pub joined: watch::Sender<()>,
}

impl Pages {
    pub fn all(&self) -> Vec<Arc<Page>> {
        self.by_id.lock().values().cloned().collect()
    }

    pub fn live(&self) -> Vec<Arc<Page>> {
        self.all().into_iter().filter(|page| page.live()).collect()
    }

    /// The open pages, without the tabs of aiti's browser.
    pub fn of_human(&self) -> Vec<Arc<Page>> {
        self.all().into_iter().filter(|page| page.live() && !page.is_own()).collect()
    }

    /// Open pages first, and among them the one that the human used last.
    pub fn ranked(&self) -> Vec<Arc<Page>> {
        let mut pages = self.all();
        pages.sort_by_cached_key(|page| {
            let state = page.state.lock();
            std::cmp::Reverse((
                page.live(),
                !page.is_own(),
                state.window_used_at,
                !state.facts.framed,
                state.focused_at,
            ))
        });
        pages
    }
}

impl Hub {
    pub fn page(&self, id: &str) -> Option<Arc<Page>> {
        self.pages.by_id.lock().get(id).cloned()
    }

    pub fn project_of(&self, page: &Page) -> Option<Project> {
        if let Some(folder) = page.ownership.as_ref().and_then(|ownership| ownership.folder.as_ref()) {
            let served = self.projects.of(&page.origin()).filter(|project| project.overlaps(folder.root()));
            return served.or_else(|| Some(folder.clone()));
        }
        let closed_in = self.pages.closed_in.lock().get(&page.id).cloned();
        closed_in.unwrap_or_else(|| self.projects.of(&page.origin()))
    }

    /// The page's project, if that project's proxy or plugin still serves the page's origin. Only then may aiti change
    /// files there on the page's behalf.
    pub fn served_project(&self, page: &Page) -> Option<Project> {
        self.projects.confirmed(&page.origin()).filter(|root| self.project_of(page).as_ref() == Some(root))
    }

    /// Takes a page's first frame.
    pub fn join_page(
        &self,
        origin: &str,
        local: bool,
        hello: FromPage,
        mut to_page: PageSender,
    ) -> Fallible<Arc<Page>> {
        let FromPage::Hello { claim, epoch, last_call, running, facts } = hello else {
            return Err(Kind::Invalid.because("A page begins with `hello`."));
        };
        to_page.epoch = epoch;
        // The seal covers the project, so a tab that reloads into another project's app is a new page, and the id that
        // the former project's agents hold does not reach it.
        let project = self.projects.of(origin).map(|root| format!(" {root}")).unwrap_or_default();
        let seal = |id: &str, project: &str| self.auth.seal("page", &format!("{id} {origin} {local}{project}"));
        let sealed = |claim: &Claim| {
            [project.as_str(), ""].iter().any(|project| secret::same(&claim.secret, &seal(&claim.page_id, project)))
        };
        let mut by_id = self.pages.by_id.lock();
        let succeeds = |id: &str| by_id.get(id).and_then(|page| page.sender()).is_none_or(|held| held.epoch < epoch);
        let id = claim.filter(|claim| sealed(claim) && succeeds(&claim.page_id)).map_or_else(
            || format!("{}/{}", secret::random(6), if facts.framed { "f0" } else { "host" }),
            |claim| claim.page_id,
        );
        if by_id.len() >= limits::LIVE_PAGES + limits::CLOSED_PAGES && !by_id.contains_key(&id) {
            return Err(Kind::TooLarge.because("The bridge holds 2,000 pages already. Close some tabs."));
        }
        let page =
            by_id.entry(id.clone()).or_insert_with(|| Arc::new(Page::new(id.clone(), origin.into(), local))).clone();
        self.pages.closed_in.lock().remove(&id);
        let claim = Claim { secret: seal(&id, &project), page_id: id };
        page.welcome(to_page, claim, self.site(origin).ai_url, facts, Event::Back { last_call, running });
        drop(by_id);
        self.pages.joined.send_replace(());
        self.cockpits.roster_changed();
        self.show_cards(&page.id, false);
        Ok(page)
    }

    pub fn leave_page(&self, page: &Page, to_page: &PageSender) {
        let mut by_id = self.pages.by_id.lock();
        {
            let mut state = page.state.lock();
            if !page.sender().is_some_and(|held| held.frames.same_channel(&to_page.frames)) {
                return;
            }
            state.left_at = now_ms();
            page.socket.send_replace(SocketState::Down(Instant::now()));
        }
        self.pages.closed_in.lock().insert(page.id.clone(), self.projects.of(&page.origin()));
        page.tell_calls(&Event::Left);
        let mut closed: Vec<_> =
            by_id.values().filter(|page| !page.live()).map(|page| (-page.last_seen(), page.id.clone())).collect();
        closed.sort();
        for (_, id) in closed.iter().skip(limits::CLOSED_PAGES) {
            by_id.remove(id);
            self.pages.closed_in.lock().remove(id);
        }
        drop(by_id);
        self.cockpits.roster_changed();
        self.show_cards(&page.id, false);
    }

    pub fn receive_from_page(self: &Arc<Self>, page: &Page, frame: FromPage) {
        match frame {
            FromPage::Started { id } => page.tell_call(id, Event::Started),
            FromPage::Progress { id, text } => page.tell_call(id, Event::Progress(clip(&text, 20_000))),
            FromPage::Done { id, value } => page.tell_call(id, Event::Ended(Ok(value))),
            FromPage::Failed { id, error } => page.tell_call(id, Event::Ended(Err(clip(&error, 100_000)))),
            FromPage::Picked { question_id, element } => self.answer_with_pick(page, question_id, *element),
            FromPage::Heading { url } => page.note_heading(&url),
            FromPage::PlainEntry { text } => self.allow_in_history(&text),
            FromPage::Frozen => page.state.lock().frozen = true,
            FromPage::Facts { facts } => {
                page.set_facts(facts);
                self.cockpits.roster_changed();
            }
            FromPage::Timeline { entries, dropped, now } => {
                let mut timeline = page.timeline.lock();
                if let Some(page_now) = now {
                    timeline.compare_clocks(page_now as i64, now_ms(), page.local);
                }
                let errors = timeline.receive(&page.id, entries, dropped);
                drop(timeline);
                for error in errors.iter().take(10) {
                    self.report_page_error(page, error);
                    self.cockpits.roster_changed();
                }
            }
            // The socket handles these.
            FromPage::Hello { .. } | FromPage::Alarm { .. } => {}
        }
    }

    pub(super) fn note_window_used(&self, page_id: &str) {
        if let Some(page) = self.page(page_id) {
            page.state.lock().window_used_at = now_ms();
            self.cockpits.roster_changed();
        }
    }

    pub fn controllable(&self, page: &Page) -> bool {
        page.local || self.granted(&page.origin(), Capability::Control) || page.state.lock().controllable
    }

    pub fn page_view(&self, page: &Page) -> PageView {
        let facts = page.facts();
        PageView {
            page_id: page.id.clone(),
            compat: compat::PageFields::new(&page.id),
            origin: page.origin(),
            project: self.project_of(page),
            active: page.live(),
            controllable: self.controllable(page),
            last_seen: page.last_seen(),
            is_self: false,
            mine: false,
            device: device::describe(&facts.device),
            device_label: if page.is_own() { "aiti's browser".into() } else { device::label(&facts.device) },
            url: facts.url,
            title: facts.title,
            frameworks: facts.frameworks,
            hidden: facts.hidden,
        }
    }

    /// The human's pages.
    pub fn page_views(&self) -> Vec<PageView> {
        self.views_of(|page| !page.is_own())
    }

    pub(super) fn views_of(&self, wanted: impl Fn(&Page) -> bool) -> Vec<PageView> {
        let mut pages = self.pages.ranked();
        pages.retain(|page| wanted(page));
        let mut views: Vec<_> = pages.iter().map(|page| self.page_view(page)).collect();
        if let Some(first) = views.first_mut() {
            first.is_self = first.active && pages[0].state.lock().window_used_at > 0;
        }
        views
    }
}
