//! A program's environment as a value, so that programs started by one process can each have their own.

use std::{
    collections::HashMap,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

pub struct Environment(pub HashMap<OsString, OsString>);

impl Environment {
    pub fn of_this_process() -> Self {
        Self(std::env::vars_os().collect())
    }

    /// Windows ignores the case of a variable's name.
    pub fn get(&self, name: &str) -> Option<&OsStr> {
        let is_it = |key: &OsString| key == name || (cfg!(windows) && key.eq_ignore_ascii_case(name));
        self.0.iter().find(|(key, _)| is_it(key)).map(|(_, value)| value.as_os_str())
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.to_str()
    }

    /// A relative `program` starts at `folder`.
    pub fn find_program(&self, program: &str, folder: &Path) -> Option<PathBuf> {
        which::which_in(program, self.get("PATH"), folder).ok()
    }
}
