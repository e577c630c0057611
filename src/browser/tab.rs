//! One tab: a target, and its page in the hub. Its context stays off the disk, and is shared only with its popups.

use std::{
    collections::HashSet,
    sync::{Arc, OnceLock, atomic::AtomicBool},
    time::Duration,
};

use futures_util::future::try_join_all;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{sync::watch, time::timeout};

use super::{
    Refusal, Viewport, Wanted,
    copy::Filling,
    devtools::{self, Session},
    downloads::Downloads,
    emulation::Emulation,
    exceptions::Exception,
    frame_tree::FrameTree,
    grants::Grants,
    instance::Instance,
    launcher::Launcher,
    notices::Notices,
    settings::{Role, Settings},
    uploads::Uploads,
    watch::Screencast,
};
use crate::{
    fault::{Fallible, Fault, Kind},
    hub::{Hub, page::Page},
    net,
    protocol::{BegunStep, ClipboardContent, FlushRequest},
};

/// Enough for a dev server to compile the page.
const OPEN_TIME: Duration = Duration::from_secs(35);
/// How long a parsed document's images and frames may hold up the result.
const LOAD_TIME: Duration = Duration::from_secs(3);
/// Within `OPEN_TIME`.
const DOWNLOAD_TIME: Duration = Duration::from_secs(20);
const KEPT_REFUSALS: usize = 8;

pub enum Unopened {
    Refused(Refusal),
    Failed(Fault),
}

impl From<Fault> for Unopened {
    fn from(fault: Fault) -> Self {
        Self::Failed(fault)
    }
}

/// How far the top-level document has come.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Progress {
    Loading,
    Parsed,
    Loaded,
}

pub(super) struct Target {
    /// Also the id of its main frame.
    pub id: String,
    pub session: Session,
}

pub struct Tab {
    pub page: Arc<Page>,
    pub(super) hub: Arc<Hub>,
    pub(super) instance: Arc<Instance>,
    pub(super) launcher: Arc<Launcher>,
    pub(super) frame_tree: Mutex<FrameTree>,
    pub(super) emulation: Emulation,
    pub(super) progress: watch::Sender<Progress>,
    /// The ids of the frames below the main one, and of the sessions of those that run in other processes.
    pub(super) frames: Mutex<HashSet<String>>,
    pub(super) wanted: Wanted,
    /// Set for a popup.
    pub(super) opener: Option<Arc<Tab>>,
    pub(super) window_closed: AtomicBool,
    /// The main frame's request has a response with content, and no document has come of it.
    pub(super) is_answered: AtomicBool,
    pub(super) filling: Filling,
    pub(super) screencast: Screencast,
    pub(super) step: Mutex<BegunStep>,
    pub(super) exceptions: Mutex<Vec<Exception>>,
    target: OnceLock<Target>,

    // A popup uses these of `first()`, and leaves its own empty.
    pub(super) notices: Notices,
    pub(super) downloads: Downloads,
    pub(super) uploads: Uploads,
    /// The browser's own clipboard is the human's, or shared by every project's tabs.
    pub(super) clipboard: Mutex<ClipboardContent>,
    pub(super) grants: Mutex<Grants>,
    context: OnceLock<String>,
    refusals: Mutex<Vec<Refusal>>,
}

