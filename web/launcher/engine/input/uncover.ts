// The means that a person has to get at what a box with hidden overflow keeps out of sight.

import {
  AXES,
  type Axis,
  type Clip,
  clippedBy,
  distanceTo,
  ownClip,
  scrollToShow,
  shownPart,
  viewportOf,
} from "../../dom/clipping.ts";
import { contains, elementAt, parentOf, queryAll } from "../../dom/tree.ts";
import { tagOf } from "../describe.ts";
import type { Run } from "../run.ts";
import { settle } from "../watch/settle.ts";
import { coordinates, send } from "./events.ts";
import type { Spot } from "./spots.ts";

const MOST_MOVES = 20;
/** A scrollbar takes this much of a box at most. */
const SCROLLBAR_PX = 20;
/** How many ancestors of a box are searched for the scroller that it follows. */
const LEADER_LEVELS = 3;

type Distance = Record<Axis, number>;

/** Tries to move a clip's content by the distance. */
type Means = (clip: Clip, distance: Distance, run: Run) => Promise<void>;

/** For each step, the boxes on which each means did nothing. A step's attempts must not try it again and again. */
const futile = new WeakMap<Run, Map<Means, Set<Element>>>();

/** The middle of what shows of the box, unless something else lies over it. */
function spotIn({ box, isViewport }: Clip, { host }: Run): Spot | null {
  const { clientWidth, clientHeight } = box;
  const own = isViewport ? new DOMRect(0, 0, clientWidth, clientHeight) : box.getBoundingClientRect();
  const opening = shownPart(box, own);
  if (!opening) return null;
  const point = { x: opening.x + opening.width / 2, y: opening.y + opening.height / 2 };
  const hit = elementAt(point.x, point.y, host.ui);
  return hit && contains(box, hit) ? { ...point, hit } : null;
}

/** A sidebar may scroll, and a card show its buttons, only under the pointer. */
const pointAt: Means = async (clip, _, run) => {
  if (clip.isViewport) return;
  if (!spotIn(clip, run)) scrollToShow(clip.box, clip.box.getBoundingClientRect(), 0.5);
  const spot = spotIn(clip, run);
  if (spot) await run.driver.hover(spot, run);
};

/** Custom scrollbars, virtual lists and pages that scroll by script move their content on the wheel's events. */
const turnWheel: Means = async (clip, { x, y }, run) => {
  // What is fixed outside a page that scrolls, or lies beside one, is not brought by any wheel.
  if (clip.isViewport && (!y || viewportOf(clip.box.ownerDocument).y !== "hidden")) return;
  const spot = spotIn(clip, run);
  const init = { deltaX: x, deltaY: y, ...(spot && coordinates(spot.hit, spot)) };
  if (await send(spot?.hit ?? clip.box, "WheelEvent", "wheel", init)) return;
  run.watch.caveat({ kind: "turnedWheel", tag: tagOf(clip.box) });
};

/** A table's header or frozen column follows the scrollbar of its body, which has the same position and range. */
const scrollLeader: Means = async ({ box, isViewport }, distance, run) => {
  const axis = distance.x ? "x" : "y";
  const { content, size, offset, start } = AXES[axis];
  const rangeOf = (each: Element) => each[content] - each[size];
  if (isViewport || rangeOf(box) <= SCROLLBAR_PX) return;
  const leads = (other: Element) =>
    Math.abs(rangeOf(other) - rangeOf(box)) <= SCROLLBAR_PX &&
    Math.abs(other[offset] - box[offset]) <= 1 &&
    ownClip(other)?.[axis] === "scrolls";
  let around = box;
  for (let level = 0; level < LEADER_LEVELS; level++) around = parentOf(around) ?? around;
  const leader = queryAll("*", around).find(leads);
  if (!leader) return;
  const [own, led] = [leader[offset], box[offset]];
  leader.scrollBy({ [start]: distance[axis], behavior: "instant" });
  // A hidden tab sends no scroll events.
  if (document.hidden) leader.dispatchEvent(new Event("scroll"));
  await run.watch.nextFrame();
  await settle(run.watch);
  if (box[offset] === led) leader.scrollTo({ [start]: own, behavior: "instant" });
};

/** Uses each means for as long as it brings `part`, a rectangle of the element, nearer. */
async function approach(element: Element, part: () => DOMRect, allMeans: Means[], run: Run): Promise<void> {
  const tried = futile.get(run) ?? new Map<Means, Set<Element>>();
  futile.set(run, tried);
  for (let move = 0; move < MOST_MOVES; move++) {
    const clip = clippedBy(element, part());
    const means = clip && allMeans.find((each) => !tried.get(each)?.has(clip.box));
    if (!means || clip.box.ownerDocument !== element.ownerDocument) return;
    const distance = (): Distance => {
      const { x, y } = distanceTo(clip, part(), 0.5);
      const outside = (pixels: number, size: number) => (Math.abs(pixels) > size / 2 ? pixels : 0);
      return { x: outside(x, clip.box.clientWidth), y: outside(y, clip.box.clientHeight) };
    };
    const before = distance();
    await means(clip, before, run);
    await run.watch.nextFrame();
    await settle(run.watch);
    const after = distance();
    const isNearer = Math.hypot(after.x, after.y) < Math.hypot(before.x, before.y);
    if (!isNearer) tried.set(means, (tried.get(means) ?? new Set<Element>()).add(clip.box));
    else if (means !== pointAt) run.watch.scrolledBoxes.add(clip.box);
  }
}

export const uncover = (element: Element, part: () => DOMRect, run: Run) =>
  approach(element, part, [pointAt, turnWheel, scrollLeader], run);

/** For a `wait`, which leaves the pointer where it is: under the pointer, a carousel would stop. */
export const scrollTowards = (element: Element, part: () => DOMRect, run: Run) =>
  approach(element, part, [turnWheel, scrollLeader], run);
