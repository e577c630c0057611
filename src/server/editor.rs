//! "Open in editor": only files inside the project, and never through a shell.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
};

use axum::extract::State;
use serde::Deserialize;
use serde_json::json;

use super::{
    App, human,
    json::{Input, JsonResult, ok},
};
use crate::{
    fault::{Fallible, Kind},
    files,
};

/// These take `--goto file:line`.
const LIKE_VS_CODE: [&str; 5] = ["code", "cursor", "windsurf", "codium", "code-insiders"];
/// These take `file:line`.
const LIKE_ZED: [&str; 2] = ["zed", "subl"];
const LIKE_IDEA: [&str; 2] = ["idea", "webstorm"];
/// The bridge has no terminal to show these in.
const IN_TERMINAL: [&str; 8] = ["vi", "vim", "nvim", "nano", "hx", "micro", "ed", "kak"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceLocation {
    page_id: String,
    file: String,
    line: Option<u32>,
}

/// The page names the file, so where its project is unknown, only the projects of present agents are tried.
fn locate(app: &App, location: &SourceLocation) -> Fallible<PathBuf> {
    let known = app.hub.project_of(&*human::page(app, &location.page_id)?);
    let of_agents =
        || app.hub.agents().into_iter().filter(|agent| agent.present).filter_map(|agent| agent.cwd).collect();
    let roots: Vec<String> = known.map_or_else(of_agents, |project| vec![project.into()]);
    let spellings = [location.file.as_str(), location.file.trim_start_matches('/')];
    let mut found =
        roots.iter().flat_map(|root| spellings.map(|file| files::inside(Path::new(root), Path::new(file)))).flatten();
    found.find(|path| path.is_file()).ok_or_else(|| {
        Kind::FileOutsideProject.because(
            "That file is not inside the page's project. Run `aiti proxy` or the Vite plugin in the project's folder.",
        )
    })
}

fn program_name(words: &[String]) -> String {
    words.first().and_then(|program| Path::new(program).file_stem()).unwrap_or_default().to_string_lossy().into()
}

fn editor() -> Option<Vec<String>> {
    let chosen =
        ["AITI_OPEN_CMD", "EDITOR", "VISUAL"].into_iter().filter_map(|name| shlex::split(&std::env::var(name).ok()?));
    let installed = LIKE_VS_CODE.iter().chain(&LIKE_ZED).chain(&LIKE_IDEA).filter_map(|name| which::which(name).ok());
    let mut all = chosen.chain(installed.map(|path| vec![path.display().to_string()]));
    all.find(|words| !words.is_empty() && !IN_TERMINAL.contains(&program_name(words).as_str()))
}

pub async fn open(State(app): State<App>, Input(location): Input<SourceLocation>) -> JsonResult {
    let path = locate(&app, &location)?.display().to_string();
    // The system's opener is no fallback: it runs some kinds of file.
    let words = editor().ok_or_else(|| {
        Kind::NoEditor.because("No editor was found. Set AITI_OPEN_CMD, for example to `code`, and restart the bridge.")
    })?;
    let at = match (program_name(&words).as_str(), location.line) {
        (name, Some(line)) if LIKE_VS_CODE.contains(&name) => vec!["--goto".into(), format!("{path}:{line}")],
        (name, Some(line)) if LIKE_ZED.contains(&name) => vec![format!("{path}:{line}")],
        (name, Some(line)) if LIKE_IDEA.contains(&name) => vec!["--line".into(), line.to_string(), path.clone()],
        _ => vec![path.clone()],
    };
    let mut command = tokio::process::Command::new(&words[0]);
    command.args(&words[1..]).args(at).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.spawn().map_err(|cause| {
        Kind::Unavailable.because(format!("Cannot start `{}` ({cause}). Check AITI_OPEN_CMD.", words[0]))
    })?;
    ok(json!({ "path": path }))
}
