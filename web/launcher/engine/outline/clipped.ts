// The `[clipped]` mark. The full test is costly, so the walk carries an area in which a control surely needs no mark,
// and one outside which it surely does.

import { isCutOff, ownClip } from "../../dom/clipping.ts";
import { FIELDS } from "../../dom/roles.ts";
import { closest, isFrame, parentOf } from "../../dom/tree.ts";
import { areSameStates, type Line } from "./line.ts";

type Edges = { left: number; top: number; right: number; bottom: number };

/**
 * In the viewport's coordinates, what a person can see or scroll to. `null` while no box hides anything.
 * `hiddenBeyond` is the box that hides its overflow on all sides, while no positioned element may have escaped it.
 */
export type OpenArea = (Edges & { hiddenBeyond?: Edges }) | null;

const overlap = (a: Edges, b: Edges) => a.right > b.left && a.left < b.right && a.bottom > b.top && a.top < b.bottom;

const mayEscape = ({ position }: CSSStyleDeclaration) => position === "absolute" || position === "fixed";

const NOTHING_SURE = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };

/** Whether a box hides its overflow, and has some. Of the page itself only the width counts. */
function hidesContent(box: Element, overflow: string): boolean {
  if (!/hidden|clip/.test(overflow)) return false;
  if (box.scrollWidth > box.clientWidth + 1) return true;
  // Content that has slid out at the top or the left, as a carousel's does, adds nothing to the scroll size.
  const [own, first] = [box.getBoundingClientRect(), box.firstElementChild?.getBoundingClientRect()];
  const hasSlid = !!first?.width && (first.left < own.left - 1 || first.top < own.top - 1);
  return !box.matches("html,body") && (hasSlid || box.scrollHeight > box.clientHeight + 1);
}

/** The area for the content of a box, from that of the box itself and its computed `overflow`. */
export function areaInside(box: Element, style: CSSStyleDeclaration, overflow: string, outer: OpenArea): OpenArea {
  if (outer && isFrame(box)) return null;
  if (overflow === "visible")
    return outer?.hiddenBeyond && mayEscape(style) ? { ...outer, hiddenBeyond: undefined } : outer;
  if (!outer && !hidesContent(box, overflow)) return null;
  const own = box.getBoundingClientRect();
  const isPage = box.matches("html,body");
  const around = outer ?? own;
  const [left, right] = [Math.max(own.left, around.left), Math.min(own.right, around.right)];
  const [top, bottom] = [Math.max(own.top, around.top), Math.min(own.bottom, around.bottom)];
  if (isPage) return { left, right, top: -Infinity, bottom: Infinity };
  if (left >= right || top >= bottom) return NOTHING_SURE;
  const [x = "", y = x] = overflow.split(" ");
  const clip = ownClip(box, style);
  const area = {
    left,
    top,
    right,
    bottom,
    hiddenBeyond: clip?.x === "hidden" && clip.y === "hidden" ? own.toJSON() : undefined,
  };
  if (/auto|scroll/.test(x)) {
    area.left -= box.scrollLeft;
    area.right += box.scrollWidth - box.clientWidth - box.scrollLeft;
  }
  if (/auto|scroll/.test(y)) {
    area.top -= box.scrollTop;
    area.bottom += box.scrollHeight - box.clientHeight - box.scrollTop;
  }
  return area;
}

/** The area for a walk that starts in the middle of the page. */
export const areaAround = (scope: Element): OpenArea =>
  closest(parentOf(scope), (outer) => hidesContent(outer, getComputedStyle(outer).overflow)) && NOTHING_SURE;

export function isClipped(element: Element, style: CSSStyleDeclaration, area: OpenArea): boolean {
  if (!area) return false;
  const box = element.getBoundingClientRect();
  if (overlap(box, area)) return false;
  const isBeyond = !!area.hiddenBeyond && box.width > 0 && box.height > 0 && !overlap(box, area.hiddenBeyond);
  return (isBeyond && !mayEscape(style) && !element.matches(FIELDS)) || isCutOff(element, box);
}

/** Gives the old lines in these boxes the marks of the new ones: what aiti's scrolling clips is no effect of the app's. */
export function alignClippedMarks(before: Line[], after: Line[], boxes: Set<Element>): void {
  if (!boxes.size) return;
  const controls = new Map(after.filter((line) => line.hasRef).map((line) => [line.element, line]));
  const unmarked = (line: Line) => line.states.filter(({ name }) => name !== "clipped");
  for (const old of before) {
    const line = old.hasRef && controls.get(old.element);
    if (!line || areSameStates(line.states, old.states) || !areSameStates(unmarked(line), unmarked(old))) continue;
    if (closest(old.element, (outer) => boxes.has(outer))) old.states = line.states;
  }
}
