//! Which page an agent's call means. Only a page's own id reaches into another project, and never for a
//! conversation's agent.

use std::{sync::Arc, time::Duration};

use super::{Hub, agent_state::AgentRecord, page::Page};
use crate::{
    fault::{Fallible, Kind},
    project::Project,
    protocol::{AgentKind, PageView},
    text::{clip, quoted},
};

/// Pages retry every two seconds at most, so by now those that outlived a restart are back.
const RECONNECT_TIME: Duration = Duration::from_secs(4);

impl Hub {
    fn in_project(&self, page: &Page, cwd: Option<&str>) -> bool {
        Project::may_overlap(self.project_of(page).as_ref(), cwd)
    }

    /// A conversation's agent has the pages of its project, and the one whose message the human gave it.
    fn is_open_to(&self, page: &Page, key: &str, agent: &AgentRecord) -> bool {
        if page.is_own() || agent.kind != AgentKind::Conversation {
            return page.admits(key, agent);
        }
        let project = self.project_of(page);
        let is_own = project.is_some() && Project::may_overlap(project.as_ref(), agent.cwd.as_deref());
        let is_sender =
            agent.bound_page.as_ref() == Some(&page.id) && (project.is_none() || project == agent.visited_project);
        is_own || is_sender
    }

    fn how_to_open(&self, cwd: Option<&str>) -> String {
        let url = cwd.and_then(|cwd| self.app_address(cwd)).map(|url| format!(r#" {{"url":"{url}"}}"#));
        format!("open a tab of your own with page_open{}", url.unwrap_or_default())
    }

    /// The pages that the agent may know of.
    pub fn page_views_for(&self, key: &str) -> Vec<PageView> {
        let agent = self.agent(key);
        self.views_of(|page| self.is_open_to(page, key, &agent))
    }

    /// Makes the page that a message came from the agent's default.
    pub(super) fn bind_to_sender(self: &Arc<Self>, key: &str, page_id: Option<&str>) {
        let project = page_id.and_then(|id| self.project_of(&*self.page(id)?));
        self.update_agent(key, |record| {
            (record.bound_page, record.last_page, record.visited_project) = (page_id.map(Into::into), None, project);
        });
    }

    /// `wanted` is an id, the first half of one, or a part of the address or title of a page of the agent's project.
    fn named_page(&self, wanted: &str, key: &str, agent: &AgentRecord) -> Fallible<Arc<Page>> {
        let cwd = agent.cwd.as_deref();
        let known = |id: &str| self.page(id).filter(|page| page.admits(key, agent));
        if let Some(page) = known(wanted) {
            return Ok(page);
        }
        if let Some(tab) = wanted.split_once('/').and_then(|(instance, _)| known(&format!("{instance}/host"))) {
            return Err(Kind::NotFound.because(format!(
                "A frame has no pageId of its own. Pass {}: selectors and refs reach into same-origin frames, and \
                 Runtime.evaluate takes a contextId.",
                tab.id
            )));
        }
        let mut found = self.pages.live();
        found.retain(|page| self.is_open_to(page, key, agent));
        found.retain(|page| {
            let facts = page.facts();
            let described = facts.url.contains(wanted) || facts.title.contains(wanted);
            page.id.split('/').next() == Some(wanted) || (described && self.in_project(page, cwd))
        });
        let wanted = quoted(&clip(wanted, 200));
        match found.as_slice() {
            [only] => Ok(only.clone()),
            [] => {
                let within = if cwd.is_some() { " in this project" } else { "" };
                Err(Kind::NotFound.because(format!(
                    "No open page matches {wanted}{within}. Call bridge_status and pass a pageId from it, or {}.",
                    self.how_to_open(cwd)
                )))
            }
            several => {
                let listed: Vec<_> =
                    several.iter().take(10).map(|page| format!("{} ({})", page.id, page.facts().url)).collect();
                Err(Kind::Invalid
                    .because(format!("{wanted} matches several pages: {}. Pass one pageId.", listed.join(", "))))
            }
        }
    }

    /// The page that an agent's call goes to unless it names another. It may be gone; no other takes its place.
    pub fn default_page(&self, key: &str) -> Fallible<Arc<Page>> {
        let agent = self.agent(key);
        let cwd = agent.cwd.as_deref();
        // The bridge binds a task or a conversation to a page, and the agent has since chosen a tab of its own.
        let is_own_tab = |id: &&String| self.page(id).is_some_and(|page| page.is_own());
        let chosen = agent.last_page.as_ref().filter(|_| agent.kind != AgentKind::Interactive).filter(is_own_tab);
        if let Some(id) = chosen.or(agent.bound_page.as_ref()).or(agent.last_page.as_ref()) {
            let page = self.named_page(id, key, &agent)?;
            return match self.project_of(&page).filter(|project| cwd.is_some_and(|cwd| !project.overlaps(cwd))) {
                Some(other) if agent.visited_project.as_ref() != Some(&other) => Err(Kind::NotFound.because(format!(
                    "Page {} has passed to another project, {other}, so nothing ran. \
                     Call bridge_status and pass the pageId of a page of this project.",
                    page.id
                ))),
                _ => Ok(page),
            };
        }
        // A tab of aiti's browser may be in the midst of another agent's work, so it must be asked for.
        let mut pages = self.pages.ranked();
        pages.retain(|page| !page.is_own());
        let fitting = || pages.iter().filter(|page| self.in_project(page, cwd) && self.is_open_to(page, key, &agent));
        let open = || fitting().filter(|page| page.may_return());
        // A page of no known project may be anyone's, so one that is known to be this project's comes first.
        let own = open().find(|page| cwd.is_some() && self.project_of(page).is_some());
        // Even a closed page has logs to read, and says itself that it is gone.
        let closed = || fitting().max_by_key(|page| page.last_seen());
        own.or_else(|| open().next()).or_else(closed).cloned().ok_or_else(|| {
            let open = self.how_to_open(cwd);
            Kind::NotFound.because(if pages.iter().any(|page| page.live()) {
                format!("No page of this project is open. Ask the human to open the app, pass a pageId from bridge_status, or {open}.")
            } else {
                format!("No page is connected. Ask the human to open the app with aiti's launcher in it (`aiti proxy URL` adds it), or {open}.")
            })
        })
    }

    /// Lets the agent stay on a page of another project, because it bound itself to that very page.
    pub(super) fn note_visit(self: &Arc<Self>, key: &str, page: &Page) {
        if !self.in_project(page, self.agent(key).cwd.as_deref()) {
            let project = self.project_of(page);
            self.update_agent(key, |record| record.visited_project = project);
        }
    }

    /// Like `target_page`, and leaves the agent's default as it is.
    pub async fn find_page(&self, key: &str, named: Option<&str>) -> Fallible<Arc<Page>> {
        let mut joined = self.pages.joined.subscribe();
        let page = loop {
            let found = match named.filter(|id| !id.is_empty()) {
                Some(id) => self.named_page(id, key, &self.agent(key)),
                None => self.default_page(key),
            };
            match found {
                Err(fault)
                    if tokio::time::timeout_at(self.started + RECONNECT_TIME, joined.changed()).await.is_err() =>
                {
                    return Err(fault);
                }
                Err(_) => {}
                Ok(page) => break page,
            }
        };
        if !self.is_open_to(&page, key, &self.agent(key)) {
            return Err(Kind::Forbidden.because(format!(
                "Page {} is not of this project, so nothing ran. Pass the pageId of one that is, or ask the human to open the app.",
                page.id
            )));
        }
        Ok(page)
    }

    pub async fn target_page(self: &Arc<Self>, key: &str, named: Option<&str>) -> Fallible<Arc<Page>> {
        let page = self.find_page(key, named).await?;
        // A closed page or another project's does not become the default: a later call that names none would hit it.
        let is_default = page.may_return() && self.in_project(&page, self.agent(key).cwd.as_deref());
        let used = is_default.then(|| page.id.clone());
        self.update_agent(key, |record| record.last_page = used.or(record.last_page.take()));
        Ok(page)
    }
}
