//! The files whose exact bytes are in the last commit. A snapshot names them there, and need not read them.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fs::File,
    io::{BufRead, BufReader, Seek},
};

use anyhow::Context;

use super::{
    git::{Repository, items},
    pack::{Pack, Span},
    path::TreePath,
};

/// Under these attributes a file can differ from its blob and still have the same size.
const UNFILTERED: &str = ":(attr:!filter !ident !working-tree-encoding)";

pub struct Blob {
    pub id: String,
    /// Converting line ends changes the size, so a file of this size was not converted.
    pub size: u64,
}

/// The index's blob for each file that git compares with the disk, and passes through no filter.
pub fn unfiltered_blobs(repository: &Repository) -> anyhow::Result<BTreeMap<TreePath, Blob>> {
    let index = repository.git().args(["ls-files", "-z", "-v", "--stage", "--", UNFILTERED]).bytes()?;
    let entries: Vec<_> = items(&index).filter_map(checked_entry).collect();
    let ids = one_a_line(entries.iter().map(|(_, id)| *id));
    let sizes = repository.git().args(["cat-file", "--buffer", "--batch-check=%(objectsize)"]).input(&ids)?.text()?;
    let blob = |((path, id), size): ((&[u8], &str), &str)| {
        Some((TreePath::new(path), Blob { id: id.to_owned(), size: size.parse().ok()? }))
    };
    Ok(entries.into_iter().zip(sizes.lines()).filter_map(blob).collect())
}

/// The path and blob of `H MODE BLOB 0<tab>PATH`. Any other tag marks a file that git does not compare with the disk.
fn checked_entry(line: &[u8]) -> Option<(&[u8], &str)> {
    let tab = line.iter().position(|byte| *byte == b'\t')?;
    let (mode, rest) = str::from_utf8(&line[..tab]).ok()?.strip_prefix("H ")?.split_once(' ')?;
    (mode != "160000").then_some((&line[tab + 1..], rest.strip_suffix(" 0")?))
}

fn one_a_line<'a>(ids: impl Iterator<Item = &'a str>) -> Vec<u8> {
    ids.flat_map(|id| [id, "\n"]).collect::<String>().into_bytes()
}

/// Writes the blobs into a new pack. One that git does not have is missing from the answer.
pub fn fetch<'a>(
    repository: &Repository,
    ids: BTreeSet<&'a str>,
    pack: &Pack,
) -> anyhow::Result<HashMap<&'a str, Span>> {
    let mut spans = HashMap::new();
    if ids.is_empty() {
        return Ok(spans);
    }
    let git = repository.git().args(["cat-file", "--buffer", "--batch=%(objectsize)"]);
    git.input(&one_a_line(ids.iter().copied()))?.write_to(File::create(&pack.0)?)?;
    let mut answer = BufReader::new(File::open(&pack.0)?);
    for id in ids {
        let mut heading = String::new();
        answer.read_line(&mut heading)?;
        if !heading.ends_with(" missing\n") {
            let length: u64 = heading.trim_end().parse().context("git cat-file gave an answer of an unknown form")?;
            spans.insert(id, Span { start: answer.stream_position()?, length });
            answer.seek_relative(length.cast_signed() + 1)?;
        }
    }
    Ok(spans)
}

fn pin_name(recording: &str) -> String {
    format!("refs/aiti/recording-{recording}")
}

/// Keeps the commit from `git gc` until `unpin`, even if its branch is rewritten meanwhile.
pub fn pin(repository: &Repository, recording: &str, commit: &str) -> anyhow::Result<()> {
    repository.git().args(["update-ref", &pin_name(recording), commit]).bytes().map(drop)
}

pub fn unpin(repository: &Repository, recording: &str) {
    let _ = repository.git().args(["update-ref", "-d", &pin_name(recording)]).output();
}
