// Brings a target into view by the means that a person has: scrollbars and the wheel.

import { type Clip, clippedBy, distanceTo, scrollToShow, shownPart } from "../../dom/clipping.ts";
import { elementAt } from "../../dom/tree.ts";
import { describe, tagOf } from "../outline/line.ts";
import type { Run } from "../run.ts";
import { settle } from "../watch/settle.ts";
import { coordinates, send } from "./events.ts";

/** Where in each box the target is put, until it is free of fixed headers and footers: 0 is the start, 1 the end. */
const PLACES = [0.5, 1, 0, 0.75, 0.25];
const MOST_WHEEL_TURNS = 20;

/** For each step, the boxes that did not follow the wheel. A step's attempts must not turn it again and again. */
const unmoved = new WeakMap<Run, Set<Element>>();

/** Custom scrollbars and virtual lists hide their overflow, and move their content on the wheel's events. */
export async function wheelTowards(element: Element, part: () => DOMRect, run: Run): Promise<void> {
  const tried = unmoved.get(run) ?? new Set();
  unmoved.set(run, tried);
  for (let turn = 0; turn < MOST_WHEEL_TURNS; turn++) {
    const clip = clippedBy(element, part());
    if (!clip || clip.isViewport || clip.box.ownerDocument !== element.ownerDocument || tried.has(clip.box)) return;
    const opening = shownPart(clip.box, clip.box.getBoundingClientRect());
    const point = opening && { x: opening.x + opening.width / 2, y: opening.y + opening.height / 2 };
    const under = (point && elementAt(point.x, point.y, run.host.ui)) ?? clip.box;
    const distance = () => {
      const { x, y } = distanceTo(clip, part(), 0.5);
      const outside = (pixels: number, size: number) => (Math.abs(pixels) > size / 2 ? pixels : 0);
      return { deltaX: outside(x, clip.box.clientWidth), deltaY: outside(y, clip.box.clientHeight) };
    };
    const before = distance();
    const place = point && coordinates(under, point);
    const isHandled = !(await send(under, "WheelEvent", "wheel", { ...before, ...place }));
    await run.watch.nextFrame();
    await settle(run.watch);
    const after = distance();
    if (Math.hypot(after.deltaX, after.deltaY) < Math.hypot(before.deltaX, before.deltaY)) continue;
    tried.add(clip.box);
    if (isHandled) run.note(`The wheel was turned over <${tagOf(clip.box)}>, and the app handled it.`);
  }
}

/** Scrolls until `isFree` holds for `part`, a rectangle of the element. If it never does, leaves that centred. */
export async function reveal(element: Element, part: () => DOMRect, isFree: () => unknown, run: Run): Promise<void> {
  await wheelTowards(element, part, run);
  let moved = false;
  for (const share of [...PLACES, 0.5]) {
    moved = scrollToShow(element, part(), share) || moved;
    if (isFree() || clippedBy(element, part())) break;
  }
  // The scroll event must come first: it would close a menu that the click has opened.
  if (moved) await run.watch.nextFrame();
}

function causeOf({ box, isViewport, x, y }: Clip, element: Element): string {
  const hidden = x === y ? "overflow" : `overflow-${x === "hidden" ? "x" : "y"}`;
  if (x !== "hidden" && y !== "hidden")
    return `${isViewport ? "the page" : `<${tagOf(box)}>`}, beyond its scroll range`;
  if (!isViewport) return `<${tagOf(box)}>, which hides its ${hidden} (${box.clientWidth}×${box.clientHeight} px)`;
  const viewport = box.ownerDocument === document ? "the viewport" : "its frame";
  return `${viewport}, which does not scroll to it (${hidden}: hidden on the page, or position: fixed on or around <${tagOf(element)}>)`;
}

/** Says what keeps an element, or a rectangle of it, out of a person's sight, if a clip does. */
export function clipping(element: Element, run: Run, part?: DOMRect): string | undefined {
  const clip = clippedBy(element, part);
  if (!clip) return undefined;
  const name = describe(element, run.host);
  return `${name} is clipped by ${causeOf(clip, element)}. No person can scroll to it: open what holds it, or fix the layout.`;
}
