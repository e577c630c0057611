//! What changed in a working tree, with the bytes of both sides: `.git/aiti/records/<id>/`.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::{
    disk::{Disk, FileFacts, Kind, Stamp},
    doubt::Doubt,
    git::Repository,
    history::Direction,
    pack::{Pack, Span},
    path::TreePath,
    position::{Head, Position},
};
use crate::files;

/// Format 1 is a pair of git trees; see `format1`.
pub(super) const FORMAT: u32 = 2;

/// A file as it was at one moment.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub kind: Kind,
    pub mode: u32,
    /// `None` if the file was too large, or unreadable.
    pub contents: Option<Span>,
    /// A file that still has this stamp need not be read to know that it is this version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stamp: Option<Stamp>,
}

impl Version {
    pub fn new(facts: &FileFacts, contents: Option<Span>) -> Self {
        Self { kind: facts.kind, mode: facts.mode, contents, stamp: None }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Change {
    pub path: TreePath,
    /// `None` on the side where the file does not exist.
    pub before: Option<Version>,
    pub after: Option<Version>,
    pub ignored: bool,
    pub doubt: Option<Doubt>,
    /// The ignored file whose bytes this new file has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy_of: Option<TreePath>,
}

impl Change {
    pub fn is_recorded(&self) -> bool {
        [self.before, self.after].iter().flatten().all(|version| version.contents.is_some())
    }
}

/// The modes of a folder above a changed file; `None` on the side where it does not exist.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct FolderModes {
    pub before: Option<u32>,
    pub after: Option<u32>,
}

impl FolderModes {
    pub fn following(self, direction: Direction) -> Option<u32> {
        if direction == Direction::Undo { self.before } else { self.after }
    }
}

/// `record.json`, which never changes once it is written.
#[derive(Default, Serialize, Deserialize)]
pub struct Summary {
    pub format: u32,
    pub changes: Vec<Change>,
    pub folders: BTreeMap<TreePath, FolderModes>,
    /// Large ignored folders and inner repositories, whose contents were not looked at.
    pub unwatched: Vec<TreePath>,
    /// Those of them that were there at the start, and not at the end.
    pub removed_unwatched: Vec<TreePath>,
    pub new_repositories: Vec<TreePath>,
    /// A record that was made from format 1 knows neither.
    pub head_at_start: Option<Head>,
    pub position_at_end: Option<Position>,
    /// Whether it is known when the run ended, so that any change after a crash has its doubt.
    #[serde(default)]
    pub is_end_known: bool,
    /// Nothing told the agent's changes from the user's saves, so all count as the agent's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unsorted: bool,
}

pub struct Record {
    pub id: String,
    pub(super) repository: Repository,
    pub(super) folder: PathBuf,
    pub summary: Summary,
}

impl Record {
    /// `None` if there is no such record.
    pub fn open(repository: &Repository, id: &str) -> anyhow::Result<Option<Self>> {
        let folder = folder_of(repository, "records", id)?;
        let path = folder.join("record.json");
        let summary: Option<Summary> = read_json(&path)?;
        ensure!(
            summary.as_ref().is_none_or(|summary| summary.format == FORMAT),
            "{} was written by a newer aiti. Upgrade aiti.",
            path.display()
        );
        Ok(summary.map(|summary| Self { id: id.into(), repository: repository.clone(), folder, summary }))
    }

    /// For a record that has nothing to undo.
    pub fn discard(self) {
        let _ = fs::remove_dir_all(self.folder);
    }

    pub fn top(&self) -> &Path {
        &self.repository.top
    }

    pub(super) fn pack(&self) -> Pack {
        Pack(self.folder.join("contents"))
    }

    /// Whether the file on disk has this version's bytes, whatever its mode. Two absent files match.
    pub(super) fn matches(
        &self,
        disk: &Disk,
        path: &TreePath,
        found: Option<FileFacts>,
        version: Option<Version>,
    ) -> io::Result<bool> {
        let (Some(found), Some(version)) = (found, version) else { return Ok(found.is_none() && version.is_none()) };
        match version.contents {
            _ if version.stamp == Some(found.stamp) => Ok(true),
            Some(span)
                if version.kind == found.kind && (span.length == found.stamp.size || found.kind == Kind::Link) =>
            {
                disk.open(path, found.kind).map_or(Ok(false), |contents| self.pack().holds(span, contents))
            }
            _ => Ok(false),
        }
    }
}

/// A record that is being written. It appears whole or not at all.
pub(super) struct Draft {
    folder: TempDir,
}

impl Draft {
    pub fn new(repository: &Repository) -> io::Result<Self> {
        let records = repository.private.join("records");
        // The records hold the text of private files too.
        files::private_folder().recursive(true).create(&records)?;
        Ok(Self { folder: tempfile::tempdir_in(records)? })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn pack(&self) -> Pack {
        Pack(self.folder().join("contents"))
    }

    /// If another process has published the same record first, that one stands.
    pub fn publish(self, repository: &Repository, id: &str, summary: &Summary) -> anyhow::Result<Record> {
        files::write_private(&self.folder().join("record.json"), &serde_json::to_vec(summary)?)?;
        let renamed = fs::rename(self.folder(), folder_of(repository, "records", id)?);
        match Record::open(repository, id)? {
            Some(record) => Ok(record),
            None => Err(renamed.err().unwrap_or(ErrorKind::NotFound.into()).into()),
        }
    }
}

/// The id may come from a file in the project, so it must not be able to name another folder.
pub(super) fn folder_of(repository: &Repository, kind: &str, id: &str) -> anyhow::Result<PathBuf> {
    ensure!(!id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric()), "That is not the id of a record.");
    Ok(repository.private.join(kind).join(id))
}

/// `None` if there is no such file.
pub(super) fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> anyhow::Result<Option<T>> {
    let read = || match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => anyhow::Ok(None),
        bytes => Ok(Some(serde_json::from_slice(&bytes?)?)),
    };
    read().with_context(|| format!("Cannot read {}", path.display()))
}
