//! Reads and rewrites a file that belongs to someone else, keeping its BOM, line ends, links, mode and owner.

use std::{
    fs,
    io::{self, Write},
    iter,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};

use crate::files::{read_bounded, real_path};

/// Claude Code keeps its history in its config, which grows to tens of megabytes.
const LARGEST_CONFIG: usize = 64 << 20;
const BOM: &str = "\u{feff}";

pub struct ConfigFile {
    path: PathBuf,
    bom: bool,
    line_ends: Vec<&'static str>,
    /// Without a BOM, and with LF for CRLF. Empty if there is no file.
    pub text: String,
}

impl ConfigFile {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let bytes = read_bounded(path, LARGEST_CONFIG).context("it cannot be read")?.unwrap_or_default();
        let saved = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
        let saved = saved.context("it is not saved as UTF-8")?;
        let text = saved.strip_prefix(BOM).unwrap_or(&saved);
        let line_ends = text.match_indices('\n').map(|(at, _)| if text[..at].ends_with('\r') { "\r\n" } else { "\n" });
        let (line_ends, text) = (line_ends.collect(), text.replace("\r\n", "\n"));
        Ok(Self { path: path.to_owned(), bom: saved.starts_with(BOM), line_ends, text })
    }

    /// A rename would replace a read-only file, against its owner's wish.
    pub fn check_writable(&self) -> anyhow::Result<()> {
        ensure!(!fs::metadata(&self.path).is_ok_and(|file| file.permissions().readonly()), "it is read-only");
        Ok(())
    }

    pub fn write(&self, text: &str) -> anyhow::Result<()> {
        let is_unended = !self.text.is_empty() && !self.text.ends_with('\n');
        let text = text.strip_suffix('\n').filter(|_| is_unended).unwrap_or(text);
        let saved = format!("{}{}", if self.bom { BOM } else { "" }, self.with_line_ends(text));
        replace(&real_path(&self.path), saved.as_bytes()).context("it cannot be written")
    }

    /// The lines before and after an edit keep their own ends, and new ones take the file's first.
    fn with_line_ends(&self, edited: &str) -> String {
        let same = self.text.bytes().zip(edited.bytes()).take_while(|(old, new)| old == new);
        let (before, after) = self.line_ends.split_at(same.filter(|(byte, _)| *byte == b'\n').count());
        let rest = edited.matches('\n').count() - before.len();
        let added = iter::repeat_n(self.line_ends.first().unwrap_or(&"\n"), rest.saturating_sub(after.len()));
        let ends = before.iter().chain(added).chain(&after[after.len().saturating_sub(rest)..]).chain([&""]);
        edited.split('\n').zip(ends).flat_map(|(line, end)| [line, end]).collect()
    }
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