impl Tab {
    pub(super) fn new(instance: Arc<Instance>, hub: Arc<Hub>, wanted: &Wanted, opener: Option<Arc<Self>>) -> Arc<Self> {
        // A window that the human can see keeps its own size, unless one was asked for.
        let viewport = wanted.viewport.or((!instance.visible).then_some(Viewport::DESKTOP));
        let settings = opener.as_ref().map_or(Settings { viewport, ..Settings::default() }, |opener| opener.settings());
        let page = match &opener {
            Some(opener) => hub.new_popup_page(&opener.page),
            None => hub.new_own_page(&wanted.opener, net::origin(&wanted.url)),
        };
        let tab = Arc::new(Self {
            launcher: Launcher::new(page.clone()),
            frame_tree: Mutex::default(),
            page,
            wanted: wanted.clone(),
            opener,
            window_closed: AtomicBool::default(),
            is_answered: AtomicBool::default(),
            step: Mutex::default(),
            exceptions: Mutex::default(),
            notices: Notices::default(),
            downloads: Downloads::new(hub.data.path()),
            uploads: Mutex::default(),
            hub,
            instance,
            emulation: Emulation::new(settings),
            progress: watch::Sender::new(Progress::Loading),
            frames: Mutex::default(),
            clipboard: Mutex::default(),
            filling: Filling::default(),
            screencast: Screencast::default(),
            context: OnceLock::new(),
            target: OnceLock::new(),
            grants: Mutex::new(Grants { pages: wanted.granted.clone(), frames: Vec::new() }),
            refusals: Mutex::default(),
        });
        // The hub may close the page by itself, when the human revokes a grant.
        let closing = tab.clone();
        tokio::spawn(async move {
            closing.page.closed().await;
            closing.release();
        });
        tab
    }

    /// Sends a command to the tab. It is queued by this call, so commands keep their order.
    pub(super) fn send(&self, method: &'static str, params: Value) -> impl Future<Output = Fallible<Value>> + use<> {
        let sent = self.target.get().map(|target| target.session.send(method, params));
        async { sent.ok_or_else(devtools::closed)?.await }
    }

    /// `reason` completes "The tab was closed, since …".
    pub fn close(&self, reason: &str) {
        // First, since the hub ends the tab's calls, whose results carry the notices.
        self.wind_up();
        self.hub.close_own_page(&self.page, reason);
        self.release();
    }

    fn wind_up(&self) {
        if self.instance.remove_tab(self) {
            self.release_popups();
            self.downloads.abandon();
            self.uploads.lock().clear();
            self.frame_tree.lock().clear();
        }
    }

    fn release(&self) {
        self.wind_up();
        if let Some(context) = self.context.get() {
            self.instance.session.tell("Target.disposeBrowserContext", json!({ "browserContextId": context }));
        }
    }

    /// What the browser has refused since this was last asked.
    pub fn take_refusals(&self) -> Vec<Refusal> {
        std::mem::take(&mut self.first().refusals.lock())
    }

    pub(super) fn refuse(&self, refusal: Refusal) {
        let mut refusals = self.first().refusals.lock();
        if refusals.len() < KEPT_REFUSALS && !refusals.contains(&refusal) {
            refusals.push(refusal);
        }
    }

    pub(super) fn context_id(&self) -> Option<&String> {
        self.first().context.get()
    }

    pub(super) fn has_context(&self, id: &str) -> bool {
        self.context.get().is_some_and(|context| context == id)
    }

    pub(super) fn target_id(&self) -> Option<String> {
        Some(self.target.get()?.id.clone())
    }

    pub(super) fn is_main_frame(&self, id: &str) -> bool {
        self.target.get().is_some_and(|target| target.id == id)
    }

    pub(super) fn has_frame(&self, id: &str) -> bool {
        self.is_main_frame(id) || self.frames.lock().contains(id)
    }

    pub(super) fn is_main_session(&self, id: &str) -> bool {
        self.target.get().is_some_and(|target| target.session.id.as_deref() == Some(id))
    }

    pub(super) fn has_session(&self, id: &str) -> bool {
        self.is_main_session(id) || self.frames.lock().contains(id)
    }

    /// False if the tab has its target already.
    pub(super) fn take_target(&self, id: &str, session: &Session) -> bool {
        self.target.set(Target { id: id.into(), session: session.clone() }).is_ok()
    }

