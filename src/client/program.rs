//! Where aiti's binary is. An upgrade may replace or remove it while this process runs.

use std::{
    env, fs,
    path::PathBuf,
    sync::LazyLock,
    time::{SystemTime, UNIX_EPOCH},
};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use crate::VERSION;

/// On Linux this leads to the running binary, even if its file is gone.
const RUNNING: &str = "/proc/self/exe";

struct AtStart {
    /// The path by which aiti was run. A package manager keeps this link, and removes the versioned folder of `file`.
    link: Option<PathBuf>,
    file: Option<PathBuf>,
    written: SystemTime,
}

static AT_START: LazyLock<AtStart> = LazyLock::new(|| {
    let file = env::current_exe().and_then(dunce::canonicalize).ok();
    let run_as = env::args_os().next().and_then(|name| which::which(name).ok());
    // Under another name than its own, the binary may be another command.
    let link =
        run_as.filter(|link| link.file_stem() == Some("aiti".as_ref()) && dunce::canonicalize(link).ok() == file);
    let written = fs::metadata(file.clone().unwrap_or(RUNNING.into())).and_then(|facts| facts.modified());
    AtStart { link, file, written: written.unwrap_or(UNIX_EPOCH) }
});

/// A command that runs for long calls this first: once the binary is replaced, the system cannot tell where it was.
pub fn remember() {
    LazyLock::force(&AT_START);
}

/// The file that this process was started from, with its links followed.
pub fn running() -> anyhow::Result<PathBuf> {
    AT_START.file.clone().context("Cannot find aiti's own binary")
}

/// The binary that is installed where this one was, if there is one.
pub fn installed() -> Option<PathBuf> {
    AT_START.link.iter().chain(&AT_START.file).find(|path| path.is_file()).cloned()
}

/// The installed binary comes first, since a newer aiti may have written the database already.
pub(super) fn for_new_bridge() -> PathBuf {
    installed().unwrap_or(if cfg!(target_os = "linux") { RUNNING } else { "aiti" }.into())
}

/// Orders binaries: by version, then by when the file was written.
#[derive(Clone, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Build(Vec<u64>, u64);

impl Build {
    pub fn current() -> Self {
        let numbers = VERSION.split(['.', '-']).map_while(|part| part.parse().ok()).collect();
        Build(numbers, AT_START.written.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs())
    }
}
