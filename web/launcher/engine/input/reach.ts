// Whether a human could get at an element, and where the pointer would land.

import { roleOf } from "../../dom/aria.ts";
import { FIELDS, isConcealed, isSpeck, shellsOf } from "../../dom/shell.ts";
import {
  closest,
  contains,
  elementAt,
  facesOf,
  isAlive,
  isFrame,
  isTag,
  isVisible,
  type Point,
  parentOf,
  rectOf,
} from "../../dom/tree.ts";
import type { Host } from "../../host.ts";
import { CONTROLS, describe, OVERLAYS, tagOf } from "../outline/line.ts";
import { ASK_THE_HUMAN, NotYet, type Run } from "../run.ts";
import { comeToRest } from "../watch/settle.ts";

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

function pointsOn(element: Element): Point[] {
  let boxes = [...element.getClientRects()];
  if (!boxes.some((box) => box.width && box.height)) {
    const range = element.ownerDocument.createRange();
    range.selectNodeContents(element);
    boxes = [...range.getClientRects()];
  }
  return boxes.slice(0, 4).flatMap((own) => {
    const box = rectOf(element, own);
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    return width > 0 && height > 0 ? SAMPLES.map(({ x, y }) => ({ x: left + x * width, y: top + y * height })) : [];
  });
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

/** A concealed field is worked through what is drawn for it, and so is a combobox under its own placeholder. */
function spotOnShell(field: Element, host: Host): Spot | null {
  if (!field.matches(FIELDS) || !isVisible(field)) return null;
  const concealed = isConcealed(field);
  if (!concealed && field.getAttribute("role") !== "combobox") return null;
  const tallest = concealed ? Number.POSITIVE_INFINITY : 3 * rectOf(field).height;
  const shells = shellsOf(field).filter((shell) => !isSpeck(shell) && rectOf(shell).height <= tallest);
  for (const shell of shells.slice(0, 3)) {
    const spot = spotOn(shell, host);
    const isForeign = (outer: Element) => isControl(outer) || getComputedStyle(outer).position === "fixed";
    if (spot && closest(spot.hit, (outer) => outer === shell || isForeign(outer)) === shell) return spot;
  }
  return null;
}

function obstacle(element: Element, host: Host): string {
  const name = describe(element, host);
  if (closest(element, (outer) => outer.hasAttribute("inert")))
    return `${name} is inert, as behind a modal. Close that first.`;
  const [point] = pointsOn(element);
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

/** Scrolls the element into view if need be. Throws `NotYet` with the cause if no point of it can be hit. */
export async function reach(element: Element, { host, watch }: Run): Promise<Spot> {
  if (isFrame(element) && !element.contentDocument) {
    throw new Error(`${describe(element)} is a cross-origin frame, which no script can reach into. ${ASK_THE_HUMAN}`);
  }
  const faces = facesOf(element);
  const [face] = faces;
  if (!face) throw new NotYet(`${describe(element, host)} is hidden. Open, or hover over, what holds it.`);
  await comeToRest(face, watch);
  const find = () =>
    faces.reduce<Spot | null>((found, each) => found ?? spotOn(each, host), null) ?? spotOnShell(element, host);
  let spot = find();
  if (!spot) {
    const { x, y } = rectOf(face);
    face.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const moved = rectOf(face);
    // The scroll event must come first: it would close a menu that the click has opened.
    if (moved.x !== x || moved.y !== y) await watch.nextFrame();
    if (!isAlive(element)) throw new NotYet(`The app replaced ${describe(element)} when it was scrolled into view.`);
    spot = find();
  }
  if (!spot) throw new NotYet(obstacle(element, host));
  if (isFrame(spot.hit)) throw new Error(`A cross-origin frame fills ${describe(element)}. ${ASK_THE_HUMAN}`);
  return spot;
}
