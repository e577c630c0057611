//! Reads and rewrites a file that belongs to someone else, keeping its BOM, line ends, links, mode and owner.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};

const BOM: &str = "\u{feff}";

pub struct ConfigFile {
    path: PathBuf,
    bom: bool,
    crlf: bool,
    /// Without a BOM, and with LF where the file has only CRLF. Empty if there is no file.
    pub text: String,
}

impl ConfigFile {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let bytes = match fs::read(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.context("it cannot be read")?,
        };
        let saved = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
        let saved = saved.context("it is not saved as UTF-8")?;
        let text = saved.strip_prefix(BOM).unwrap_or(&saved);
        let crlf = text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count();
        let text = if crlf { text.replace("\r\n", "\n") } else { text.to_owned() };
        Ok(Self { path: path.to_owned(), bom: saved.starts_with(BOM), crlf, text })
    }

    /// A rename would replace a read-only file, against its owner's wish.
    pub fn check_writable(&self) -> anyhow::Result<()> {
        ensure!(!fs::metadata(&self.path).is_ok_and(|file| file.permissions().readonly()), "it is read-only");
        Ok(())
    }

    pub fn write(&self, text: &str) -> anyhow::Result<()> {
        let text = if self.crlf { text.replace('\n', "\r\n") } else { text.to_owned() };
        let saved = format!("{}{text}", if self.bom { BOM } else { "" });
        replace(&link_target(&self.path), saved.as_bytes()).context("it cannot be written")
    }
}

/// Unlike `canonicalize`, this follows a link whose file does not exist yet. Reading has refused a loop already.
fn link_target(path: &Path) -> PathBuf {
    fs::read_link(path).map_or_else(|_| path.to_owned(), |target| link_target(&path.with_file_name("").join(target)))
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(contents)?;
    if let Ok(old) = fs::metadata(path) {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may do this, and only under root would the file change hands.
            let _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
