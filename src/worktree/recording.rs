//! A recording under way: `.git/aiti/recordings/<id>/`. Finishing it compares the tree with its snapshot.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
    thread::{self, JoinHandle},
};

use parking_lot::Mutex;

use super::{
    committed,
    copies::Copies,
    disk::{Disk, FileFacts, FileTime},
    doubt::{Doubt, Origins, is_live_database, keep_journals_with_databases},
    git::{Repository, both},
    heartbeat::Heartbeat,
    last_look,
    listing::{Listing, Scope, Visibility},
    own_versions::OwnVersions,
    pack::{Pack, Span},
    path::{TreePath, system_path},
    position::{Position, latest_stash},
    record::{Change, Draft, FORMAT, FolderModes, Record, Summary, Version, folder_of, read_json},
    snapshot::{IGNORED_BYTES, Snapshot, Source, WatchedFile, is_repository},
};
use crate::files;

pub struct Recording {
    pub(super) repository: Repository,
    id: String,
    folder: PathBuf,
    pub(super) snapshot: Arc<Snapshot>,
    /// Puts the snapshot on disk.
    saving: Mutex<Option<JoinHandle<anyhow::Result<()>>>>,
    saved: OnceLock<Result<(), String>>,
    /// `None` in a recording that was resumed.
    heartbeat: Option<Heartbeat>,
}

/// A file whose stamp is not the snapshot's, so that its bytes may not be either.
pub struct Touched<'a> {
    path: &'a TreePath,
    pub before: Option<&'a WatchedFile>,
    after: Option<FileFacts>,
    /// At either end of the recording.
    ignored: bool,
}

pub struct ChangedFile {
    /// From the tree's top.
    pub name: PathBuf,
    /// `None` if it was deleted.
    pub changed_at: Option<FileTime>,
    pub ignored: bool,
}

pub struct Verdict {
    /// One for each changed file.
    pub doubts: Vec<Option<Doubt>>,
    pub is_unsorted: bool,
}

impl Recording {
    /// The snapshot is kept on disk, so that another process can `resume` after a crash.
    pub fn start(repository: &Repository, id: &str, scope: Scope) -> anyhow::Result<Self> {
        let recording = Self::start_and_save_later(repository, id, scope)?;
        recording.wait_until_saved().inspect_err(|_| Self::discard(repository, id))?;
        Ok(recording)
    }

    /// Returns as soon as the tree may change. The snapshot reaches the disk a moment later.
    pub fn start_and_save_later(repository: &Repository, id: &str, scope: Scope) -> anyhow::Result<Self> {
        let folder = folder_of(repository, "recordings", id)?;
        let others = fs::read_dir(repository.private.join("recordings")).is_ok_and(|mut all| all.next().is_some());
        files::private_folder().recursive(true).create(&folder)?;
        let begin = || {
            let mut copies = Copies::open(repository, others)?;
            let snapshot = Arc::new(Snapshot::take(repository, scope, FileTime::now(&folder)?, &mut copies)?);
            let heartbeat = Heartbeat::start(&folder)?;
            let (repository, id, path, saved) =
                (repository.clone(), id.to_owned(), folder.join("snapshot.json"), snapshot.clone());
            let saving = thread::Builder::new().spawn(move || {
                copies.close()?;
                files::write_private(&path, &serde_json::to_vec(&*saved)?)?;
                saved.needed_commit().map_or(Ok(()), |commit| committed::pin(&repository, &id, commit))
            })?;
            anyhow::Ok((snapshot, Some(heartbeat), Mutex::new(Some(saving))))
        };
        let (snapshot, heartbeat, saving) = begin().inspect_err(|_| Self::discard(repository, id))?;
        Ok(Self {
            repository: repository.clone(),
            id: id.into(),
            folder,
            snapshot,
            saving,
            saved: OnceLock::new(),
            heartbeat,
        })
    }

    pub(super) fn wait_until_saved(&self) -> anyhow::Result<()> {
        let join = |thread: JoinHandle<_>| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let wait = || self.saving.lock().take().map_or(Ok(()), join).map_err(|error| format!("{error:#}"));
        self.saved.get_or_init(wait).clone().map_err(anyhow::Error::msg)
    }

    /// `None` if no such recording is under way.
    pub fn resume(repository: &Repository, id: &str) -> anyhow::Result<Option<Self>> {
        let folder = folder_of(repository, "recordings", id)?;
        let snapshot = read_json(&folder.join("snapshot.json"))?;
        Ok(snapshot.map(|snapshot| Self {
            repository: repository.clone(),
            id: id.into(),
            folder,
            snapshot: Arc::new(snapshot),
            saving: Mutex::default(),
            saved: OnceLock::new(),
            heartbeat: None,
        }))
    }

    pub fn top(&self) -> &Path {
        &self.repository.top
    }

    /// The caller may keep files of its own here, until the recording is finished.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Whether whoever started the recording still has it.
    pub fn is_under_way(&self) -> bool {
        Heartbeat::is_beating(&self.folder)
    }

    /// For a resumed recording, the latest moment at which the process that started it can have been alive.
    pub fn crashed_by(&self) -> Option<FileTime> {
        self.heartbeat.is_none().then(|| Heartbeat::ended_by(&self.folder))?
    }

    /// `file` is absolute, with no link in it.
    pub fn own_versions(&self, file: &Path) -> OwnVersions {
        OwnVersions::of(&self.folder, file)
    }

    /// The clock by which `finish` tells when a file was changed.
    pub fn now(&self) -> io::Result<FileTime> {
        FileTime::now(&self.folder)
    }

