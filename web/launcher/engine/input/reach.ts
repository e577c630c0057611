// Whether a human could get at an element, and where the pointer would land.

import { roleOf } from "../../dom/aria.ts";
import { boundsOf, boxesOf, shownPart } from "../../dom/clipping.ts";
import { CONTROLS, FIELDS, OVERLAYS } from "../../dom/roles.ts";
import { shellsOf } from "../../dom/shell.ts";
import { quote } from "../../dom/text.ts";
import {
  closest,
  contains,
  elementAt,
  isAlive,
  isFrame,
  isTag,
  isVisible,
  type Point,
  parentOf,
  rectOf,
} from "../../dom/tree.ts";
import { isTiny, isVisuallyHiddenInput, visibleProxies } from "../../dom/visibility.ts";
import type { Host } from "../../host.ts";
import { describe, tagOf } from "../describe.ts";
import { ASK_THE_HUMAN } from "../notes.ts";
import { NotYet, type Run } from "../run.ts";
import { comeToRest } from "../watch/settle.ts";
import { isMoving } from "./motion.ts";
import { describeClipping, reveal } from "./reveal.ts";

export interface Spot extends Point {
  /** The deepest element at the point, which gets the events. */
  hit: Element;
}

/** Fractions of a box, the middle first. */
const SAMPLES = [0.5, 0.15, 0.85].flatMap((y) => [0.5, 0.15, 0.85, 0.02, 0.98].map((x) => ({ x, y })));

export const isControl = (element: Element) => CONTROLS.has(roleOf(element));

export const controlOf = (element: Element) => (isTag(element, "label") && element.control) || element;

export function assertEnabled(element: Element, host: Host): void {
  const disables = (outer: Element) =>
    outer.getAttribute("aria-disabled") === "true" || (!isTag(outer, "fieldset") && outer.matches(":disabled"));
  // A custom element has its real control inside.
  const inner = element.hasAttribute("disabled") && element.localName.includes("-") ? element : null;
  const disabled = inner ?? closest(controlOf(element), disables);
  if (disabled) throw new NotYet(`${describe(disabled, host)} is disabled. Do first what enables it.`);
}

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

function samplesOf(box: DOMRect): Point[] {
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
    if (first === receiver || receiver.shadowRoot?.contains(first)) return { ...point, hit };
    onInnerControl ??= { ...point, hit };
  }
  return onInnerControl;
}

/** A visually hidden field is worked through what is drawn for it, and so is a combobox under its own placeholder. */
function spotOnShell(field: Element, host: Host): Spot | null {
  if (!field.matches(FIELDS) || !isVisible(field)) return null;
  const isHidden = isVisuallyHiddenInput(field);
  if (!isHidden && field.getAttribute("role") !== "combobox") return null;
  const tallest = isHidden ? Number.POSITIVE_INFINITY : 3 * rectOf(field).height;
  const shells = shellsOf(field).filter((shell) => !isTiny(shell) && rectOf(shell).height <= tallest);
  for (const shell of shells.slice(0, 3)) {
    const spot = spotOn(shell, host);
    const isForeign = (outer: Element) => isControl(outer) || getComputedStyle(outer).position === "fixed";
    if (spot && closest(spot.hit, (outer) => outer === shell || isForeign(outer)) === shell) return spot;
  }
  return null;
}

const drawingOf = (field: Element, proxies: Element[]) =>
  proxies.find((proxy) => proxy !== field) ?? shellsOf(field).find((shell) => !isTiny(shell)) ?? field;

function obstacle(element: Element, proxy: Element, at: Point | undefined, run: Run): string {
  const { host } = run;
  const name = describe(element, host) + (at ? ` at ${at.x},${at.y}` : "");
  if (closest(element, (outer) => outer.hasAttribute("inert")))
    return `${name} is inert, as behind a modal. Close that first.`;
  const aim = aimOf(proxy, at, host);
  const clipped = describeClipping(proxy, run, aim);
  if (clipped) return clipped;
  const shown = shownPart(proxy, aim);
  const [point] = shown ? samplesOf(shown) : [];
  const hit = point && elementAt(point.x, point.y, host.ui);
  if (!hit) return `${name} has no size, or lies outside the viewport where scrolling cannot bring it.`;
  if (!contains(hit, element)) {
    const cover = closest(hit, (outer) => OVERLAYS.has(roleOf(outer))) ?? hit;
    return `${name} is covered by ${describe(cover, host)}. Close or move that first.`;
  }
  const blocker = closest(element, (outer) => {
    const above = parentOf(outer);
    return (
      getComputedStyle(outer).pointerEvents === "none" && (!above || getComputedStyle(above).pointerEvents !== "none")
    );
  });
  if (!blocker) return `${name} is clipped, or covered by <${tagOf(hit)}>. Open what holds it.`;
  const cause = isTag(blocker, "body") ? "the page, as while a menu or dialog is open. Close that first" : "it";
  return `${name} cannot be clicked: pointer-events: none is set on ${cause}.`;
}

/**
 * Waits for the element to stand still, and scrolls it into view if need be. Throws `NotYet` with the cause if no
 * point of it, or not the point `at`, can be hit.
 */
export async function reach(element: Element, run: Run, at?: Point): Promise<Spot> {
  const { host, watch } = run;
  if (isFrame(element) && !element.contentDocument) {
    throw new Error(`${describe(element)} is a cross-origin frame, which no script can reach into. ${ASK_THE_HUMAN}`);
  }
  const proxies = visibleProxies(element);
  const [proxy] = proxies;
  if (!proxy) throw new NotYet(`${describe(element, host)} is hidden. Open, or hover over, what holds it.`);
  await comeToRest(proxy, watch);
  if (await isMoving(proxy, watch)) throw new NotYet(`${describe(element, host)} is still moving. Raise the timeout.`);
  const findAnywhere = () =>
    proxies.reduce<Spot | null>((found, each) => found ?? spotOn(each, host), null) ?? spotOnShell(element, host);
  const find = at ? () => spotAtPlace(proxy, at, host) : findAnywhere;
  let spot = find();
  // A visually hidden field may lie far outside the page, away from what is drawn for it.
  const drawn =
    spot || at || !element.matches(FIELDS) || !isVisuallyHiddenInput(element) ? proxy : drawingOf(element, proxies);
  if (!spot) {
    await reveal(drawn, () => aimOf(drawn, at, host), find, run);
    if (!isAlive(element)) throw new NotYet(`The app replaced ${describe(element)} when it was scrolled into view.`);
    spot = find();
  }
  if (!spot) throw new NotYet(obstacle(element, drawn, at, run));
  if (isFrame(spot.hit)) throw new Error(`A cross-origin frame fills ${describe(element)}. ${ASK_THE_HUMAN}`);
  return spot;
}
