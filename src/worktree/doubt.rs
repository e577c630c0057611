//! The changed files that undo leaves alone unless they are chosen.

use std::{
    collections::{HashMap, HashSet},
    io,
};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{
    disk::{FileFacts, FileTime},
    pack::{Pack, Span},
    record::Change,
    recording::Touched,
};

const SQLITE_HEADER: &[u8] = b"SQLite format 3\0";
const SQLITE_JOURNALS: [&[u8]; 3] = [b"-wal", b"-shm", b"-journal"];

/// Why undo leaves a file alone unless it is chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    /// The agent's events name every file that it changed, and not this one.
    SomeoneElses,
    /// Neither the agent's edits nor its commands name it, though one of those commands may have written it.
    Unnamed,
    /// It came from a place that was not recorded, so it may be the only copy.
    MovedIn,
    /// An ignored SQLite database, which the running app may have open.
    Database,
    /// It was last changed after the recording's process had died.
    AfterCrash,
}

/// What is known of the places that a new file can have come from.
pub struct Origins {
    started_at: FileTime,
    /// Of the changed files that undo can bring back.
    restorable_inodes: HashSet<u64>,
    /// Of the deleted files that it cannot.
    smallest_lost_size: Option<u64>,
}

impl Origins {
    pub fn of(started_at: FileTime, changes: &[Change], files: &[Touched]) -> Self {
        let old = changes.iter().zip(files).filter_map(|(change, file)| Some((change, file.before?.facts.stamp)));
        let restorable = old.clone().filter(|(change, _)| change.is_recorded());
        let lost = old.filter(|(change, _)| !change.is_recorded() && change.after.is_none());
        Self {
            started_at,
            restorable_inodes: restorable.map(|(_, stamp)| stamp.inode).collect(),
            smallest_lost_size: lost.map(|(_, stamp)| stamp.size).min(),
        }
    }

    /// A move keeps a file's inode and its time of creation. A move by way of a copy keeps only its rough size.
    pub fn may_be_only_copy(&self, file: &FileFacts) -> bool {
        if file.created.is_some_and(|time| time < self.started_at) {
            return !self.restorable_inodes.contains(&file.stamp.inode);
        }
        self.smallest_lost_size.is_some_and(|lost| file.stamp.size >= lost / 2)
    }
}

/// The running app writes to its database at any time, and replacing one file of it can corrupt the whole.
pub fn is_live_database(change: &Change, pack: &Pack) -> io::Result<bool> {
    if !change.ignored {
        return Ok(false);
    }
    let contents = change.after.and(change.before).and_then(|version| version.contents);
    let header = contents.map(|span| Span { length: span.length.min(SQLITE_HEADER.len() as u64), ..span });
    Ok(database_of(change).is_some() || header.map_or(Ok(false), |span| pack.holds(span, SQLITE_HEADER))?)
}

/// A database's latest rows are in its journal, so undo takes both or neither.
pub fn keep_journals_with_databases(changes: &mut [Change]) {
    let doubts: HashMap<_, _> = changes.iter().map(|change| (change.path.clone(), change.doubt)).collect();
    for journal in changes.iter_mut().filter(|change| matches!(change.doubt, Some(Doubt::Database | Doubt::Unnamed))) {
        if database_of(journal).is_some_and(|database| doubts.get(database) == Some(&None)) {
            journal.doubt = None;
        }
    }
}

fn database_of(journal: &Change) -> Option<&[u8]> {
    SQLITE_JOURNALS.iter().find_map(|ending| journal.path.bytes().strip_suffix(*ending))
}
