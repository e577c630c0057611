//! Putting versions from a record into the working tree, each file by one rename.

use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};

use super::{
    apply::Failure,
    disk::{self, FileFacts, Kind, Stamp},
    history::{Direction, History, Step},
    path::{TreePath, system_path},
    record::{Record, Version},
};
use crate::files;

#[derive(Clone, Copy)]
pub struct Replacement<'a> {
    pub path: &'a TreePath,
    pub step: Step,
    /// Of the file whose contents `step.from` holds. Any other file in its place is left alone.
    pub expected: Option<Stamp>,
}

/// The new files, complete with their modes, in a folder of the record, where no dev server sees them.
pub struct Staged<'a> {
    folder: PathBuf,
    files: Vec<Replacement<'a>>,
}

impl Staged<'_> {
    fn path(&self, index: usize) -> PathBuf {
        self.folder.join(index.to_string())
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

impl Record {
    pub(super) fn stage<'a>(&self, files: &[Replacement<'a>], stop: &dyn Fn() -> bool) -> Result<Staged<'a>, Failure> {
        let staged = Staged { folder: self.folder.join("staged"), files: files.to_vec() };
        // A killed run leaves its folder.
        let _ = fs::remove_dir_all(&staged.folder);
        fs::create_dir(&staged.folder).context("Cannot update the record")?;
        for (index, file) in files.iter().enumerate() {
            if let Some(version) = file.step.to {
                self.write(version, &staged.path(index)).with_context(|| format!("Cannot prepare {}", file.path))?;
            }
            if stop() {
                return Err(Failure::Stopped);
            }
        }
        Ok(staged)
    }

    fn write(&self, version: Version, path: &Path) -> io::Result<()> {
        let span = version.contents.ok_or(ErrorKind::NotFound)?;
        if version.kind == Kind::Link {
            return disk::make_link(&system_path(&self.pack().read(span)?), path);
        }
        io::copy(&mut self.pack().open(span)?, &mut File::create_new(path)?)?;
        disk::set_mode(path, version.mode)
    }

    /// Removals come first, since a file may take the place of a folder, or a folder that of a file.
    ///
    /// Each file that is done goes into `replaced`, with the stamp that it has from then on.
    pub(super) fn replace<'a>(
        &self,
        staged: Staged<'a>,
        history: &History,
        direction: Direction,
        replaced: &mut Vec<Replacement<'a>>,
    ) -> anyhow::Result<()> {
        let top = &self.repository.top;
        let stamp_of = |file: &Replacement| FileFacts::at(&file.path.under(top)).map(|facts| facts.stamp);
        // Replacing one of a file's hard links changes the other's time of change, so that is left out.
        let identity = |stamp: Option<Stamp>| stamp.map(|stamp| (stamp.inode, stamp.size, stamp.modified));
        let check = |file: &Replacement| {
            ensure!(identity(stamp_of(file)) == identity(file.expected), "{} was saved just now", file.path);
            Ok(())
        };
        for file in staged.files.iter().filter(|file| file.step.to.is_none()) {
            check(file)?;
            fs::remove_file(file.path.under(top)).with_context(|| format!("Cannot remove {}", file.path))?;
            replaced.push(Replacement { expected: None, ..*file });
        }
        let mut disk = disk::Disk::new(top);
        for folder in self.folders_absent_after(direction).rev().filter(|folder| disk.folder(folder.bytes()).is_some())
        {
            // It stays if anything is left in it.
            let _ = fs::remove_dir(folder.under(top));
        }
        let mut read_only_folders = Vec::new();
        for (index, file) in staged.files.iter().enumerate() {
            let Some(version) = file.step.to else { continue };
            let unwritable = || format!("Cannot write {}", file.path);
            self.make_folders(file.path, history, direction, &mut read_only_folders).with_context(unwritable)?;
            check(file)?;
            self.move_in(&staged.path(index), version, &file.path.under(top)).with_context(unwritable)?;
            replaced.push(Replacement { expected: stamp_of(file), ..*file });
        }
        Ok(read_only_folders.iter().rev().try_for_each(|(path, mode)| disk::set_mode(path, *mode))?)
    }

    pub(super) fn folders_absent_after(&self, direction: Direction) -> impl DoubleEndedIterator<Item = &TreePath> {
        self.summary.folders.iter().filter(move |(_, modes)| modes.following(direction).is_none()).map(|(path, _)| path)
    }

    /// A folder that is to be read-only stays writable until it is filled, and goes into `read_only`.
    fn make_folders(
        &self,
        file: &TreePath,
        history: &History,
        direction: Direction,
        read_only: &mut Vec<(PathBuf, u32)>,
    ) -> io::Result<()> {
        for name in file.folders() {
            let path = TreePath::new(name).under(&self.repository.top);
            if path.symlink_metadata().is_ok_and(|facts| facts.is_dir()) {
                continue;
            }
            let recorded = self.summary.folders.get(name).and_then(|modes| modes.following(direction).or(modes.after));
            let Some(mode) = history.folders.get(name).copied().or(recorded) else {
                fs::create_dir(&path)?;
                continue;
            };
            files::private_folder().create(&path)?;
            disk::set_mode(&path, mode | 0o700)?;
            if mode & 0o700 != 0o700 {
                read_only.push((path, mode));
            }
        }
        Ok(())
    }

    fn move_in(&self, staged: &Path, version: Version, target: &Path) -> io::Result<()> {
        if target.symlink_metadata().is_ok_and(|facts| facts.is_dir()) {
            remove_empty_folders(target)?;
        }
        match fs::rename(staged, target) {
            // A linked worktree or a mounted folder may lie on another file system than `.git`.
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                let beside = tempfile::tempdir_in(target.parent().unwrap_or(target))?;
                let copy = beside.path().join("file");
                self.write(version, &copy).and_then(|()| fs::rename(&copy, target))
            }
            renamed => renamed,
        }
    }
}

/// Fails if the folder holds any file.
fn remove_empty_folders(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            remove_empty_folders(&entry.path())?;
        }
    }
    fs::remove_dir(folder)
}
