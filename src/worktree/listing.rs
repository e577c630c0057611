//! Which files of a working tree are watched: all that git sees, the ignored ones, and small ignored folders.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use serde::{Deserialize, Serialize};

use super::{
    git::{Git, Repository, items},
    path::TreePath,
};

/// An ignored folder with more entries is taken for dependencies or build output, and not read any further.
const ENTRIES_IN_IGNORED_FOLDER: usize = 200;
const FILES_IN_ALL_IGNORED_FOLDERS: usize = 2000;

#[derive(Default, Serialize, Deserialize)]
pub struct Scope {
    /// Files and folders of the caller's own, from the tree's top. A final `*` stands for any ending.
    pub excluded: Vec<String>,
    pub skip_ignored: bool,
}

impl Scope {
    pub(super) fn excludes(&self, path: &TreePath) -> bool {
        self.excluded.iter().any(|name| match name.strip_suffix('*') {
            Some(start) => path.bytes().starts_with(start.as_bytes()),
            None => path.is_within(name.as_bytes()),
        })
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    Visible,
    Ignored,
}

pub struct Listing {
    /// Some may be gone from the disk, and a submodule is among them.
    pub files: BTreeMap<TreePath, Visibility>,
    /// Ignored folders that are too large to watch.
    pub large_folders: BTreeSet<TreePath>,
}

impl Listing {
    pub fn of(repository: &Repository, scope: &Scope) -> anyhow::Result<Self> {
        let visible = list(repository, &["--cached", "--others"])?;
        let visible = items(&visible).map(TreePath::new).filter(|path| !scope.excludes(path));
        let files = visible.map(|path| (path, Visibility::Visible)).collect();
        let mut listing = Self { files, large_folders: BTreeSet::new() };
        if !scope.skip_ignored {
            listing.add_ignored(repository, scope)?;
        }
        Ok(listing)
    }

    fn add_ignored(&mut self, repository: &Repository, scope: &Scope) -> anyhow::Result<()> {
        let mut ignored = ignored_names(repository)?;
        // Caches tend to lie deep, and a project's own data near the top.
        ignored.sort_by_key(|name| name.iter().filter(|byte| **byte == b'/').count());
        let mut room = FILES_IN_ALL_IGNORED_FOLDERS;
        for name in ignored {
            let path = TreePath::new(&name);
            if scope.excludes(&path) {
                continue;
            }
            if !name.ends_with(b"/") {
                self.files.insert(path, Visibility::Ignored);
            } else if let Some(files) = small_folder(&repository.top, &path, scope, room) {
                room -= files.len();
                self.files.extend(files.into_iter().map(|path| (path, Visibility::Ignored)));
            } else {
                self.large_folders.insert(path);
            }
        }
        Ok(())
    }
}

/// The files under a folder; `None` if they are too many, or if it holds a repository or cannot be read.
fn small_folder(top: &Path, folder: &TreePath, scope: &Scope, room: usize) -> Option<Vec<TreePath>> {
    let (mut files, mut unread) = (Vec::new(), vec![folder.clone()]);
    let mut entries_left = room.min(ENTRIES_IN_IGNORED_FOLDER);
    while let Some(folder) = unread.pop() {
        for entry in fs::read_dir(folder.under(top)).ok()? {
            let entry = entry.ok().filter(|entry| entry.file_name() != ".git")?;
            let path = folder.child(&entry.file_name());
            if !scope.excludes(&path) {
                entries_left = entries_left.checked_sub(1)?;
                if entry.file_type().ok()?.is_dir() { unread.push(path) } else { files.push(path) }
            }
        }
    }
    Some(files)
}

fn list(repository: &Repository, options: &[&str]) -> anyhow::Result<Vec<u8>> {
    Git::at(&repository.top).args(["ls-files", "-z", "--exclude-standard"]).args(options).bytes()
}

fn ignored_names(repository: &Repository) -> anyhow::Result<Vec<Vec<u8>>> {
    let answer = list(repository, &["--others", "--ignored", "--directory"])?;
    let names: Vec<_> = items(&answer).collect();
    // A folder that merely holds nothing but ignored files is listed too, right before them.
    let is_mere_parent =
        |at: usize| names[at].ends_with(b"/") && names.get(at + 1).is_some_and(|next| next.starts_with(names[at]));
    Ok((0..names.len()).filter(|at| !is_mere_parent(*at)).map(|at| names[at].to_vec()).collect())
}

/// The ignored files and folders of a tree. A folder ends with a slash.
pub fn ignored_paths(repository: &Repository) -> anyhow::Result<Vec<String>> {
    Ok(ignored_names(repository)?.iter().map(|name| String::from_utf8_lossy(name).into_owned()).collect())
}
