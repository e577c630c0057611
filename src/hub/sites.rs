//! What is remembered per origin: grants, the web agent's address, and across a restart the project.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;

use super::{Hub, projects::Term};
use crate::{
    fault::Fallible,
    protocol::{Capability, Site},
    store::{Db, records},
};

/// By origin. A site's `project` comes from `Projects`, whatever is held here.
#[derive(Default)]
pub(super) struct Sites(Mutex<HashMap<String, Site>>);

impl Hub {
    pub(super) fn load_sites(&self, db: &Db) -> Fallible<()> {
        for (origin, mut site) in records::sites(db)? {
            if let Some(project) = site.project.take() {
                self.projects.add(&origin, project, Term::Remembered, None);
            }
            self.sites.0.lock().insert(origin, site);
        }
        Ok(())
    }

    pub fn site(&self, origin: &str) -> Site {
        let saved = self.sites.0.lock().get(origin).cloned().unwrap_or_default();
        Site { origin: origin.into(), project: self.projects.of(origin), ..saved }
    }

    pub fn sites(&self) -> Vec<Site> {
        let origins: Vec<_> = self.sites.0.lock().keys().cloned().collect();
        let mut sites: Vec<_> = origins.iter().map(|origin| self.site(origin)).collect();
        sites.sort_by(|one, other| one.origin.cmp(&other.origin));
        sites
    }

    pub fn granted(&self, origin: &str, capability: Capability) -> bool {
        self.sites.0.lock().get(origin).is_some_and(|site| site.grants.contains(&capability))
    }

    pub(super) fn save_site(&self, db: &Db, origin: &str, change: impl FnOnce(&mut Site)) -> Fallible<()> {
        let mut site = self.site(origin);
        change(&mut site);
        records::put_site(db, &site)?;
        self.sites.0.lock().insert(origin.into(), site);
        self.cockpits.roster_changed();
        Ok(())
    }

    pub async fn change_site(
        self: &Arc<Self>,
        origin: String,
        change: impl FnOnce(&mut Site) + Send + 'static,
    ) -> Fallible<()> {
        self.on_db_thread(move |hub, db| hub.save_site(db, &origin, change)).await
    }

    pub async fn revoke(self: &Arc<Self>, origin: String, capability: Capability) -> Fallible<()> {
        // Admitting an origin again starts from read-only.
        let withdraw =
            move |site: &mut Site| site.grants.retain(|held| *held != capability && capability != Capability::Connect);
        self.change_site(origin.clone(), withdraw).await?;
        for page in self.pages.all().iter().filter(|page| page.origin() == origin) {
            page.revoke(capability);
            if page.is_own()
                && !page.needs_no_grant()
                && matches!(capability, Capability::Connect | Capability::Control)
            {
                self.close_own_page(page, "the human revoked the grant for its origin");
            }
        }
        Ok(())
    }
}
