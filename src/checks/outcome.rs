//! What a replay found.

use std::{fmt, path::PathBuf};

use serde::Serialize;

use super::Secrets;
use crate::protocol::Shot;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Every step ran, and every expectation held.
    Pass,
    /// The steps ran, and an expectation did not hold.
    Fail,
    /// A step could not run, or aiti could not tell.
    #[default]
    Unknown,
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Unknown => "unknown",
        })
    }
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub verdict: Verdict,
    pub name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub title: String,
    /// The step that stopped it, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
    /// Why it did not pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The element that is most like a target that is gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nearest: Option<String>,
    /// What the steps changed, and the requests and errors behind that. A pass has what should give pause.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<String>,
    /// Whether it sent anything but GET, apart from its sign-in.
    pub writes: bool,
    /// Two runs are of the same check if this is the same.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub digest: String,
    pub duration_ms: u64,
    /// A step entered a `value` of its own into a secret field.
    #[serde(skip)]
    pub has_written_secret: bool,
    #[serde(skip)]
    pub shot: Option<Shot>,
    /// Where `shot` was saved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub picture: Option<PathBuf>,
}

impl Outcome {
    pub fn unknown(name: &str, reason: impl Into<String>) -> Self {
        Self { name: name.into(), reason: Some(reason.into()), ..Self::default() }
    }

    /// For a cause that outranks what the steps found, which stays as evidence.
    pub(super) fn overrule(&mut self, verdict: Verdict, reason: String) {
        self.verdict = verdict;
        self.evidence.splice(..0, self.reason.replace(reason));
    }

    pub(super) fn mask(&mut self, secrets: &Secrets) {
        for text in self.reason.iter_mut().chain(&mut self.nearest).chain(&mut self.evidence) {
            *text = secrets.mask(text);
        }
    }

    /// All that a reader needs beside the verdict, in lines.
    pub fn details(&self) -> String {
        let nearest = self.nearest.as_ref().map(|nearest| format!("Nearest match: {nearest}"));
        let picture = self.picture.as_ref().map(|path| format!("Picture: {}", path.display()));
        let parts = self.reason.iter().chain(&nearest).chain(&self.evidence).chain(&picture);
        parts.map(String::as_str).collect::<Vec<_>>().join("\n")
    }
}
