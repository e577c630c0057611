//! Small keyed records that the hub keeps in memory.

use rusqlite::params;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Db, Json, columns::StoredCapability};
use crate::{
    fault::Fallible,
    project::Project,
    protocol::{Capability, SignIn, Site},
};

pub const AGENTS: &str = "agent";
const SITES: &str = "site";
const SIGN_INS: &str = "sign-in";

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct StoredSite {
    origin: String,
    grants: Vec<StoredGrant>,
    project: Option<String>,
    ai_url: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredGrant(#[serde(with = "StoredCapability")] Capability);

#[derive(Serialize, Deserialize)]
struct StoredSignIn {
    id: String,
    label: String,
    at: String,
}

pub fn all<T: DeserializeOwned>(db: &Db, kind: &str) -> Fallible<Vec<(String, T)>> {
    let mut query = db.prepare("SELECT key, record FROM records WHERE kind = ?")?;
    let rows = query.query_map([kind], |row| Ok((row.get(0)?, row.get::<_, Json<T>>(1)?.0)))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub fn put(db: &Db, kind: &str, key: &str, record: &impl Serialize) -> Fallible<()> {
    db.prepare_cached("REPLACE INTO records VALUES (?, ?, ?)")?.execute(params![kind, key, Json(record)])?;
    Ok(())
}

/// Each with its origin.
pub fn sites(db: &Db) -> Fallible<Vec<(String, Site)>> {
    let site = |StoredSite { origin, grants, project, ai_url }| Site {
        origin,
        grants: grants.into_iter().map(|grant| grant.0).collect(),
        project: project.map(Project::new),
        ai_url,
    };
    Ok(all(db, SITES)?.into_iter().map(|(origin, stored)| (origin, site(stored))).collect())
}

pub fn put_site(db: &Db, site: &Site) -> Fallible<()> {
    let Site { origin, grants, project, ai_url } = site.clone();
    let grants = grants.into_iter().map(StoredGrant).collect();
    put(db, SITES, &site.origin, &StoredSite { origin, grants, project: project.map(String::from), ai_url })
}

/// Each with the digest of its token.
pub fn sign_ins(db: &Db) -> Fallible<Vec<(String, SignIn)>> {
    let stored = all(db, SIGN_INS)?.into_iter();
    Ok(stored.map(|(digest, StoredSignIn { id, label, at })| (digest, SignIn { id, label, at })).collect())
}

pub fn put_sign_in(db: &Db, digest: &str, sign_in: &SignIn) -> Fallible<()> {
    let SignIn { id, label, at } = sign_in.clone();
    put(db, SIGN_INS, digest, &StoredSignIn { id, label, at })
}

pub fn delete_sign_in(db: &Db, digest: &str) -> Fallible<()> {
    db.execute("DELETE FROM records WHERE kind = ? AND key = ?", [SIGN_INS, digest])?;
    Ok(())
}
