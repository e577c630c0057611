//! Small keyed records that the hub keeps in memory.

use rusqlite::params;
use serde::{Serialize, de::DeserializeOwned};

use super::{Db, Json};
use crate::fault::Fallible;

pub const AGENTS: &str = "agent";
pub const SITES: &str = "site";
pub const SIGN_INS: &str = "sign-in";

pub fn all<T: DeserializeOwned>(db: &Db, kind: &str) -> Fallible<Vec<(String, T)>> {
    let mut query = db.prepare("SELECT key, record FROM records WHERE kind = ?")?;
    let rows = query.query_map([kind], |row| Ok((row.get(0)?, row.get::<_, Json<T>>(1)?.0)))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub fn put(db: &Db, kind: &str, key: &str, record: &impl Serialize) -> Fallible<()> {
    db.prepare_cached("REPLACE INTO records VALUES (?, ?, ?)")?.execute(params![kind, key, Json(record)])?;
    Ok(())
}

pub fn delete(db: &Db, kind: &str, key: &str) -> Fallible<()> {
    db.execute("DELETE FROM records WHERE kind = ? AND key = ?", [kind, key])?;
    Ok(())
}
