//! Format 1 kept a change as two git trees in `.git/aiti/objects`. This turns such a pair into a record.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::{Context, ensure};

use super::{
    disk::{Disk, Kind},
    doubt::Doubt,
    git::{Repository, items},
    history::{History, Step},
    listing::Scope,
    path::TreePath,
    record::{Change, Draft, FORMAT, FolderModes, Record, Summary, Version},
};
use crate::process::Git;

/// The modes of the files and folders that not everyone could read, which git does not keep.
pub type PrivateModes = BTreeMap<String, u32>;

const ABSENT: &str = "000000";
const SUBMODULE: &str = "160000";
const USUAL_FOLDER_MODE: u32 = 0o755;

pub struct Trees<'a> {
    pub before: &'a str,
    pub after: &'a str,
    pub private_modes: &'a PrivateModes,
    pub moved_in: &'a [String],
    /// Paths in the trees that are no part of the change.
    pub scope: Scope,
    pub undone: bool,
}

/// A changed path, with git's mode and blob for each side.
struct Entry<'a> {
    path: TreePath,
    sides: [(&'a str, &'a str); 2],
}

fn git(repository: &Repository, index: &Path) -> Git {
    Git::at(&repository.top)
        .env("GIT_OBJECT_DIRECTORY", repository.private.join("objects"))
        .env("GIT_INDEX_FILE", index)
}

/// The second tree, for a run that crashed after taking the first.
pub fn tree_now(repository: &Repository, before: &str) -> anyhow::Result<String> {
    let scratch = tempfile::tempdir_in(&repository.private)?;
    let git = || git(repository, &scratch.path().join("index"));
    git().args(["read-tree", before]).bytes()?;
    // It fails for a path that it skips, such as a nested repository with no commit.
    git().args(["add", "--all", "--ignore-errors"]).output()?;
    git().args(["write-tree"]).text()
}

pub fn convert(repository: &Repository, id: &str, trees: &Trees) -> anyhow::Result<Record> {
    // They become arguments of git, and come from a file in the project.
    ensure!([trees.before, trees.after].concat().bytes().all(|byte| byte.is_ascii_hexdigit()), "These are not trees.");
    let draft = Draft::new(repository)?;
    let scratch = tempfile::tempdir_in(draft.folder().with_file_name(""))?;
    let diff = git(repository, &scratch.path().join("index"));
    let answer = diff.args(["diff-tree", "-r", "-z", "--no-renames", trees.before, trees.after]).bytes()?;
    let entries: Option<Vec<_>> = items(&answer).collect::<Vec<_>>().chunks(2).map(parse).collect();
    let mut entries = entries.context("git diff-tree gave an answer of an unknown form")?;
    entries.retain(|entry| !trees.scope.excludes(&entry.path) && entry.sides.iter().all(|side| side.0 != SUBMODULE));

    let folders = ["before", "after"].map(|name| scratch.path().join(name));
    for (side, folder) in folders.iter().enumerate() {
        check_out(repository, &entries, side, folder)?;
    }
    let [mut old_files, mut new_files] = [Disk::new(&folders[0]), Disk::new(&folders[1])];
    let mut writer = draft.pack().writer()?;
    let mut store = |disk: &mut Disk, path: &TreePath| {
        let Some(facts) = disk.file(path) else { return anyhow::Ok(None) };
        Ok(Some(Version::new(&facts, Some(writer.add(disk.open(path, facts.kind)?)?))))
    };
    let private_mode = |path: &TreePath| trees.private_modes.get(&path.to_string()).copied();
    let mut changes = Vec::new();
    for Entry { path, .. } in entries {
        let narrow = |version: Version| match private_mode(&path) {
            Some(mode) if version.kind == Kind::File => Version { mode, ..version },
            _ => version,
        };
        let (before, after) = (store(&mut old_files, &path)?.map(narrow), store(&mut new_files, &path)?);
        let doubt = trees.moved_in.contains(&path.to_string()).then_some(Doubt::MovedIn);
        changes.push(Change { path, before, after, ignored: false, doubt, copy_of: None });
    }
    writer.keep()?;

    // As with git's own checkout, a folder goes with its last changed file if nothing else is in it.
    let above: BTreeSet<_> = changes.iter().flat_map(|change| change.path.folders()).map(TreePath::new).collect();
    let modes = |path: TreePath| {
        let mode = private_mode(&path).unwrap_or(USUAL_FOLDER_MODE);
        let [before, after] = [&mut old_files, &mut new_files].map(|disk| disk.folder(path.bytes()).map(|_| mode));
        (path, FolderModes { before, after })
    };
    let folders = above.into_iter().map(modes).collect();
    if trees.undone {
        let undone = changes.iter().filter(|change| change.doubt.is_none());
        let steps = undone.map(|change| (change.path.clone(), Step::of(change).reversed())).collect();
        History { steps, ..History::default() }.save_as_settled(draft.folder())?;
    }
    draft.publish(repository, id, &Summary { format: FORMAT, changes, folders, ..Summary::default() })
}

fn parse<'a>(pair: &[&'a [u8]]) -> Option<Entry<'a>> {
    let facts: Vec<_> = str::from_utf8(pair[0]).ok()?.strip_prefix(':')?.split(' ').collect();
    let [old_mode, new_mode, old_blob, new_blob, ..] = facts[..] else { return None };
    Some(Entry { path: TreePath::new(pair.get(1)?), sides: [(old_mode, old_blob), (new_mode, new_blob)] })
}

/// The blobs went through git's filters and conversions, so git has to turn them back into files.
fn check_out(repository: &Repository, entries: &[Entry], side: usize, folder: &Path) -> anyhow::Result<()> {
    let line = |Entry { path, sides }: &Entry| {
        let (mode, blob) = sides[side];
        [format!("{mode} {blob}\t").as_bytes(), path.bytes(), b"\0"].concat()
    };
    let lines: Vec<_> = entries.iter().filter(|entry| entry.sides[side].0 != ABSENT).flat_map(line).collect();
    let git = || git(repository, &folder.with_extension("index"));
    git().args(["update-index", "-z", "--index-info"]).input(&lines)?.bytes()?;
    git().args(["checkout-index", "--all", "--prefix"]).args([folder.join("")]).bytes().map(drop)
}
