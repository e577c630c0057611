//! Pages, agents, inboxes, questions and picks. Nothing here knows a transport.
//!
//! A durable change runs on the store's thread, through [`Hub::on_db_thread`]: it is written first, and only then
//! reflected in memory and announced. A page call never waits for that thread.

mod activity;
pub mod agent_state;
pub mod agents;
mod answers;
pub mod auth;
mod calls;
pub mod cockpits;
pub mod context;
mod departure;
mod device;
mod edits;
mod erasure;
mod freshness;
mod images;
pub mod inbox;
mod open_questions;
mod own_pages;
pub mod page;
mod page_choice;
mod pages;
pub mod picks;
pub mod projects;
pub mod push;
pub mod questions;
mod replies;
mod routing;
pub mod server_output;
mod shared_values;
mod sites;
pub mod sources;
pub mod tags;
pub mod timeline;
pub mod turns;
mod waiting;

use std::sync::Arc;

use tokio::time::Instant;

use crate::{
    data_dir::DataDir,
    fault::Fallible,
    store::{Db, Store},
};

/// Each field is a part that owns its state. `Hub`'s own methods are the changes that span parts, or need the disk.
pub struct Hub {
    pub data: DataDir,
    pub store: Store,
    pub auth: auth::Auth,
    pub cockpits: cockpits::Cockpits,
    pub picks: picks::Picks,
    pub questions: open_questions::OpenQuestions,
    started: Instant,
    agents: agents::Agents,
    awaited_projects: waiting::AwaitedProjects,
    pages: pages::Pages,
    projects: projects::Projects,
    server_output: server_output::ServerOutput,
    sites: sites::Sites,
    activity: activity::Activity,
}

impl Hub {
    pub async fn open(data: DataDir) -> anyhow::Result<Arc<Self>> {
        let hub = Arc::new(Self {
            store: Store::open(&data.database())?,
            auth: auth::Auth::open(&data)?,
            data,
            cockpits: Default::default(),
            picks: Default::default(),
            started: Instant::now(),
            agents: Default::default(),
            awaited_projects: Default::default(),
            pages: Default::default(),
            projects: Default::default(),
            questions: Default::default(),
            server_output: Default::default(),
            sites: Default::default(),
            activity: Default::default(),
        });
        hub.on_db_thread(|hub, db| {
            hub.auth.load(db)?;
            hub.load_sites(db)?;
            hub.load_agents(db)?;
            hub.load_awaited_projects(db)?;
            hub.load_questions(db)
        })
        .await?;
        tokio::spawn(hub.clone().expire_questions());
        tokio::spawn(hub.clone().expire_remembered_projects());
        tokio::spawn(hub.clone().erase_expired_replies());
        tokio::spawn(hub.clone().erase_abandoned_images());
        Ok(hub)
    }

    fn on_db_thread<T, Work>(self: &Arc<Self>, work: Work) -> impl Future<Output = Fallible<T>> + use<T, Work>
    where
        T: Send + 'static,
        Work: FnOnce(&Arc<Hub>, &Db) -> Fallible<T> + Send + 'static,
    {
        let hub = self.clone();
        self.store.run(move |db| work(&hub, db))
    }

    /// For changes that nobody waits for.
    fn spawn_on_db_thread(self: &Arc<Self>, work: impl FnOnce(&Arc<Hub>, &Db) -> Fallible<()> + Send + 'static) {
        drop(self.on_db_thread(|hub, db| work(hub, db).inspect_err(|fault| tracing::warn!("{fault}"))));
    }

    /// Whether anyone is connected, or was seen within `ms`.
    pub fn in_use(&self, ms: i64) -> bool {
        let since = crate::time::now_ms() - ms;
        self.cockpits.any()
            || self.auth.any_task()
            || self.agents.any(|agent| agent.connected() || agent.record.last_seen > since)
            || self.pages.all().iter().any(|page| page.last_seen() > since)
    }
}
