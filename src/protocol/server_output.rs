//! A dev server's output, on its way from the command that collects it to the bridge.

use serde::{Deserialize, Serialize};

use crate::project::Project;

/// The query of a request whose body is a `ServerLine` on each line, for as long as the source runs.
#[derive(Serialize, Deserialize)]
pub struct OutputSource {
    pub root: Project,
    /// The same on each connection, so that the bridge knows the lines that it has already.
    pub id: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ServerLine {
    /// Counts from 1, so a gap shows lines that were dropped.
    pub number: u64,
    /// When it was read, in milliseconds.
    pub at: i64,
    pub level: LineLevel,
    pub text: String,
}

/// Guessed from the words, since servers write all sorts of lines to standard error. A whole trace is an error.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LineLevel {
    Error,
    Warn,
    #[default]
    Log,
}

impl LineLevel {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warn => "warn",
            Self::Log => "log",
        }
    }
}
