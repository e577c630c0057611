//! Follows a log file from its present end, as `tail -F` does.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use anyhow::{Context, ensure};
use same_file::Handle;

use super::collector::Intake;
use crate::text::advice;

/// A line is stamped when it is read, so this is short. A container's writes may raise no event on a mounted folder.
const POLL: Duration = Duration::from_millis(20);
/// So many of the last bytes are read again, to notice a file that was emptied and has since grown as long.
const COMPARED_BYTES: usize = 64;

pub struct LogFile {
    path: PathBuf,
    /// `None` until the file exists.
    open: Option<OpenLog>,
}

struct OpenLog {
    handle: Handle,
    position: u64,
    last_bytes: Vec<u8>,
}

impl LogFile {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let unreadable = || advice(format!("Cannot read {}", path.display()), "Give a log file that you may read");
        let open = match fs::metadata(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            metadata => {
                ensure!(
                    metadata.with_context(unreadable)?.is_file(),
                    "{} is not a regular file. Give --log the file to which the server writes",
                    path.display()
                );
                let mut log = OpenLog::new(path).with_context(unreadable)?;
                log.position = log.handle.as_file().metadata()?.len();
                Some(log)
            }
        };
        Ok(Self { path: path.into(), open })
    }

    pub fn exists(&self) -> bool {
        self.open.is_some()
    }

    pub fn follow(mut self, intake: Intake) {
        thread::spawn(move || {
            loop {
                // The name is looked up first, so that the old file is read to its end before a new one takes over.
                let named = self.path.is_file().then(|| OpenLog::new(&self.path).ok()).flatten();
                if let Some(log) = &mut self.open {
                    let _ = log.read_new(&intake);
                }
                match named.filter(|named| self.open.as_ref().is_none_or(|log| log.handle != named.handle)) {
                    Some(successor) => {
                        intake.add(b"\n");
                        self.open = Some(successor);
                    }
                    None => thread::sleep(POLL),
                }
            }
        });
    }
}

impl OpenLog {
    fn new(path: &Path) -> io::Result<Self> {
        Ok(Self { handle: Handle::from_file(File::open(path)?)?, position: 0, last_bytes: Vec::new() })
    }

    fn was_truncated(&mut self) -> io::Result<bool> {
        let (mut file, mut found) = (self.handle.as_file(), Vec::new());
        file.seek(SeekFrom::Start(self.position - self.last_bytes.len() as u64))?;
        file.take(self.last_bytes.len() as u64).read_to_end(&mut found)?;
        Ok(found != self.last_bytes || file.metadata()?.len() < self.position)
    }

    fn read_new(&mut self, intake: &Intake) -> io::Result<()> {
        if self.was_truncated()? {
            intake.add(b"\n");
            self.handle.as_file().rewind()?;
            (self.position, self.last_bytes) = (0, Vec::new());
        }
        let mut chunk = [0; 32 << 10];
        loop {
            let length = self.handle.as_file().read(&mut chunk)?;
            if length == 0 {
                return Ok(());
            }
            // A writer that keeps its position leaves zeros ahead of it in a file that was emptied.
            intake.add(&chunk[chunk[..length].iter().take_while(|byte| **byte == 0).count()..length]);
            self.position += length as u64;
            self.last_bytes = chunk[length.saturating_sub(COMPARED_BYTES)..length].to_vec();
        }
    }
}
