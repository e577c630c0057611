//! The project's standing instructions to Claude Code, which it drops along with the project's settings.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use super::AgentOptions;
use crate::{
    files::{self, read_bounded, real_path},
    limits,
};

const PREFACE: &str = "The project's standing instructions follow. A file whose front matter lists `paths` applies \
    only to those paths. Before you work in a subfolder that has a CLAUDE.md of its own, read that too.";

/// As text, since Claude may not read above its workspace. `None` if the project has none.
pub fn gather(options: &AgentOptions) -> anyhow::Result<Option<String>> {
    let mut paths = Vec::new();
    for folder in options.project_folders() {
        let mut notes = vec![folder.join("CLAUDE.md"), folder.join(".claude/CLAUDE.md")];
        if !notes.iter().any(|path| path.is_file()) {
            notes.push(folder.join("AGENTS.md"));
        }
        paths.extend(notes);
        paths.extend(markdown_under(&folder.join(".claude/rules")));
        paths.push(options.project_file(folder, "CLAUDE.local.md"));
    }
    let tops = [options.runner.folder, options.project].map(|folder| real_path(&files::project_root(folder)));
    let (mut seen, mut sections) = (HashSet::new(), Vec::new());
    paths.reverse();
    while let Some(path) = paths.pop() {
        // A link or an import that came with a clone must not send a file from outside to the model.
        let real = real_path(&path);
        if !real.is_file() || !tops.iter().any(|top| real.starts_with(top)) || !seen.insert(real) {
            continue;
        }
        let bytes = read_bounded(&path, limits::MESSAGE_BYTES)?.unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{feff}').trim();
        paths.extend(imports(text).into_iter().rev().map(|import| path.with_file_name("").join(import)));
        sections.push(format!("Contents of {}:\n\n{text}", path.display()));
    }
    Ok((!sections.is_empty()).then(|| format!("{PREFACE}\n\n{}", sections.join("\n\n"))))
}

/// The paths written as `@path`, outside blocks of code.
fn imports(text: &str) -> Vec<&str> {
    let words = text.split("```").step_by(2).flat_map(str::split_whitespace);
    words
        .filter_map(|word| word.strip_prefix('@'))
        .map(|path| path.trim_end_matches(['.', ',', ';', ':', ')']))
        .collect()
}

fn markdown_under(folder: &Path) -> Vec<PathBuf> {
    let names = files::list_under(folder).into_iter().filter(|name| name.extension().is_some_and(|end| end == "md"));
    names.map(|name| folder.join(name)).collect()
}
