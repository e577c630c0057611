//! What the file system says about the files of a working tree. No link is ever followed.

use std::{
    collections::HashMap,
    fs::{self, File, Metadata},
    io::{self, Cursor, Read},
    ops::{Add, Sub},
    path::Path,
    thread,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use serde::{Deserialize, Serialize};

use super::{git::both, path::TreePath};

const FILES_WORTH_A_THREAD: usize = 500;

/// Nanoseconds since 1970 by the file system's clock, which is coarser than the system's and lags behind it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FileTime(i64);

impl FileTime {
    /// Reads the clock by making a file in `folder`.
    pub(super) fn now(folder: &Path) -> io::Result<Self> {
        Ok(Stamp::of(&tempfile::tempfile_in(folder)?.metadata()?).changed)
    }

    fn of(time: io::Result<SystemTime>) -> Option<Self> {
        Some(Self(time.ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos() as i64))
    }
}

impl Add<Duration> for FileTime {
    type Output = Self;

    fn add(self, time: Duration) -> Self {
        Self(self.0 + time.as_nanos() as i64)
    }
}

impl Sub<Duration> for FileTime {
    type Output = Self;

    fn sub(self, time: Duration) -> Self {
        Self(self.0 - time.as_nanos() as i64)
    }
}

/// While a file's stamp stays the same, so do its contents, unless it was written twice in one tick of the clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    pub modified: Option<FileTime>,
    /// Of the last write, rename or change of mode. Unlike `modified`, no program can set it.
    pub changed: FileTime,
    pub inode: u64,
}

impl Stamp {
    fn of(facts: &Metadata) -> Self {
        let modified = FileTime::of(facts.modified());
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            (FileTime(facts.ctime() * 1_000_000_000 + facts.ctime_nsec()), facts.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = (modified.unwrap_or(FileTime(0)), 0);
        Self { size: facts.len(), modified, changed, inode }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    File,
    /// Its contents are the path that it points to.
    Link,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct FileFacts {
    pub kind: Kind,
    pub mode: u32,
    pub stamp: Stamp,
    #[serde(skip)]
    pub created: Option<FileTime>,
}

impl FileFacts {
    /// `None` for a folder, a socket and the like, as for a path that does not exist.
    pub fn at(path: &Path) -> Option<Self> {
        let facts = path.symlink_metadata().ok()?;
        let (kind, mode) = match facts.file_type() {
            found if found.is_file() => (Kind::File, mode(&facts)),
            found if found.is_symlink() => (Kind::Link, 0),
            _ => return None,
        };
        Some(Self { kind, mode, stamp: Stamp::of(&facts), created: FileTime::of(facts.created()) })
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct FolderFacts {
    pub mode: u32,
    pub inode: u64,
    #[serde(skip)]
    pub created: Option<FileTime>,
}

/// One look at a tree. It remembers the folders that it has seen, so it is not kept across a change.
pub struct Disk<'a> {
    pub top: &'a Path,
    folders: HashMap<TreePath, Option<FolderFacts>>,
}

impl<'a> Disk<'a> {
    pub fn new(top: &'a Path) -> Self {
        Self { top, folders: HashMap::new() }
    }

    /// A file behind a linked folder is not in the tree under this name.
    pub fn file(&mut self, path: &TreePath) -> Option<FileFacts> {
        self.has_folders_of(path).then(|| FileFacts::at(&path.under(self.top)))?
    }

    /// As `file` for each, on all cores.
    pub fn files<'p>(&mut self, paths: impl Iterator<Item = &'p TreePath>) -> Vec<Option<FileFacts>> {
        let paths: Vec<_> = paths.map(|path| self.has_folders_of(path).then_some(path)).collect();
        look_at(self.top, &paths, thread::available_parallelism().map_or(1, usize::from))
    }

    pub fn folder(&mut self, name: &[u8]) -> Option<FolderFacts> {
        if let Some(known) = self.folders.get(name) {
            return *known;
        }
        let path = TreePath::new(name);
        let facts = self.has_folders_of(&path).then(|| path.under(self.top).symlink_metadata().ok()).flatten();
        let describe = |facts: Metadata| FolderFacts {
            mode: mode(&facts),
            inode: Stamp::of(&facts).inode,
            created: FileTime::of(facts.created()),
        };
        *self.folders.entry(path).or_insert(facts.filter(Metadata::is_dir).map(describe))
    }

    fn has_folders_of(&mut self, path: &TreePath) -> bool {
        path.folders().next_back().is_none_or(|parent| self.folder(parent).is_some())
    }

    /// The folders above the files that were looked at.
    pub fn seen_folders(self) -> impl Iterator<Item = (TreePath, FolderFacts)> {
        self.folders.into_iter().filter_map(|(path, facts)| Some((path, facts?)))
    }

    pub fn open(&self, path: &TreePath, kind: Kind) -> io::Result<Box<dyn Read>> {
        let path = path.under(self.top);
        Ok(match kind {
            Kind::File => Box::new(File::open(path)?),
            Kind::Link => Box::new(Cursor::new(fs::read_link(path)?.into_os_string().into_encoded_bytes())),
        })
    }
}

fn look_at(top: &Path, paths: &[Option<&TreePath>], threads: usize) -> Vec<Option<FileFacts>> {
    if threads < 2 || paths.len() < 2 * FILES_WORTH_A_THREAD {
        return paths.iter().map(|path| FileFacts::at(&(*path)?.under(top))).collect();
    }
    let (first, second) = paths.split_at(paths.len() / 2);
    let (mut found, more) = both(|| look_at(top, first, threads / 2), || look_at(top, second, threads / 2));
    found.extend(more);
    found
}

#[cfg(unix)]
fn mode(facts: &Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(facts) & 0o7777
}

#[cfg(not(unix))]
fn mode(facts: &Metadata) -> u32 {
    if facts.permissions().readonly() { 0o444 } else { 0o644 }
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    #[cfg(unix)]
    let permissions = std::os::unix::fs::PermissionsExt::from_mode(mode);
    #[cfg(not(unix))]
    let permissions = {
        let mut permissions = fs::metadata(path)?.permissions();
        permissions.set_readonly(mode & 0o200 == 0);
        permissions
    };
    fs::set_permissions(path, permissions)
}

pub fn make_link(target: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    return std::os::windows::fs::symlink_file(target, link);
}
