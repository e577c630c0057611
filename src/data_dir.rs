//! The bridge's folder: its lock, credentials, address and database.

use std::{
    collections::BTreeMap,
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use crate::{
    files, limits, secret,
    text::{Advice, advice},
};

/// `bridge.json`: how clients find the running bridge.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Address {
    pub url: String,
    pub agent_token: String,
    pub pid: u32,
}

#[derive(Clone, Copy)]
pub enum Credential {
    Agent,
    Owner,
}

#[derive(Clone)]
pub struct DataDir(PathBuf);

impl DataDir {
    /// The default rests on the home directory alone, since agents start `aiti mcp` with little else.
    pub fn new(chosen: Option<PathBuf>) -> anyhow::Result<Self> {
        let path = match chosen {
            Some(path) => path,
            None => {
                etcetera::home_dir().context(advice("There is no home directory", "Pass --data-dir"))?.join(".aiti")
            }
        };
        Ok(Self(std::path::absolute(path)?))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The path, where a client has to be told it.
    pub fn unless_default(&self) -> Option<&Path> {
        Some(self.path()).filter(|path| !Self::new(None).is_ok_and(|default| default.0 == *path))
    }

    /// The variables that a client needs in order to find this directory: none for the default.
    pub fn client_environment(&self) -> BTreeMap<&'static str, String> {
        self.unless_default().map(|path| ("AITI_BRIDGE_DATA_DIR", path.display().to_string())).into_iter().collect()
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("aiti.db")
    }

    pub fn unwritable(&self) -> Advice {
        advice(
            format!("Cannot write to the data directory {}", self.0.display()),
            "Fix its permissions or pass --data-dir",
        )
    }

    pub fn create(&self) -> anyhow::Result<()> {
        files::private_folder().recursive(true).create(&self.0).with_context(|| self.unwritable())
    }

    /// Held for a bridge's life; `None` while another bridge holds it.
    pub fn lock(&self) -> anyhow::Result<Option<File>> {
        self.create()?;
        let file = File::create(self.0.join("bridge.lock")).with_context(|| self.unwritable())?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause).context(self.unwritable()),
        }
    }

    fn credential_path(&self, credential: Credential) -> PathBuf {
        self.0.join(match credential {
            Credential::Agent => "agent.token",
            Credential::Owner => "owner.key",
        })
    }

    pub fn credential(&self, credential: Credential) -> Option<String> {
        let text = String::from_utf8(read(&self.credential_path(credential))?).ok()?;
        Some(text.trim().to_owned()).filter(|token| !token.is_empty())
    }

    pub fn renew(&self, credential: Credential) -> io::Result<String> {
        let token = secret::token();
        files::write_private(&self.credential_path(credential), token.as_bytes())?;
        Ok(token)
    }

    pub fn address(&self) -> Option<Address> {
        serde_json::from_slice(&read(&self.0.join("bridge.json"))?).ok()
    }

    pub fn publish(&self, address: &Address) -> io::Result<()> {
        files::write_private(&self.0.join("bridge.json"), &serde_json::to_vec(address)?)
    }

    pub fn withdraw(&self) {
        // A leftover file does no harm: clients ask the bridge for proof before they trust it.
        let _ = fs::remove_file(self.0.join("bridge.json"));
    }
}

/// A file that is too large to be aiti's counts as missing.
fn read(path: &Path) -> Option<Vec<u8>> {
    files::read_bounded(path, limits::MESSAGE_BYTES).ok()?
}
