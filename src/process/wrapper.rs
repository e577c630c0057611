//! A script that starts a program with some arguments of its own.

use std::{
    io,
    path::{Path, PathBuf},
};

use crate::files;

/// The script runs `words`, followed by its own arguments. Returns its path, which on Windows has an extension.
#[cfg(unix)]
pub fn write_wrapper(path: &Path, words: &[&str]) -> io::Result<PathBuf> {
    use std::{fs, os::unix::fs::PermissionsExt};

    let line = shlex::try_join(words.iter().copied()).map_err(io::Error::other)?;
    files::write_private(path, format!("#!/bin/sh\nexec {line} \"$@\"\n").as_bytes())?;
    fs::set_permissions(path, fs::Permissions::from_mode(0o700))?;
    Ok(path.into())
}

#[cfg(not(unix))]
pub fn write_wrapper(path: &Path, words: &[&str]) -> io::Result<PathBuf> {
    let path = path.with_extension("cmd");
    let quoted: Vec<_> = words.iter().map(|word| format!("\"{}\"", word.replace('%', "%%"))).collect();
    files::write_private(&path, format!("@{} %*\r\n", quoted.join(" ")).as_bytes())?;
    Ok(path)
}
