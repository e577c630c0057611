//! The loop that claims tasks and runs each on a thread of its own.

use std::{
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::{Queue, Report, Status, Task, attempts, schedule::Next};

/// How often to look again while another process holds what a pending task needs.
const RECHECK: Duration = Duration::from_millis(100);
/// How long a running task may keep the queue erased. One that stashes everything often pops it again at once.
const ERASURE_PATIENCE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Plan {
    /// Run one task, then exit
    #[arg(long)]
    pub once: bool,
    /// Run this task and no other
    #[arg(long)]
    pub id: Option<String>,
    /// Keep going when the queue is empty, and look for new tasks this often
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub poll_sec: Option<Duration>,
    /// How many tasks may run at once, each in a different working tree
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: u16,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let valid = text.parse().ok().filter(|seconds| (0.01..=86_400.0).contains(seconds));
    valid.map(Duration::from_secs_f64).ok_or("give a number from 0.01 to 86400")
}

/// Whoever watches the run.
pub trait Progress: Sync {
    fn started(&self, task: &Task);
    fn output(&self, id: &str, text: &str);
    fn ended(&self, report: &Report);
    /// A fault of the queue that a polling controller outlives.
    fn trouble(&self, error: &anyhow::Error);
}

#[derive(Default)]
pub struct Tally {
    pub ended: usize,
    pub failed: usize,
}

/// Blocks until the plan is done. `stop` ends the running tasks and leaves the pending ones.
pub fn run(queue: &Queue, plan: &Plan, progress: &dyn Progress, stop: &CancellationToken) -> anyhow::Result<Tally> {
    let runtime = &Handle::current();
    let single = plan.once || plan.id.is_some();
    let poll = plan.poll_sec.filter(|_| !single);
    let (finished, results) = mpsc::channel();
    let (mut tally, mut running, mut taken, mut fault) = (Tally::default(), 0, 0, None);
    let mut next_look = Instant::now();
    let mut last_seen_whole = Instant::now();
    thread::scope(|scope| {
        loop {
            let open = !stop.is_cancelled() && fault.is_none() && !(single && taken > 0);
            if !open && running == 0 {
                break;
            }
            let is_erased = running > 0 && queue.is_erased();
            if !is_erased {
                last_seen_whole = Instant::now();
            } else if last_seen_whole.elapsed() > ERASURE_PATIENCE {
                // If this fails, the end of the task tries again and reports why.
                let _ = queue.change(|_| Ok(()));
                last_seen_whole = Instant::now();
            }
            let look = open && !is_erased && running < plan.jobs && Instant::now() >= next_look;
            let outcome = match if look { queue.next(plan.id.as_deref()) } else { Ok(Next::Wait) } {
                Ok(Next::Run(claim)) => {
                    (running, taken) = (running + 1, taken + 1);
                    let finished = finished.clone();
                    scope.spawn(move || {
                        let report = attempts::run(queue, &claim, progress, stop, runtime);
                        let _ = finished.send((*claim, report));
                    });
                    continue;
                }
                Ok(Next::Recovered(reports)) => {
                    reports.iter().for_each(|report| progress.ended(report));
                    continue;
                }
                Ok(Next::Ended(report)) => {
                    taken += usize::from(plan.id.is_some());
                    Ok(*report)
                }
                Ok(Next::Nothing) if running == 0 && poll.is_none() => break,
                Ok(idle) => {
                    if let (Next::Nothing, Some(interval)) = (idle, poll) {
                        next_look = Instant::now() + interval;
                    }
                    let Ok((claim, report)) = results.recv_timeout(RECHECK) else { continue };
                    (running, next_look) = (running - 1, Instant::now());
                    // On this thread, so that a task's end is shown before the start of one that waited for it.
                    attempts::conclude(queue, claim, report)
                }
                Err(error) => Err(error),
            };
            match (outcome, poll) {
                (Ok(report), _) => {
                    tally.ended += 1;
                    tally.failed += usize::from(report.status != Status::Completed);
                    progress.ended(&report);
                }
                (Err(error), Some(interval)) => {
                    progress.trouble(&error);
                    next_look = Instant::now() + interval;
                }
                (Err(error), None) => fault = Some(error),
            }
        }
    });
    fault.map_or(Ok(tally), Err)
}
