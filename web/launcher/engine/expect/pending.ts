// The page's work that may still change whether an expectation holds.

import { loadedAt, UNSEEN_WORK_MS } from "../loose-match.ts";
import type { Run } from "../run.ts";
import type { PendingWork } from "../watch/work.ts";

/** A timer of up to this long may take back what the page shows. A longer one is more likely to end a toast. */
const BRIEF_TIMER_MS = 1000;
/** A read or a stream that has lasted this long is taken for one that stays open, such as a long poll. */
const OPEN_READ_MS = 3000;
/** Timers up to this share of the timeout must have run before an absence is judged. */
const TIMER_SHARE = 0.5;

export interface Pending {
  label: string;
  /** While this lasts, aiti gives no verdict. */
  isDecisive: boolean;
}

function writesOf({ watch }: Run): Set<PendingWork | undefined> {
  const writes = [...watch.requests.values()].filter(({ method }) => !/^(GET|HEAD|)$/.test(method));
  return new Set(writes.map(({ id }) => watch.requestJobs.get(id)));
}

function awaitedJobs({ watch }: Run, timerMs: number): PendingWork[] {
  const now = performance.now();
  return [...watch.work.jobs].filter((job) => {
    if (job.kind === "request" || job.kind === "task") return true;
    if (job.repeats || job.slow || (job.kind === "frame" && document.hidden)) return false;
    // The sum that gave `due` is rounded.
    return job.kind === "timer"
      ? Math.round(job.due - job.since) <= timerMs
      : job.kind === "frame" || (job.due > now && job.due <= now + timerMs);
  });
}

/** What may yet take back something that holds. */
export function mayTakeBack(run: Run): Pending[] {
  const writes = writesOf(run);
  const isOpen = (job: PendingWork) => job.repeats || performance.now() - job.since > OPEN_READ_MS;
  return awaitedJobs(run, BRIEF_TIMER_MS)
    .filter((job) => writes.has(job) || !isOpen(job))
    .map((job) => ({ label: job.label, isDecisive: writes.has(job) }));
}

/** What may yet bring something that is absent. `hadInput`: the call has acted in this document. */
export function mayBring(run: Run, hadInput: boolean): Pending[] {
  const labels = awaitedJobs(run, Math.max(BRIEF_TIMER_MS, TIMER_SHARE * run.timeout)).map(({ label }) => label);
  // The timers that a page sets as it loads come before aiti watches.
  if (!hadInput && performance.now() < loadedAt() + UNSEEN_WORK_MS) labels.push("the work of its load");
  return labels.map((label) => ({ label, isDecisive: true }));
}

/** The requests of the steps that are unanswered. A slow server must not be taken for a wrong result. */
export function unanswered(run: Run): string[] {
  const writes = writesOf(run);
  const jobs = [...run.watch.work.jobs].filter((job) => job.kind === "request" && !job.repeats);
  return jobs.filter((job) => job.caused || writes.has(job)).map(({ label }) => label);
}
