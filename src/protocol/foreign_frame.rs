//! What the engine of one document asks of the engine in a frame of another origin. The bridge relays it, and reads
//! only whether it acts. The answers are typed in `web/launcher/engine/frames/answers.ts`.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Step, Target};

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct InFrameRequest {
    /// Set during a call of steps, whose effects the frame watches from its first request to `End`.
    pub watch: Option<FrameWatch>,
    pub task: FrameTask,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FrameWatch {
    pub id: String,
    /// The call sends no input.
    pub is_passive: bool,
    /// The steps are a check's.
    pub is_replay: bool,
    /// Set if the call has an expectation. The load of a document that began since then counts, in Unix ms.
    pub counts_since: Option<f64>,
    /// The frame has answered in this call before, so a document that lacks the watch is a new one.
    pub has_begun: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(tag = "do", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum FrameTask {
    /// `scope` has a snapshot's `ref` and `selector`.
    Outline {
        scope: Target,
    },
    Find {
        target: Target,
        only_shown: bool,
    },
    Settle {
        is_last: bool,
    },
    /// Holds an `expect` step against its target, once.
    Judge {
        step: Box<Step>,
    },
    /// The work that may yet change whether an expectation holds.
    Pending {
        is_absence: bool,
        timeout: f64,
    },
    /// Prepares the step, and sends no input before a `Resume` says so.
    Step {
        step: Box<Step>,
        timeout: f64,
        /// From 1, in a call of several.
        number: Option<u32>,
    },
    /// For a frame that has run a step: puts all that it observed into its sightings, its outline's changes too.
    Report {
        steps: u32,
        begun: u32,
        failed: bool,
        /// The steps after which something happened outside the frame.
        answered: Vec<u32>,
    },
    /// Answers what the step last wanted.
    Resume {
        refusal: Option<FrameRefusal>,
    },
    End,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FrameRefusal {
    pub message: String,
    /// Waiting may cure it.
    pub may_pass: bool,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum InFrameAnswer {
    Value(serde_json::Value),
    /// The frame cannot be entered. `cause` follows "It".
    Closed {
        cause: String,
        kind: FrameClosure,
    },
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum FrameClosure {
    Gone,
    Ungranted,
    Stuck,
    NoLauncher,
}

impl FrameTask {
    pub fn acts(&self) -> bool {
        matches!(self, Self::Step { .. } | Self::Resume { .. })
    }
}
