//! File operations that must not be half done or reach too far.

pub mod lock;

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Read, Write},
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, anyhow, ensure};
use serde::de::DeserializeOwned;

use crate::text::mended_json;

/// As many as Linux follows in one path.
const MOST_LINKS: u32 = 40;

/// `None` if there is no such file. A device or a pipe is refused, since it may never end. `limit` is whole MiB.
pub fn read_bounded(path: &Path, limit: usize) -> anyhow::Result<Option<Vec<u8>>> {
    let unreadable = || format!("Cannot read {}", path.display());
    let facts = match fs::metadata(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        facts => facts.with_context(unreadable)?,
    };
    ensure!(facts.is_file(), "{} is not a plain file.", path.display());
    ensure!(
        facts.len() <= limit as u64,
        "{} is over the limit of {} MiB. Make it smaller.",
        path.display(),
        limit >> 20
    );
    let mut bytes = Vec::with_capacity(facts.len() as usize);
    File::open(path).and_then(|file| file.take(limit as u64).read_to_end(&mut bytes)).with_context(unreadable)?;
    Ok(Some(bytes))
}

/// Reads JSON as editors save it. An error names the field, the line and the column.
pub fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> anyhow::Result<T> {
    ensure!(!bytes.starts_with(b"\xff\xfe") && !bytes.starts_with(b"\xfe\xff"), "It is UTF-16. Save it as UTF-8");
    let json = mended_json(bytes);
    let mut reader = serde_json::Deserializer::from_slice(&json);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| anyhow!("{error}"))?;
    reader.end()?;
    Ok(value)
}

/// Replaces the file in one step, durably. Only its owner can read it.
pub fn write_private(path: &Path, contents: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    file.write_all(contents)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// Makes folders that only their owner can enter.
pub fn private_folder() -> fs::DirBuilder {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
}

/// All but the folders at any depth of `folder`, named from it and sorted. A link is listed and not followed.
pub fn list_under(folder: &Path) -> Vec<PathBuf> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = PathBuf::from(entry.file_name());
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            names.extend(list_under(&entry.path()).iter().map(|inner| name.join(inner)));
        } else {
            names.push(name);
        }
    }
    names.sort();
    names
}

/// The real path of an existing file, if it lies under `root` once links are followed.
pub fn inside(root: &Path, path: &Path) -> Option<PathBuf> {
    let root = dunce::canonicalize(root).ok()?;
    dunce::canonicalize(root.join(path)).ok().filter(|real| real.starts_with(&root))
}

/// Follows links and `..` as the system does, also to a place where nothing is yet. `None` if the links form a loop.
pub fn follow_links(path: &Path) -> Option<PathBuf> {
    fn follow(mut real: PathBuf, path: &Path, links_left: &mut u32) -> Option<PathBuf> {
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                part => real.push(part),
            }
            if let Ok(target) = fs::read_link(&real) {
                *links_left = links_left.checked_sub(1)?;
                real.pop();
                real = follow(real, &target, links_left)?;
            }
            // The disk's own spelling, where it ignores case.
            real = dunce::canonicalize(&real).unwrap_or(real);
        }
        Some(real)
    }
    follow(PathBuf::new(), &std::path::absolute(path).ok()?, &mut { MOST_LINKS })
}

/// Like `follow_links`, where a path that leads nowhere stands for itself.
pub fn real_path(path: &Path) -> PathBuf {
    follow_links(path).unwrap_or_else(|| path.to_owned())
}

/// The repository that holds the folder, else the folder itself.
pub fn project_root(folder: &Path) -> PathBuf {
    folder.ancestors().find(|parent| parent.join(".git").exists()).unwrap_or(folder).to_owned()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn links_are_followed_also_to_what_does_not_exist() {
        let folder = tempfile::tempdir().unwrap();
        let top = dunce::canonicalize(&folder).unwrap();
        fs::create_dir_all(top.join("a/b")).unwrap();
        for (link, target) in [("deep", "a/b"), ("a/dangling", "../new"), ("chain", "a/dangling"), ("loop", "loop")] {
            std::os::unix::fs::symlink(target, top.join(link)).unwrap();
        }
        for (path, expected) in [
            ("./a/missing/../b", Some("a/b")),
            ("deep/new/file", Some("a/b/new/file")),
            ("deep/..", Some("a")),
            ("chain/file", Some("new/file")),
            ("loop/file", None),
        ] {
            assert_eq!(follow_links(&top.join(path)), expected.map(|real| top.join(real)), "{path}");
        }
    }
}
