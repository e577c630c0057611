//! A step that the human or an agent took, as the page reports it for its timeline.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Step;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Actor {
    Human,
    Agent,
}

/// It is sent again, whole, after each change: more typing, the second click of a double click, a late toast.
#[derive(Debug, Clone, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct StepRow {
    pub id: String,
    /// When the input began, before the app reacted.
    pub ts: i64,
    /// From then to its last key, or to the end of its drag.
    pub duration_ms: Option<u32>,
    #[ts(inline)]
    pub by: Actor,
    pub step: Step,
    /// The target for a reader, such as `button "Delete" in "Milk"`. Empty for a step without one.
    pub element: String,
    /// Why `page_act` cannot be trusted to repeat the step.
    pub not_replayable: Option<String>,
    /// The step's value is masked. This names it as a variable, such as `PASSWORD`.
    pub secret: Option<String>,
    /// Whether the DOM changed soon after the step. `None` where the page has not watched, or not for long enough.
    pub changed_page: Option<bool>,
    pub notices: Vec<Notice>,
}

/// A few words that the human was shown after a step, also if they went again.
#[derive(Debug, Clone, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Notice {
    #[ts(inline)]
    pub kind: NoticeKind,
    pub text: String,
    /// Counts from the step's start.
    pub after_ms: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum NoticeKind {
    /// A toast, an alert or a status.
    Status,
    /// Any other short text that appeared.
    Text,
    /// The message of an `alert`, `confirm` or `prompt`.
    Dialog,
    /// The browser refused to send a form: the field, and why.
    Invalid,
    /// The control that was clicked is disabled.
    Disabled,
}
