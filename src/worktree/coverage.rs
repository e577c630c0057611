//! What a recording under way can say about a path before it is changed.

use std::path::Path;

use super::{
    listing::Visibility,
    path::TreePath,
    recording::Recording,
    snapshot::{Snapshot, Source},
};

impl Recording {
    /// Whether undo could take back any change to this file or folder. `path` is absolute, with no link in it.
    pub fn covers(&self, path: &Path) -> bool {
        let (Some(name), Ok(())) = (self.name_of(path), self.wait_until_saved()) else { return false };
        let Snapshot { files, large_folders, repositories, scope, .. } = &*self.snapshot;
        let mut unwatched = large_folders.iter().chain(repositories);
        let mut inside = files.range(name.clone()..).take_while(|(file, _)| file.bytes().starts_with(name.bytes()));
        !scope.excludes(&name)
            && !unwatched.any(|folder| folder.is_within(name.bytes()) || name.is_within(folder.bytes()))
            && !inside
                .any(|(file, watched)| file.is_within(name.bytes()) && matches!(watched.source, Source::Unrecorded))
    }

    /// Whether git ignores the file, which may be yet to be made.
    pub fn ignores(&self, path: &Path) -> bool {
        let Some(name) = self.name_of(path) else { return false };
        match self.snapshot.files.get(&name) {
            Some(file) => file.visibility == Visibility::Ignored,
            None => self.repository.git().args(["check-ignore", "--quiet", "--"]).args([path]).bytes().is_ok(),
        }
    }

    fn name_of(&self, path: &Path) -> Option<TreePath> {
        let parts: Vec<_> = path.strip_prefix(self.top()).ok()?.iter().map(|part| part.as_encoded_bytes()).collect();
        (!parts.is_empty()).then(|| TreePath::new(&parts.join(&b'/')))
    }
}
