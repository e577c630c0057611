//! The pages that are tabs of aiti's browser. Each belongs to the project of the agent that opened it, keeps its id
//! across origins, and is never the human's.

use std::{sync::Arc, time::Duration};

use tokio::{sync::SetOnce, time::Instant};

use super::{
    Hub,
    agent_state::{AgentRecord, Presence},
    calls::Event,
    page::{Page, PageSender, SocketState},
    timeline::Timeline,
};
use crate::{
    fault::{Fallible, Fault, Kind},
    net,
    project::Project,
    protocol::{AgentKind, BrowserTab, Claim, PageFacts},
    secret,
    time::now_ms,
};

pub(super) struct Ownership {
    /// The key of the agent that opened it.
    opener: String,
    /// That agent's folder, if it has named one.
    pub folder: Option<Project>,
    opened_at: i64,
    /// Why the tab was closed.
    closed: SetOnce<String>,
}

impl Page {
    /// Whether it is a tab of aiti's browser.
    pub fn is_own(&self) -> bool {
        self.ownership.is_some()
    }

    /// False for a tab of aiti's browser that another project opened, or an agent that named no project.
    pub fn admits(&self, key: &str, agent: &AgentRecord) -> bool {
        self.ownership.as_ref().is_none_or(|Ownership { opener, folder, .. }| {
            opener == key || folder.as_ref().zip(agent.cwd.as_ref()).is_some_and(|(folder, cwd)| folder.overlaps(cwd))
        })
    }

    /// Whether it is a tab of aiti's browser on a loopback origin, for which the human is asked nothing.
    pub fn needs_no_grant(&self) -> bool {
        self.is_own() && net::web_url(&self.origin()).is_ok_and(|origin| net::is_loopback(&origin))
    }

    pub fn welcome_own(&self, facts: PageFacts, last_call: u64, running: Vec<u64>, to_page: PageSender) {
        // With no secret, no socket can claim this id.
        let claim = Claim { page_id: self.id.clone(), secret: String::new() };
        self.welcome(to_page, claim, None, facts, Event::Back { last_call, running });
    }

    /// Takes the calls to a frame of another origin in this tab. The hub never lists it.
    pub fn for_frame(&self, number: u32) -> Arc<Page> {
        let mut page = Page::new(format!("{}'s frame f{number}", self.id), String::new(), true);
        page.ownership =
            Some(Ownership { opener: String::new(), folder: None, opened_at: now_ms(), closed: SetOnce::new() });
        Arc::new(page)
    }

    /// A frame's document has gone. With `is_removed`, no other will come.
    pub fn leave_frame(&self, is_removed: bool) {
        if let (true, Some(ownership)) = (is_removed, &self.ownership) {
            let _ = ownership.closed.set("its page removed it".into());
        }
        if let SocketState::Up(to_page) = self.socket.send_replace(SocketState::Down(Instant::now())) {
            to_page.closed.cancel();
        }
        self.tell_calls(&Event::Left);
    }

    pub fn move_to(&self, origin: String) {
        *self.origin.lock() = origin;
    }

    /// Waits for the launcher of a new tab.
    pub async fn has_joined(&self, limit: Duration) -> bool {
        let mut socket = self.socket.subscribe();
        tokio::time::timeout(limit, socket.wait_for(|socket| matches!(socket, SocketState::Up(_)))).await.is_ok()
    }

    /// Returns when this tab of aiti's browser is closed, with the error for a call that comes too late.
    pub async fn closed(&self) -> Fault {
        let Some(ownership) = &self.ownership else { return std::future::pending().await };
        self.closed_because(ownership.closed.wait().await)
    }

    pub(super) fn closure(&self) -> Option<Fault> {
        Some(self.closed_because(self.ownership.as_ref()?.closed.get()?))
    }

    fn closed_because(&self, reason: &str) -> Fault {
        Kind::PageGone.because(format!("Page {} was closed, since {reason}. page_open opens another.", self.id))
    }
}

fn own_page(opener: String, folder: Option<Project>, origin: String) -> Arc<Page> {
    let mut page = Page::new(format!("{}/host", secret::random(6)), origin, true);
    page.ownership = Some(Ownership { opener, folder, opened_at: now_ms(), closed: SetOnce::new() });
    *page.timeline.get_mut() = Timeline::without_human();
    Arc::new(page)
}

impl Hub {
    /// The hub lists it once its launcher has joined.
    pub fn new_own_page(&self, opener: &str, origin: String) -> Arc<Page> {
        own_page(opener.into(), self.agent(opener).cwd.map(Project::new), origin)
    }

    /// It belongs where its opener does. It is listed at once, so that one with no launcher can still be closed.
    pub fn new_popup_page(&self, opener: &Page) -> Arc<Page> {
        let owner = opener.ownership.as_ref().map(|ownership| (ownership.opener.clone(), ownership.folder.clone()));
        let (agent, folder) = owner.unwrap_or_default();
        let page = own_page(agent, folder, opener.origin());
        self.pages.by_id.lock().insert(page.id.clone(), page.clone());
        page
    }

