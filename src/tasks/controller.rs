//! The loop that claims tasks and runs each on a thread of its own.

use std::{
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::{
    Progress, Queue, Report, Status, attempts,
    schedule::{ClaimedTask, Next},
};
use crate::client::BridgeLocator;

/// How often to look again while another process holds what a pending task needs.
const RECHECK_INTERVAL: Duration = Duration::from_millis(100);
/// How long a running task may keep the queue erased. One that stashes everything often pops it again at once.
const LONGEST_ERASURE: Duration = Duration::from_secs(1);

pub struct RunPlan {
    pub once: bool,
    pub id: Option<String>,
    /// How often to look for new tasks once the queue is empty; `None` ends there.
    pub poll_interval: Option<Duration>,
    pub jobs: u16,
}

#[derive(Default)]
pub struct Tally {
    pub ended: usize,
    pub failed: usize,
}

/// Blocks until the plan is done. `stop` ends the running tasks and leaves the pending ones.
pub fn run(
    queue: &Queue,
    plan: &RunPlan,
    bridge: &BridgeLocator,
    progress: &dyn Progress,
    stop: &CancellationToken,
) -> anyhow::Result<Tally> {
    let tokio = &Handle::current();
    let (finished, results) = mpsc::channel();
    let mut scheduler = Scheduler::new(queue, plan, progress, stop);
    thread::scope(|threads| {
        while scheduler.takes_tasks() || scheduler.running > 0 {
            match scheduler.next() {
                Ok(Next::Run(claim)) => {
                    scheduler.running += 1;
                    scheduler.has_taken_one = true;
                    let finished = finished.clone();
                    threads.spawn(move || {
                        let report = attempts::run(queue, &claim, progress, stop, tokio, bridge);
                        let _ = finished.send((*claim, report));
                    });
                }
                Ok(Next::Recovered(reports)) => reports.iter().for_each(|report| progress.ended(report)),
                Ok(Next::Ended(report)) => {
                    scheduler.has_taken_one |= plan.id.is_some();
                    scheduler.count(&report);
                }
                Ok(Next::Nothing) if scheduler.running == 0 && plan.poll_interval().is_none() => break,
                Ok(Next::Nothing) => {
                    scheduler.pause_looking();
                    scheduler.await_one(&results);
                }
                Ok(Next::Wait) => scheduler.await_one(&results),
                Err(error) => scheduler.note_fault(error),
            }
        }
    });
    scheduler.fault.map_or(Ok(scheduler.tally), Err)
}

impl RunPlan {
    fn is_single_task(&self) -> bool {
        self.once || self.id.is_some()
    }

    fn poll_interval(&self) -> Option<Duration> {
        self.poll_interval.filter(|_| !self.is_single_task())
    }
}

struct Scheduler<'a> {
    queue: &'a Queue,
    plan: &'a RunPlan,
    progress: &'a dyn Progress,
    stop: &'a CancellationToken,
    running: u16,
    has_taken_one: bool,
    tally: Tally,
    /// Ends a run that does not poll, once its running tasks have ended.
    fault: Option<anyhow::Error>,
    next_look: Instant,
    last_seen_whole: Instant,
}

impl<'a> Scheduler<'a> {
    fn new(queue: &'a Queue, plan: &'a RunPlan, progress: &'a dyn Progress, stop: &'a CancellationToken) -> Self {
        let (tally, now) = (Tally::default(), Instant::now());
        Self {
            queue,
            plan,
            progress,
            stop,
            running: 0,
            has_taken_one: false,
            tally,
            fault: None,
            next_look: now,
            last_seen_whole: now,
        }
    }

    fn takes_tasks(&self) -> bool {
        !self.stop.is_cancelled() && self.fault.is_none() && !(self.plan.is_single_task() && self.has_taken_one)
    }

    /// Asks the queue only if a task could start now.
    fn next(&mut self) -> anyhow::Result<Next> {
        let is_erased = self.running > 0 && self.queue.is_erased();
        if !is_erased {
            self.last_seen_whole = Instant::now();
        } else if self.last_seen_whole.elapsed() > LONGEST_ERASURE {
            // A change restores the queue. If it fails, the end of the task tries again and reports why.
            let _ = self.queue.change(|_| Ok(()));
            self.last_seen_whole = Instant::now();
        }
        if is_erased || !self.takes_tasks() || self.running >= self.plan.jobs || Instant::now() < self.next_look {
            return Ok(Next::Wait);
        }
        self.queue.next(self.plan.id.as_deref())
    }

    /// Concludes a task on this thread, so that its end is shown before the start of one that waited for it.
    fn await_one(&mut self, results: &mpsc::Receiver<(ClaimedTask, Report)>) {
        let Ok((claim, report)) = results.recv_timeout(RECHECK_INTERVAL) else { return };
        self.running -= 1;
        self.next_look = Instant::now();
        match attempts::conclude(self.queue, claim, report) {
            Ok(report) => self.count(&report),
            Err(error) => self.note_fault(error),
        }
    }

    fn pause_looking(&mut self) {
        self.next_look = Instant::now() + self.plan.poll_interval().unwrap_or_default();
    }

    fn count(&mut self, report: &Report) {
        self.tally.ended += 1;
        self.tally.failed += usize::from(report.status != Status::Completed);
        self.progress.ended(report);
    }

    fn note_fault(&mut self, error: anyhow::Error) {
        if self.plan.poll_interval().is_some() {
            self.progress.trouble(&error);
            self.pause_looking();
        } else {
            self.fault = Some(error);
        }
    }
}
