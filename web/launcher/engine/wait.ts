// The `wait` step: for a target to come or go, for a time, or for the page's pending work.

import type { Step } from "../../protocol/index.ts";
import { boundsOf, isCutOff } from "../dom/clipping.ts";
import { closest, isVisible, rectOf } from "../dom/tree.ts";
import { collapsedOrOffscreenTest, isTransparentText } from "../dom/visibility.ts";
import { describe } from "./describe.ts";
import { describeClipping } from "./input/reveal.ts";
import { scrollTowards } from "./input/uncover.ts";
import { hasTarget, matches, wording } from "./locate.ts";
import { isWorkPending, noteLooseMatch } from "./loose-match.ts";
import { filter } from "./pace.ts";
import { liveElement } from "./refs.ts";
import { NotYet, type Run } from "./run.ts";
import { textOf } from "./step-arguments.ts";
import { AT_THE_END, settle } from "./watch/settle.ts";

/** How long a wait that has a loose match lets pending work bring the exact one. */
const BETTER_MATCH_MS = 2000;
/** How long a wait lets a clipped match come out by itself, as from a panel that unfolds. */
const UNFOLDING_MS = 500;

/** Text below the fold may be transparent only until it is scrolled to. */
const isFadedOut = (element: Element) =>
  !!closest(element, (outer) => isTransparentText(outer)) && rectOf(element).top < innerHeight;

async function waitForTarget(step: Step, run: Run): Promise<void> {
  const { host } = run;
  const after = `after ${run.timeout} ms`;
  const shownMatches = async () => {
    const { elements, fit } = await matches(step, host);
    const isCollapsedOrOffscreen = collapsedOrOffscreenTest();
    const picked = step.nth == null ? elements : elements.slice(step.nth, step.nth + 1);
    const isShown = (element: Element) =>
      isVisible(element) && !isCollapsedOrOffscreen(element) && !isFadedOut(element);
    return { shown: await filter(picked, isShown), fit };
  };
  if (step.gone) {
    return run.until(async () => {
      const [found] = step.ref && !liveElement(step.ref, host) ? [] : (await shownMatches()).shown;
      if (found) throw new NotYet(`${describe(found, host)} is still there ${after}.`);
    });
  }
  const start = performance.now();
  // A loose match that was seen counts, also if it has gone while an exact one was awaited.
  let seen: Element | undefined;
  await run.until(async () => {
    const { shown, fit } = await shownMatches();
    const [first] = shown;
    if (
      first &&
      shown.every((element) => isCutOff(element)) &&
      performance.now() - start >= Math.min(UNFOLDING_MS, run.timeout)
    )
      await scrollTowards(first, () => boundsOf(first), run);
    const found = shown.find((element) => !isCutOff(element));
    seen = found ?? seen;
    if (!seen)
      throw new NotYet(
        (first && describeClipping(first, run)) ?? `No visible element matches ${wording(step)} ${after}.`,
      );
    if (!(found && fit === "exact") && isWorkPending(run, start, Math.min(BETTER_MATCH_MS, run.timeout))) {
      throw new NotYet(`No element matches ${wording(step)} exactly ${after}.`);
    }
    noteLooseMatch(seen, step, run);
  });
}

export async function wait(step: Step, run: Run): Promise<void> {
  const { watch } = run;
  await watch.runHeldFrames();
  if (hasTarget(step)) return waitForTarget(step, run);
  if (!textOf(step)) return void (await settle(watch, { ...AT_THE_END, limit: run.timeout }));
  const end = performance.now() + Number(step.value);
  while (performance.now() < end) await watch.pause(Math.min(end - performance.now(), 50));
}
