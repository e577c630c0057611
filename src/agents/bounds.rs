//! Where a confined agent may work: in its workspace, but not in git's folder or the queue's, since both hold commands
//! that run unconfined.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::files::real_path;

pub const PROTECTED_NAMES: [&str; 2] = [".git", ".mosaic"];
/// Those names in capitals, as any file system may take them: Windows also drops trailing dots and spaces, opens a
/// stream after a colon, and has a short name for each. pi's extension reads it as JavaScript.
pub const PROTECTED_NAME_PATTERN: &str = r"^(\.GIT|\.MOSAIC|GIT~[0-9]+|MOSAIC~[0-9]+)[. ]*(:.*)?$";

pub struct Bounds {
    /// The workspace and the protected folders have their links resolved.
    pub workspace: PathBuf,
    /// The queue's folder and git's, where they lie in the workspace, whatever their names.
    pub protected_folders: Vec<PathBuf>,
    protected_name: Regex,
}

impl Bounds {
    pub fn new(workspace: &Path, protected_folders: &[&Path]) -> Self {
        let workspace = real_path(workspace);
        let folders = protected_folders.iter().copied().map(real_path);
        let protected_folders =
            folders.filter(|folder| folder.starts_with(&workspace) && *folder != workspace).collect();
        let protected_name = Regex::new(PROTECTED_NAME_PATTERN).expect("the pattern is valid");
        Self { workspace, protected_folders, protected_name }
    }

    /// A relative path starts at the workspace.
    pub fn allows(&self, path: &Path) -> bool {
        // Agents give these beginnings a meaning of their own. Some resolve `..` before links, and some after.
        let is_ambiguous = ["~", "file:"].iter().any(|start| path.to_string_lossy().starts_with(start))
            || path.iter().any(|part| part == "..");
        let real = real_path(&self.workspace.join(path));
        // A write through a link that leads nowhere yet would create its target.
        let is_dangling = self.workspace.join(path).ancestors().any(|part| part.is_symlink() && !part.exists());
        let is_protected = |within: &Path| {
            within.iter().any(|name| self.protected_name.is_match(&name.to_string_lossy().to_uppercase()))
                || self.protected_folders.iter().any(|folder| real.starts_with(folder))
        };
        !is_ambiguous && !is_dangling && real.strip_prefix(&self.workspace).is_ok_and(|within| !is_protected(within))
    }

    /// To move or delete a folder is to change all that it holds.
    pub fn allows_change(&self, path: &Path) -> bool {
        let real = real_path(&self.workspace.join(path));
        self.allows(path)
            && !self.protected_folders.iter().chain([&self.workspace]).any(|folder| folder.starts_with(&real))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    #[cfg(unix)]
    fn an_agent_stays_in_its_workspace_and_out_of_protected_folders() {
        let top = tempfile::tempdir().unwrap();
        let workspace = top.path().join("app");
        let queue = workspace.join("ops/queue");
        fs::create_dir_all(&queue).unwrap();
        for (link, target) in [("out", top.path()), ("to-queue", &queue), ("dangling", Path::new("nowhere"))] {
            std::os::unix::fs::symlink(target, workspace.join(link)).unwrap();
        }
        let bounds = Bounds::new(&workspace, &[&queue]);
        let check = |path: &Path, may_read, may_change| {
            assert_eq!((bounds.allows(path), bounds.allows_change(path)), (may_read, may_change), "{path:?}");
        };
        for path in ["src/new.js", ".gitignore", ".github/ci.yml", "ops/queue-notes", "out/app/inside-again"] {
            check(path.as_ref(), true, true);
            check(&workspace.join(path), true, true);
        }
        for holds_the_queue in [".", "ops"] {
            check(holds_the_queue.as_ref(), true, false);
        }
        let outside = ["../x", "src/../x", "~/x", "file:x", "out/x", "dangling"];
        let protected =
            [".git/config", "sub/.GIT", ".git. /x", "GIT~1/x", ".git:stream", ".mosaic/x", "ops/queue/x", "to-queue/x"];
        outside.iter().chain(&protected).for_each(|path| check(path.as_ref(), false, false));
        check(&top.path().join("app-other/x"), false, false);
    }
}
