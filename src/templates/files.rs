//! Which files of a project are its templates, and which file a page means by a path.

use std::{
    fs,
    path::Path,
    sync::{
        LazyLock,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant, UNIX_EPOCH},
};

use ignore::{DirEntry, WalkBuilder, WalkState};
use regex::{Regex, bytes};

use crate::files::inside;

const LARGEST_TEMPLATE: u64 = 1 << 20;
/// The cockpit waits 5 s for a line when it sends.
const SEARCH_TIME: Duration = Duration::from_secs(3);

const EXTENSIONS: [&str; 24] = [
    "html",
    "htm",
    "xhtml",
    "djhtml",
    "jinja",
    "jinja2",
    "j2",
    "njk",
    "twig",
    "liquid",
    "php",
    "phtml",
    "erb",
    "ejs",
    "eex",
    "heex",
    "leex",
    "astro",
    "hbs",
    "handlebars",
    "mustache",
    "tmpl",
    "gohtml",
    "tera",
];
/// Other people's code, and what a build or a test run writes.
const SKIPPED_FOLDERS: [&str; 17] = [
    "node_modules",
    "bower_components",
    "vendor",
    "third_party",
    "site-packages",
    "deps",
    "dist",
    "build",
    "_build",
    "_site",
    "out",
    "target",
    "staticfiles",
    "storage",
    "tmp",
    "coverage",
    "htmlcov",
];
/// Within these, a folder such as `vendor` or `build` holds the project's own pages.
const TEMPLATE_FOLDERS: [&str; 3] = ["templates", "views", "pages"];

static TEMPLATE_URL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"templateUrl: *["'`]([^"'`]+)"#).expect("a valid pattern"));
static LINE_END: LazyLock<bytes::Regex> = LazyLock::new(|| bytes::Regex::new(r"\r\n?").expect("a valid pattern"));

fn relative(root: &Path, path: &Path) -> Option<String> {
    let parts: Option<Vec<_>> = path.strip_prefix(root).ok()?.iter().map(|part| part.to_str()).collect();
    Some(parts?.join("/"))
}

fn is_skipped(root: &Path, entry: &DirEntry) -> bool {
    if entry.depth() == 0 || !entry.file_type().is_some_and(|kind| kind.is_dir()) {
        return false;
    }
    let mut folders = entry.path().strip_prefix(root).into_iter().flatten();
    let is_listed = SKIPPED_FOLDERS.iter().any(|name| entry.file_name() == *name);
    (is_listed && !folders.any(|folder| TEMPLATE_FOLDERS.iter().any(|name| folder == *name)))
        || entry.path().join("pyvenv.cfg").exists()
}

fn is_template(entry: &DirEntry) -> bool {
    let extension = entry.path().extension().unwrap_or_default();
    entry.file_type().is_some_and(|kind| kind.is_file())
        && EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Visits each template's path from the root and its text, on several threads. False if the time ran out.
pub fn each_template(root: &Path, visit: impl Fn(&str, &[u8]) + Sync) -> bool {
    let (deadline, is_whole) = (Instant::now() + SEARCH_TIME, AtomicBool::new(true));
    let top = root.to_owned();
    let mut walk = WalkBuilder::new(root);
    walk.require_git(false).parents(false).git_global(false).filter_entry(move |entry| !is_skipped(&top, entry));
    walk.build_parallel().run(|| {
        Box::new(|entry| {
            if Instant::now() > deadline {
                is_whole.store(false, Ordering::Relaxed);
                return WalkState::Quit;
            }
            if let Some(entry) = entry.ok().filter(is_template)
                && let Some((file, text)) = relative(root, entry.path()).zip(read(entry.path()))
            {
                visit(&file, &text);
            }
            WalkState::Continue
        })
    });
    is_whole.into_inner()
}

/// A carriage return by itself ends a line, as it does in an editor.
pub fn read(path: &Path) -> Option<Vec<u8>> {
    fs::metadata(path).ok().filter(|facts| facts.is_file() && facts.len() <= LARGEST_TEMPLATE)?;
    Some(LINE_END.replace_all(&fs::read(path).ok()?, b"\n").into_owned())
}

pub fn modified(path: &Path) -> Option<u64> {
    Some(fs::metadata(path).ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_millis() as u64)
}

/// The project's file that a page means: as it is named, without a container's folders, or in a subfolder.
pub fn resolve(root: &Path, named: &str) -> Option<String> {
    let is_file = |name: &str| inside(root, Path::new(name)).is_some_and(|path| path.is_file());
    // On Windows, merely looking at `\\host\share` contacts that host.
    let named = named.replace('\\', "/");
    if named.starts_with("//") || named.split('/').any(|part| part == "..") {
        return None;
    }
    if is_file(&named) {
        return Some(named);
    }
    if named.starts_with('/') || Path::new(&named).is_absolute() {
        let tails = named.match_indices('/').map(|(at, _)| &named[at + 1..]);
        let mut tails = tails.filter(|tail| tail.contains('/') && !Path::new(&named).exists());
        return tails.find(|tail| is_file(tail)).map(Into::into);
    }
    let folders = fs::read_dir(root).ok()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let found: Vec<_> = folders.map(|folder| format!("{folder}/{named}")).filter(|file| is_file(file)).collect();
    <[String; 1]>::try_from(found).ok().map(|[file]| file)
}

/// The path and the text of the template that the only Angular component of a file names.
pub fn template_of_component(root: &Path, file: &str, text: &[u8]) -> Option<(String, Vec<u8>)> {
    let text = String::from_utf8_lossy(text);
    let url = TEMPLATE_URL.captures(&text).filter(|_| text.matches("@Component(").count() == 1)?;
    let path = inside(root, &Path::new(file).with_file_name(&url[1]))?;
    relative(&dunce::canonicalize(root).ok()?, &path).zip(read(&path))
}
