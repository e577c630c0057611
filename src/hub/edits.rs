//! Which of a project's front-end files have changed lately. The disk is read at each call, since a watcher would
//! learn of an edit no sooner than the dev server does.

use std::{
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use ignore::{DirEntry, WalkBuilder};

const MOST_ENTRIES: usize = 10_000;
const MOST_EDITS: usize = 50;
const SKIPPED_FOLDERS: [&str; 9] =
    ["node_modules", "target", "vendor", "venv", "site-packages", "__pycache__", "coverage", "tmp", "log"];
const CODE: [&str; 15] =
    ["js", "jsx", "mjs", "ts", "tsx", "mts", "vue", "svelte", "astro", "mdx", "css", "scss", "sass", "less", "styl"];
const TEMPLATES: [&str; 9] = ["html", "htm", "erb", "php", "jinja", "jinja2", "twig", "ejs", "hbs"];

pub(super) struct Edit {
    /// From the project's root, with forward slashes.
    pub file: String,
    pub at: i64,
    /// No page loads it by its name, so no page can say whether it has it.
    pub is_template: bool,
    /// An address that fits it may be another file's, as with a server's `app.js` and `public/app.js`.
    pub has_namesake: bool,
}

pub(super) struct Scan {
    /// Newest first.
    pub edits: Vec<Edit>,
    pub entries: usize,
}

pub(super) fn scan(root: &Path, after: i64, until: i64) -> Scan {
    let mut walk = WalkBuilder::new(root);
    walk.standard_filters(false).hidden(true);
    walk.filter_entry(|entry| !SKIPPED_FOLDERS.iter().any(|name| entry.file_name() == *name));
    let edit_of = |entry: &DirEntry| {
        let extension = entry.path().extension()?.to_str()?;
        let is_template = TEMPLATES.contains(&extension);
        let metadata = (is_template || CODE.contains(&extension)).then(|| entry.metadata())?.ok()?;
        let at = metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_millis() as i64;
        let path = entry.path().strip_prefix(root).ok().filter(|_| metadata.is_file() && at > after && at <= until)?;
        Some(Edit { file: path.to_str()?.replace('\\', "/"), at, is_template, has_namesake: false })
    };
    let entries: Vec<_> = walk.build().flatten().take(MOST_ENTRIES).collect();
    let mut edits: Vec<_> = entries.iter().filter_map(edit_of).collect();
    edits.sort_by_key(|edit| -edit.at);
    edits.truncate(MOST_EDITS);
    for edit in &mut edits {
        let ending = folder_and_name(&edit.file);
        let paths = entries.iter().filter(|entry| Some(entry.file_name()) == ending.file_name()).map(DirEntry::path);
        edit.has_namesake = paths.filter(|path| path.ends_with(&ending)).count() > 1;
    }
    Scan { edits, entries: entries.len() }
}

fn folder_and_name(file: &str) -> PathBuf {
    file.rmatch_indices('/').nth(1).map_or(file, |(slash, _)| &file[slash + 1..]).into()
}
