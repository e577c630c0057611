// Words that match only in part are taken once nothing suggests that their exact match is about to appear.

import type { Target } from "../../protocol/index.ts";
import { firstWords, nameOf, UNRENDERED } from "../dom/aria.ts";
import type { Fit } from "../dom/text.ts";
import { quote } from "../dom/text.ts";
import { isVisible, rootsIn } from "../dom/tree.ts";
import { describe } from "./describe.ts";
import { sliceIsOver, tick } from "./pace.ts";
import { NotYet, type Run } from "./run.ts";
import type { PendingWork, Work } from "./watch/work.ts";

export interface LooseMatch {
  wanted: string;
  fit: Fit;
  /** Names what matched, for a failure. */
  describe(): string;
}

/** Throws `NotYet` while a better match may be on its way. */
export type Admit = (match: LooseMatch) => Promise<void>;

export const admitAny: Admit = async () => {};

const admitWhole: Admit = async ({ wanted, fit, ...match }) => {
  if (fit !== "part") return;
  throw new NotYet(`${quote(wanted)} is only a part of ${match.describe()}, and a check needs the whole words.`);
};

/** What work that aiti cannot see is given: a lazy import, a message from a server, a timer that was set earlier. */
export const UNSEEN_WORK_MS = 1000;
/** For this long after it has loaded or had an input, a page may yet show what it holds hidden. */
const AFTERMATH_MS = 3000;
/** A timer that is due as late as the timeout is more likely to take a toast away than to bring the match. */
const TIMER_SHARE = 0.9;

let lastInput: { time: number; work: Work; enteredText: boolean } | undefined;

export function noteInput(work: Work, enteredText: boolean): void {
  lastInput = { time: performance.now(), work, enteredText };
}

export function loadedAt(): number {
  if (document.readyState !== "complete") return performance.now();
  const [load] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return load?.loadEventEnd ?? 0;
}

/** For a step that begins now, until when work that aiti cannot see may bring an exact match. */
export function unseenWorkEnd(entersText: boolean): number {
  if (!lastInput) return Math.min(performance.now() + UNSEEN_WORK_MS, loadedAt() + AFTERMATH_MS);
  // Text in one field brings suggestions, and hardly ever the next field.
  return lastInput.enteredText && entersText ? 0 : lastInput.time + UNSEEN_WORK_MS;
}

/** The work that can still bring something before `horizon`, also the timers that an earlier call's input set. */
function pendingWork({ watch }: Run, horizon: number): PendingWork[] {
  const now = performance.now();
  const earlier = lastInput && lastInput.work !== watch.work ? [...lastInput.work.jobs] : [];
  return [...watch.work.jobs, ...earlier.filter((job) => job.kind === "timer" && job.due > now)].filter((job) => {
    if (job.repeats || job.slow || job.kind === "frame") return false;
    return job.kind === "timer" ? job.due <= horizon : job.kind !== "reply" || job.due > now;
  });
}

/** Whether the page holds these very words out of sight, as a closed menu does. */
async function isHeldHidden(wanted: string): Promise<boolean> {
  for (const root of rootsIn()) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      const holder = node.nodeValue?.trim() === wanted ? node.parentElement : null;
      if (holder && !UNRENDERED.has(holder.localName) && !isVisible(holder)) return true;
      if (sliceIsOver()) await tick();
    }
  }
  return false;
}

/** Whether work that the page has in hand may yet bring an exact match within `ms` of `start`. */
export const isWorkPending = (run: Run, start: number, ms: number) =>
  performance.now() < start + ms && pendingWork(run, start + ms).length > 0;

/**
 * As `run.until`, for an attempt that passes each match by words to `admit`. When the time is over a loose match is
 * taken, unless the agent's own input still has a request or a timer under way: then the step fails.
 */
export async function untilBestMatch<Result>(run: Run, attempt: (admit: Admit) => Promise<Result>, entersText = false) {
  const start = performance.now();
  const unseenWorkEnds = unseenWorkEnd(entersText);
  const aftermathEnds = (lastInput?.time ?? loadedAt()) + AFTERMATH_MS;
  const horizon = start + Math.max(TIMER_SHARE * run.timeout, UNSEEN_WORK_MS);
  let onlyHoped = false;
  const admit: Admit = async ({ wanted, fit, ...match }) => {
    if (fit === "exact") return;
    if (run.watch.isReplay) await admitWhole({ wanted, fit, ...match });
    const pending = pendingWork(run, horizon);
    const awaited = pending.find((job) => job.caused && (job.kind === "request" || job.kind === "timer"));
    const mayCome = async () =>
      performance.now() < unseenWorkEnds || (performance.now() < aftermathEnds && (await isHeldHidden(wanted)));
    if (!pending.length && !(fit === "part" && (await mayCome()))) return;
    onlyHoped = !awaited;
    throw new NotYet(
      `${quote(wanted)} has no exact match, and one may yet come: the page waits for ${awaited?.label}. ` +
        `Raise the timeout, or if you mean ${match.describe()}, give its whole name.`,
    );
  };
  try {
    return await run.until(() => {
      onlyHoped = false;
      return attempt(admit);
    });
  } catch (error) {
    if (!onlyHoped) throw error;
    run.watch.assertWanted();
    return run.until(() => attempt(run.watch.isReplay ? admitWhole : admitAny));
  }
}

/** A substring may have matched something that the agent did not mean. */
export function noteLooseMatch(element: Element, step: Target, run: Run): void {
  const wanted = step.name ?? step.text;
  if (!wanted || step.ref || step.selector) return;
  const folded = wanted.toLowerCase();
  if (nameOf(element).toLowerCase() !== folded && firstWords(element).toLowerCase() !== folded) {
    run.watch.caveat({ kind: "looseMatch", wanted, element: describe(element) });
  }
}
