//! SQLite. One thread owns the writing connection, so durable changes happen one at a time, in order.

mod columns;
pub mod conversations;
pub mod deletion;
mod files;
pub mod history;
pub mod images;
pub mod messages;
pub mod private;
pub mod questions;
pub mod records;
pub mod turn_columns;
pub mod turns;
mod visible_text;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::mpsc,
};

use anyhow::{Context, anyhow, bail};
pub use rusqlite::Connection as Db;
use rusqlite::{
    OpenFlags, ToSql,
    types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef},
};
use rusqlite_migration::{M, Migrations};
use serde::{Serialize, de::DeserializeOwned};
use tokio::sync::oneshot;

use crate::fault::{Fallible, Fault, Kind};

/// One entry per format. A released entry never changes.
const FORMATS: [&str; 3] = [include_str!("format-1.sql"), include_str!("format-2.sql"), include_str!("format-3.sql")];

type DbWork = Box<dyn FnOnce(&Db) + Send>;

pub struct Store {
    path: PathBuf,
    pub files: files::OpenFiles,
    jobs: mpsc::Sender<DbWork>,
}

impl Store {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let db = connect(path).with_context(|| format!("Cannot open the database {}", path.display()))?;
        let (jobs, queue) = mpsc::channel::<DbWork>();
        std::thread::Builder::new().name("store".into()).spawn(move || {
            for job in queue {
                // One failing request never ends the bridge; its caller sees the dropped reply.
                let _ = catch_unwind(AssertUnwindSafe(|| job(&db)));
            }
        })?;
        Ok(Self { path: path.to_owned(), files: files::OpenFiles::of(path), jobs })
    }

    /// Queues the work at once. It runs to its end even if the caller stops waiting.
    pub fn run<T, Work>(&self, work: Work) -> impl Future<Output = Fallible<T>> + use<T, Work>
    where
        T: Send + 'static,
        Work: FnOnce(&Db) -> Fallible<T> + Send + 'static,
    {
        let (done, result) = oneshot::channel();
        let files = self.files.clone();
        let _ = self.jobs.send(Box::new(move |db| drop(done.send(files.check().and_then(|()| work(db))))));
        async move { result.await.unwrap_or_else(|_| Err(broken())) }
    }

    /// Reads on a connection of its own, so that a long search holds up no write.
    pub async fn scan<T: Send + 'static>(&self, work: impl FnOnce(&Db) -> Fallible<T> + Send + 'static) -> Fallible<T> {
        let path = self.path.clone();
        tokio::task::spawn_blocking(move || work(&Db::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?))
            .await
            .unwrap_or_else(|_| Err(broken()))
    }
}

fn broken() -> Fault {
    Kind::Unavailable.because("The bridge failed on this request. Its log has the cause; please report it.")
}

fn connect(path: &Path) -> anyhow::Result<Db> {
    if !path.exists() {
        // SQLite gives its side files the mode of this one.
        crate::files::write_private(path, &[])?;
    }
    let format: u32 = Db::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?
        .pragma_query_value(None, "user_version", |row| row.get(0))
        .map_err(|cause| {
            anyhow!("{cause}. If it is damaged, move it away to start afresh, or pass another --data-dir")
        })?;
    if format as usize > FORMATS.len() {
        bail!(
            "a newer aiti wrote it (format {format}). Upgrade aiti, or pass another --data-dir. It was left as it is"
        );
    }
    let mut db = Db::open(path)?;
    db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;")?;
    db.execute_batch(private::MEMORY_TABLES)?;
    Migrations::new(FORMATS.map(M::up).into()).to_latest(&mut db)?;
    Ok(db)
}

/// Rewrites the file. SQLite zeroes a deleted row, but not the copies that it left while moving rows between pages.
pub fn compact(db: &Db) -> Fallible<()> {
    db.execute_batch("VACUUM")?;
    empty_log(db)
}

/// The write-ahead log holds the earlier states of each page until it is emptied.
pub fn empty_log(db: &Db) -> Fallible<()> {
    if db.query_row("PRAGMA main.wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
        return Err(Kind::Unavailable.because("Another program is reading the database. Close it, then try again."));
    }
    Ok(())
}

/// All of the work is stored, or none of it.
pub fn atomically<T>(db: &Db, work: impl FnOnce() -> Fallible<T>) -> Fallible<T> {
    let transaction = db.unchecked_transaction()?;
    let value = work()?;
    transaction.commit()?;
    Ok(value)
}

/// A column that holds free-form JSON, or a type that exists only to be stored. Protocol types go through `columns`.
struct Json<T>(T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        write_json(|writer| self.0.serialize(writer))
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        read_json(value, |reader| T::deserialize(reader)).map(Json)
    }
}

fn write_json(
    write: impl FnOnce(&mut serde_json::Serializer<Vec<u8>>) -> serde_json::Result<()>,
) -> rusqlite::Result<ToSqlOutput<'static>> {
    let mut writer = serde_json::Serializer::new(Vec::new());
    write(&mut writer).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
    Ok(String::from_utf8_lossy(&writer.into_inner()).into_owned().into())
}

fn read_json<T>(
    value: ValueRef<'_>,
    read: impl FnOnce(&mut serde_json::Deserializer<serde_json::de::StrRead<'_>>) -> serde_json::Result<T>,
) -> FromSqlResult<T> {
    // Stored values may sit a few levels deeper than the request that brought them.
    let mut reader = serde_json::Deserializer::from_str(value.as_str()?);
    reader.disable_recursion_limit();
    read(&mut reader).map_err(|error| FromSqlError::Other(error.into()))
}
