//! What Claude Code may not do in a confined task. The project's settings are shut out, since their hooks would run
//! unasked, so its rules that forbid something are read here and passed on.

use std::path::Path;

use anyhow::Context;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{AgentOptions, bounds::PROTECTED_NAMES};
use crate::{
    files::{parse_json, read_bounded},
    limits,
    text::advice,
};

/// A list of what it has, so that no shell or tool of a later version slips in. MCP tools are not affected.
pub const TOOLS: [&str; 6] = ["Read", "Edit", "Write", "NotebookEdit", "Glob", "Grep"];

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Settings {
    permissions: Option<Permissions>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Permissions {
    #[serde(default)]
    deny: Vec<String>,
    /// Nobody is there to ask, so these forbid too.
    #[serde(default)]
    ask: Vec<String>,
}

/// The settings to give Claude Code in place of the project's.
pub fn settings(options: &AgentOptions) -> anyhow::Result<Value> {
    let mut deny = PROTECTED_NAMES.iter().flat_map(|name| rules_against(&in_any_case(name))).collect::<Vec<_>>();
    deny.extend(options.bounds().protected_folders.iter().map(|folder| format!("Edit({}/**)", absolute(folder))));
    // Undo's copies of the project's files lie there, out of reach of the rules that name those files.
    deny.extend(options.undo_folder.map(|folder| format!("Read({}/**)", absolute(folder))));
    for folder in options.project_folders() {
        for path in
            [".claude/settings.json", ".claude/settings.local.json"].map(|name| options.project_file(folder, name))
        {
            let bytes = read_bounded(&path, limits::MESSAGE_BYTES)?.unwrap_or_default();
            if bytes.trim_ascii().is_empty() {
                continue;
            }
            let settings: Settings = parse_json(&bytes).with_context(|| {
                advice(format!("{} is not valid, so its rules cannot be kept", path.display()), "Mend it")
            })?;
            let rules = settings.permissions.into_iter().flat_map(|rules| rules.deny.into_iter().chain(rules.ask));
            deny.extend(rules.flat_map(|rule| anchored(&rule, folder, options.runner.folder)));
        }
    }
    Ok(json!({ "permissions": { "deny": deny } }))
}

/// A worktree's `.git` is a file.
fn rules_against(name: &str) -> [String; 2] {
    [format!("Edit(**/{name})"), format!("Edit(**/{name}/**)")]
}

/// `.git` becomes `.[gG][iI][tT]`.
fn in_any_case(name: &str) -> String {
    let either = |letter: char| match letter.to_ascii_uppercase() {
        capital if capital != letter => format!("[{letter}{capital}]"),
        _ => letter.to_string(),
    };
    name.chars().map(either).collect()
}

/// A rule of the settings in `folder`, as it must be written in a file that lies elsewhere. There `/x` would start at
/// that file. `x` and `./x` start at the workspace, which may lie below `folder`.
fn anchored(rule: &str, folder: &Path, workspace: &Path) -> Vec<String> {
    let parts = rule.strip_suffix(')').and_then(|rule| rule.split_once('('));
    let Some((tool @ ("Read" | "Edit"), pattern)) = parts else { return vec![rule.to_owned()] };
    let from_folder = |rest: &str| format!("{tool}({}/{rest})", absolute(folder));
    if pattern.starts_with("//") || pattern.starts_with('~') {
        vec![rule.to_owned()]
    } else if let Some(rest) = pattern.strip_prefix('/') {
        vec![from_folder(rest)]
    } else if folder == workspace {
        vec![rule.to_owned()]
    } else {
        vec![rule.to_owned(), from_folder(&format!("**/{}", pattern.trim_start_matches("./")))]
    }
}

/// `//path`, with gitignore's special characters escaped. `C:\x` is `//c/x`.
fn absolute(folder: &Path) -> String {
    let mut path = folder.to_string_lossy().into_owned();
    if let Some((drive, rest)) = path.split_once(":\\").filter(|_| cfg!(windows)) {
        path = format!("/{}/{}", drive.to_lowercase(), rest.replace('\\', "/"));
    }
    let escape = |letter: char| [r"\*?[]".contains(letter).then_some('\\'), Some(letter)];
    format!("/{}", path.chars().flat_map(escape).flatten().collect::<String>())
}
