//! Names a page's device from what its browser says.

use serde_json::{Value, json};

use crate::{protocol::Device, secret};

/// In the order in which to try them: most user agents also name the ones below.
const BROWSERS: [(&str, &str); 7] = [
    ("Edg/", "Edge"),
    ("OPR/", "Opera"),
    ("Firefox/", "Firefox"),
    ("FxiOS/", "Firefox"),
    ("CriOS/", "Chrome"),
    ("Chrome/", "Chrome"),
    ("Version/", "Safari"),
];
const SYSTEMS: [(&str, &str); 7] = [
    ("Android ", "Android"),
    ("iPhone OS ", "iOS"),
    ("CPU OS ", "iPadOS"),
    ("Windows NT ", "Windows"),
    ("Mac OS X ", "macOS"),
    ("CrOS", "ChromeOS"),
    ("Linux", "Linux"),
];

fn find(agent: &str, table: &[(&str, &'static str)]) -> (&'static str, String) {
    let found = table.iter().find_map(|(mark, name)| Some((*name, agent.split_once(mark)?.1)));
    let (name, rest) = found.unwrap_or(("unknown", ""));
    (name, rest.replace('_', ".").chars().take_while(|letter| letter.is_ascii_digit() || *letter == '.').collect())
}

pub fn browser_label(agent: &str) -> String {
    let (browser, version) = find(agent, &BROWSERS);
    let major = version.split('.').next().unwrap_or_default();
    format!("{} · {}", format!("{browser} {major}").trim(), find(agent, &SYSTEMS).0)
}

fn device_type(agent: &str) -> &'static str {
    match (agent.contains("Mobi"), agent.contains("iPad"), agent.contains("Android")) {
        (_, true, _) | (false, _, true) => "tablet",
        (true, ..) => "mobile",
        _ => "desktop",
    }
}

pub fn label(device: &Device) -> String {
    format!("{} · {} · {}", browser_label(&device.user_agent), device_type(&device.user_agent), device.viewport)
}

pub fn describe(device: &Device) -> Value {
    let Device { user_agent, screen, viewport, dpr, touch, online, cores, mem, lang, tz, webdriver } = device;
    let ((browser, version), (os, os_version)) = (find(user_agent, &BROWSERS), find(user_agent, &SYSTEMS));
    json!({
        "deviceId": secret::digest(&[user_agent, screen, tz])[..8], "browser": browser, "version": version,
        "os": os, "osVer": os_version, "deviceType": device_type(user_agent), "screen": screen, "viewport": viewport,
        "dpr": dpr, "touch": touch, "online": online, "cores": cores, "mem": mem, "lang": lang, "tz": tz,
        "webdriver": webdriver,
    })
}