    /// Readies the tab's own session, or that of a frame in another process, and lets it run.
    pub(super) fn prepare(&self, session: &Session) -> impl Future<Output = Fallible<Vec<Value>>> + use<> {
        let is_page = session.id.as_deref().is_some_and(|id| self.is_main_session(id));
        self.emulation.adopt(session, if is_page { Role::Page } else { Role::Frame });
        let mut commands = vec![
            ("Page.enable", json!({})),
            ("Page.setInterceptFileChooserDialog", json!({ "enabled": true })),
            ("Emulation.setFocusEmulationEnabled", json!({ "enabled": true })),
            ("Target.setAutoAttach", self.emulation.auto_attach()),
        ];
        commands.extend(self.launcher.injection());
        commands.push(("Runtime.runIfWaitingForDebugger", json!({})));
        try_join_all(commands.into_iter().map(|(method, params)| session.send(method, params)).collect::<Vec<_>>())
    }

    async fn create(&self, Wanted { copy, .. }: &Wanted) -> Fallible<()> {
        self.instance.started().await?;
        let browser = &self.instance.session;
        let created = browser.send("Target.createBrowserContext", json!({})).await?;
        let context = self.context.get_or_init(|| created["browserContextId"].as_str().unwrap_or_default().into());
        browser.send("Browser.setDownloadBehavior", self.downloads.behavior(context)).await?;
        browser.send("Target.createTarget", json!({ "url": "about:blank", "browserContextId": context })).await?;
        if let Some(copy) = copy {
            self.fill(copy).await?;
        }
        self.prepare(&self.target.get().ok_or_else(devtools::closed)?.session).await?;
        Ok(())
    }

    /// For an address that is a download. The tab has no page to stay open with, so it sees the download out.
    async fn end_download(&self) -> Fault {
        let end = async {
            while !self.downloads.have_ended() {
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
        };
        let _ = timeout(DOWNLOAD_TIME, end).await;
        self.downloads.abandon();
        let told = self.downloads.take_news();
        Kind::Invalid.because(format!("That address is a download, so no tab stays open. {}", told.join(" ")))
    }

    pub(super) async fn load(&self, wanted: &Wanted) -> Result<(), Unopened> {
        self.create(wanted).await?;
        let failed = |cause: &str| Kind::Unavailable.because(format!("{} {cause}", net::origin(&wanted.url)));
        let arrive = async {
            let navigated = self.send("Page.navigate", json!({ "url": wanted.url.as_str() })).await?;
            if let Some(error) = navigated["errorText"].as_str().filter(|_| !is_error_status(&navigated)) {
                if navigated["isDownload"] == true {
                    return Err(self.end_download().await.into());
                }
                return Err(self.take_refusals().pop().map_or_else(
                    || failed(&format!("did not load ({error}). Check the address, and that its server runs.")).into(),
                    Unopened::Refused,
                ));
            }
            let mut progress = self.progress.subscribe();
            let _ = progress.wait_for(|progress| *progress >= Progress::Parsed).await;
            if wanted.copy.is_some() {
                // Else Back would lead to the blank page that took the storage.
                drop(self.send("Page.resetNavigationHistory", json!({})));
            }
            let _ = timeout(LOAD_TIME, progress.wait_for(|progress| *progress == Progress::Loaded)).await;
            if !self.page.has_joined(LOAD_TIME).await {
                return Err(failed(
                    "answered with a document in which aiti's launcher cannot run, such as XML or one that forbids \
                     scripts. Open an HTML page, and read this address with page_exec Runtime.fetch.",
                )
                .into());
            }
            // Its answer comes after the title and the address that the loaded page has.
            let _ = self.page.call(FlushRequest, LOAD_TIME).await;
            Ok(())
        };
        tokio::select! {
            arrived = timeout(OPEN_TIME, arrive) => {
                arrived.map_err(|_| failed("did not send a whole page within 35 s. Check its server, then try again."))?
            }
            fault = self.page.closed() => Err(fault.into()),
        }
    }
}

/// The server answered with an error status and no body, for which the browser shows a page of its own.
fn is_error_status(navigated: &Value) -> bool {
    navigated["errorText"] == "net::ERR_HTTP_RESPONSE_CODE_FAILURE"
}
