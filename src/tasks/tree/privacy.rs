//! The permissions that git does not record, so that a private file does not come back readable by all.

use std::{
    collections::{BTreeMap, HashSet},
    fs::{self, Permissions},
    path::Path,
};

use serde::{Deserialize, Serialize};

/// The modes of the files and folders that not everyone may read, by their paths in the repository.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Privacy(BTreeMap<String, u32>);

const READ_BY_ALL: u32 = 0o044;

/// The name, then each folder above it.
fn upward(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| Some(name.rsplit_once('/')?.0))
}

#[cfg(unix)]
fn mode(permissions: &Permissions) -> u32 {
    std::os::unix::fs::PermissionsExt::mode(permissions) & 0o777
}

#[cfg(not(unix))]
fn mode(_: &Permissions) -> u32 {
    READ_BY_ALL
}

impl Privacy {
    pub(super) fn of(top: &Path, files: &[String]) -> Self {
        let names: HashSet<_> = files.iter().flat_map(|name| upward(name)).collect();
        let read = |name: &str| Some((name.to_owned(), mode(&top.join(name).symlink_metadata().ok()?.permissions())));
        Self(names.into_iter().filter_map(read).filter(|(_, mode)| mode & READ_BY_ALL != READ_BY_ALL).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The part that concerns these files.
    pub(super) fn about(&self, files: &[String]) -> Self {
        let names = files.iter().flat_map(|name| upward(name));
        Self(names.filter_map(|name| Some((name.to_owned(), *self.0.get(name)?))).collect())
    }

    /// Leaves out the folders that stand, whose permissions are the user's to change.
    pub(super) fn without_standing_folders(mut self, top: &Path) -> Self {
        self.0.retain(|name, _| !top.join(name).is_dir());
        self
    }

    /// It only ever takes permissions away.
    pub(super) fn restore(&self, top: &Path) -> std::io::Result<()> {
        #[cfg(unix)]
        for (name, recorded) in &self.0 {
            let path = top.join(name);
            let narrowed = mode(&fs::metadata(&path)?.permissions()) & (recorded | 0o700);
            fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(narrowed))?;
        }
        Ok(())
    }
}
