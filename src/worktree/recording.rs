//! A recording under way: `.git/aiti/recordings/<id>/`. Finishing it compares the tree with its snapshot.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fs, io,
    path::{Path, PathBuf},
};

use super::{
    committed,
    copies::Copies,
    disk::{Disk, FileFacts, FileTime},
    doubt::{Doubt, Origins, is_live_database},
    git::Repository,
    listing::{Listing, Scope, Visibility},
    pack::{Pack, Span},
    path::TreePath,
    position::Position,
    record::{Change, Draft, FORMAT, FolderModes, Record, Summary, Version, folder_of, read_json},
    snapshot::{IGNORED_BYTES, Snapshot, Source, WatchedFile, is_repository},
};
use crate::files;

pub struct Recording {
    repository: Repository,
    id: String,
    folder: PathBuf,
    snapshot: Snapshot,
}

/// A file whose stamp is not the snapshot's, so that its bytes may not be either.
pub struct Touched<'a> {
    path: &'a TreePath,
    pub before: Option<&'a WatchedFile>,
    after: Option<FileFacts>,
    visibility: Visibility,
}

impl Recording {
    /// The snapshot is kept on disk, so that another process can `resume` after a crash.
    pub fn start(repository: &Repository, id: &str, scope: Scope) -> anyhow::Result<Self> {
        let folder = folder_of(repository, "recordings", id)?;
        let others = fs::read_dir(repository.private.join("recordings")).is_ok_and(|mut all| all.next().is_some());
        files::private_folder().recursive(true).create(&folder)?;
        let begin = || {
            let copies = Copies::open(repository, others)?;
            let snapshot = Snapshot::take(repository, scope, FileTime::now(&folder)?, copies)?;
            files::write_private(&folder.join("snapshot.json"), &serde_json::to_vec(&snapshot)?)?;
            snapshot.head.commit.iter().try_for_each(|commit| committed::pin(repository, id, commit))?;
            anyhow::Ok(snapshot)
        };
        let snapshot = begin().inspect_err(|_| Self::discard(repository, id))?;
        Ok(Self { repository: repository.clone(), id: id.into(), folder, snapshot })
    }

    /// `None` if no such recording is under way.
    pub fn resume(repository: &Repository, id: &str) -> anyhow::Result<Option<Self>> {
        let folder = folder_of(repository, "recordings", id)?;
        let snapshot = read_json(&folder.join("snapshot.json"))?;
        Ok(snapshot.map(|snapshot| Self { repository: repository.clone(), id: id.into(), folder, snapshot }))
    }

    /// The clock by which `finish` tells when a file was changed.
    pub fn now(&self) -> io::Result<FileTime> {
        FileTime::now(&self.folder)
    }

    /// `by_someone_else` is given each changed file and, unless it was deleted, the time of its last change.
    ///
    /// After an error the recording is still under way.
    pub fn finish(&self, by_someone_else: impl Fn(&Path, Option<FileTime>) -> bool) -> anyhow::Result<Record> {
        let Self { repository, snapshot, .. } = self;
        let now = self.now()?;
        let listing = Listing::of(repository, &snapshot.scope)?;
        let mut disk = Disk::new(&repository.top);
        let (touched, repositories) = self.touched(&listing, &mut disk);
        let draft = Draft::new(repository)?;
        let (mut changes, changed): (Vec<_>, Vec<_>) =
            self.store(touched, &disk, now, &draft.pack())?.into_iter().unzip();

        let origins = Origins::of(snapshot.taken_at, &changes, &changed);
        for (change, file) in changes.iter_mut().zip(&changed) {
            let changed_at = file.after.map(|facts| facts.stamp.changed);
            change.doubt = if by_someone_else(&change.path.under(&repository.top), changed_at) {
                Some(Doubt::SomeoneElses)
            } else if file.before.is_none() && file.after.is_some_and(|facts| origins.may_be_only_copy(&facts)) {
                Some(Doubt::MovedIn)
            } else {
                is_live_database(change, &draft.pack())?.then_some(Doubt::Database)
            };
        }
        let unwatched_at_start = || snapshot.large_folders.iter().chain(&snapshot.repositories);
        let unwatched: BTreeSet<_> = unwatched_at_start().chain(&listing.large_folders).chain(&repositories).collect();
        let summary = Summary {
            format: FORMAT,
            folders: self.folders_above(&changes, &mut disk),
            changes,
            unwatched: unwatched.into_iter().cloned().collect(),
            removed_unwatched: unwatched_at_start()
                .filter(|path| disk.folder(path.bytes()).is_none())
                .cloned()
                .collect(),
            new_repositories: repositories.difference(&snapshot.repositories).cloned().collect(),
            head_at_start: Some(snapshot.head.clone()),
            position_at_end: Some(Position::of(repository)),
        };
        let record = draft.publish(repository, &self.id, &summary)?;
        Self::discard(repository, &self.id);
        Ok(record)
    }

