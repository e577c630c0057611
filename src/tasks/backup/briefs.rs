//! The briefs of unfinished tasks. Git deletes an untracked one along with the queue, which would leave its task with
//! no prompt. A brief is the user's file, so it is not put back: the task reads the copy.

use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
};

use super::{Backup, differ, link_or_copy};
use crate::{files, limits, secret};

/// Copies that follow their briefs.
const CURRENT: &str = "briefs";
/// The copies as they were when the queue was last erased.
const ERASED: &str = "erased-briefs";

fn name_of_copy(brief: &Path) -> PathBuf {
    secret::digest(&[&brief.to_string_lossy()]).into()
}

impl Backup {
    /// Keeps copies of these briefs and of no others.
    pub fn save_briefs(&self, briefs: impl Iterator<Item = PathBuf>) {
        let (mut present, mut missing) = (HashSet::new(), HashSet::new());
        for brief in briefs.filter(|brief| brief.starts_with(&self.repository.top)) {
            let name = name_of_copy(&brief);
            let Ok(facts) = fs::metadata(&brief) else {
                missing.insert(name);
                continue;
            };
            let copy = self.folder.join(CURRENT).join(&name);
            if facts.len() <= limits::MESSAGE_BYTES as u64 && differ(&brief, &copy) {
                let _ = link_or_copy(&brief, &copy);
            }
            present.insert(name);
        }
        for (folder, wanted) in [(self.folder.join(CURRENT), present), (self.folder.join(ERASED), missing)] {
            for name in files::list_under(&folder).into_iter().filter(|name| !wanted.contains(name)) {
                let _ = fs::remove_file(folder.join(name));
            }
        }
    }

    pub(super) fn keep_briefs_as_erased(&self) -> io::Result<()> {
        let (current, erased) = (self.folder.join(CURRENT), self.folder.join(ERASED));
        files::list_under(&current).iter().try_for_each(|name| link_or_copy(&current.join(name), &erased.join(name)))
    }

    /// The copy of a brief that went with the queue. One that the user deleted by itself has none.
    pub fn erased_brief(&self, brief: &Path) -> Option<PathBuf> {
        Some(self.folder.join(ERASED).join(name_of_copy(brief))).filter(|copy| !brief.exists() && copy.exists())
    }
}
