// Whether a target is still moving. Telling that takes frames, so it is asked only where there is a sign of motion:
// a running animation, or a script that keeps writing styles or scrolling.

import { boundsOf } from "../../dom/clipping.ts";
import { closest, contains, isElement, rectOf } from "../../dom/tree.ts";
import type { Watch } from "../watch/watch.ts";

const MOVES_ITSELF = /^(transform|translate|rotate|scale|offset[A-Z])/;
const MOVES_OTHERS = /^(top|right|bottom|left|inset|margin|padding|flex|grid|fontSize|gap)|(width|height|size)$/i;
const PLACED_BY_SCRIPT = /(^|[\s;])(top|right|bottom|left|inset|margin-|transform|translate)/;
const PLACING_ATTRIBUTES = ["style", "transform", "x", "y", "cx", "cy"];
const SIZED_BY_SCRIPT = /height|width|margin|padding|flex|grid/;
/** Writes closer together than this are one render, and those further apart are no animation. */
const GAP_MS = { least: 4, most: 400 };
/** How long a target must keep its place: at most, and where the script's pace is not known. */
const STILL_MS = { most: 150, unknown: 60 };
/** A target that a script keeps this near one place for this long is swaying there, and may never stop. */
const SWAY = { px: 12, ms: 1500 };

const observedSince = new WeakMap<Node, number>();
/** Moving targets are looked at again, sign or no sign, until they are seen to stand still. Each was at `place` at `time`. */
const seenMoving = new WeakMap<Element, { place: DOMRect; time: number }>();
/** When a style was last written or a box scrolled, since aiti's last input. */
let lastWrite: number | undefined;
/** The last write that closely followed another, with the nodes that it changed. */
let scripted: { time: number; gap: number; nodes: Node[] } | undefined;

function noteWrite(nodes: Node[]): void {
  const time = performance.now();
  const gap = time - (lastWrite ?? time);
  if (gap >= GAP_MS.least && gap < GAP_MS.most) scripted = { time, gap, nodes };
  lastWrite = time;
}

/** The observer stays on between calls, since an animation may begin before the call that meets it. */
const observer = new MutationObserver((records) => noteWrite(records.map(({ target }) => target)));

const mayMove = (written: Node, element: Element) =>
  !isElement(written) || contains(written, element) || SIZED_BY_SCRIPT.test(written.getAttribute("style") ?? "");

function observe(root: Node): void {
  if (observedSince.has(root)) return;
  observedSince.set(root, performance.now());
  observer.observe(root, { subtree: true, attributeFilter: PLACING_ATTRIBUTES });
  root.addEventListener("scroll", ({ target }) => noteWrite([target as Node]), { capture: true, passive: true });
}

observe(document);

/** The time for which the element must keep its place, if a script may be moving it. */
function scriptedPace(element: Element, watch: Watch): number | undefined {
  const now = performance.now();
  if (scripted && now - scripted.time < GAP_MS.most && scripted.nodes.some((node) => mayMove(node, element))) {
    return Math.min(1.5 * scripted.gap, STILL_MS.most);
  }
  if (seenMoving.has(element)) return STILL_MS.unknown;
  if (now - (observedSince.get(element.getRootNode()) ?? now) > GAP_MS.most) return undefined;
  // Too little has been observed yet, so an inline position or a running loop is sign enough.
  const isPlaced = (outer: Element) => PLACED_BY_SCRIPT.test(outer.getAttribute("style") ?? "");
  const isInLoop = [...watch.work.jobs].some((job) => job.repeats && !job.slow);
  return isInLoop || closest(element, isPlaced) ? STILL_MS.unknown : undefined;
}

function animationsMoving(element: Element, watch: Watch): Animation[] {
  const all = [...watch.roots].flatMap((root) => root.getAnimations());
  return all.filter(({ playState, effect }) => {
    const { target, pseudoElement } = effect as KeyframeEffect;
    if (playState !== "running" || !target) return false;
    const properties = (effect as KeyframeEffect).getKeyframes().flatMap(Object.keys);
    const animates = (kind: RegExp) => properties.some((property) => kind.test(property));
    if (!pseudoElement && contains(target, element)) return animates(MOVES_ITSELF) || animates(MOVES_OTHERS);
    // An endless animation elsewhere is a spinner or a progress bar.
    return animates(MOVES_OTHERS) && !isEndless(effect);
  });
}

const isEndless = (effect: AnimationEffect | null) => !Number.isFinite(effect?.getComputedTiming().endTime);

async function changesPlace(element: Element, stillMs: number, watch: Watch): Promise<boolean> {
  const place = () => JSON.stringify(rectOf(element, boundsOf(element)));
  const [first, end] = [place(), performance.now() + stillMs];
  for (let frames = 0; frames < 2 || performance.now() < end; frames++) {
    await watch.nextFrame();
    // A hidden tab's frames take no time, and its animations need some to advance.
    if (document.hidden) await watch.pause(16);
    if (place() !== first) return true;
  }
  return false;
}

/** Notes that the element moves, and tells whether it has long stayed near one place all the same. */
function isSwaying(element: Element): boolean {
  const [place, time, first] = [boundsOf(element), performance.now(), seenMoving.get(element)];
  if (first && Math.hypot(place.x - first.place.x, place.y - first.place.y) <= SWAY.px)
    return time - first.time >= SWAY.ms;
  seenMoving.set(element, { place, time });
  return false;
}

export async function isMoving(element: Element, watch: Watch): Promise<boolean> {
  for (const root of watch.roots) observe(root);
  const [pace, sign] = [scriptedPace(element, watch), scripted];
  const animations = animationsMoving(element, watch);
  // A button that pulses for ever is pressed where it is, as a person would press it.
  const isSuspect = (pace !== undefined || animations.length) && !animations.some(({ effect }) => isEndless(effect));
  if (isSuspect && (await changesPlace(element, pace ?? 0, watch))) {
    if (!isSwaying(element) || animations.length) return true;
  }
  seenMoving.delete(element);
  // A script that wrote nothing while the element was watched has ended.
  if (isSuspect && scripted === sign) scripted = undefined;
  // An input follows. A write that answers it does not continue the one that answered the last.
  lastWrite = undefined;
  return false;
}
