//! Calling git.

use std::{
    ffi::OsStr,
    fs::File,
    io::{Seek, Write},
    path::Path,
    process::{Command, Output},
};

use anyhow::{Context, ensure};

use crate::text::advice;

/// Set when aiti is called from a git hook; they would point git at another tree.
pub const GIT_LOCATION_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"];

pub struct Git(Command);

impl Git {
    pub fn at(folder: &Path) -> Self {
        let mut command = Command::new("git");
        for name in GIT_LOCATION_VARIABLES {
            command.env_remove(name);
        }
        for setting in [
            "core.hooksPath=/dev/null",
            "core.fsmonitor=false",
            "core.splitIndex=false",
            "core.safecrlf=false",
            "core.quotePath=false",
        ] {
            command.args(["-c", setting]);
        }
        // Ctrl-C is for the controller, which still has to record what the task did.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.current_dir(folder);
        Self(command)
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.0.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    pub fn input(mut self, bytes: &[u8]) -> anyhow::Result<Self> {
        let mut file = tempfile::tempfile()?;
        file.write_all(bytes)?;
        file.rewind()?;
        self.0.stdin(file);
        Ok(self)
    }

    /// For an answer that may not fit in memory.
    pub fn write_to(mut self, file: File) -> anyhow::Result<()> {
        self.0.stdout(file);
        self.bytes().map(drop)
    }

    pub fn output(mut self) -> anyhow::Result<Output> {
        self.0.output().context(advice("Cannot run git", "Check that it is installed"))
    }

    pub fn bytes(self) -> anyhow::Result<Vec<u8>> {
        let output = self.output()?;
        ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(output.stdout)
    }

    pub fn text(self) -> anyhow::Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end().to_owned())
    }
}
