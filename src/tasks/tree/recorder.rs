//! Records a working tree as a git tree, through an index of our own. The user's index, stash and branches stay as they are.

use std::{
    collections::HashSet,
    fs::{self, File},
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::{Context, ensure};

use super::{
    git::{Git, Repository, items},
    privacy::Privacy,
};
use crate::{files, tasks::queue::OWN_FILES};

pub struct Recorder {
    pub repository: Repository,
    index: PathBuf,
    /// Keeps the queue's files out, even where the user tracks them.
    exclusions: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub struct Entry {
    pub mode: String,
    pub object: String,
}

impl Entry {
    pub fn is_absent(&self) -> bool {
        self.mode == "000000"
    }

    pub fn is_file(&self) -> bool {
        self.mode.starts_with("100")
    }
}

pub struct Change {
    pub path: Vec<u8>,
    pub old: Entry,
    pub new: Entry,
}

impl Change {
    pub fn name(&self) -> String {
        String::from_utf8_lossy(&self.path).into_owned()
    }

    /// A submodule, or a repository that merely lies inside this one. Only its commit is recorded.
    pub fn is_of_repository(&self) -> bool {
        self.old.mode == "160000" || self.new.mode == "160000"
    }
}

impl Recorder {
    /// Starts from a copy of the real index, whose file times spare git from reading every file.
    pub fn new(repository: Repository, index: PathBuf, queue_folder: &Path) -> anyhow::Result<Self> {
        let alternates = repository.private.join("objects/info/alternates");
        if !alternates.exists() {
            // The record holds the text of private files too.
            files::private_folder().recursive(true).create(repository.private.join("objects/info"))?;
            files::write_private(&alternates, b"../../objects\n")?;
        }
        if let Ok(real) = fs::metadata(&repository.index) {
            fs::copy(&repository.index, &index)?;
            // Git distrusts the time of a file that is no older than the index, so the copy must not look newer.
            File::options().write(true).open(&index)?.set_modified(real.modified()?)?;
        }
        let queue_folder = dunce::canonicalize(queue_folder)?;
        let inside = queue_folder.strip_prefix(&repository.top).ok();
        let own = inside.into_iter().flat_map(|folder| OWN_FILES.map(|name| folder.join(name)));
        let exclusions = own.map(|path| path.to_string_lossy().replace('\\', "/")).collect();
        Ok(Self { repository, index, exclusions })
    }

    pub fn git(&self) -> Git {
        self.repository.recorded().env("GIT_INDEX_FILE", &self.index)
    }

    /// Makes the next record cover this tree's files, even those that are ignored by now.
    pub fn start_from(&self, tree: &str) -> anyhow::Result<()> {
        self.git().args(["read-tree", "--reset", tree]).bytes().map(drop)
    }

    pub fn record(&self) -> anyhow::Result<String> {
        let added = self.git().args(["add", "--all", "--ignore-errors"]).output()?;
        // Code 1 means that some path was skipped, such as a nested repository with no commit.
        ensure!(matches!(added.status.code(), Some(0 | 1)), "git: {}", String::from_utf8_lossy(&added.stderr).trim());
        self.tree()
    }

    fn tree(&self) -> anyhow::Result<String> {
        self.git().args(["write-tree"]).text()
    }

    /// The tree that results from giving these paths their `old` entries.
    pub fn reverting(&self, changes: &[Change]) -> anyhow::Result<String> {
        let line = |Change { path, old, .. }: &Change| {
            [format!("{} {}\t", old.mode, old.object).as_bytes(), path, b"\0"].concat()
        };
        let lines: Vec<_> = changes.iter().flat_map(line).collect();
        self.git().args(["update-index", "-z", "--index-info"]).input(&lines)?.bytes()?;
        self.tree()
    }

    /// Of the files in the last record.
    pub fn privacy(&self) -> anyhow::Result<Privacy> {
        Ok(Privacy::of(&self.repository.top, &self.listed(&[])?))
    }

    fn listed(&self, options: &[&str]) -> anyhow::Result<Vec<String>> {
        let listed = self.git().args(["ls-files", "-z"]).args(options).bytes()?;
        Ok(items(&listed).map(|name| String::from_utf8_lossy(name).into_owned()).collect())
    }

    /// Ignored files and folders; a folder ends with a slash.
    pub fn ignored(&self) -> anyhow::Result<Vec<String>> {
        let names = self.listed(&["--others", "--ignored", "--exclude-standard", "--directory"])?;
        // A folder that merely holds nothing but ignored files is listed too, right before them.
        let is_mere_parent =
            |at: usize| names[at].ends_with('/') && names.get(at + 1).is_some_and(|next| next.starts_with(&names[at]));
        Ok((0..names.len()).filter(|at| !is_mere_parent(*at)).map(|at| names[at].clone()).collect())
    }

    /// Records the tree again and returns it with what changed since `before`.
    ///
    /// A file that only came into view because the task edited `.gitignore` is left out: undo would delete it.
    pub fn record_since(&self, before: &str, ignored: &[String]) -> anyhow::Result<(String, Vec<Change>)> {
        let after = self.record()?;
        let under = |name: &str, path: &String| {
            name.strip_prefix(path.trim_end_matches('/')).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let (foreign, own): (Vec<_>, Vec<_>) = self.changes(before, &after)?.into_iter().partition(|change| {
            let name = change.name();
            self.exclusions.iter().any(|path| under(&name, path))
                || (change.old.is_absent() && ignored.iter().any(|path| under(&name, path)))
        });
        Ok((if foreign.is_empty() { after } else { self.reverting(&foreign)? }, own))
    }

    /// The added files that are older than the task and not in its first record, so were moved here from elsewhere.
    pub fn moved_in(&self, changes: &[Change], begun: SystemTime) -> Vec<String> {
        let restorable: HashSet<_> = changes.iter().map(|change| &change.old.object).collect();
        let added = changes.iter().filter(|change| change.old.is_absent() && !restorable.contains(&change.new.object));
        // A move keeps both of a file's times. A copy or an unpacked archive keeps at most one.
        let touched = |name: &str| {
            let facts = self.repository.top.join(name).symlink_metadata().ok()?;
            Some(facts.created().ok()?.max(facts.modified().ok()?))
        };
        added.map(Change::name).filter(|name| touched(name).is_some_and(|time| time < begun)).collect()
    }

    pub fn changes(&self, old: &str, new: &str) -> anyhow::Result<Vec<Change>> {
        if old == new {
            return Ok(Vec::new());
        }
        let answer = self.git().args(["diff-tree", "-r", "-z", "--no-renames", old, new]).bytes()?;
        let parse = |pair: &[&[u8]]| {
            let facts: Vec<_> = str::from_utf8(pair[0]).ok()?.strip_prefix(':')?.split(' ').collect();
            let entry = |side: usize| {
                Some(Entry { mode: facts.get(side)?.to_string(), object: facts.get(side + 2)?.to_string() })
            };
            Some(Change { path: pair.get(1)?.to_vec(), old: entry(0)?, new: entry(1)? })
        };
        let changes: Option<_> = items(&answer).collect::<Vec<_>>().chunks(2).map(parse).collect();
        changes.context("git diff-tree gave an answer of an unknown form")
    }
}
