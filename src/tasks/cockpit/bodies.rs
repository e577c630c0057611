//! The bodies of the task routes. The cockpit's types are generated from these.

use serde::{Deserialize, Serialize};
use ts_rs::{Config, TS};

use crate::{
    protocol::{Attachment, ContextChoice},
    tasks::{
        Dispatch, Report, Status,
        report::{GateResult, Metadata},
        task::Reason,
        warning::{CodedWarning, Warning},
    },
    worktree::{Direction, Doubt, Effect, FilePreview, FileState, Preview, UndoOffer, Undone},
};

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StartTask {
    pub page_id: String,
    pub text: String,
    #[serde(default)]
    pub attachments: Vec<Attachment>,
    pub runtime: Option<String>,
    #[ts(optional)]
    pub context: Option<ContextChoice>,
}

#[derive(Serialize, TS)]
pub struct TaskStarted {
    pub id: String,
}

#[derive(Serialize, TS)]
pub struct InstalledRuntimes {
    pub runtimes: Vec<&'static str>,
}

#[derive(Serialize, TS)]
pub struct TaskList {
    pub tasks: Vec<TaskRow>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TaskRow {
    pub id: String,
    pub title: String,
    pub status: Status,
    /// Any text, since other tools write the queue too.
    pub reason: Option<String>,
    pub undone: Option<Undone>,
    pub runtime: Option<String>,
    pub created_at: Option<String>,
}

#[derive(Serialize, TS)]
pub struct TaskDetails {
    pub offer: Option<UndoOffer>,
    pub result: Option<Report>,
    pub log: String,
    pub diff: String,
}

#[derive(Serialize)]
pub struct TaskCancelled {
    pub cancelled: bool,
}

#[derive(Serialize)]
pub struct ChangedFiles {
    pub files: Vec<String>,
}

/// Follows `protocol::typescript` in the generated file.
pub fn typescript() -> String {
    let declarations = [
        StartTask::decl,
        TaskStarted::decl,
        InstalledRuntimes::decl,
        TaskList::decl,
        TaskRow::decl,
        TaskDetails::decl,
        Status::decl,
        Reason::decl,
        Dispatch::decl,
        Report::decl,
        GateResult::decl,
        Metadata::decl,
        Warning::decl,
        CodedWarning::decl,
        UndoOffer::decl,
        Direction::decl,
        Undone::decl,
        Preview::decl,
        FilePreview::decl,
        Effect::decl,
        FileState::decl,
        Doubt::decl,
    ];
    declarations.map(|declare| format!("\nexport {}\n", declare(&Config::new()))).concat()
}
