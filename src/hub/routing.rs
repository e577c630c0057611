//! Who gets a message. This is the one place that decides it; a cockpit only shows the outcome.

use std::collections::BTreeMap;

use super::{
    Hub,
    agents::{self, Link},
    projects::same_project,
};
use crate::{
    fault::Fallible,
    protocol::{PageView, Route, Routes, Site},
};

/// Where a message was written.
#[derive(Clone, Copy, Default)]
pub(super) struct Source<'a> {
    pub page_id: Option<&'a str>,
    pub project: Option<&'a str>,
}

/// An agent that takes the human's messages.
struct Candidate {
    key: String,
    cwd: Option<String>,
    bound_page: Option<String>,
    /// False for one whose stream has just dropped and is about to come back.
    present: bool,
}

/// A copy for each of these agents, provided that one of them is present.
fn copies_for<'a>(group: impl Iterator<Item = &'a Candidate> + Clone) -> Option<Route> {
    let any_present = group.clone().any(|agent| agent.present);
    any_present.then(|| Route::Agents { keys: group.map(|agent| agent.key.clone()).collect() })
}

/// The route of a message that is addressed to nobody. Where several agents fit equally and the sender cannot ask the
/// human, each gets a copy, as the protocol says.
fn choose(candidates: &[Candidate], Source { page_id, project }: Source, can_ask: bool) -> Route {
    let eligible = || candidates.iter().filter(|agent| same_project(project, agent.cwd.as_deref()));
    let bound = eligible().filter(|agent| page_id.is_some() && agent.bound_page.as_deref() == page_id);
    let in_project = || eligible().filter(|agent| project.is_some() && agent.cwd.is_some());
    let in_root = in_project().filter(|agent| agent.cwd.as_deref() == project);
    if let Some(route) = copies_for(bound).or_else(|| copies_for(in_root)).or_else(|| copies_for(in_project())) {
        return route;
    }
    // Either the page's project or the agents' folders are unknown.
    let present = eligible().filter(|agent| agent.present);
    let route = match (can_ask, present.clone().count()) {
        (true, 2..) => Some(Route::Asks),
        (true, _) => copies_for(present),
        (false, _) => copies_for(eligible()),
    };
    route.unwrap_or_else(|| Route::Waits { project: project.map(Into::into) })
}

impl Hub {
    fn candidates(&self) -> Vec<Candidate> {
        let agents = self.agents.lock();
        let near = agents.iter().filter(|(_, agent)| {
            let returning = agent.record.link == Some(Link::Stream) && agent.seen_lately();
            agent.record.registered && !agent.record.task && (agent.present() || returning)
        });
        let mut candidates: Vec<_> = near
            .map(|(key, agent)| Candidate {
                key: key.clone(),
                cwd: agent.record.cwd.clone(),
                bound_page: agent.record.bound_page.clone(),
                present: agent.present(),
            })
            .collect();
        candidates.sort_by(|one, other| one.key.cmp(&other.key));
        candidates
    }

    /// `to` is the human's own choice: a key, an agent id for all its sessions, or `all`.
    pub(super) fn route(&self, to: Option<&str>, source: Source, can_ask: bool) -> Fallible<Route> {
        let candidates = self.candidates();
        Ok(match to {
            None | Some("") => choose(&candidates, source, can_ask),
            Some("all") => {
                copies_for(candidates.iter()).unwrap_or(Route::Waits { project: source.project.map(Into::into) })
            }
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
        let from =
            |page_id: Option<&str>, project: Option<&str>| choose(&candidates, Source { page_id, project }, true);
        let by_page =
            pages.iter().map(|page| (page.page_id.clone(), from(Some(&page.page_id), page.project.as_deref())));
        let by_origin: BTreeMap<_, _> = sites
            .iter()
            .filter_map(|site| Some((site.origin.clone(), from(None, Some(site.project.as_ref()?)))))
            .collect();
        Routes { by_page: by_page.collect(), by_origin, otherwise: from(None, None) }
    }
}
