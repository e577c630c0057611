//! Which task runs next: the first pending one whose dependencies completed and whose working tree is free.

use std::collections::HashSet;

use anyhow::bail;
use serde_json::json;

use super::{
    Queue, Report,
    document::Document,
    layout::TASKS,
    misspelt_keys::{self, Misspelling},
    runtimes::Runtime,
    task::{Reason, Status, Task},
    tree::Workspace,
};
use crate::{
    files::lock::Lock,
    secret,
    text::{clip, quoted},
    time,
};

/// The sole right to run a task, for as long as this process holds it.
pub struct ClaimedTask {
    pub task: Task,
    pub runtime: Runtime,
    pub run_id: String,
    _locks: Vec<Lock>,
}

pub enum Next {
    Run(Box<ClaimedTask>),
    /// The task ended without running here.
    Ended(Box<Report>),
    /// These were found running, with no controller.
    Recovered(Vec<Report>),
    /// Something is pending, behind a task that is running.
    Wait,
    Nothing,
}

impl Queue {
    pub(super) fn next(&self, only: Option<&str>) -> anyhow::Result<Next> {
        if !self.exists() {
            only.map(|id| Document::empty().task(id).map(drop)).transpose()?;
            return Ok(Next::Nothing);
        }
        self.change(|document| {
            let interrupted = self.recover(document)?;
            match only {
                Some(id) => self.next_of_one(document, id),
                None if interrupted.is_empty() => self.first_ready(document, None),
                None => Ok(Next::Recovered(interrupted)),
            }
        })
    }

    fn next_of_one(&self, document: &mut Document, id: &str) -> anyhow::Result<Next> {
        let task = document.task(id)?;
        if task.status.is_over() {
            let report = self.report(id)?.unwrap_or_else(|| Report { status: task.status, ..Report::of(task) });
            return Ok(Next::Ended(report.into()));
        }
        if task.status.is_active() {
            return Ok(Next::Wait);
        }
        if let Some(first) = dependency(document, task, |status| status == Status::Pending) {
            bail!("Task `{id}` depends on `{first}`, which has not run. Run that first, or all with `aiti task run`.");
        }
        self.first_ready(document, Some(id))
    }

    fn first_ready(&self, document: &mut Document, only: Option<&str>) -> anyhow::Result<Next> {
        let mut idle = Next::Nothing;
        let mut busy_trees = HashSet::new();
        let (mut misspelt, mut is_behind_running_task) = (Vec::new(), false);
        let wanted = |task: &&Task| task.status == Status::Pending && only.is_none_or(|id| id == task.id);
        for task in document.tasks().iter().filter(wanted) {
            idle = Next::Wait;
            if let Some(failed) = dependency(document, task, |status| status.is_over() && status != Status::Completed) {
                let report =
                    Report::failure(task, Reason::Dependency, format!("Its dependency `{failed}` did not complete."));
                return Ok(Next::Ended(self.conclude(document, &task.clone(), report)?.into()));
            }
            let worktree = Workspace::worktree_of(self, task);
            if busy_trees.contains(&worktree) || dependency(document, task, |status| !status.is_over()).is_some() {
                is_behind_running_task |= dependency(document, task, Status::is_active).is_some();
                continue;
            }
            if let Some(misspelling) = misspelt_keys::find(document, &task.id) {
                misspelt.push(self.objection_to(task, misspelling));
                continue;
            }
            if let Some(tree) = self.lock_tree(worktree.as_deref())?
                && let Some(mut locks) = self.run_lock_if_free(&task.id)?
            {
                locks.push(tree);
                return self.claim(document, &task.clone(), locks);
            }
            busy_trees.insert(worktree);
        }
        // Such tasks stay pending, and are reported once all others have had their turn.
        if !misspelt.is_empty() && busy_trees.is_empty() && !is_behind_running_task {
            bail!(misspelt.join("\n"));
        }
        Ok(idle)
    }

    fn objection_to(&self, task: &Task, Misspelling { written, meant }: Misspelling) -> String {
        format!(
            "Task `{}` was not started: aiti does not read its key {}. In {}, rename it to \"{meant}\"; \
             or, if it is another tool's, give \"{meant}\" its value too.",
            task.id,
            quoted(&clip(written, 100)),
            self.folder().join(TASKS).display()
        )
    }

    fn claim(&self, document: &mut Document, task: &Task, locks: Vec<Lock>) -> anyhow::Result<Next> {
        // A broken config.json stops the run and fails no task.
        let runtime = Runtime::of(task, self)?;
        // These are left from an earlier run if the user set the task back to pending.
        for path in [self.cancel_path(&task.id), self.report_path(&task.id)] {
            self.remove_file(&path);
        }
        let run_id = secret::id();
        let attempts = task.attempts.unwrap_or(0).saturating_add(1);
        let fields = json!({ "status": Status::Running, "reason": null, "attempts": attempts, "run_id": run_id, "started_at": time::now_iso() });
        let task = document.update(&task.id, fields)?.clone();
        self.event("task.assigned", &task.id, task.title());
        Ok(Next::Run(ClaimedTask { task, runtime, run_id, _locks: locks }.into()))
    }
}

fn dependency<'a>(document: &Document, task: &'a Task, is: impl Fn(Status) -> bool) -> Option<&'a String> {
    task.dependencies().iter().find(|id| document.task(id).is_ok_and(|other| is(other.status)))
}
