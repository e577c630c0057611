//! aiti's browser: a Chromium that aiti starts, whose tabs are ordinary pages of the hub. It knows no HTTP server.

mod command;
mod cookie_tickets;
mod cookies;
mod copy;
mod devtools;
mod dialogs;
mod document;
mod downloads;
mod emulation;
mod exceptions;
mod find;
mod foreign_frames;
mod frame_tree;
mod grants;
mod guard;
mod input;
mod instance;
mod launcher;
mod mock_log;
mod mock_requests;
mod mock_rule;
mod notices;
mod popups;
mod requests;
mod screenshot;
mod settings;
mod tab;
mod tab_events;
mod touch;
mod upload_step;
mod uploads;
mod viewport;
mod watch;

use std::{
    collections::{HashMap, hash_map::Entry},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use cookie_tickets::CookieTickets;
pub use copy::{TabCopy, at_origin};
use guard::Guard;
pub use guard::{BridgeAddresses, Refusal};
use instance::Instance;
pub use mock_rule::{MockOutcome, MockRule};
use parking_lot::Mutex;
pub use screenshot::Coverage;
pub use settings::{Connection, Settings};
pub use tab::{Tab, Unopened};
pub use upload_step::read_upload;
use url::Url;
pub use viewport::Viewport;

use crate::{
    fault::{Fallible, Kind},
    hub::Hub,
};

/// Each tab is a context of its own, with about 100 MB of processes.
const TABS: usize = 10;
const IDLE_SECONDS: u64 = 120;
const SWEEP_INTERVAL: Duration = Duration::from_millis(500);

/// What a new tab is to be, and each of its popups.
#[derive(Clone)]
pub struct Wanted {
    pub url: Url,
    /// The key of the agent that opens it.
    pub opener: String,
    pub viewport: Option<Viewport>,
    pub visible: bool,
    /// The origins that the human allowed for this tab alone.
    pub granted: Vec<String>,
    /// The storage and cookies with which it begins, from `Browser::copy_of`.
    pub copy: Option<Arc<TabCopy>>,
}

pub struct Browser {
    pub cookie_tickets: CookieTickets,
    guard: Arc<Guard>,
    hub: Arc<Hub>,
    /// Holds the profile of each running program.
    profiles: PathBuf,
    /// The running programs, by whether they have windows.
    instances: Mutex<HashMap<bool, Arc<Instance>>>,
}

impl Browser {
    /// Starts nothing yet. No other running browser may have its profile in `profiles`, since old ones are removed.
    pub fn new(hub: Arc<Hub>, profiles: PathBuf, bridge: BridgeAddresses) -> Arc<Self> {
        command::remove_profiles(&profiles);
        let guard = Arc::new(Guard::new(hub.clone(), bridge));
        Arc::new(Self { cookie_tickets: CookieTickets::default(), guard, hub, profiles, instances: Mutex::default() })
    }

    /// Returns once the page has loaded.
    pub async fn open(self: &Arc<Self>, wanted: Wanted) -> Result<Arc<Tab>, Unopened> {
        self.guard.check_page(&wanted.url, &wanted.granted).map_err(Unopened::Refused)?;
        let tab = self.add_tab(&wanted)?;
        // A task of its own, so that a cancelled call leaves no tab behind that nobody knows of.
        let (done, loaded) = tokio::sync::oneshot::channel();
        tokio::spawn(async move {
            let result = tab.load(&wanted).await.map(|()| tab.clone());

            if result.is_err() {
                tab.close("it did not open");
            }
            if done.send(result).is_err() {
                tab.close("its opening was cancelled");
            }
        });
        loaded.await.map_err(|_| Kind::Unavailable.because("The bridge is stopping. Try again."))?
    }

    pub fn tab(&self, page_id: &str) -> Option<Arc<Tab>> {
        self.instances.lock().values().flat_map(|instance| instance.tabs()).find(|tab| tab.page.id == page_id)
    }

    /// Returns once every process has ended.
    pub async fn close(&self) {
        let instances: Vec<_> = self.instances.lock().drain().map(|(_, instance)| instance).collect();
        instances.iter().for_each(|instance| instance.stop());
        for instance in instances {
            instance.ended().await;
        }
    }

    /// Under one lock, so that neither the limit nor the end of an idle program misses a tab that is being opened.
    fn add_tab(self: &Arc<Self>, wanted: &Wanted) -> Fallible<Arc<Tab>> {
        let mut instances = self.instances.lock();
        instances.retain(|_, instance| instance.is_running());
        let tabs: Vec<_> = instances.values().flat_map(|instance| instance.tabs()).collect();
        if tabs.len() >= TABS {
            let agent = self.hub.agent(&wanted.opener);
            let own = tabs.iter().filter(|tab| tab.page.admits(&wanted.opener, &agent));
            let advice = match own.map(|tab| tab.page.id.as_str()).collect::<Vec<_>>().join(", ") {
                ids if ids.is_empty() => "All are other projects'. Try again later.".into(),
                ids => format!("Close one with page_exec Page.close: {ids}."),
            };
            return Err(Kind::TooLarge.because(format!("aiti's browser has {TABS} tabs, which is its limit. {advice}")));
        }
        if let Entry::Vacant(place) = instances.entry(wanted.visible) {
            let instance = Instance::start(self, wanted.visible)?;
            downloads::remove_old_folders(self.hub.data.path());
            tokio::spawn(self.clone().sweep(instance.clone()));
            place.insert(instance);
        }
        Ok(instances[&wanted.visible].add_tab(&self.hub, wanted, None))
    }

    /// `None` at the limit of tabs.
    fn add_popup(&self, instance: &Arc<Instance>, opener: &Arc<Tab>) -> Option<Arc<Tab>> {
        let instances = self.instances.lock();
        let has_room = instances.values().flat_map(|instance| instance.tabs()).count() < TABS;
        has_room.then(|| instance.add_tab(&self.hub, &opener.wanted, Some(opener.clone())))
    }

    /// Closes the tabs that may not stay, and ends the program once it has had none for a while.
    async fn sweep(self: Arc<Self>, instance: Arc<Instance>) {
        let seconds = std::env::var("AITI_BROWSER_IDLE_SECONDS").ok().and_then(|text| text.parse().ok());
        let idle_time = Duration::from_secs(seconds.unwrap_or(IDLE_SECONDS));
        while instance.is_running() {
            tokio::time::sleep(SWEEP_INTERVAL).await;
            for tab in instance.tabs().iter().filter(|tab| self.hub.is_abandoned(&tab.page)) {
                tab.close("the agent that opened it has gone");
            }
            let _opening = self.instances.lock();
            if instance.idle_for().is_some_and(|idle| idle >= idle_time) {
                instance.stop();
            }
        }
    }
}
