//! Which project an origin belongs to: the one whose proxy or plugin serves it at present.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;

use super::Hub;
use crate::{net, project::Project, secret};

/// A proxy or plugin that outlived the previous bridge has claimed its origins again by now.
const RECLAIM_TIME: Duration = Duration::from_secs(10);

/// How long a claim on an origin lasts.
#[derive(Clone, PartialEq)]
pub enum Term {
    /// Until the connection with this id closes.
    Held(String),
    /// Until another claim comes, or the bridge ends.
    UntilReplaced,
    /// It was read from the disk, and keeps messages in their project while a proxy finds the restarted bridge.
    Remembered,
}

impl Term {
    pub fn held() -> Self {
        Self::Held(secret::id())
    }
}

struct OriginClaim {
    project: Project,
    term: Term,
    /// That of the server on this machine behind the origin's proxy.
    server_port: Option<u16>,
}

/// The claims on each origin. The last one counts; two overlap while a dev server restarts.
#[derive(Default)]
pub(super) struct Projects(Mutex<HashMap<String, Vec<OriginClaim>>>);

impl Projects {
    pub fn of(&self, origin: &str) -> Option<Project> {
        Some(self.0.lock().get(origin)?.last()?.project.clone())
    }

    /// Like `of`, without a claim that no running program has confirmed.
    pub fn confirmed(&self, origin: &str) -> Option<Project> {
        let claims = self.0.lock();
        claims.get(origin)?.last().filter(|claim| claim.term != Term::Remembered).map(|claim| claim.project.clone())
    }

    /// The projects whose proxies stand in front of this origin.
    pub fn in_front_of(&self, origin: &str) -> Vec<Project> {
        let port = net::web_url(origin).ok().filter(net::is_loopback).and_then(|url| url.port_or_known_default());
        let all = self.0.lock();
        let claims = all.values().flatten().filter(|claim| port.is_some() && claim.server_port == port);
        claims.map(|claim| claim.project.clone()).collect()
    }

    /// Whether any origin belongs to a project that overlaps the folder.
    pub fn serves(&self, folder: &str) -> bool {
        self.0.lock().values().flatten().any(|claim| claim.project.overlaps(folder))
    }

    /// A loopback origin that a running proxy or plugin serves for the folder, the folder's own project first.
    fn address_of(&self, folder: &str) -> Option<String> {
        let all = self.0.lock();
        let served = all.iter().filter_map(|(origin, claims)| {
            let claim =
                claims.last().filter(|claim| claim.term != Term::Remembered && claim.project.overlaps(folder))?;
            let url = net::web_url(origin).ok().filter(net::is_loopback)?;
            Some((claim.project.as_str() != folder, url.host_str() != Some("localhost"), origin))
        });
        served.min().map(|(.., origin)| origin.clone())
    }

    pub fn add(&self, origin: &str, project: Project, term: Term, server_port: Option<u16>) {
        let mut all = self.0.lock();
        let claims = all.entry(origin.into()).or_default();
        claims.retain(|claim| matches!(claim.term, Term::Held(_)));
        claims.push(OriginClaim { project, term, server_port });
    }

    /// Returns the origins that lost a claim.
    fn release(&self, term: &Term) -> Vec<String> {
        let mut released = Vec::new();
        self.0.lock().retain(|origin, claims| {
            released.extend(claims.extract_if(.., |claim| claim.term == *term).map(|_| origin.clone()));
            !claims.is_empty()
        });
        released
    }
}

impl Hub {
    pub fn claim_origin(self: &Arc<Self>, origin: &str, project: Project, term: Term, server_port: Option<u16>) {
        self.projects.add(origin, project, term, server_port);
        self.project_changed(origin.into());
    }

    /// Where aiti's browser finds the app of the project in this folder.
    pub fn app_address(&self, folder: &str) -> Option<String> {
        self.projects.address_of(folder)
    }

    pub fn release_origins(self: &Arc<Self>, term: &Term) {
        self.remember_server_projects();
        self.projects.release(term).into_iter().for_each(|origin| self.project_changed(origin));
    }

    /// Tells by a row's own project and its agent's key whether it is part of a project's conversation. A row with no
    /// project is in that of its agent, and in that of the pages with no project.
    pub fn conversation_filter(&self, wanted: Option<Project>) -> impl Fn(Option<&str>, Option<&str>) -> bool + use<> {
        let folders = self.agents.select(|key, agent| Some((key.to_owned(), agent.record.cwd.clone()?)));
        let folders: HashMap<_, _> = folders.into_iter().collect();
        move |project, key| match &wanted {
            Some(wanted) => {
                project.or_else(|| folders.get(key?).map(String::as_str)).is_none_or(|folder| wanted.overlaps(folder))
            }
            None => project.is_none(),
        }
    }

    pub(super) async fn expire_remembered_projects(self: Arc<Self>) {
        tokio::time::sleep(RECLAIM_TIME).await;
        self.release_origins(&Term::Remembered);
    }

    fn project_changed(self: &Arc<Self>, origin: String) {
        self.cockpits.roster_changed();
        self.spawn_on_db_thread(move |hub, db| hub.save_site(db, &origin, |_| {}));
    }
}
