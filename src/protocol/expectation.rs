//! What an `expect` step asks for, and how a call of steps ended.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::PageText;

/// The arguments that only `expect` takes. It shares `value` and `gone` with other steps.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Expectation {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contains: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub state: Option<ExpectedState>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub errors: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ExpectedState {
    Checked,
    Unchecked,
    Enabled,
    Disabled,
    Focused,
    Expanded,
    Collapsed,
    Selected,
    Pressed,
    Invalid,
    Readonly,
}

/// Marks a call as the replay of a check: no step acts on a target that matches only in part.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Replay {
    /// The document was loaded for this call, so the requests and errors of its load count.
    pub from_load: bool,
}

#[derive(Deserialize, TS)]
#[serde(untagged)]
pub enum ActResult {
    /// In a replay, `seen` has the report's lines below the failure.
    Stopped { report: String, failure: StepFailure, seen: Vec<String> },
    /// Every step of a replay ran, and every expectation held. `seen` tells of each match that was not exact.
    Replayed { seen: Vec<String> },
    /// Every step of any other call ran.
    Report(PageText),
}

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct StepFailure {
    /// Counts from 1.
    pub step: usize,
    /// The step is an expectation that was judged, and did not hold. Otherwise it could not run.
    pub unmet: bool,
    pub message: String,
    /// The element that is most like a target that has no match.
    pub nearest: Option<String>,
}
