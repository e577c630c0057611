//! A project's checks, in `.aiti/checks/NAME.json`.

use std::path::{Path, PathBuf};

use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Check, file, rules};
use crate::{
    fault::{Fallible, Kind},
    files, limits,
    text::explain,
};

const PLACE: &str = ".aiti/checks";
/// A file with one of these, in any case, was meant for a check.
const MISTAKEN_ENDINGS: [&str; 4] = [".json", ".jsonc", ".json5", ".json.txt"];

/// From the project's root.
pub(super) fn file_name(name: &str) -> String {
    format!("{PLACE}/{name}.json")
}

pub struct Folder {
    /// The project's root.
    pub root: PathBuf,
}

/// A check with all that its replay needs from the project.
pub struct Plan {
    pub name: String,
    pub check: Check,
    pub sign_in: Option<Check>,
    pub root: PathBuf,
}

impl Folder {
    /// The nearest folder that has checks, as an app of a monorepo does, within the repository; else that repository.
    pub fn around(start: &Path) -> Self {
        let nearest = start.ancestors().find(|folder| folder.join(PLACE).is_dir() || folder.join(".git").exists());
        Self { root: nearest.unwrap_or(start).to_owned() }
    }

    pub fn path(&self) -> PathBuf {
        self.root.join(PLACE)
    }

    /// Also those that are no valid names, such as a subfolder's, so that no check is left out in silence.
    pub fn names(&self) -> Vec<String> {
        let files = files::list_under(&self.path());
        let names = files.iter().map(|file| file.to_string_lossy()).filter_map(|file| {
            let is_misnamed = MISTAKEN_ENDINGS.iter().any(|ending| file.to_lowercase().ends_with(ending));
            file.strip_suffix(".json").or(is_misnamed.then_some(&*file)).map(String::from)
        });
        names.filter(|name| !name.starts_with('.')).collect()
    }

    fn read(&self, name: &str) -> Fallible<Check> {
        rules::check_name(name).map_err(|complaint| Kind::Invalid.because(complaint))?;
        let shown = file_name(name);
        let path = self.root.join(&shown);
        if path.exists() && files::inside(&self.root, &path).is_none() {
            return Err(
                Kind::Forbidden.because(format!("{shown} is a link that leaves the project. Copy the file there."))
            );
        }
        let bytes = files::read_bounded(&path, limits::MESSAGE_BYTES)
            .map_err(|error| Kind::Invalid.because(explain(&error)))?;
        let bytes = bytes.ok_or_else(|| {
            if self.path().join(name).is_file() {
                return Kind::Invalid.because(format!(
                    "{PLACE}/{name} was not run. A check's file ends in .json, and its name is what comes before that."
                ));
            }
            Kind::NotFound
                .because(format!("There is no {shown} in {}. `aiti check list` names the checks.", self.root.display()))
        })?;
        file::parse(&bytes).map_err(|complaint| Kind::Invalid.because(format!("{shown}:{complaint}")))
    }

    pub fn plan(&self, name: &str) -> Fallible<Plan> {
        self.plan_of(name, self.read(name)?)
    }

    pub(super) fn plan_of(&self, name: &str, check: Check) -> Fallible<Plan> {
        let sign_in = check.sign_in.as_deref().map(|name| self.read(name)).transpose()?;
        if sign_in.as_ref().is_some_and(|sign_in| sign_in.sign_in.is_some()) {
            let first = check.sign_in.unwrap_or_default();
            return Err(Kind::Invalid
                .because(format!("{name} signs in with {first}, which has a `signIn` of its own. Remove that.")));
        }
        Ok(Plan { name: name.into(), check, sign_in, root: self.root.clone() })
    }
}

impl Plan {
    /// Of what the check does and expects, its sign-in included. Its title, comments and layout do not count.
    pub fn digest(&self) -> String {
        let meaning = |check: &Check| json!([check.path, check.viewport, check.steps]);
        let whole = json!([meaning(&self.check), self.sign_in.as_ref().map(meaning)]);
        Sha256::digest(whole.to_string()).iter().map(|byte| format!("{byte:02x}")).collect()
    }
}
