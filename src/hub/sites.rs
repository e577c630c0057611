//! What is remembered per origin: grants, the project, the web agent's address.

use std::sync::Arc;

use super::Hub;
use crate::{
    fault::Fallible,
    protocol::{Capability, Site},
    store::{Db, records},
};

impl Hub {
    pub(super) fn load_sites(&self, db: &Db) -> Fallible<()> {
        self.sites.lock().extend(records::all(db, records::SITES)?);
        Ok(())
    }

    pub fn site(&self, origin: &str) -> Site {
        self.sites.lock().get(origin).cloned().unwrap_or_else(|| Site { origin: origin.into(), ..Site::default() })
    }

    pub fn sites(&self) -> Vec<Site> {
        let mut sites: Vec<_> = self.sites.lock().values().cloned().collect();
        sites.sort_by(|one, other| one.origin.cmp(&other.origin));
        sites
    }

    pub fn granted(&self, origin: &str, capability: Capability) -> bool {
        self.sites.lock().get(origin).is_some_and(|site| site.grants.contains(&capability))
    }

    pub(super) fn save_site(&self, db: &Db, origin: &str, change: impl FnOnce(&mut Site)) -> Fallible<()> {
        let mut site = self.site(origin);
        change(&mut site);
        records::put(db, records::SITES, origin, &site)?;
        self.sites.lock().insert(origin.into(), site);
        self.cockpits.roster_changed();
        Ok(())
    }

    pub async fn change_site(
        self: &Arc<Self>,
        origin: String,
        change: impl FnOnce(&mut Site) + Send + 'static,
    ) -> Fallible<()> {
        self.serially(move |hub, db| hub.save_site(db, &origin, change)).await
    }

    pub async fn revoke(self: &Arc<Self>, origin: String, capability: Capability) -> Fallible<()> {
        // Admitting an origin again starts from read-only.
        let withdraw =
            move |site: &mut Site| site.grants.retain(|held| *held != capability && capability != Capability::Connect);
        self.change_site(origin.clone(), withdraw).await?;
        for page in self.all_pages().iter().filter(|page| page.origin == origin) {
            page.revoke(capability);
        }
        Ok(())
    }
}