    /// `doubt_about` is given each changed file's name from the top and, unless it was deleted, the time of its last change.
    ///
    /// After an error the recording is still under way.
    pub fn finish(&self, doubt_about: impl Fn(&Path, Option<FileTime>) -> Option<Doubt>) -> anyhow::Result<Record> {
        self.finish_with(|files| Verdict {
            doubts: files.iter().map(|file| doubt_about(&file.name, file.changed_at)).collect(),
            is_unsorted: false,
        })
    }

    /// For a judge that needs to see all changed files at once.
    pub fn finish_with(&self, judge: impl FnOnce(&[ChangedFile]) -> Verdict) -> anyhow::Result<Record> {
        self.wait_until_saved().unwrap_or_else(|error| tracing::warn!("Cannot save a snapshot: {error:#}"));
        let Self { repository, snapshot, .. } = self;
        let now = self.now()?;
        let mut disk = Disk::new(&repository.top);
        let (listing, (stash, found)) = both(
            || Listing::of(repository, &snapshot.scope),
            || (latest_stash(repository), disk.files(snapshot.files.keys())),
        );
        let listing = listing?;
        let (touched, repositories) = self.touched(&listing, found, &mut disk);
        let draft = Draft::new(repository)?;
        let (mut changes, changed): (Vec<_>, Vec<_>) =
            self.store(touched, &disk, now, &draft.pack())?.into_iter().unzip();

        let origins = Origins::of(snapshot.taken_at, &changes, &changed);
        let ignored_copies = snapshot.ignored_copies();
        let crashed_by = self.crashed_by();
        let describe = |file: &Touched| ChangedFile {
            name: system_path(file.path.bytes()),
            changed_at: file.after.map(|facts| facts.stamp.changed),
            ignored: file.ignored,
        };
        let Verdict { doubts, is_unsorted } = judge(&changed.iter().map(describe).collect::<Vec<_>>());
        for ((change, file), doubt) in changes.iter_mut().zip(&changed).zip(doubts) {
            let is_narrowed = self.own_versions(&change.path.under(self.top())).narrow(change, &draft.pack())?;
            let changed_at = file.after.map(|facts| facts.stamp.changed);
            change.doubt = if doubt.is_some() {
                doubt
            } else if !is_narrowed && crashed_by.is_some_and(|crash| changed_at.is_some_and(|at| at > crash)) {
                Some(Doubt::AfterCrash)
            } else if file.before.is_none() && file.after.is_some_and(|facts| origins.may_be_only_copy(&facts)) {
                Some(Doubt::MovedIn)
            } else {
                is_live_database(change, &draft.pack())?.then_some(Doubt::Database)
            };
            change.copy_of = self.ignored_original(change, &ignored_copies, &draft.pack())?;
        }
        keep_journals_with_databases(&mut changes);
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
            position_at_end: Some(Position { head: listing.head.clone(), stash }),
            is_end_known: self.heartbeat.is_some() || crashed_by.is_some(),
            is_unsorted,
        };
        let record = draft.publish(repository, &self.id, &summary)?;
        if snapshot.needed_commit().is_some() {
            committed::unpin(repository, &self.id);
        }
        let _ = fs::remove_dir_all(&self.folder);
        last_look::remember(repository, snapshot, listing, now);
        Ok(record)
    }

    pub fn abandon(self) {
        let _ = self.wait_until_saved();
        Self::discard(&self.repository, &self.id);
    }

    /// Removes whatever is left of a recording, however far it got.
    pub fn discard(repository: &Repository, id: &str) {
        if let Some(folder) = folder_of(repository, "recordings", id).ok().filter(|folder| folder.exists()) {
            committed::unpin(repository, id);
            let _ = fs::remove_dir_all(folder);
        }
    }

    /// `found` is the present state of the snapshot's files. Also gives the inner repositories that the tree has by now.
    fn touched<'a>(
        &'a self,
        listing: &'a Listing,
        found: Vec<Option<FileFacts>>,
        disk: &mut Disk,
    ) -> (Vec<Touched<'a>>, BTreeSet<TreePath>) {
        let snapshot = &self.snapshot;
        // A file stays watched if it has come to be ignored, and one that has merely come into view is not new.
        let known = snapshot.files.iter().zip(found).map(|((path, file), after)| (path, Some(file), after));
        let listed =
            listing.files.keys().filter(|path| !snapshot.files.contains_key(*path) && snapshot.would_hold(path));
        let new: Vec<_> = listed.map(|path| (path, None, disk.file(path))).collect();
        let (mut touched, mut repositories) = (Vec::new(), BTreeSet::new());
        for (path, before, after) in known.chain(new) {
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
                let was_ignored = before.is_some_and(|file| file.visibility == Visibility::Ignored);
                touched.push(Touched { path, before, after, ignored: was_ignored || listing.is_ignored(path) });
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
            let ignored = file.ignored;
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
            changes
                .push((Change { path: file.path.clone(), before, after, ignored, doubt: None, copy_of: None }, file));
        }
        writer.keep()?;
        Ok(changes)
    }

    /// The ignored file whose bytes a new file has, as a backup like `.env.local.bak` does.
    fn ignored_original(
        &self,
        change: &Change,
        ignored_copies: &[(&TreePath, Span)],
        pack: &Pack,
    ) -> io::Result<Option<TreePath>> {
        let contents = change.after.and_then(|version| version.contents).filter(|span| span.length > 0);
        let Some(span) = contents.filter(|_| change.before.is_none() && !change.ignored) else { return Ok(None) };
        for (path, original) in ignored_copies.iter().filter(|(_, original)| original.length == span.length) {
            if self.snapshot.copies.holds(*original, pack.open(span)?)? {
                return Ok(Some((*path).clone()));
            }
        }
        Ok(None)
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
