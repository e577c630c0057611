//! A project: a root folder, and how other folders relate to it. State that belongs to a project is keyed by it.

use std::{fmt, path::Path};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A project's root folder.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct Project(String);

impl Project {
    /// Reads no disk: the command that names a project has made its path absolute and followed its links.
    pub fn new(root: impl Into<String>) -> Self {
        Self(root.into())
    }

    /// For a path from a request, which may lead through a link. One that this machine lacks stays as it is.
    pub fn resolved(root: String) -> Self {
        let real = Path::new(&root).is_absolute().then(|| dunce::canonicalize(&root).ok()).flatten();
        Self(real.map_or(root, |real| real.display().to_string()))
    }

    pub fn root(&self) -> &Path {
        Path::new(&self.0)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether the folder is the root, lies in it or holds it, as a monorepo holds each of its apps.
    pub fn overlaps(&self, folder: impl AsRef<Path>) -> bool {
        folder.as_ref().starts_with(self.root()) || self.root().starts_with(folder)
    }

    /// Like `overlaps`, where an unknown project or folder matches any.
    pub fn may_overlap(project: Option<&Self>, folder: Option<&str>) -> bool {
        project.zip(folder).is_none_or(|(project, folder)| project.overlaps(folder))
    }
}

impl fmt::Display for Project {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl From<Project> for String {
    fn from(project: Project) -> Self {
        project.0
    }
}
