//! The browser's command line, and its profile.

use std::{fs, io, path::Path};

use serde_json::json;
use tempfile::TempDir;

use super::BridgeAddresses;
use crate::{files, net::BRIDGE_NAME};

const PROFILE_PREFIX: &str = "aiti-profile-";

const ALWAYS: &[&str] = &[
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    // Nothing of the user's: no keychain, account or extension.
    "--password-store=basic",
    "--use-mock-keychain",
    "--disable-sync",
    "--disable-extensions",
    "--disable-default-apps",
    "--disable-component-extensions-with-background-pages",
    // No traffic but the pages' own.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-client-side-phishing-detection",
    "--disable-field-trial-config",
    "--disable-breakpad",
    "--metrics-recording-only",
    "--no-pings",
    // A dev server signs its own certificate, and nobody is there to accept it.
    "--allow-insecure-localhost",
    // A popup opens also without a gesture, so that the agent is told of each.
    "--disable-popup-blocking",
    // Every tab runs as if it were in front.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    "--disable-hang-monitor",
    "--disable-smooth-scrolling",
    "--force-color-profile=srgb",
];

const FEATURES_OFF: &[&str] = &[
    // These show a document without a request, which the guard would not see.
    "BackForwardCache",
    "Prerender2",
    // With this, a sandboxed frame may run before the launcher is in it.
    "IsolateSandboxedIframes",
    // With this, each click would wait for a frame.
    "DeferRendererTasksAfterInput",
    // These call home.
    "AutofillServerCommunication",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "Translate",
    // A spare process serves only the context that it was started for, and each tab has a new one.
    "SpareRendererForSitePerProcess",
    // Parts of the window, which would double the cost of each tab.
    "InitialWebUI",
    "PreloadTopChromeWebUI",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
    "WebUIReloadButton",
];

/// A new profile in `folder`. No tab stores anything there, since each has a context of its own in memory.
pub fn new_profile(folder: &Path) -> io::Result<TempDir> {
    files::private_folder().recursive(true).create(folder)?;
    let profile = TempDir::with_prefix_in(PROFILE_PREFIX, folder)?;
    // An address such as `mailto:` starts another program, with no request that the guard could refuse.
    let allowed = ["http://*", "https://*", "about:*", "blob:*", "data:*"];
    let preferences = json!({ "policy": { "url_blocklist": ["*"], "url_allowlist": allowed } });
    fs::create_dir(profile.path().join("Default"))?;
    fs::write(profile.path().join("Default/Preferences"), preferences.to_string())?;
    Ok(profile)
}

/// Removes the profiles that a killed bridge has left, and nothing else: the user may have chosen the folder.
pub fn remove_profiles(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PROFILE_PREFIX) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

pub fn arguments(profile: &Path, visible: bool, as_root: bool, bridge: &BridgeAddresses) -> Vec<String> {
    let mut arguments: Vec<_> = ALWAYS.iter().map(ToString::to_string).collect();
    arguments.push(format!("--disable-features={}", FEATURES_OFF.join(",")));
    arguments.push(format!("--user-data-dir={}", profile.display()));
    arguments.push(format!("--host-resolver-rules={}", bridge.resolver_rules()));
    // No switch stops the look for accounts and for updates, so both get an address that never resolves.
    arguments.push(format!("--gaia-url=http://{BRIDGE_NAME}/"));
    arguments.push(format!("--component-updater=url-source=http://{BRIDGE_NAME}/"));
    if !visible {
        arguments.extend(["--headless=new", "--mute-audio"].map(String::from));
        // Else a machine with no mouse gives `hover: none`, and styles behind `hover: hover` never apply.
        arguments.push(
            "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4"
                .into(),
        );
    }
    // Chromium refuses to start its sandbox as root.
    arguments.extend(as_root.then(|| "--no-sandbox".into()));
    arguments
}

pub fn is_root() -> bool {
    // SAFETY: the call has no arguments and cannot fail.
    #[cfg(unix)]
    return unsafe { libc::geteuid() } == 0;
    #[cfg(not(unix))]
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_root_goes_without_the_sandbox() {
        for as_root in [false, true] {
            let arguments = arguments(Path::new("profile"), false, as_root, &BridgeAddresses::default());
            assert_eq!(arguments.iter().any(|argument| argument.contains("sandbox")), as_root);
        }
    }
}
