//! Which of the user's browsers to start.

use std::path::{Path, PathBuf};

use crate::{
    fault::{Fallible, Kind},
    process::Environment,
};

const ON_PATH: [&str; 8] = [
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "microsoft-edge-stable",
    "brave-browser",
    "brave",
];
const ON_LINUX: [&str; 3] = ["/opt/google/chrome/chrome", "/opt/microsoft/msedge/msedge", "/opt/brave.com/brave/brave"];
const ON_MACOS: [&str; 4] = ["Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser"];
const ON_WINDOWS: [&str; 4] = [
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
    r"BraveSoftware\Brave-Browser\Application\brave.exe",
];

/// `system` is as in `std::env::consts::OS`.
pub fn program(system: &str, environment: &Environment) -> Fallible<PathBuf> {
    // From the root, so that a relative name never leads into a project's files.
    let find = |name: &str| environment.find_program(name, Path::new("/"));
    if let Some(named) = environment.text("AITI_BROWSER").filter(|named| !named.is_empty()) {
        return find(named).ok_or_else(|| {
            Kind::Unavailable.because(format!(
                "AITI_BROWSER names `{named}`, which is no program. Ask the human to set it to the full path of \
                 Chrome, Chromium, Edge or Brave, and to restart the bridge with `aiti stop`."
            ))
        });
    }
    candidates(system, environment).iter().find_map(|name| find(name)).ok_or_else(|| {
        Kind::Unavailable.because(
            "No Chrome, Chromium, Edge or Brave is installed, and aiti downloads none. Ask the human to install one, \
             or to set AITI_BROWSER to its path and restart the bridge with `aiti stop`.",
        )
    })
}

/// Names on `PATH` and full paths, the preferred first.
fn candidates(system: &str, environment: &Environment) -> Vec<String> {
    match system {
        "macos" => {
            let roots = || [Some(""), environment.text("HOME")].into_iter().flatten();
            let places = |app| roots().map(move |root| format!("{root}/Applications/{app}.app/Contents/MacOS/{app}"));
            ON_MACOS.into_iter().flat_map(places).chain(ON_PATH.map(String::from)).collect()
        }
        "windows" => {
            let roots = ["LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"].map(|name| environment.text(name));
            let places = |path| roots.into_iter().flatten().map(move |root| format!(r"{root}\{path}"));
            ON_WINDOWS.into_iter().flat_map(places).collect()
        }
        _ => ON_PATH.into_iter().chain(ON_LINUX).map(String::from).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_no_browser_the_error_says_how_to_get_one() {
        let fault = program("windows", &Environment(Default::default())).unwrap_err();
        assert!(fault.message.contains("Ask the human to install one"), "{fault}");
    }

    #[test]
    fn each_system_has_its_places() {
        let variables = [("HOME", "/Users/you"), ("PROGRAMFILES(X86)", r"C:\Programs")];
        let environment = Environment(variables.map(|(name, value)| (name.into(), value.into())).into());
        for (system, place) in [
            ("linux", "chromium-browser"),
            ("linux", "/opt/microsoft/msedge/msedge"),
            ("macos", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
            ("macos", "/Users/you/Applications/Brave Browser.app/Contents/MacOS/Brave Browser"),
            ("windows", r"C:\Programs\Microsoft\Edge\Application\msedge.exe"),
        ] {
            assert!(candidates(system, &environment).contains(&place.into()), "{system}: {place}");
        }
    }
}
