//! Who gets a message. This is the one place that decides it; a cockpit only shows the outcome.

use std::collections::BTreeMap;

use super::{
    Hub,
    agent_state::{AgentRecord, Presence},
    agents,
    turns::conversation_key,
};
use crate::{
    fault::Fallible,
    project::Project,
    protocol::{AgentKind, PageView, Route, Routes, Site},
};

/// Where a message was written.
#[derive(Clone, Copy, Default)]
pub(super) struct SentFrom<'a> {
    pub page_id: Option<&'a str>,
    pub project: Option<&'a Project>,
}

/// An agent that takes the human's messages.
#[derive(Clone)]
struct Candidate {
    key: String,
    cwd: Option<String>,
    bound_page: Option<String>,
    /// False for one whose stream has just dropped and is about to come back.
    present: bool,
    calls_only: bool,
    /// It reads its messages without being prompted.
    attends: bool,
}

/// A copy for each of these agents, provided that one of them is present.
fn copies_for<'a>(group: impl Iterator<Item = &'a Candidate> + Clone) -> Option<Route> {
    let any_present = group.clone().any(|agent| agent.present);
    any_present.then(|| Route::Agents { keys: group.map(|agent| agent.key.clone()).collect() })
}

/// The route of a message that is addressed to nobody. Where several agents fit equally and the sender cannot ask
/// the human, each gets a copy, as the protocol says.
fn choose(
    candidates: &[Candidate],
    SentFrom { page_id, project }: SentFrom,
    can_ask: bool,
    unknown_folder_fits: impl FnOnce() -> bool,
) -> Route {
    let fitting = || candidates.iter().filter(|agent| Project::may_overlap(project, agent.cwd.as_deref()));
    let bound = fitting().filter(|agent| page_id.is_some() && agent.bound_page.as_deref() == page_id);
    let in_project = || fitting().filter(|agent| project.is_some() && agent.cwd.is_some());
    let readers = || in_project().filter(|agent| !agent.calls_only);
    let own = copies_for(bound)
        .or_else(|| copies_for(readers().filter(|agent| agent.cwd.as_deref() == project.map(Project::as_str))))
        .or_else(|| copies_for(readers()))
        .or_else(|| copies_for(in_project()));
    if let Some(route) = own {
        return route;
    }
    // Either the page's project or the agents' folders are unknown.
    let unknown_folder_fits = unknown_folder_fits();
    let eligible = || fitting().filter(|agent| agent.cwd.is_some() || unknown_folder_fits);
    let present = eligible().filter(|agent| agent.present);
    let route = match (can_ask, present.clone().count()) {
        (true, 2..) => Some(Route::Asks),
        (true, _) => copies_for(present),
        (false, _) => copies_for(eligible()),
    };
    route.unwrap_or_else(|| Route::Waits { project: project.cloned() })
}

/// The route of a message from a project whose own agent the bridge can start, under the key `conversation`. That one
/// gets it unless an agent of the project, or one bound to the page, is listening.
fn choose_beside_conversation(candidates: &[Candidate], source: SentFrom, conversation: String) -> Route {
    let is_bound = |agent: &Candidate| source.page_id.is_some() && agent.bound_page.as_deref() == source.page_id;
    let listening = candidates.iter().filter(|agent| agent.attends && (agent.cwd.is_some() || is_bound(agent)));
    match choose(&listening.cloned().collect::<Vec<_>>(), source, false, || false) {
        route @ Route::Agents { .. } => route,
        Route::Waits { .. } | Route::Asks => Route::Agents { keys: vec![conversation] },
    }
}

impl Hub {
    /// The key of the project's conversation, if an agent is chosen for it.
    pub(super) fn conversation_of(&self, project: Option<&Project>) -> Option<String> {
        project.map(conversation_key).filter(|key| self.agents.starts_on_demand(key))
    }