    /// Removes whatever is left of a recording, however far it got.
    pub fn discard(repository: &Repository, id: &str) {
        if let Some(folder) = folder_of(repository, "recordings", id).ok().filter(|folder| folder.exists()) {
            committed::unpin(repository, id);
            let _ = fs::remove_dir_all(folder);
        }
    }

    /// Also gives the inner repositories that the tree has by now.
    fn touched<'a>(&'a self, listing: &'a Listing, disk: &mut Disk) -> (Vec<Touched<'a>>, BTreeSet<TreePath>) {
        let snapshot = &self.snapshot;
        // A file stays watched if it has come to be ignored, and one that has merely come into view is not new.
        let known = snapshot.files.iter().map(|(path, file)| (path, Some(file), file.visibility));
        let listed =
            listing.files.iter().filter(|(path, _)| !snapshot.files.contains_key(*path) && snapshot.would_hold(path));
        let (mut touched, mut repositories) = (Vec::new(), BTreeSet::new());
        for (path, before, visibility) in known.chain(listed.map(|(path, visibility)| (path, None, *visibility))) {
            let after = disk.file(path);
            if after.is_none() && is_repository(disk, path) {
                repositories.insert(path.clone());
            }
            let is_untouched = match (before, after) {
                (Some(WatchedFile { facts, source: Source::Unrecorded, .. }), Some(after)) => {
                    (facts.stamp.size, facts.stamp.modified) == (after.stamp.size, after.stamp.modified)
                }
                (Some(WatchedFile { facts, .. }), Some(after)) => {
                    facts.stamp == after.stamp && facts.stamp.changed < snapshot.taken_at
                }
                (before, after) => before.is_none() && after.is_none(),
            };
            if !is_untouched {
                touched.push(Touched { path, before, after, visibility });
            }
        }
        touched.sort_by_key(|file| file.path);
        (touched, repositories)
    }

    /// Puts both sides of the files that did change into the record's pack.
    fn store<'a>(
        &self,
        touched: Vec<Touched<'a>>,
        disk: &Disk,
        now: FileTime,
        pack: &Pack,
    ) -> anyhow::Result<Vec<(Change, Touched<'a>)>> {
        let blob_of = |file: &Touched<'a>| match &file.before?.source {
            Source::Committed(id) => Some(id.as_str()),
            _ => None,
        };
        let blobs = Pack(self.folder.join("blobs"));
        let spans = committed::fetch(&self.repository, touched.iter().filter_map(blob_of).collect(), &blobs)?;
        let (mut writer, mut changes) = (pack.writer()?, Vec::new());
        for file in touched {
            let old_bytes: Option<(&Pack, Span)> = file.before.and_then(|before| match &before.source {
                Source::Committed(id) => Some((&blobs, *spans.get(id.as_str())?)),
                Source::Copied(span) => Some((&self.snapshot.copies, *span)),
                Source::Unrecorded => None,
            });
            if let (Some(before), Some(after), Some((source, span))) = (file.before, file.after, old_bytes)
                && (before.facts.kind, before.facts.mode) == (after.kind, after.mode)
                && disk.open(file.path, after.kind).map_or(Ok(false), |contents| source.holds(span, contents))?
            {
                continue;
            }
            let old_span = old_bytes.map(|(source, span)| writer.add(source.open(span)?)).transpose()?;
            let ignored = file.visibility == Visibility::Ignored;
            let store_after = |facts: FileFacts| {
                // The new bytes are of no use without the old ones, and a large new ignored file is build output.
                let is_wanted = if file.before.is_some() {
                    old_span.is_some()
                } else {
                    !ignored || facts.stamp.size <= IGNORED_BYTES.each
                };
                let contents = is_wanted.then(|| disk.open(file.path, facts.kind).ok()).flatten();
                let version = Version::new(&facts, contents.map(|contents| writer.add(contents)).transpose()?);
                io::Result::Ok(Version { stamp: Some(facts.stamp).filter(|stamp| stamp.changed < now), ..version })
            };
            let after = file.after.map(store_after).transpose()?;
            let before = file.before.map(|before| Version::new(&before.facts, old_span));
            changes.push((Change { path: file.path.clone(), before, after, ignored, doubt: None }, file));
        }
        writer.keep()?;
        Ok(changes)
    }

    fn folders_above(&self, changes: &[Change], disk: &mut Disk) -> BTreeMap<TreePath, FolderModes> {
        let names: BTreeSet<_> = changes.iter().flat_map(|change| change.path.folders()).collect();
        let known_inodes: HashSet<_> = self.snapshot.folders.values().map(|facts| facts.inode).collect();
        let modes = |name: &[u8]| {
            let after = disk.folder(name);
            // The snapshot lacks the folders that were empty. Such a one is old, and not a known one under a new name.
            let was_empty = after.filter(|facts| {
                facts.created.is_some_and(|time| time < self.snapshot.taken_at) && !known_inodes.contains(&facts.inode)
            });
            let before = self.snapshot.folders.get(name).copied().or(was_empty);
            let [before, after] = [before, after].map(|side| side.map(|facts| facts.mode));
            (TreePath::new(name), FolderModes { before, after })
        };
        names.into_iter().map(modes).collect()
    }
}
