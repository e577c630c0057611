//! Telling the agent, with its next prompt, of the undos and redos that it has not seen.

use std::{
    collections::BTreeSet,
    fs, io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::index;
use crate::{
    data_dir::DataDir,
    files,
    text::{clip, quoted},
    worktree::Direction,
};

const MOST_CHARS: usize = 2000;

#[derive(Serialize, Deserialize)]
struct Reversal {
    turn_id: String,
    file: String,
    direction: Direction,
}

/// A project's untold reversals. They are on disk, since the next prompt may come from another bridge.
pub struct Untold {
    path: PathBuf,
    root: PathBuf,
}

impl Untold {
    pub fn of(data: &DataDir, root: &Path) -> Self {
        Self { path: index::path_for(data, "untold", &root.to_string_lossy()), root: root.into() }
    }

    fn read(&self) -> Vec<Reversal> {
        fs::read(&self.path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    /// `changed` has absolute paths. A redo cancels an undo that the agent never heard of.
    pub fn add(&self, turn_id: &str, direction: Direction, changed: impl Iterator<Item = PathBuf>) -> io::Result<()> {
        let name = |path: PathBuf| path.strip_prefix(&self.root).unwrap_or(&path).to_string_lossy().into_owned();
        let (mut all, mut names) = (self.read(), changed.map(name).collect::<BTreeSet<_>>());
        all.retain(|old| !(old.turn_id == turn_id && old.direction != direction && names.remove(&old.file)));
        all.extend(names.into_iter().map(|file| Reversal { turn_id: turn_id.into(), file, direction }));
        files::write_private(&self.path, &serde_json::to_vec(&all)?)
    }

    pub fn in_words(&self) -> Option<String> {
        let all = self.read();
        let sentence = |direction, verb| {
            let names: BTreeSet<_> =
                all.iter().filter(|one| one.direction == direction).map(|one| quoted(&one.file)).collect();
            let names = clip(&Vec::from_iter(names).join(", "), MOST_CHARS);
            (!names.is_empty()).then(|| format!("The human {verb} your earlier changes to {names}. "))
        };
        let said: String =
            sentence(Direction::Undo, "undid").into_iter().chain(sentence(Direction::Redo, "brought back")).collect();
        (!said.is_empty()).then(|| format!("[aiti] {said}Read a file again before you edit it."))
    }

    pub fn clear(&self) {
        let _ = fs::remove_file(&self.path);
    }
}
