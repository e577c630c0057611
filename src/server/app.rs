//! What every handler is given.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::{browser::Browser, conversations::Conversations, data_dir::Address, fault::Fault, hub::Hub};

const DATA_CHECK_INTERVAL: Duration = Duration::from_millis(500);

pub struct State {
    pub hub: Arc<Hub>,
    pub(super) conversations: Arc<Conversations>,
    pub(super) browser: Arc<Browser>,
    pub url: String,
    /// The loopback origins at which this bridge listens.
    pub(super) loopback_origins: Vec<String>,
    pub(super) beyond_loopback: bool,
    pub(super) public_url: Option<Url>,
    pub(super) background: bool,
    pub(super) build: crate::client::Build,
    /// The calls that can be cancelled, by the name that their client gave them.
    pub(super) cancellable: Mutex<HashMap<String, Cancellable>>,
    pub stop: CancellationToken,
}

pub type App = Arc<State>;

#[derive(Clone)]
pub(super) struct Cancellable {
    pub cancelled: CancellationToken,
    /// The id of the question that the call waits on.
    pub asked: Arc<Mutex<Option<String>>>,
}

impl State {
    /// Returns once the database is gone. Until then it puts `bridge.json` back, without which no client finds the bridge.
    pub(super) async fn watch_data(&self) -> Fault {
        loop {
            tokio::time::sleep(DATA_CHECK_INTERVAL).await;
            if let Err(lost) = self.hub.store.files.check() {
                return lost;
            }
            if self.hub.data.address().is_none() {
                // On a full disk this fails until there is room.
                let _ = self.publish();
            }
        }
    }

    pub(super) fn publish(&self) -> std::io::Result<()> {
        self.hub.data.publish(&Address {
            url: self.url.clone(),
            agent_token: self.hub.auth.agent_token(),
            pid: std::process::id(),
        })
    }

    /// Where browsers reach the bridge, without `/aiti`.
    pub fn browser_url(&self) -> String {
        let public = self.public_url.as_ref().map(|url| url.as_str().trim_end_matches('/').trim_end_matches("/aiti"));
        public.unwrap_or(&self.url).to_owned()
    }

    pub(super) fn link(&self, code: &str) -> String {
        format!("{}/aiti/cockpit.html#code={code}", self.browser_url())
    }

    pub fn sign_in_link(&self) -> String {
        self.link(&self.hub.auth.new_code())
    }
}
