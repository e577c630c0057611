// The `wait` step: for a target to come or go, for a time, or for the page's pending work.

import type { Step, Target } from "../../protocol/index.ts";
import { boundsOf, isCutOff } from "../dom/clipping.ts";
import type { Matches } from "../dom/search.ts";
import { closest, isVisible, rectOf } from "../dom/tree.ts";
import { collapsedOrOffscreenTest, isTransparentText } from "../dom/visibility.ts";
import type { Host } from "../host.ts";
import { describe } from "./describe.ts";
import { settleWithFrames } from "./frames/settle.ts";
import { isForeignRef, placesInFrames } from "./frames/targets.ts";
import { describeClipping } from "./input/reveal.ts";
import { scrollTowards } from "./input/uncover.ts";
import { hasTarget, matches, wording } from "./locate.ts";
import { isWorkPending, noteLooseMatch } from "./loose-match.ts";
import { filter } from "./pace.ts";
import { liveElement } from "./refs.ts";
import { NotYet, type Run } from "./run.ts";
import { textOf } from "./step-arguments.ts";
import { AT_THE_END } from "./watch/settle.ts";

/** How long a wait that has a loose match lets pending work bring the exact one. */
const BETTER_MATCH_MS = 2000;
/** How long a wait lets a clipped match come out by itself, as from a panel that unfolds. */
const UNFOLDING_MS = 500;

/** Text below the fold may be transparent only until it is scrolled to. */
const isFadedOut = (element: Element) =>
  !!closest(element, (outer) => isTransparentText(outer)) && rectOf(element).top < innerHeight;

export async function shownMatches(target: Target, host: Host): Promise<Matches> {
  const { elements, fit } = await matches(target, host);
  const isCollapsedOrOffscreen = collapsedOrOffscreenTest();
  const picked = target.nth == null ? elements : elements.slice(target.nth, target.nth + 1);
  const isShown = (element: Element) => isVisible(element) && !isCollapsedOrOffscreen(element) && !isFadedOut(element);
  return { elements: await filter(picked, isShown), fit };
}

async function waitForTarget(step: Step, run: Run): Promise<void> {
  const { host } = run;
  const after = `after ${run.timeout} ms`;
  const isOwn = !isForeignRef(step.ref, host);
  const inFrames = async () => (await placesInFrames(step, run, true)).filter(({ count }) => count);
  if (step.gone) {
    return run.until(async () => {
      if (isOwn && step.ref && !liveElement(step.ref, host)) return;
      const [found] = isOwn ? (await shownMatches(step, host)).elements : [];
      const shown = found ? describe(found, host) : (await inFrames())[0]?.listed[0];
      if (shown) throw new NotYet(`${shown} is still there ${after}.`);
    });
  }
  const start = performance.now();
  // A loose match that was seen counts, also if it has gone while an exact one was awaited.
  let seen: Element | undefined;
  await run.until(async () => {
    const { elements: shown, fit } = isOwn ? await shownMatches(step, host) : { elements: [], fit: "exact" };
    const [place] = shown.length && fit === "exact" ? [] : await inFrames();
    if (place?.fit === "exact") return;
    if (place && !shown.length) {
      const wanted = step.name ?? step.text ?? "";
      return run.watch.caveat({ kind: "looseMatch", wanted, element: place.listed[0] ?? "" });
    }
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
  if (!textOf(step)) return void (await settleWithFrames(watch, { ...AT_THE_END, limit: run.timeout }));
  const end = performance.now() + Number(step.value);
  while (performance.now() < end) await watch.pause(Math.min(end - performance.now(), 50));
}
