// Waits until the page has done what an input set off, and no longer.

import { contains } from "../../dom/tree.ts";
import { tick } from "../pace.ts";
import type { Finding } from "../report.ts";
import { finishAnimation } from "./hidden.ts";
import type { Watch } from "./watch.ts";
import type { PendingWork } from "./work.ts";

export interface SettleLimits {
  /** Timers that are due later than this are not awaited. */
  horizon: number;
  limit: number;
  /** No step follows, so animations and loops are seen out. */
  last?: boolean;
  /** Nothing depends on the frames of a hidden tab, so they are reported and not run. */
  leavesFrames?: boolean;
}

/** The next step waits for its own target, so little is needed between steps. */
export const BETWEEN_STEPS: SettleLimits = { horizon: 60, limit: 1500 };
export const AT_THE_END: SettleLimits = { horizon: 1050, limit: 3000, last: true };

/** A task that delays a message this long is the app at work, such as a slice of a concurrent render. */
const BUSY_TICK_MS = 4;
/** When to stop waiting for quiet. One long render is no restless page, so both the time and the tasks count. */
const RESTLESS = [
  { rounds: 40, ms: 500 },
  { rounds: 8, ms: 2000 },
];
/** The frames that a hidden tab is given: enough for those that a transition counts before it starts; a loop would take any number. */
const MOST_FRAMES = 8;
const QUIET_TICKS = 3;
const PAINT_ONLY = /color|shadow|outline|background|filter|fill|stroke|decoration|radius/;

/** The running animations that are worth waiting for: an app may act when they end, as by removing a dialog. */
function animations(watch: Watch): Animation[] {
  return [...watch.roots]
    .flatMap((root) => root.getAnimations())
    .filter((animation) => {
      if ((watch.oldAnimations.has(animation) && !document.hidden) || animation.playState !== "running") return false;
      if (PAINT_ONLY.test((animation as CSSTransition).transitionProperty ?? "") || !animation.playbackRate)
        return false;
      return Number(animation.effect?.getComputedTiming().endTime) <= AT_THE_END.horizon;
    });
}

async function seeOut(moving: Animation[], watch: Watch, limit: number): Promise<void> {
  if (document.hidden) {
    const { activity } = watch;
    for (const animation of moving) if (animation.playState === "running") finishAnimation(animation);
    return watch.noteIfFramesHadEffect(activity);
  }
  await Promise.race([Promise.allSettled(moving.map((each) => each.finished)), watch.pause(limit)]);
  await watch.nextFrame();
}

/** An element that is still sliding in is not where it will be, and many dialogs take no input until then. */
export async function comeToRest(element: Element, watch: Watch): Promise<void> {
  const moving = animations(watch).filter(({ effect }) => {
    const { target, pseudoElement } = effect as KeyframeEffect;
    return target && !pseudoElement && contains(target, element);
  });
  if (!moving.length) return;
  await seeOut(moving, watch, AT_THE_END.limit);
  await settle(watch);
}

/** A frame that the app asked for before the tab was hidden. */
const isStalled = (job: PendingWork) => document.hidden && job.kind === "frame";

function isAwaited(job: PendingWork, limits: SettleLimits, start: number): boolean {
  const now = performance.now();
  const atTheEnd = limits.last;
  if (isStalled(job) || job.slow || (job.overdue && !atTheEnd)) return false;
  // A loop is followed for a while if the input started it: it may be a countdown or a scripted animation.
  if (job.repeats && !(job.caused && atTheEnd && now < start + limits.horizon)) return false;
  if (job.kind === "timer") return job.due <= now + limits.horizon && job.due <= start + 2 * limits.horizon;
  return job.kind !== "reply" || (job.due > now && job.due <= start + limits.limit);
}

export async function drainTasks(watch: Watch): Promise<boolean> {
  const begin = performance.now();
  for (let quiet = 0, round = 0; quiet < QUIET_TICKS; round++) {
    const [activity, start] = [watch.activity, performance.now()];
    if (RESTLESS.some(({ rounds, ms }) => round >= rounds && start - begin > ms)) return false;
    await tick();
    quiet = activity === watch.activity && performance.now() - start < BUSY_TICK_MS ? quiet + 1 : 0;
  }
  return true;
}

/** Returns false if the page was too busy to go quiet. */
export async function settle(watch: Watch, limits = BETWEEN_STEPS): Promise<boolean> {
  // A step may wait between its inputs. What the page schedules meanwhile is not their doing.
  const { acting } = watch.work;
  watch.work.acting = false;
  try {
    return await awaitWork(watch, limits);
  } finally {
    watch.work.acting = acting;
  }
}

async function awaitWork(watch: Watch, limits: SettleLimits): Promise<boolean> {
  const start = performance.now();
  const deadline = start + limits.limit;
  let quiet = true;
  let frames = limits.leavesFrames ? 0 : MOST_FRAMES;
  for (;;) {
    if (watch.leaving && !watch.outlastsNavigation) return quiet;
    if (quiet) quiet = await drainTasks(watch);
    else await tick();
    watch.assertWanted();
    if (watch.leaving && !watch.outlastsNavigation) return quiet;
    await watch.waitOutNavigation();
    if (watch.heldFrames().length && frames-- > 0) {
      await watch.runHeldFrames();
      await watch.fireDueTimers();
      continue;
    }
    const awaited = [...watch.work.jobs].filter((job) => isAwaited(job, limits, start));
    const moving = document.hidden || (limits.last && !awaited.length) ? animations(watch) : [];
    const now = performance.now();
    if (now >= deadline) for (const job of awaited) job.overdue = true;
    if (now >= deadline || !(awaited.length || moving.length)) return quiet;
    if (moving.length) {
      await seeOut(moving, watch, deadline - now);
      continue;
    }
    const timed = awaited.filter((job) => job.kind === "reply" || (job.kind === "timer" && document.hidden));
    await watch.pause(Math.min(start + limits.limit, now + 250, ...timed.map((job) => job.due)) - now, true);
  }
}

export const LOAD_MS = 5000;

export async function awaitLoad(watch: Watch, limit: number): Promise<void> {
  const deadline = performance.now() + limit;
  while (document.readyState !== "complete" && performance.now() < deadline) await watch.pause(10);
}

/** What the report must say about work that is not done. `idle`: nothing else was seen. */
export function unfinished(watch: Watch, idle: boolean): Finding[] {
  const jobs = [...watch.work.jobs].filter((job) => job.kind !== "reply" || job.due > performance.now());
  const running = jobs.filter(
    (job) => !isStalled(job) && (job.overdue || (job.caused && ((job.repeats && !job.slow) || idle))),
  );
  const labels = [...new Set(running.map((job) => job.label))];
  // A library that already waits for a frame only adds the new work to its queue.
  const isHeld = idle ? watch.heldFrames().length > 0 : watch.holdsNewFrame();
  const findings: Finding[] = [];
  if (isHeld || jobs.some(isStalled)) findings.push({ kind: "stalled", canRunFrame: isHeld });
  if (labels.length) findings.push({ kind: "pendingWork", labels });
  return findings;
}
