//! What a user asks of the queue, from the command line or the cockpit.

use std::{
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, bail, ensure};
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    Dispatch, Queue, Report, Status, Task,
    document::Document,
    runtimes::{self, DEFAULT_AGENT},
    task::{Reason, check_id},
    tree::usual_branch,
};
use crate::{files::lock::open_to_append, limits, secret, time};

const CANCEL_TIMEOUT: Duration = Duration::from_secs(60);

/// The fields mean what the options of `aiti task add` do.
#[derive(Default)]
pub struct NewTask {
    pub prompt: Option<String>,
    pub brief: Option<PathBuf>,
    pub id: Option<String>,
    pub title: Option<String>,
    pub runtime: Option<String>,
    pub dispatch: Option<Dispatch>,
    pub command: Option<String>,
    pub model: Option<String>,
    pub system_prompt: Option<String>,
    pub timeout: Option<u32>,
    pub max_attempts: Option<u32>,
    pub gates: Vec<String>,
    pub depends_on: Vec<String>,
    pub worktree: bool,
    pub branch: Option<String>,
}

/// A task as stored, and its result once it has one.
#[derive(Serialize)]
pub struct Details {
    pub task: Value,
    pub result: Option<Report>,
}

impl NewTask {
    /// Why the task would fail here. It is no reason to refuse it, since another controller may know its runtime.
    pub fn objection(&self) -> Option<String> {
        runtimes::objection(self.runtime.as_deref().filter(|_| matches!(self.dispatch, None | Some(Dispatch::Yolo)))?)
    }

    fn entry(self, id: &str) -> anyhow::Result<Value> {
        let by_shell = self.runtime.as_deref().map_or(self.command.is_some(), |runtime| runtime == "exec");
        let dispatch = self.dispatch.unwrap_or(if by_shell { Dispatch::Exec } else { Dispatch::Yolo });
        let runtime = match dispatch {
            Dispatch::Exec => "exec",
            Dispatch::Pi => "pi",
            Dispatch::Acp if by_shell => "acp",
            _ => self.runtime.as_deref().unwrap_or(if by_shell { "exec" } else { DEFAULT_AGENT }),
        };
        let prompt = self.prompt.filter(|prompt| !prompt.trim().is_empty());
        if runtime == "exec" {
            ensure!(
                self.command.as_ref().is_some_and(|command| !command.trim().is_empty()),
                "An exec task needs --command."
            );
        } else {
            ensure!(
                prompt.is_some() || self.brief.is_some(),
                "Say what the agent should do: give a prompt or --brief FILE."
            );
            ensure!(
                self.command.is_none() || dispatch == Dispatch::Acp,
                "{runtime} takes no --command. Use --dispatch exec or acp."
            );
        }
        for text in [&prompt, &self.system_prompt].into_iter().flatten() {
            limits::check_message(text)?;
        }
        let find = |path: PathBuf| {
            ensure!(!path.is_dir(), "The brief {} is a folder. Name a file.", path.display());
            dunce::canonicalize(&path).with_context(|| format!("Cannot read the brief {}", path.display()))
        };
        let first_line =
            |text: &String| text.trim().split(['\r', '\n']).next().unwrap_or_default().chars().take(80).collect();
        let title = self.title.or_else(|| prompt.as_ref().or(self.command.as_ref()).map(first_line));
        let mut entry = json!({
            "id": id,
            "title": title.as_deref().unwrap_or(id),
            "status": Status::Pending,
            "dispatch": dispatch,
            "runtime": runtime,
            "description": prompt,
            "brief_path": self.brief.map(find).transpose()?.map(|path| path.to_string_lossy().into_owned()),
            "command": self.command,
            "model": self.model,
            "system_prompt": self.system_prompt,
            "branch": self.branch.or_else(|| self.worktree.then(|| usual_branch(id))),
            "depends_on": self.depends_on,
            "quality_gates": self.gates,
            "timeout_seconds": self.timeout,
            "max_attempts": self.max_attempts.unwrap_or(1),
            "attempts": 0,
            "created_at": time::now_iso(),
        });
        if let Some(fields) = entry.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        Ok(entry)
    }
}

impl Queue {
    /// Returns the id, once the task is on disk.
    pub fn add(&self, task: NewTask) -> anyhow::Result<String> {
        let id = task.id.clone().unwrap_or_else(|| format!("t-{}", secret::random(8)));
        check_id(&id)?;
        let entry = task.entry(&id)?;
        self.check_room()?;
        self.change(|document| {
            document.push(entry)?;
            // A task that was deleted from the queue may have left these under the same id.
            for path in [self.report_path(&id), self.log_path(&id)] {
                self.remove_file(&path);
            }
            self.save_briefs(document);
            Ok(())
        })?;
        Ok(id)
    }

    /// Looks at the queue once each task whose controller died is marked as interrupted.
    fn after_recovery<T>(&self, look: impl FnOnce(&mut Document) -> anyhow::Result<T>) -> anyhow::Result<T> {
        if !self.exists() {
            return look(&mut Document::empty());
        }
        self.change(|document| self.recover(document).and_then(|_| look(document)))
    }

    pub fn entries(&self) -> anyhow::Result<Vec<Value>> {
        self.after_recovery(|document| document.tasks().iter().map(|task| document.entry(&task.id).cloned()).collect())
    }

    pub fn task(&self, id: &str) -> anyhow::Result<Task> {
        self.after_recovery(|document| document.task(id).cloned())
    }

    pub fn details(&self, id: &str) -> anyhow::Result<Details> {
        self.after_recovery(|document| {
            let result = if document.task(id)?.status.is_over() { self.report(id)? } else { None };
            Ok(Details { task: document.entry(id)?.clone(), result })
        })
    }

    /// Returns once the task and all its processes have ended; false if it had ended by itself.
    pub fn cancel(&self, id: &str) -> anyhow::Result<bool> {
        check_id(id)?;
        let ask = || open_to_append(&self.cancel_path(id)).map(drop);
        let was_open = self.after_recovery(|document| {
            let task = document.task(id)?.clone();
            if task.status == Status::Pending {
                self.conclude(
                    document,
                    &task,
                    Report::failure(&task, Reason::Cancelled, "Cancelled before it started."),
                )?;
            } else if task.status.is_active() {
                ask()?;
            }
            Ok(!task.status.is_over())
        });
        // A broken tasks.json must not make a running task unstoppable.
        if was_open.is_err() && self.run_lock_path(id).exists() {
            ask()?;
        }
        if !was_open? {
            return Ok(false);
        }
        let asked = Instant::now();
        while !self.task(id)?.status.is_over() {
            if asked.elapsed() > CANCEL_TIMEOUT {
                bail!("The controller of task `{id}` does not respond. If it is suspended, resume or end it.");
            }
            thread::sleep(Duration::from_millis(25));
        }
        Ok(self.report(id)?.is_some_and(|report| report.reason == Some(Reason::Cancelled)))
    }
}
