//! One running browser: its process, its tabs, and the events that belong to no tab's session.

use std::{
    collections::HashSet,
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use futures_util::future::{BoxFuture, FutureExt, Shared, try_join_all};
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::SetOnce;
use url::Url;

use super::{
    Browser, Wanted, command,
    devtools::{self, Message, Session},
    find,
    guard::{self, Guard, Refusal},
    tab::Tab,
};
use crate::{
    fault::{Fallible, Kind},
    hub::Hub,
    process::{Afterwards, Environment, Runner, StopOnDrop},
    secret,
    text::{clip, printable},
};

pub const BROWSER_ENDED: &str = "the browser ended or crashed";

pub struct Instance {
    pub session: Session,
    pub guard: Arc<Guard>,
    pub visible: bool,
    pub browser: Weak<Browser>,
    /// Whether the guards are in place. No tab opens before.
    guarded: Shared<BoxFuture<'static, Fallible<()>>>,
    state: Mutex<State>,
    stop: StopOnDrop,
    /// How the process ended, in words.
    exit: SetOnce<String>,
}

struct State {
    tabs: Vec<Arc<Tab>>,
    /// The targets that are being closed, and may load nothing meanwhile: refused popups, and former tabs.
    closing: HashSet<String>,
    last_closed: Instant,
}

impl Instance {
    pub fn start(browser: &Arc<Browser>, visible: bool) -> Fallible<Arc<Self>> {
        let (guard, profiles) = (browser.guard.clone(), &browser.profiles);
        let mut environment = Environment::of_this_process();
        let program = find::program(std::env::consts::OS, &environment)?;
        environment.0.retain(|name, _| !name.to_string_lossy().starts_with("AITI_"));
        let profile = command::new_profile(profiles).map_err(|cause| {
            Kind::Unavailable.because(format!(
                "Cannot make the browser's profile in {} ({cause}). Check that folder's permissions and free space.",
                profiles.display()
            ))
        })?;
        let arguments = command::arguments(profile.path(), visible, command::is_root(), &guard.bridge);
        let (session, connection) = devtools::connect();
        let instance = Arc::new(Self {
            guarded: install_guards(&session).boxed().shared(),
            session,
            guard,
            visible,
            browser: Arc::downgrade(browser),
            state: Mutex::new(State { tabs: Vec::new(), closing: HashSet::new(), last_closed: Instant::now() }),
            stop: StopOnDrop::default(),
            exit: SetOnce::new(),
        });
        let running = instance.clone();
        tokio::spawn(async move {
            let (run_id, stop) = (secret::id(), running.stop.request());
            let runner = Runner {
                run_id: &run_id,
                folder: profile.path(),
                environment: &environment,
                stop: &stop,
                on_stderr_line: &|_| {},
            };
            let run = async {
                let mut command = runner.browser_command(&program)?;
                command.args(arguments);
                let served = running.clone();
                let talk = async move |input, output| {
                    connection.serve(input, output, |event| served.on_event(&event)).await;
                    served.stop();
                    served.tabs().iter().for_each(|tab| tab.close(BROWSER_ENDED));
                    Afterwards::End
                };
                runner.follow(Runner::spawn(command)?, talk).await
            };
            let exit = run.await.map_or_else(|cause| format!("{cause:#}."), |exit| exit.to_string());
            running.stop();
            drop(profile);
            let _ = running.exit.set(format!("{}: {exit}", program.display()));
        });
        Ok(instance)
    }

    /// Fails with the program's last words if it does not start.
    pub async fn started(&self) -> Fallible<()> {
        let Err(fault) = self.guarded.clone().await else { return Ok(()) };
        self.stop();
        let exit = self.exit.wait().await;
        let cause = if fault.kind == Kind::PageGone { printable(&clip(exit, 1500)) } else { fault.message };
        let advice =
            if self.visible { "A visible tab needs a display: try without `visible`. Else ask" } else { "Ask" };
        Err(Kind::Unavailable.because(format!(
            "aiti's browser did not start. {cause}\n{advice} the human to set AITI_BROWSER to a working Chrome, \
             Chromium, Edge or Brave."
        )))
    }

    pub fn is_running(&self) -> bool {
        !self.stop.request().initialized()
    }

    pub fn stop(&self) {
        self.stop.stop();
    }

    pub async fn ended(&self) {
        self.exit.wait().await;
    }

    /// `None` while it has a tab.
    pub fn idle_for(&self) -> Option<Duration> {
        let state = self.state.lock();
        state.tabs.is_empty().then(|| state.last_closed.elapsed())
    }

    pub fn tabs(&self) -> Vec<Arc<Tab>> {
        self.state.lock().tabs.clone()
    }

    pub fn add_tab(self: &Arc<Self>, hub: &Arc<Hub>, wanted: &Wanted, opener: Option<Arc<Tab>>) -> Arc<Tab> {
        let tab = Tab::new(self.clone(), hub.clone(), wanted, opener);
        self.state.lock().tabs.push(tab.clone());
        tab
    }

    /// False if it was removed already.
    pub fn remove_tab(&self, tab: &Tab) -> bool {
        let mut state = self.state.lock();
        let Some(place) = state.tabs.iter().position(|other| other.page.id == tab.page.id) else { return false };
        state.tabs.remove(place);
        state.closing.extend(tab.target_id());
        state.last_closed = Instant::now();
        true
    }

    pub fn find_tab(&self, test: impl Fn(&Tab) -> bool) -> Option<Arc<Tab>> {
        self.tabs().into_iter().find(|tab| test(tab))
    }

    fn on_event(self: &Arc<Self>, event: &Message) {
        if let Some(session) = &event.session_id {
            return self.find_tab(|tab| tab.has_session(session)).into_iter().for_each(|tab| tab.on_event(event));
        }
        match event.method.as_str() {
            "Target.attachedToTarget" => self.on_new_page(event),
            "Target.detachedFromTarget" => {
                let target = event.text("/targetId");
                self.find_tab(|tab| tab.is_main_frame(target)).inspect(|tab| tab.on_window_closed());
                self.state.lock().closing.remove(target);
            }
            "Fetch.requestPaused" => self.on_request(event),
            "Browser.downloadWillBegin" => self.on_download_begun(event),
            "Browser.downloadProgress" => self.on_download_progress(event),
            _ => {}
        }
    }

    /// A context's first page is its tab, and any other is a popup. Each waits here before it loads anything.
    fn on_new_page(self: &Arc<Self>, event: &Message) {
        let (target, session) = (event.text("/targetInfo/targetId"), self.session.of_target(event.text("/sessionId")));
        let tab = self.find_tab(|tab| tab.has_context(event.text("/targetInfo/browserContextId")));
        if tab.is_some_and(|tab| tab.take_target(target, &session) || self.open_popup(tab, event, &session)) {
            return;
        }
        self.state.lock().closing.insert(target.into());
        self.session.tell("Target.closeTarget", json!({ "targetId": target }));
        // Its opener may share its process, and wait with it.
        session.tell("Runtime.runIfWaitingForDebugger", json!({}));
    }

    fn on_request(&self, event: &Message) {
        let (id, frame) = (event.text("/requestId"), event.text("/frameId"));
        let url = Url::parse(event.text("/request/url"));
        let to_bridge = url.as_ref().is_ok_and(|url| self.guard.bridge.holds(url));
        if event.text("/resourceType") != "Document" {
            // The page has its launcher already, and a tag that failed to load would look like the app's error.
            let headers = [("content-type", "text/javascript"), ("access-control-allow-origin", "*")];
            let headers = headers.map(|(name, value)| json!({ "name": name, "value": value }));
            let empty = json!({ "requestId": id, "responseCode": 200, "responseHeaders": headers, "body": "" });
            return if to_bridge { self.session.tell("Fetch.fulfillRequest", empty) } else { self.let_through(id) };
        }
        let tab = self.find_tab(|tab| tab.has_frame(frame));
        let top_of = tab.as_ref().filter(|tab| tab.is_main_frame(frame));
        if let Some(blank_page) = top_of.and_then(|tab| tab.take_blank_page(id)) {
            return self.session.tell("Fetch.fulfillRequest", blank_page);
        }
        top_of.inspect(|tab| tab.on_page_request(event));
        let verdict = match (top_of, &url) {
            _ if to_bridge || guard::is_from_bridge(&event.params) => Err(Refusal::Bridge),
            (_, Ok(url)) if guard::redirects_off_the_web(url, &event.params) => Err(Refusal::NotWeb),
            (_, Ok(url)) if tab.as_ref().is_some_and(|tab| tab.would_sign_in_to_other_project(url)) => {
                Err(Refusal::OtherProject)
            }
            _ if self.state.lock().closing.contains(frame) => Err(Refusal::TooManyTabs),
            (Some(tab), Ok(url)) => tab.check_page(url),
            (_, Ok(_)) => Ok(()),
            (_, Err(_)) => Err(Refusal::NotWeb),
        };
        let Err(refusal) = verdict else { return self.let_through(id) };
        match (top_of, &tab) {
            (Some(tab), _) => tab.refuse_page(refusal),
            (None, Some(tab)) => tab.refuse(refusal),
            (None, None) => {}
        }
        // Unlike any other reason, this one leaves the present document in place.
        self.session.tell("Fetch.failRequest", json!({ "requestId": id, "errorReason": "Aborted" }));
    }

    fn let_through(&self, request_id: &str) {
        self.session.tell("Fetch.continueRequest", json!({ "requestId": request_id }));
    }
}

/// On the browser's own session, these cover every context, frame and popup from its first request.
fn install_guards(session: &Session) -> impl Future<Output = Fallible<()>> + use<> {
    let patterns = json!([
        { "resourceType": "Document", "requestStage": "Request" },
        { "resourceType": "Document", "requestStage": "Response" },
        { "resourceType": "Script", "urlPattern": "*/aiti-launcher.js*" },
    ]);
    let pages =
        json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{ "type": "page" }] });
    let sent =
        [session.send("Fetch.enable", json!({ "patterns": patterns })), session.send("Target.setAutoAttach", pages)];
    async { try_join_all(sent).await.map(drop) }
}
