//! Notices that the database's files were deleted or replaced. SQLite goes on writing to the files that it has open,
//! and all of that is lost when the bridge ends.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::fault::{Fallible, Kind};

/// The database and its write-ahead log, as they were when the connection opened them.
#[derive(Clone)]
pub struct OpenFiles {
    database: PathBuf,
    identities: [Option<u64>; 2],
}

impl OpenFiles {
    pub fn of(database: &Path) -> Self {
        Self { database: database.to_owned(), identities: identities(database) }
    }

    pub fn check(&self) -> Fallible<()> {
        if identities(&self.database) == self.identities {
            return Ok(());
        }
        Err(Kind::Unavailable.because(format!(
            "The database {} was deleted, moved or replaced, so the bridge can store nothing, and stops. \
             Run `aiti open` to start another and sign in, then send this again.",
            self.database.display()
        )))
    }
}

fn identities(database: &Path) -> [Option<u64>; 2] {
    [database.to_owned(), database.with_extension("db-wal")].map(|path| fs::metadata(path).ok().map(identity))
}

#[cfg(unix)]
fn identity(file: fs::Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(&file)
}

/// Windows does not let a file that SQLite has open be replaced.
#[cfg(not(unix))]
fn identity(_: fs::Metadata) -> u64 {
    0
}