    /// Gives each agent whose default page is `from` the page `to`.
    pub fn pass_default_page(self: &Arc<Self>, from: &str, to: &str) {
        let is_it = |id: &Option<String>| id.as_deref() == Some(from);
        let uses_it = |record: &AgentRecord| is_it(&record.last_page) || is_it(&record.bound_page);
        for key in self.agents.select(|key, agent| uses_it(&agent.record).then(|| key.to_owned())) {
            self.update_agent(&key, |record| {
                for id in [&mut record.last_page, &mut record.bound_page].into_iter().filter(|id| is_it(id)) {
                    *id = Some(to.into());
                }
            });
        }
    }

    /// Takes the `hello` of each of the tab's documents.
    pub fn join_own_page(
        &self,
        page: &Arc<Page>,
        facts: PageFacts,
        last_call: u64,
        running: Vec<u64>,
        to_page: PageSender,
    ) {
        let mut by_id = self.pages.by_id.lock();
        if page.closure().is_some() {
            return to_page.closed.cancel();
        }
        by_id.insert(page.id.clone(), page.clone());
        page.welcome_own(facts, last_call, running, to_page);
        self.cockpits.roster_changed();
    }

    /// `reason` completes "The tab was closed, since …". The first one stands.
    pub fn close_own_page(&self, page: &Page, reason: &str) {
        let joining = self.pages.by_id.lock();
        let _ = page.ownership.as_ref().map(|ownership| ownership.closed.set(reason.into()));
        drop(joining);
        if let Some(to_page) = page.sender() {
            self.leave_page(page, &to_page);
            to_page.closed.cancel();
        } else {
            // A call may be waiting for a document that closed its popup before it had joined.
            page.tell_calls(&Event::Left);
        }
        self.cockpits.roster_changed();
    }

    pub(super) fn close_pages_opened_by(&self, key: &str, reason: &str) {
        let is_its = |page: &&Arc<Page>| page.ownership.as_ref().is_some_and(|ownership| ownership.opener == key);
        self.pages.all().iter().filter(is_its).for_each(|page| self.close_own_page(page, reason));
    }

    /// The open tabs of aiti's browser, oldest first.
    pub(super) fn browser_tabs(&self) -> Vec<BrowserTab> {
        let view = |page: &Arc<Page>| {
            let ownership = page.ownership.as_ref().filter(|_| page.closure().is_none())?;
            let (PageFacts { url, title, device, .. }, key) = (page.facts(), &ownership.opener);
            let agent = self.agent(key).name.unwrap_or_else(|| key.split('/').next().unwrap_or_default().into());
            let (page_id, project) = (page.id.clone(), self.project_of(page));
            Some((ownership.opened_at, BrowserTab { page_id, url, title, viewport: device.viewport, agent, project }))
        };
        let mut tabs: Vec<_> = self.pages.all().iter().filter_map(view).collect();
        tabs.sort_by_key(|(opened_at, tab)| (*opened_at, tab.page_id.clone()));
        tabs.into_iter().map(|(_, tab)| tab).collect()
    }

    /// A copy holds the human's sign-in, so not even a page's id reaches into another project. An agent that the
    /// bridge started cannot copy a page of no known project either.
    pub fn check_may_copy(&self, key: &str, page: &Page) -> Fallible<()> {
        let (agent, project) = (self.agent(key), self.project_of(page));
        let is_known = project.is_some() || agent.kind == AgentKind::Interactive;
        if page.admits(key, &agent) && is_known && Project::may_overlap(project.as_ref(), agent.cwd.as_deref()) {
            return Ok(());
        }
        Err(Kind::Forbidden.because(format!(
            "Page {} is not of this project, so it was not copied. Pass `from` a page that is, or only a `url`.",
            page.id
        )))
    }

    /// Whether the origin is the app or the dev server of a project other than that of this tab's opener.
    pub fn is_of_other_project(&self, page: &Page, origin: &str) -> bool {
        let folder = page.ownership.as_ref().and_then(|ownership| ownership.folder.as_ref());
        let owners = self.projects.of(origin).map_or_else(|| self.projects.in_front_of(origin), |owner| vec![owner]);
        !owners.is_empty() && !owners.iter().any(|owner| Project::may_overlap(Some(owner), folder.map(Project::as_str)))
    }

    /// Whether the agent that opened this tab of aiti's browser has gone.
    pub fn is_abandoned(&self, page: &Page) -> bool {
        page.ownership.as_ref().is_some_and(|Ownership { opener, .. }| {
            self.agents
                .select(|key, agent| (key == opener && agent.presence() != Presence::Away).then_some(()))
                .is_empty()
        })
    }
}
