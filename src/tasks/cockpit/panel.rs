//! Listing, showing, cancelling and undoing a project's tasks, off the bridge's async threads.

use serde::Deserialize;
use serde_json::Value;

use super::bodies::{ChangedFiles, TaskCancelled, TaskDetails, TaskList, TaskRow};
use crate::{
    fault::{Fallible, Fault, Kind},
    project::Project,
    tasks::{Queue, Task, UndoRequest},
    text::{clip, explain},
};

const MOST_LISTED: usize = 20;
const LOG_BYTES: u64 = 32 << 10;
const DIFF_CHARS: usize = 200_000;

/// An error that names no code and has no cause in the system comes from the state of the queue or the working tree.
pub fn refused(error: anyhow::Error) -> Fault {
    let is_of_system = error.chain().any(|cause| cause.is::<std::io::Error>());
    let otherwise = if is_of_system { Kind::Unavailable } else { Kind::Conflict };
    error.downcast_ref::<Fault>().map_or(otherwise, |fault| fault.kind).because(explain(&error))
}

pub async fn with_queue<T: Send + 'static>(
    project: Project,
    work: impl FnOnce(Queue) -> anyhow::Result<T> + Send + 'static,
) -> Fallible<T> {
    let done = tokio::task::spawn_blocking(move || work(Queue::new(project.root(), None)?)).await;
    done.map_err(anyhow::Error::from).flatten().map_err(refused)
}

/// The newest tasks first.
pub async fn list(project: Project) -> Fallible<TaskList> {
    with_queue(project, |queue| {
        let row = |entry: &Value| {
            let Task { id, title, status, runtime, .. } = Task::deserialize(entry)?;
            let field = |name| entry[name].as_str().map(str::to_owned);
            let (title, undone) = (clip(title.as_ref().unwrap_or(&id), 200), queue.undone(&id));
            Ok(TaskRow { id, title, status, reason: field("reason"), undone, runtime, created_at: field("created_at") })
        };
        Ok(TaskList { tasks: queue.entries()?.iter().rev().take(MOST_LISTED).map(row).collect::<anyhow::Result<_>>()? })
    })
    .await
}

pub async fn show(project: Project, id: String) -> Fallible<TaskDetails> {
    with_queue(project, move |queue| {
        let mut result = queue.details(&id)?.result;
        let diff = result.as_mut().map(|report| queue.diff(report)).unwrap_or_default();
        let offer = result.as_ref().and_then(|report| queue.undo_offer(report));
        Ok(TaskDetails { offer, result, log: queue.log_tail(&id, LOG_BYTES), diff: clip(&diff, DIFF_CHARS) })
    })
    .await
}

pub async fn cancel(project: Project, id: String) -> Fallible<TaskCancelled> {
    Ok(TaskCancelled { cancelled: with_queue(project, move |queue| queue.cancel(&id)).await? })
}

pub async fn undo(project: Project, id: String, request: UndoRequest) -> Fallible<ChangedFiles> {
    let (applied, _) = with_queue(project, move |queue| queue.undo(&id, &request, &|| false)).await?;
    Ok(ChangedFiles { files: applied.changed.into_iter().map(|file| file.path).collect() })
}
