//! Which files of a working tree are watched: all that git sees, the ignored ones, and small ignored folders.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    git::{Repository, both, items},
    path::TreePath,
    position::Head,
    status::Status,
};

/// An ignored folder with more entries is taken for dependencies or build output, and not read any further.
const ENTRIES_IN_IGNORED_FOLDER: usize = 200;
const FILES_IN_ALL_IGNORED_FOLDERS: usize = 2000;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// Files and folders of the caller's own, from the tree's top. A final `*` stands for any ending.
    pub excluded: Vec<String>,
    pub skip_ignored: bool,
}

impl Scope {
    /// All but these absolute paths, which may lie outside the tree.
    pub fn without(repository: &Repository, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let name = |path: PathBuf| Some(path.strip_prefix(&repository.top).ok()?.to_string_lossy().replace('\\', "/"));
        Self { excluded: paths.into_iter().filter_map(name).collect(), skip_ignored: false }
    }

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
    pub head: Head,
    /// Some may be gone from the disk, and a submodule is among them.
    pub files: BTreeMap<TreePath, Visibility>,
    /// The tracked files that differ from the last commit.
    pub changed: BTreeSet<TreePath>,
    /// Ignored folders that are too large to watch.
    pub large_folders: BTreeSet<TreePath>,
}

impl Listing {
    pub fn of(repository: &Repository, scope: &Scope) -> anyhow::Result<Self> {
        let in_scope = |path: &TreePath| !scope.excludes(path);
        let tracked = || {
            let names = repository.git().args(["ls-files", "-z"]).bytes()?;
            anyhow::Ok(
                items(&names).map(TreePath::new).filter(in_scope).map(|path| (path, Visibility::Visible)).collect(),
            )
        };
        let (status, files) = both(|| Status::of(repository), tracked);
        let Status { head, changed, untracked, ignored_files, ignored_folders } = status?;
        let mut listing = Self { head, files: files?, changed, large_folders: BTreeSet::new() };
        listing.add(untracked.into_iter().filter(in_scope), Visibility::Visible);
        if !scope.skip_ignored {
            listing.add(ignored_files.into_iter().filter(in_scope), Visibility::Ignored);
            listing.add_small_folders(&repository.top, ignored_folders.into_iter().filter(in_scope).collect(), scope);
        }
        Ok(listing)
    }

    pub fn is_ignored(&self, path: &TreePath) -> bool {
        self.files.get(path) == Some(&Visibility::Ignored)
            || path.folders().any(|folder| self.large_folders.contains(folder))
    }

    fn add(&mut self, paths: impl IntoIterator<Item = TreePath>, visibility: Visibility) {
        self.files.extend(paths.into_iter().map(|path| (path, visibility)));
    }

    fn add_small_folders(&mut self, top: &Path, mut ignored: Vec<TreePath>, scope: &Scope) {
        // Caches tend to lie deep, and a project's own data near the top.
        ignored.sort_by_key(|folder| folder.folders().count());
        let mut room = FILES_IN_ALL_IGNORED_FOLDERS;
        for folder in ignored {
            if let Some(files) = small_folder(top, &folder, scope, room) {
                room -= files.len();
                self.add(files, Visibility::Ignored);
            } else {
                self.large_folders.insert(folder);
            }
        }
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
