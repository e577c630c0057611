//! The contents of many files, one after another in one file, so that storing them costs one flush.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom},
    path::PathBuf,
};

use serde::{Deserialize, Serialize};

/// Where one file's contents lie in a pack.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start: u64,
    pub length: u64,
}

/// It only grows, so a span stays valid.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pack(pub PathBuf);

impl Pack {
    pub fn length(&self) -> u64 {
        self.0.metadata().map_or(0, |facts| facts.len())
    }

    pub fn open(&self, span: Span) -> io::Result<io::Take<File>> {
        let mut file = File::open(&self.0)?;
        if file.metadata()?.len() < span.start + span.length {
            return Err(io::Error::new(ErrorKind::UnexpectedEof, format!("{} is cut short", self.0.display())));
        }
        file.seek(SeekFrom::Start(span.start))?;
        Ok(file.take(span.length))
    }

    pub fn read(&self, span: Span) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(span)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Whether `other` gives exactly the bytes of the span.
    pub fn holds(&self, span: Span, other: impl Read) -> io::Result<bool> {
        let (mut own, mut other) = (BufReader::new(self.open(span)?), BufReader::new(other));
        loop {
            let (ours, theirs) = (own.fill_buf()?, other.fill_buf()?);
            let common = ours.len().min(theirs.len());
            if common == 0 || ours[..common] != theirs[..common] {
                return Ok(ours.is_empty() && theirs.is_empty());
            }
            own.consume(common);
            other.consume(common);
        }
    }

    pub fn writer(&self) -> io::Result<PackWriter> {
        let file = File::options().append(true).create(true).open(&self.0)?;
        let end = file.metadata()?.len();
        Ok(PackWriter { file, kept: end, end })
    }
}

/// Dropping it takes back what was added since `keep`, so a write that fills the disk leaves it no fuller.
pub struct PackWriter {
    file: File,
    kept: u64,
    end: u64,
}

impl PackWriter {
    pub fn add(&mut self, mut contents: impl Read) -> io::Result<Span> {
        let span = Span { start: self.end, length: io::copy(&mut contents, &mut self.file)? };
        self.end += span.length;
        Ok(span)
    }

    pub fn keep(self) -> io::Result<()> {
        self.keep_if(|| Ok(()))
    }

    /// `refer` writes whatever names the new spans, once they are on disk.
    pub fn keep_if(mut self, refer: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        if self.end > self.kept {
            self.file.sync_data()?;
        }
        refer()?;
        self.kept = self.end;
        Ok(())
    }
}

impl Drop for PackWriter {
    fn drop(&mut self) {
        let _ = self.file.set_len(self.kept);
    }
}
