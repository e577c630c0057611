// Where on an element the pointer would land.

import { boundsOf, boxesOf, shownPart } from "../../dom/clipping.ts";
import { CONTROLS, roleOf } from "../../dom/roles.ts";
import { shadowOf } from "../../dom/shadow.ts";
import { quote } from "../../dom/text.ts";
import { closest, contains, elementAt, isAlive, isTag, type Point, rectOf } from "../../dom/tree.ts";
import type { Host } from "../../host.ts";
import { describe } from "../describe.ts";
import { NotYet, type Run } from "../run.ts";

export interface Spot extends Point {
  /** The deepest element at the point, which gets the events. */
  hit: Element;
  /** Finds a spot on the same target, as the page is by then. */
  aimAgain?: () => Spot | null;
}

/** Fractions of a box, the middle first. */
const SAMPLES = [0.5, 0.15, 0.85].flatMap((y) => [0.5, 0.15, 0.85, 0.02, 0.98].map((x) => ({ x, y })));

export const isControl = (element: Element) => CONTROLS.has(roleOf(element));

/** Such as `30,30`. */
export function parsePoint(text: string): Point {
  const [, x, y] = text.match(/^ *(\d+(?:\.\d+)?) *, *(\d+(?:\.\d+)?) *$/) ?? [];
  if (x && y) return { x: Number(x), y: Number(y) };
  throw new Error(
    `${quote(text)} is no place. Give \`at\` as pixels from the target's top left corner, such as "30,30".`,
  );
}

/** What a step aims at, in the element's own viewport: the pixel that `at` names, or else the whole element. */
export function aimOf(element: Element, at: Point | undefined, host: Host): DOMRect {
  const bounds = boundsOf(element);
  if (!at) return bounds;
  if (at.x < bounds.width && at.y < bounds.height) return new DOMRect(bounds.x + at.x, bounds.y + at.y, 1, 1);
  const size = `${Math.round(bounds.width)}×${Math.round(bounds.height)} px`;
  throw new NotYet(`${at.x},${at.y} lies outside ${describe(element, host)}, which is ${size}. Give a smaller \`at\`.`);
}

/** The point of the launcher's viewport that is the corner of an aim. */
export function cornerOf(element: Element, { x, y }: DOMRect): Point {
  const corner = rectOf(element, new DOMRect(x, y));
  return { x: corner.x, y: corner.y };
}

export function samplesOf(box: DOMRect): Point[] {
  const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
  const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
  return width > 0 && height > 0 ? SAMPLES.map(({ x, y }) => ({ x: left + x * width, y: top + y * height })) : [];
}

/** Points that are worth a hit test. The part that shows is worked out only if the whole box gave no hit. */
function* pointsOn(element: Element): Generator<Point> {
  const boxes = boxesOf(element);
  for (const box of boxes) yield* samplesOf(rectOf(element, box));
  for (const box of boxes) {
    const shown = shownPart(element, box);
    if (shown && shown.width > 1 && shown.height > 1) yield* samplesOf(shown);
  }
}

export const spotAt = (point: Point, { host }: Run): Spot => ({
  x: point.x,
  y: point.y,
  hit: elementAt(point.x, point.y, host.ui) ?? document.documentElement,
});

/** The spot at exactly that place of the element, unless something else is there. */
export function spotAtPlace(element: Element, at: Point, host: Host): Spot | null {
  const point = cornerOf(element, aimOf(element, at, host));
  const hit = elementAt(point.x, point.y, host.ui);
  return hit && contains(element, hit) ? { ...point, hit } : null;
}

export function spotOn(element: Element, host: Host): Spot | null {
  // Text that takes no pointer events passes them to the control around it.
  const passes = getComputedStyle(element).pointerEvents === "none";
  const receiver = (passes && closest(element, isControl)) || element;
  let onInnerControl: Spot | null = null;
  for (const point of pointsOn(element)) {
    const hit = elementAt(point.x, point.y, host.ui);
    // A floating label lies over its own field.
    if (hit && closest(hit, (outer) => isTag(outer, "label") && outer.control === element)) return { ...point, hit };
    if (!hit || !contains(receiver, hit)) continue;
    // A click on a row must not land on the row's Delete button. A custom element, though, is its inner control.
    const first = closest(hit, (outer) => outer === receiver || isControl(outer));
    if (first === receiver || shadowOf(receiver)?.contains(first)) return { ...point, hit };
    onInnerControl ??= { ...point, hit };
  }
  return onInnerControl;
}

/** Where the spot is now: the app may have shifted or replaced its element since the last event. */
export function followSpot(spot: Spot, run: Run): Spot {
  const there = spotAt(spot, run);
  if (!isAlive(spot.hit) || contains(spot.hit, there.hit)) return there;
  return spotOn(spot.hit, run.host) ?? there;
}