    fn automatic_route(&self, candidates: &[Candidate], source: SentFrom, can_ask: bool) -> Route {
        match self.conversation_of(source.project) {
            Some(conversation) => choose_beside_conversation(candidates, source, conversation),
            None => match choose(candidates, source, can_ask, || self.may_take(source.project, None)) {
                waits @ Route::Waits { project: None } => {
                    self.sole_conversation_without_pages().map_or(waits, |key| Route::Agents { keys: vec![key] })
                }
                route => route,
            },
        }
    }

    /// A page with only a script tag has no known project. It cannot be of one whose pages a proxy or plugin serves,
    /// or served at its last turn.
    fn sole_conversation_without_pages(&self) -> Option<String> {
        let mut found = self.agents.select(|key, agent| {
            let fits = agent.starts_on_demand() && agent.record.visited_project.is_none();
            fits.then(|| Some((key.to_owned(), agent.record.cwd.clone()?)))?
        });
        found.retain(|(_, root)| !self.projects.serves(root));
        <[_; 1]>::try_from(found).ok().map(|[(key, _)]| key)
    }

    /// Whether a project's message may go to an agent in `cwd`. One of unknown folder, such as OpenClaw without a
    /// `project`, stands in only for a project that has never had an agent of its own.
    pub(super) fn may_take(&self, project: Option<&Project>, cwd: Option<&str>) -> bool {
        let is_own = |record: &AgentRecord| {
            record.kind == AgentKind::Interactive
                && !record.standing.calls_only()
                && record.cwd.is_some()
                && Project::may_overlap(project, record.cwd.as_deref())
        };
        match (project, cwd) {
            (Some(_), None) => !self.agents.any(|agent| is_own(&agent.record)),
            _ => Project::may_overlap(project, cwd),
        }
    }

    fn candidates(&self) -> Vec<Candidate> {
        let mut candidates = self.agents.select(|key, agent| {
            let AgentRecord { kind, standing, cwd, bound_page, .. } = &agent.record;
            let takes_part = *kind == AgentKind::Interactive && standing.takes_messages();
            (takes_part && agent.presence() != Presence::Away).then(|| Candidate {
                key: key.into(),
                cwd: cwd.clone(),
                bound_page: bound_page.clone(),
                present: agent.present(),
                calls_only: standing.calls_only(),
                attends: agent.attends(),
            })
        });
        candidates.sort_by(|one, other| one.key.cmp(&other.key));
        candidates
    }

    /// `to` is the human's own choice: a key, an agent id for all its sessions, or `all`.
    pub(super) fn route(&self, to: Option<&str>, source: SentFrom, can_ask: bool) -> Fallible<Route> {
        let candidates = self.candidates();
        Ok(match to {
            None | Some("") => self.automatic_route(&candidates, source, can_ask),
            Some("all") => copies_for(candidates.iter()).unwrap_or_else(|| self.automatic_route(&[], source, can_ask)),
            Some(key) if key.contains('/') => Route::Agents { keys: vec![agents::parse_key(key)?] },
            Some(id) => match copies_for(candidates.iter().filter(|agent| agents::named(&agent.key, id))) {
                Some(route) => route,
                None => Route::Agents { keys: vec![self.find_agent(id)?.agent_key] },
            },
        })
    }

    /// What `route` would give a cockpit's message at this moment.
    pub(super) fn routes(&self, pages: &[PageView], sites: &[Site]) -> Routes {
        let candidates = self.candidates();
        let from = |page_id: Option<&str>, project: Option<&Project>| {
            self.automatic_route(&candidates, SentFrom { page_id, project }, true)
        };
        let by_page = pages.iter().map(|page| (page.page_id.clone(), from(Some(&page.page_id), page.project.as_ref())));
        let by_origin: BTreeMap<_, _> = sites
            .iter()
            .filter_map(|site| Some((site.origin.clone(), from(None, Some(site.project.as_ref()?)))))
            .collect();
        Routes { by_page: by_page.collect(), by_origin, otherwise: from(None, None) }
    }
}

#[cfg(test)]
mod tests;
