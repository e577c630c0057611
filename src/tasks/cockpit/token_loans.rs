//! The tokens lent to tasks, across a restart. A task's controller outlives the bridge that started it, so each loan
//! is noted in the data directory, and the next bridge lends the same token for as long as that controller runs.

use std::{fs, path::PathBuf, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::{
    fault::{Fallible, Kind},
    files,
    hub::{Hub, auth::LentToken},
    limits,
    process::supervisor::start_time,
    project::Project,
    protocol::LoanRequest,
    secret,
};

const CONTROLLER_CHECK_INTERVAL: Duration = Duration::from_millis(250);

/// A loan holds no secret: the token is derived from these and the owner's key.
#[derive(Serialize, Deserialize)]
struct Loan {
    task_id: String,
    project: Project,
    page_id: Option<String>,
    controller_pid: u32,
    /// Tells the controller from a later process with the same id.
    controller_start: u64,
}

/// The note of a loan, which the bridge removes once it has seen the controller end.
pub struct LoanNote(PathBuf);

impl LoanNote {
    pub fn write(
        hub: &Hub,
        task_id: &str,
        project: &Project,
        page_id: Option<&str>,
        controller_pid: Option<u32>,
    ) -> Self {
        let path = folder(hub).join(format!("{}.json", secret::id()));
        if let Some((controller_pid, controller_start)) = controller_pid.and_then(|pid| Some((pid, start_time(pid)?))) {
            let (task_id, project, page_id) = (task_id.into(), project.clone(), page_id.map(Into::into));
            let loan = Loan { task_id, project, page_id, controller_pid, controller_start };
            let write = || {
                files::private_folder().recursive(true).create(folder(hub))?;
                files::write_private(&path, &serde_json::to_vec(&loan)?)
            };
            if let Err(cause) = write() {
                tracing::warn!("Task {} will lose the page's tools if the bridge restarts: {cause}", loan.task_id);
            }
        }
        Self(path)
    }

    pub fn remove(&self) {
        let _ = fs::remove_file(&self.0);
    }
}

/// A loan to a task that the command line runs. Dropping it ends the loan.
pub struct HeldLoan {
    pub lent: LentToken,
    /// Where the project's app runs.
    pub address: String,
    note: LoanNote,
    stopping: CancellationToken,
}

impl HeldLoan {
    /// `stopping` is cancelled when the bridge stops, which leaves the loan's note for the next one.
    pub fn new(hub: &Arc<Hub>, request: LoanRequest, stopping: CancellationToken) -> Fallible<Self> {
        let LoanRequest { project, task_id, controller_pid } = request;
        limits::check_field("taskId", &task_id)?;
        let project = Project::resolved(project.into());
        let address = hub.app_address(project.as_str()).ok_or_else(|| {
            Kind::NotFound.because("No app of this project is served. Run `aiti dev` or `aiti proxy` in its folder.")
        })?;
        let note = LoanNote::write(hub, &task_id, &project, None, Some(controller_pid));
        Ok(Self { lent: hub.lend_task_token(&task_id, &project, None), address, note, stopping })
    }
}

impl Drop for HeldLoan {
    fn drop(&mut self) {
        if !self.stopping.is_cancelled() {
            self.note.remove();
        }
    }
}

/// Lends their tokens again to the tasks that an earlier bridge started. Call it before serving any request.
pub fn lend_tokens_again(hub: &Arc<Hub>) {
    for entry in fs::read_dir(folder(hub)).into_iter().flatten().flatten() {
        let note = LoanNote(entry.path());
        let bytes = files::read_bounded(&note.0, limits::MESSAGE_BYTES).ok().flatten().unwrap_or_default();
        let Some(loan) = serde_json::from_slice::<Loan>(&bytes).ok().filter(Loan::is_running) else {
            note.remove();
            continue;
        };
        let token = hub.lend_task_token(&loan.task_id, &loan.project, loan.page_id.as_deref());
        tokio::spawn(async move {
            // The controller is no child of this bridge, so it cannot be waited for.
            while loan.is_running() {
                tokio::time::sleep(CONTROLLER_CHECK_INTERVAL).await;
            }
            drop(token);
            note.remove();
        });
    }
}

impl Loan {
    fn is_running(&self) -> bool {
        start_time(self.controller_pid) == Some(self.controller_start)
    }
}

fn folder(hub: &Hub) -> PathBuf {
    hub.data.path().join("task-loans")
}
