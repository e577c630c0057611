//! Applies a tab's mock rules to its requests.
//!
//! A tab's session sees a request before the guards on the browser's session do, and they never see one that it
//! answers. So whatever they might refuse is passed on to them untouched.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use url::Url;

use super::{
    devtools::{Message, Session},
    mock_log::Held,
    mock_rule::{MockOutcome, MockRule},
    tab::Tab,
};
use crate::net;

const STATUS_TEXT: &str = "Mocked by aiti";

/// A request that waits for its verdict.
struct Paused {
    session: Session,
    id: String,
    url: Url,
    /// For a preflight, that of the request that it asks about.
    method: String,
    is_preflight: bool,
    headers: Value,
}

fn header<'a>(headers: &'a Value, name: &str) -> Option<&'a str> {
    headers.as_object()?.iter().find(|(given, _)| given.eq_ignore_ascii_case(name))?.1.as_str()
}

fn fail(session: &Session, id: &str, reason: &str) {
    session.tell("Fetch.failRequest", json!({ "requestId": id, "errorReason": reason }));
}

fn pass_on(session: &Session, id: &str) {
    session.tell("Fetch.continueRequest", json!({ "requestId": id }));
}

impl Paused {
    /// No header comes from the agent but the content's type, so an answer can neither redirect nor set a cookie.
    fn answer(&self, status: u16, own_headers: &[(&str, &str)], body: &str) {
        let always = [
            ("access-control-allow-origin", header(&self.headers, "origin").unwrap_or("*")),
            ("access-control-allow-credentials", "true"),
            ("cache-control", "no-store"),
        ];
        let headers: Vec<_> =
            always.iter().chain(own_headers).map(|(name, value)| json!({ "name": name, "value": value })).collect();
        let response = json!({
            "requestId": self.id, "responseCode": status, "responsePhrase": STATUS_TEXT,
            "responseHeaders": headers, "body": BASE64_STANDARD.encode(body),
        });
        self.session.tell("Fetch.fulfillRequest", response);
    }

    /// The browser must not remember it, or a request would reach the server unasked once the rule has gone.
    fn allow_preflight(&self) {
        let asked = header(&self.headers, "access-control-request-headers").unwrap_or_default();
        let headers = [
            ("access-control-allow-methods", self.method.as_str()),
            ("access-control-allow-headers", asked),
            ("access-control-max-age", "0"),
        ];
        self.answer(204, &headers, "");
    }
}

/// The address that gives a frame of this tree its origin. A blank or inline frame has its parent's.
fn address_of(frame: &str, tree: &Value, parent: Option<&Url>) -> Option<Url> {
    let own = tree["frame"]["url"].as_str().and_then(|url| net::web_url(url.trim_start_matches("blob:")).ok());
    let address = own.as_ref().or(parent);
    if tree["frame"]["id"] == frame {
        return address.cloned();
    }
    tree["childFrames"].as_array()?.iter().find_map(|child| address_of(frame, child, address))
}

impl Tab {
    pub(super) fn on_mockable_request(self: &Arc<Self>, event: &Message) {
        let session = self.instance.session.of_target(event.session_id.as_deref().unwrap_or_default());
        let (id, frame) = (event.text("/requestId"), event.text("/frameId").to_owned());
        let url = net::web_url(event.text("/request/url")).ok().filter(|url| !self.instance.guard.bridge.holds(url));
        let Some(url) = url else { return pass_on(&session, id) };
        let (method, headers) = (event.text("/request/method"), &event.params["request"]["headers"]);
        let asked_method = header(headers, "access-control-request-method").filter(|_| method == "OPTIONS");
        let method = asked_method.unwrap_or(method);
        let rule = self.settings().mocks.into_iter().rfind(|rule| rule.matches(method, &url));
        let (is_document, is_top) = (event.text("/resourceType") == "Document", self.is_main_frame(&frame));
        let is_refused = || self.would_sign_in_to_other_project(&url) || (is_top && self.check_page(&url).is_err());
        let Some(rule) = rule.filter(|_| !(is_document && is_refused())) else {
            return pass_on(&session, id);
        };
        if is_document && is_top {
            self.on_page_request(event);
        }
        let (is_preflight, headers) = (asked_method.is_some(), headers.clone());
        let paused = Paused { session, id: id.into(), url, method: method.into(), is_preflight, headers };
        if is_top || !matches!(rule.outcome, MockOutcome::Answer { .. }) {
            return self.apply(paused, rule);
        }
        // An answer may be a document or a script, which would run as its frame's origin.
        let tab = self.clone();
        tokio::spawn(async move {
            let address = match is_document {
                true => Some(paused.url.clone()),
                false => (paused.session.send("Page.getFrameTree", json!({})).await.ok())
                    .and_then(|frames| address_of(&frame, &frames["frameTree"], None)),
            };
            let is_granted = |url: &Url| tab.check_page(url).is_ok() || tab.has_grant_for_frames_of(&net::origin(url));
            if address.as_ref().is_some_and(is_granted) {
                return tab.apply(paused, rule);
            }
            tab.first().emulation.log.lock().ungranted =
                Some(address.as_ref().map_or("an unknown origin".into(), net::origin));
            pass_on(&paused.session, &paused.id);
        });
    }

    fn apply(&self, paused: Paused, rule: MockRule) {
        if paused.is_preflight {
            return paused.allow_preflight();
        }
        self.first().emulation.log.lock().note_hit(&paused.method, paused.url.as_str(), &rule);
        match &rule.outcome {
            MockOutcome::Fail => fail(&paused.session, &paused.id, "Failed"),
            MockOutcome::Answer { status, content_type, body } => {
                paused.answer(*status, &[("content-type", content_type)], body);
            }
            MockOutcome::Hang => {
                let oldest = self.emulation.log.lock().hold(Held { session: paused.session, id: paused.id, rule });
                oldest.inspect(|held| fail(&held.session, &held.id, "TimedOut"));
            }
        }
    }

    /// Fails the requests whose rule is not among these. The browser would send them, and a write would come late.
    pub(super) fn end_held_requests(&self, rules: &[MockRule]) {
        self.emulation.log.lock().held.retain(|held| {
            let holds =
                |rule: &MockRule| matches!(rule.outcome, MockOutcome::Hang) && rule.takes_same_requests(&held.rule);
            let stays = rules.iter().any(holds);
            if !stays {
                fail(&held.session, &held.id, "TimedOut");
            }
            stays
        });
    }
}
