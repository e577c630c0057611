//! Undo, then redo, over random changes to a real repository.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use fastrand::Rng;

use super::{Choice, Direction, Recording, Repository, Scope};
use crate::{files, process::Git};

const NAMES: [&str; 6] = ["a.txt", "b.txt", "src/c.js", "src/deep/d.js", "with space.md", "名.txt"];
const LINES: [&[u8]; 7] = [b"one\n", b"two\n", b"three\n", b"four\r\n", b"\n", b"no line end", b"\0\xff\n"];

fn contents(top: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let names = files::list_under(top).into_iter().filter(|name| !name.starts_with(".git"));
    names.map(|name| (name.clone(), fs::read(top.join(name)).unwrap())).collect()
}

/// Writes, extends or deletes about half of the files.
fn change_files(top: &Path, random: &mut Rng) {
    for path in NAMES.map(|name| top.join(name)) {
        let mut bytes = match random.u8(..6) {
            0 => Vec::new(),
            1 => fs::read(&path).unwrap_or_default(),
            2 => {
                let _ = fs::remove_file(path);
                continue;
            }
            _ => continue,
        };
        (0..random.usize(..5)).for_each(|_| bytes.extend(random.choice(LINES).unwrap()));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
}

#[test]
fn redo_brings_back_every_byte_that_undo_took() {
    for seed in 0..16 {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(seed));
        let top = folder.path();
        let git = |args: &[&str]| {
            Git::at(top).args(["-c", "user.name=Test", "-c", "user.email=test@localhost"]).args(args).bytes().unwrap()
        };
        git(&["init", "--quiet"]);
        change_files(top, &mut random);
        git(&["add", "--all"]);
        git(&["commit", "--quiet", "--no-gpg-sign", "--allow-empty", "-m", "Start"]);
        change_files(top, &mut random);
        let before_task = contents(top);

        let recording = Recording::start(&Repository::around(top).unwrap(), "run", Scope::default()).unwrap();
        change_files(top, &mut random);
        // Whatever the seed, there is something to undo.
        fs::write(top.join("new.txt"), "new").unwrap();
        let record = recording.finish(|_, _| None).unwrap();
        let is_edited_later = seed % 2 == 1;
        if is_edited_later {
            change_files(top, &mut random);
        }
        let before_undo = contents(top);

        let everything = Choice { all: true, overwrite: true, ..Choice::default() };
        let apply = |direction| {
            record
                .apply(direction, &everything, &|| false)
                .unwrap_or_else(|failure| panic!("seed {seed}: {failure:?}"));
            contents(top)
        };
        let undone = apply(Direction::Undo);
        assert!(is_edited_later || undone == before_task, "seed {seed}");
        assert_eq!(apply(Direction::Redo), before_undo, "seed {seed}");
        assert_eq!(apply(Direction::Undo), undone, "seed {seed}");
    }
}
