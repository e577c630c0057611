//! What a tab pretends about its device and its network, and the DevTools commands that make it so.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Viewport, mock_rule::MockRule};

const SLOW_LATENCY_MS: u32 = 400;
const SLOW_BYTES_PER_SECOND: i32 = 50_000;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColorScheme {
    Light,
    Dark,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Connection {
    #[default]
    #[serde(alias = "default")]
    Online,
    Slow,
    Offline,
}

/// `None` leaves a thing as the browser has it.
#[derive(Clone, Default)]
pub struct Settings {
    pub viewport: Option<Viewport>,
    pub color_scheme: Option<ColorScheme>,
    pub reduced_motion: bool,
    pub locale: Option<String>,
    pub timezone: Option<String>,
    pub network: Connection,
    /// The last that matches a request decides.
    pub mocks: Vec<MockRule>,
}

/// What a DevTools session of a tab is attached to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Page,
    /// One in another process.
    Frame,
    Worker,
}

type Command = (&'static str, Value);

fn set_timezone(zone: &str) -> Command {
    ("Emulation.setTimezoneOverride", json!({ "timezoneId": zone }))
}

impl Settings {
    /// The commands that take a session from `before` to these settings.
    pub(super) fn commands_since(&self, before: &Self, role: Role) -> Vec<Command> {
        let old = before.commands(role);
        // The browser takes any text for a time zone that replaces another, and checks only a first one.
        let replaces_zone = self.timezone.as_ref().zip(before.timezone.as_ref()).is_some_and(|(new, old)| new != old);
        let clear_zone = (replaces_zone && role != Role::Worker).then(|| set_timezone(""));
        clear_zone.into_iter().chain(self.commands(role).into_iter().filter(|command| !old.contains(command))).collect()
    }

    /// The parameters of `Target.setAutoAttach`. A worker is held up at its start only where it needs a setting.
    pub(super) fn auto_attach(&self) -> Value {
        let mut filter = vec![json!({ "type": "iframe" })];
        if self.network != Connection::Online || self.locale.is_some() {
            filter.extend([json!({ "type": "worker" }), json!({ "type": "service_worker" })]);
        }
        json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter })
    }

    fn commands(&self, role: Role) -> Vec<Command> {
        let mut commands = self.network_commands();
        if role != Role::Worker {
            commands.extend(self.document_commands());
        }
        if role == Role::Page {
            commands.extend(self.viewport.map(|viewport| ("Emulation.setDeviceMetricsOverride", viewport.metrics())));
        }
        commands
    }

    fn network_commands(&self) -> Vec<Command> {
        let (latency, rate) =
            if self.network == Connection::Slow { (SLOW_LATENCY_MS, SLOW_BYTES_PER_SECOND) } else { (0, -1) };
        let conditions = json!({
            "offline": self.network == Connection::Offline,
            "latency": latency, "downloadThroughput": rate, "uploadThroughput": rate,
        });
        // An empty user agent keeps the browser's own, with its client hints.
        let mut languages = json!({ "userAgent": "" });
        if let Some(locale) = &self.locale {
            let with_language = locale.split_once('-').map(|(language, _)| format!("{locale},{language}"));
            languages["acceptLanguage"] = json!(with_language.as_ref().unwrap_or(locale));
        }
        vec![
            // The domain sends several events for each request, so it is on only while a setting needs it.
            match self.network != Connection::Online || !self.mocks.is_empty() {
                true => ("Network.enable", json!({ "maxTotalBufferSize": 0, "maxPostDataSize": 1 })),
                false => ("Network.disable", json!({})),
            },
            ("Network.emulateNetworkConditions", conditions),
            ("Network.setUserAgentOverride", languages),
        ]
    }

    fn document_commands(&self) -> Vec<Command> {
        let features = json!([
            { "name": "prefers-color-scheme", "value": self.color_scheme.map_or(json!(""), |scheme| json!(scheme)) },
            { "name": "prefers-reduced-motion", "value": if self.reduced_motion { "reduce" } else { "" } },
        ]);
        let touch = self.viewport.is_some_and(|viewport| viewport.touch);
        let patterns: Vec<_> = self.mocks.iter().map(|rule| json!({ "urlPattern": rule.coarse_pattern() })).collect();
        vec![
            ("Emulation.setEmulatedMedia", json!({ "features": features })),
            ("Emulation.setTouchEmulationEnabled", json!({ "enabled": touch, "maxTouchPoints": 5 })),
            ("Emulation.setLocaleOverride", json!({ "locale": self.locale.as_deref().unwrap_or_default() })),
            set_timezone(self.timezone.as_deref().unwrap_or_default()),
            ("Target.setAutoAttach", self.auto_attach()),
            // A service worker would take a request past the rules.
            ("Network.setBypassServiceWorker", json!({ "bypass": !patterns.is_empty() })),
            match patterns.is_empty() {
                true => ("Fetch.disable", json!({})),
                false => ("Fetch.enable", json!({ "patterns": patterns })),
            },
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_gets_only_what_has_changed() {
        let plain = Settings::default();
        let desktop = Settings { viewport: Some(Viewport::DESKTOP), ..plain.clone() };
        let dark = Settings { color_scheme: Some(ColorScheme::Dark), ..desktop.clone() };
        for (before, after, role, methods) in [
            (&plain, &desktop, Role::Page, &["Emulation.setDeviceMetricsOverride"][..]),
            (&plain, &desktop, Role::Frame, &[]),
            (&plain, &dark, Role::Frame, &["Emulation.setEmulatedMedia"]),
            (&plain, &dark, Role::Worker, &[]),
            (&dark, &desktop, Role::Page, &["Emulation.setEmulatedMedia"]),
        ] {
            let sent: Vec<_> = after.commands_since(before, role).into_iter().map(|(method, _)| method).collect();
            assert_eq!(sent, methods);
        }
    }
}
