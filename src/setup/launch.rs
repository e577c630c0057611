//! The command line that agents are given. It carries no token: `aiti mcp` reads that from the data directory.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::{
    client::{BridgeLocator, program::running},
    data_dir::DataDir,
    text::advice,
};

pub struct Launch {
    pub program: PathBuf,
    /// Agents pass little of the environment on, so whatever is not the default is spelled out.
    flags: Vec<String>,
}

/// A package manager may clear its folder at any time.
fn is_fleeting(path: &Path) -> bool {
    path.components().any(|part| part.as_os_str() == "node_modules")
}

pub fn needs_copy() -> bool {
    running().is_ok_and(|running| is_fleeting(&running))
}

fn stable_path(data: &DataDir) -> Result<PathBuf> {
    if needs_copy() {
        return Ok(data.path().join("bin").join(format!("aiti{}", env::consts::EXE_SUFFIX)));
    }
    let running = running()?;
    // A link on PATH outlives the versioned folder that it points into.
    let leads_here = |link: &PathBuf| !is_fleeting(link) && dunce::canonicalize(link).is_ok_and(|real| real == running);
    Ok(which::which("aiti").ok().filter(leads_here).unwrap_or(running))
}

/// A path to this binary that a config can keep. Where that takes a copy, it is made or refreshed.
pub fn stable_program(data: &DataDir) -> Result<PathBuf> {
    let program = stable_path(data)?;
    if needs_copy() {
        data.create()?;
        copy_binary(&running()?, &program).with_context(|| {
            advice(format!("Cannot copy aiti to {}", program.display()), "Close the agents that run it, then try again")
        })?;
    }
    Ok(program)
}

impl Launch {
    /// Writes nothing: `program` is where `stable_program` leaves the binary.
    pub fn new(locator: &BridgeLocator) -> Result<Self> {
        let mut flags = Vec::new();
        if let Some(folder) = locator.data.unless_default() {
            flags.extend(["--data-dir".into(), folder.display().to_string()]);
        }
        if locator.host != BridgeLocator::DEFAULT_HOST {
            flags.extend(["--host".into(), locator.host.clone()]);
        }
        if locator.port != BridgeLocator::DEFAULT_PORT {
            flags.extend(["--port".into(), locator.port.to_string()]);
        }
        Ok(Self { program: stable_path(&locator.data)?, flags })
    }

    pub fn args(&self, words: &[&str]) -> Vec<String> {
        words.iter().map(|word| word.to_string()).chain(self.flags.iter().cloned()).collect()
    }

    pub fn argv(&self, words: &[&str]) -> Vec<String> {
        [vec![self.program.display().to_string()], self.args(words)].concat()
    }

    pub fn shell_line(&self, words: &[&str]) -> String {
        self.argv(words).iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")
    }
}

fn quote(word: &str) -> String {
    if cfg!(windows) {
        // Git Bash, cmd and PowerShell all take forward slashes.
        let word = word.replace('\\', "/");
        if word.contains(' ') { format!("\"{word}\"") } else { word }
    } else {
        shlex::try_quote(word).map_or_else(|_| word.into(), Into::into)
    }
}

/// By rename, since an agent may be running the old copy.
fn copy_binary(from: &Path, to: &Path) -> std::io::Result<()> {
    if fs::read(to).ok() == Some(fs::read(from)?) {
        return Ok(());
    }
    let folder = to.with_file_name("");
    fs::create_dir_all(&folder)?;
    let draft = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    fs::copy(from, &draft)?;
    Ok(draft.persist(to)?)
}
