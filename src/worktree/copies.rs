//! Copies of the files that git does not hold, kept from one snapshot to the next so that each is read only once.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, ErrorKind},
    path::PathBuf,
};

use super::{
    disk::{Disk, FileFacts, FileTime, Stamp},
    git::Repository,
    pack::{Pack, PackWriter, Span},
    path::TreePath,
};
use crate::files;

/// The pack is begun anew once this much of it is out of date.
const MOST_STALE_BYTES: u64 = 64 << 20;

type Index = BTreeMap<TreePath, (Stamp, Span)>;

pub struct Copies {
    index_path: PathBuf,
    earlier: Index,
    current: Index,
    pack: Pack,
    writer: PackWriter,
}

impl Copies {
    /// `in_use` says that an unfinished recording may still need the copies that are out of date.
    pub fn open(repository: &Repository, in_use: bool) -> io::Result<Self> {
        let folder = repository.of_this_tree().join("copies");
        files::private_folder().recursive(true).create(&folder)?;
        let (index_path, pack) = (folder.join("index.json"), Pack(folder.join("contents")));
        let read = fs::read(&index_path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let mut earlier: Index = read.unwrap_or_default();
        let (length, spans) = (pack.length(), || earlier.values().map(|(_, span)| span));
        let is_cut = spans().any(|span| span.start + span.length > length);
        let is_stale = !in_use && length > spans().map(|span| span.length).sum::<u64>() + MOST_STALE_BYTES;
        if is_cut || is_stale {
            earlier.clear();
            // The index goes first, so that it never describes another pack.
            for path in [&index_path, &pack.0] {
                fs::remove_file(path)
                    .or_else(|error| (error.kind() == ErrorKind::NotFound).then_some(()).ok_or(error))?;
            }
        }
        Ok(Self { index_path, earlier, current: Index::new(), writer: pack.writer()?, pack })
    }

    /// `None` if the file cannot be opened.
    pub fn copy(&mut self, disk: &Disk, path: &TreePath, facts: &FileFacts, now: FileTime) -> io::Result<Option<Span>> {
        let span = match self.earlier.get(path) {
            Some((stamp, span)) if *stamp == facts.stamp => *span,
            _ => match disk.open(path, facts.kind) {
                Ok(contents) => self.writer.add(contents)?,
                Err(_) => return Ok(None),
            },
        };
        // A file of this very tick could be written again and keep its stamp.
        if facts.stamp.changed < now {
            self.current.insert(path.clone(), (facts.stamp, span));
        }
        Ok(Some(span))
    }

    pub fn pack(&self) -> Pack {
        self.pack.clone()
    }

    pub fn close(self) -> anyhow::Result<()> {
        self.writer.keep()?;
        if self.current != self.earlier {
            // Not flushed: without a whole index, the files are merely copied again.
            fs::write(&self.index_path, serde_json::to_vec(&self.current)?)?;
        }
        Ok(())
    }
}
