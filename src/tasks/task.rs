//! One entry of `tasks.json`, as far as the controller reads it.

use std::{
    path::{Component, Path},
    time::Duration,
};

use anyhow::ensure;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use ts_rs::TS;

use crate::{
    fault::Kind,
    text::{clip, quoted},
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const LONGEST_TIMEOUT_SECONDS: f64 = 7.0 * 24.0 * 3600.0;
const LONGEST_ID: usize = 120;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "TaskStatus")]
pub enum Status {
    #[default]
    Pending,
    Running,
    Gated,
    Completed,
    Failed,
    Escalated,
}

impl Status {
    pub fn is_active(self) -> bool {
        matches!(self, Self::Running | Self::Gated)
    }

    pub fn is_over(self) -> bool {
        self != Self::Pending && !self.is_active()
    }
}

/// Why a task failed, where the cause was not its own work. MACP has no status for these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "FailureReason")]
pub enum Reason {
    Cancelled,
    Timeout,
    Interrupted,
    Dependency,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Dispatch {
    Yolo,
    Acp,
    Exec,
    Pi,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "expected a shell command, or an object with a `command`")]
pub enum Gate {
    Plain(String),
    Described { command: String },
}

impl Gate {
    pub fn command(&self) -> &str {
        let (Self::Plain(command) | Self::Described { command }) = self;
        command
    }
}

/// Every optional field may also be null.
#[derive(Debug, Clone, Deserialize)]
#[serde(expecting = "a task")]
pub struct Task {
    pub id: String,
    pub title: Option<String>,
    #[serde(default)]
    pub status: Status,
    pub description: Option<String>,
    pub dispatch: Option<Dispatch>,
    pub runtime: Option<String>,
    pub command: Option<String>,
    pub model: Option<String>,
    pub system_prompt: Option<String>,
    pub worktree: Option<String>,
    pub branch: Option<String>,
    pub brief_path: Option<String>,
    pub result_path: Option<String>,
    depends_on: Option<Vec<String>>,
    #[serde(default, deserialize_with = "count")]
    max_attempts: Option<u32>,
    #[serde(default, deserialize_with = "count")]
    pub attempts: Option<u32>,
    timeout_seconds: Option<f64>,
    quality_gates: Option<Vec<Gate>>,
    /// Names one claim of the task: its processes, its scratch files and its result.
    pub run_id: Option<String>,
}

/// Some tools write 2 as `2.0`.
fn count<'a, D: Deserializer<'a>>(field: D) -> Result<Option<u32>, D::Error> {
    match Option::<f64>::deserialize(field)? {
        Some(number) if f64::from(number as u32) != number => Err(Error::custom("expected a whole number from 0")),
        number => Ok(number.map(|number| number as u32)),
    }
}

/// Other tools write an empty string for a field that is not set.
pub fn given(field: &Option<String>) -> Option<&str> {
    field.as_deref().filter(|text| !text.trim().is_empty())
}

impl Task {
    pub fn dependencies(&self) -> &[String] {
        self.depends_on.as_deref().unwrap_or_default()
    }

    pub fn gates(&self) -> &[Gate] {
        self.quality_gates.as_deref().unwrap_or_default()
    }

    pub fn max_attempts(&self) -> u32 {
        self.max_attempts.unwrap_or(1).max(1)
    }

    pub fn timeout(&self) -> Duration {
        self.timeout_seconds.map_or(DEFAULT_TIMEOUT, Duration::from_secs_f64)
    }

    pub fn title(&self) -> &str {
        given(&self.title).unwrap_or(&self.id)
    }

    pub fn check(&self) -> anyhow::Result<()> {
        check_id(&self.id)?;
        ensure!(
            self.timeout_seconds.is_none_or(|seconds| seconds > 0.0 && seconds <= LONGEST_TIMEOUT_SECONDS),
            "The timeout of task `{}` must be above 0 and at most {LONGEST_TIMEOUT_SECONDS} seconds",
            self.id
        );
        ensure!(
            self.run_id
                .as_ref()
                .is_none_or(|run| run.chars().all(|letter| letter.is_ascii_alphanumeric()) && !run.is_empty()),
            "The run_id of task `{}` is not one that the controller wrote. Remove it",
            self.id
        );
        ensure!(
            given(&self.result_path).is_none_or(is_result_path),
            "The result_path of task `{0}` must name a .json file in a folder under the queue's, like results/{0}.json",
            self.id
        );
        Ok(())
    }
}

/// In a subfolder, so that it cannot replace the queue or its configuration.
fn is_result_path(path: &str) -> bool {
    let parts: Vec<_> = Path::new(path).components().filter(|part| *part != Component::CurDir).collect();
    path.ends_with(".json") && parts.len() > 1 && parts.iter().all(|part| matches!(part, Component::Normal(_)))
}

/// An id becomes a file name, on any system.
pub fn check_id(id: &str) -> anyhow::Result<()> {
    let reserved = |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter);
    ensure!(
        !id.is_empty() && id.len() <= LONGEST_ID && !id.starts_with(['.', '-']) && !id.contains(reserved),
        Kind::Invalid.because(format!(
            "The task id {} must be a plain name, not a path. Use up to {LONGEST_ID} letters, digits, `-` and `_`",
            quoted(&clip(id, 150))
        ))
    );
    Ok(())
}
