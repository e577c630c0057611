//! Locks between processes. The system frees them when the holder dies, which is how a crash is noticed.

use std::{
    fs::{File, OpenOptions, TryLockError},
    path::Path,
};

use anyhow::Context;

use crate::secret;

pub struct Lock(File);

/// Never through a link, since a cloned repository may bring one in place of a file of ours.
pub fn open_to_append(path: &Path) -> anyhow::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;
        options.mode(0o600).custom_flags(libc::O_NOFOLLOW);
    }
    options.read(true).append(true).create(true).open(path).with_context(|| format!("Cannot write {}", path.display()))
}

impl Lock {
    pub fn wait(path: &Path) -> anyhow::Result<Self> {
        let file = open_to_append(path)?;
        file.lock().with_context(|| format!("Cannot lock {}", path.display()))?;
        Ok(Self(file))
    }

    pub fn if_free(path: &Path) -> anyhow::Result<Option<Self>> {
        Self::try_on(open_to_append(path)?, path)
    }

    /// Locks a folder without putting a file in it.
    pub fn folder_if_free(folder: &Path) -> anyhow::Result<Option<Self>> {
        if cfg!(unix) {
            return Self::try_on(
                File::open(folder).with_context(|| format!("Cannot open {}", folder.display()))?,
                folder,
            );
        }
        let name = secret::digest(&[&super::real_path(folder).to_string_lossy()]);
        Self::if_free(&std::env::temp_dir().join(format!("aiti-folder-{name}")))
    }

    fn try_on(file: File, path: &Path) -> anyhow::Result<Option<Self>> {
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause).context(format!("Cannot lock {}", path.display())),
        }
    }
}

impl Drop for Lock {
    /// Closing is not enough: a child that another thread is starting shares the file for a moment.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
