//! Checks: steps and expectations in a file of the project, replayed in aiti's browser with no model.
//!
//! `file` reads one, `rules` keeps it mere data, `folder` finds it by its name, and `replay` gives the verdict.

mod file;
mod folder;
pub mod junit;
mod missed_error;
mod outcome;
pub mod playwright;
mod recorded;
mod replay;
mod rules;
mod saving;
mod secrets;
mod strayed;

pub use folder::{Folder, Plan};
pub use missed_error::NoErrors;
pub use outcome::{Outcome, Verdict};
pub use recorded::recording;
pub use replay::{Replayer, is_up};
pub use secrets::Secrets;
use serde::{Deserialize, Serialize};

use crate::protocol::Step;

const FORMAT: u64 = 1;

/// A check's file. Its fields, and those of `Step`, are stored: to rename one needs a new `FORMAT`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    pub format: u64,
    pub title: String,
    /// Where it starts, on whichever origin it is run against.
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub viewport: Option<String>,
    /// The name of the check that runs first, in the same tab.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sign_in: Option<String>,
    pub steps: Vec<CheckStep>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CheckStep {
    #[serde(flatten)]
    pub step: Step,
    /// Stands for `value`, which then comes from the environment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

impl Check {
    fn secret_names(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(|step| step.secret.as_deref())
    }
}
