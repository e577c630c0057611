// The boxes that cut an element off, and which of them a person can scroll.
// A script can scroll a box that hides its overflow. A person cannot, so what lies outside such a box is out of reach.

import { FIELDS } from "./roles.ts";
import { transformRect } from "./transforms.ts";
import { boxMatrix, childrenOf, frameMatrix, frameOf, isElement, isTag, parentOf } from "./tree.ts";
import { isVisuallyHiddenInput } from "./visibility.ts";

export type Axis = "x" | "y";
export type Overflow = "visible" | "scrolls" | "hidden";

/** A box, or a document's viewport, that cuts off its content along at least one axis. */
export interface Clip extends Record<Axis, Overflow> {
  /** Has the scroll position. For a viewport, the document's scrolling element. */
  box: Element;
  isViewport: boolean;
}

export const AXES = {
  x: { start: "left", end: "right", size: "clientWidth", content: "scrollWidth", offset: "scrollLeft" },
  y: { start: "top", end: "bottom", size: "clientHeight", content: "scrollHeight", offset: "scrollTop" },
} as const;

const HOLDS_FIXED = ["transform", "translate", "rotate", "scale", "perspective", "filter", "backdrop-filter"];
const MOST_BOXES = 4;

export const pageOf = (owner: Document) => owner.scrollingElement ?? owner.documentElement;

export const hasTouchScreen = () => navigator.maxTouchPoints > 0 && matchMedia("(pointer: coarse)").matches;

/** A phone widens its viewport to a page that overflows, and the root's `clientWidth` does not follow. */
export function openingOf({ box, isViewport }: Pick<Clip, "box" | "isViewport">, axis: Axis): number {
  const isPhone = isViewport && box.ownerDocument === document && window === top && hasTouchScreen();
  if (!isPhone) return box[AXES[axis].size];
  return axis === "x" ? innerWidth : innerHeight;
}

/** How far a box, or a document's scrolling element, can scroll. */
export const scrollRangeOf = (box: Element, axis: Axis) =>
  Math.max(0, box[AXES[axis].content] - openingOf({ box, isViewport: box === pageOf(box.ownerDocument) }, axis));

const overflowOf = (value: string): Overflow =>
  value === "visible" ? value : /^(hidden|clip)$/.test(value) ? "hidden" : "scrolls";

/** The root's `overflow` applies to the viewport, or the body's if the root has none. */
function viewportStyler({ documentElement: root, body }: Document): Element {
  return isTag(body, "body") && getComputedStyle(root).overflow === "visible" ? body : root;
}

export function viewportOf(owner: Document): Clip {
  const { overflowX, overflowY } = getComputedStyle(viewportStyler(owner));
  const isLocked = /^(no|off|noscroll)$/i.test(frameOf(owner.documentElement)?.getAttribute("scrolling") ?? "");
  const along = (value: string) => (isLocked || overflowOf(value) === "hidden" ? "hidden" : "scrolls");
  return { box: pageOf(owner), isViewport: true, x: along(overflowX), y: along(overflowY) };
}

export function ownClip(box: Element, style = getComputedStyle(box)): Clip | null {
  const containsPaint = /paint|strict|content/.test(style.contain);
  if (style.overflow === "visible" && !containsPaint) return null;
  const isExempt =
    /^(inline|table-row.*|table-(header|footer)-group)$/.test(style.display) && !("ownerSVGElement" in box);
  if (isExempt || (box as SVGElement).ownerSVGElement || box === viewportStyler(box.ownerDocument)) return null;
  const along = (value: string) => (containsPaint && value === "visible" ? "hidden" : overflowOf(value));
  return { box, isViewport: false, x: along(style.overflowX), y: along(style.overflowY) };
}

const holdsFixed = (style: CSSStyleDeclaration) =>
  HOLDS_FIXED.some((property) => style.getPropertyValue(property) !== "none" || style.willChange.includes(property)) ||
  /layout|paint|strict|content/.test(style.contain);

/** Whether a box with this style is where a descendant of that `position` is laid out, and so can cut it off. */
function holds(style: CSSStyleDeclaration, position: string): boolean {
  if (style.display === "contents") return false;
  if (position === "absolute") return style.position !== "static" || holdsFixed(style);
  return position !== "fixed" || holdsFixed(style);
}

/**
 * The clips around an element within its own document, innermost first. The last is the viewport.
 * `known` collects the clips around the content of each ancestor, for elements that share them.
 */
function clipsOf(element: Element, known = new Map<Element, Clip[]>()): Clip[] {
  const owner = element.ownerDocument;
  const ancestors: [Element, Clip | null][] = [];
  let clips: Clip[] | undefined;
  let { position } = getComputedStyle(element);
  let inner = element;
  while (!clips && !inner.matches(":modal,:popover-open")) {
    const outer = parentOf(inner);
    if (outer?.ownerDocument !== owner || outer === owner.documentElement) break;
    inner = outer;
    const style = getComputedStyle(outer);
    if (!holds(style, position)) continue;
    position = style.position;
    clips = known.get(outer);
    if (!clips) ancestors.unshift([outer, ownClip(outer, style)]);
  }
  clips ??= [position === "fixed" ? { ...viewportOf(owner), x: "hidden", y: "hidden" } : viewportOf(owner)];
  for (const [ancestor, clip] of ancestors) {
    if (clip) clips = [clip, ...clips];
    known.set(ancestor, clips);
  }
  return clips;
}

/** The boxes that an element draws. One without a size, as with `display: contents`, has those of its content. */
export function boxesOf(node: Node): DOMRect[] {
  const hasArea = (box: DOMRect) => box.width > 0 && box.height > 0;
  if (!isElement(node)) {
    const range = document.createRange();
    range.selectNodeContents(node);
    return [...range.getClientRects()].filter(hasArea).slice(0, MOST_BOXES);
  }
  const boxes = [...node.getClientRects()].filter(hasArea);
  for (const child of boxes.length || isTag(node, "iframe") ? [] : childrenOf(node)) {
    if (boxes.push(...boxesOf(child)) >= MOST_BOXES) break;
  }
  return boxes.slice(0, MOST_BOXES);
}

/** The upright rectangle around what an element draws, in its own document's viewport. */
export function boundsOf(element: Element, own = element.getBoundingClientRect()): DOMRect {
  const boxes = own.width && own.height ? [] : boxesOf(element);
  if (!boxes.length) return own;
  const [left, top] = [Math.min(...boxes.map((box) => box.left)), Math.min(...boxes.map((box) => box.top))];
  const [right, bottom] = [Math.max(...boxes.map((box) => box.right)), Math.max(...boxes.map((box) => box.bottom))];
  return new DOMRect(left, top, right - left, bottom - top);
}

/** From the coordinates of a clip's opening, whose corner is 0,0, to those of its document's viewport. */
const openingMatrix = ({ box, isViewport }: Clip) =>
  isViewport ? new DOMMatrix() : boxMatrix(box).translate(box.clientLeft, box.clientTop);

/** What a clip lets through of a rectangle, at present or at any position that a person can scroll it to. */
function filterOf(clip: Clip, scrolling: boolean): (rect: DOMRect) => DOMRect | null {
  const matrix = openingMatrix(clip);
  const inverse = matrix.inverse();
  const spanAlong = (axis: Axis) => {
    if (clip[axis] === "visible") return (start: number, end: number) => ({ start, size: end - start });
    const names = AXES[axis];
    const [size, offset] = [openingOf(clip, axis), clip.box[names.offset]];
    const range = clip.box[names.content] - size;
    // A reversed box counts its position downwards from 0, so at 0 either direction may be open.
    const travel: [number, number] = offset > 0 ? [range - offset, offset] : [range, range];
    const [back, forth] = scrolling && clip[axis] === "scrolls" ? travel : [0, 0];
    return (from: number, to: number) => {
      const [start, end] = [from - back, to + forth];
      if (end <= 0 || start >= size) return null;
      return { start: Math.max(start, 0), size: Math.min(end, size) - Math.max(start, 0) };
    };
  };
  const [spanX, spanY] = [spanAlong("x"), spanAlong("y")];
  return (rect) => {
    const { left, top, right, bottom } = transformRect(inverse, rect);
    const [x, y] = [spanX(left, right), spanY(top, bottom)];
    return x && y && transformRect(matrix, new DOMRect(x.start, y.start, x.size, y.size));
  };
}

/** Takes a rectangle of an element outwards, through each clip and frame, until `pass` lets nothing through. */
function outwards(
  element: Element,
  own: DOMRect,
  pass: (clip: Clip, rect: DOMRect) => DOMRect | null,
  known?: Map<Element, Clip[]>,
): { rect: DOMRect | null; stoppedBy: Clip | null } {
  let rect = own;
  for (const clip of clipsOf(element, known)) {
    const passed = pass(clip, rect);
    if (!passed) return { rect: null, stoppedBy: clip };
    rect = passed;
  }
  const frame = frameOf(element);
  return frame ? outwards(frame, transformRect(frameMatrix(frame), rect), pass, known) : { rect, stoppedBy: null };
}

/** What shows of a rectangle of an element, in the coordinates of the launcher's viewport. */
export const shownPart = (element: Element, own: DOMRect): DOMRect | null =>
  outwards(element, own, (clip, rect) => filterOf(clip, false)(rect)).rect;

/** The clip that keeps all of an element, or of a rectangle of it, out of sight however a person scrolls. */
export function clippedBy(element: Element, own = boundsOf(element)): Clip | null {
  if (!own.width || !own.height) return null;
  return outwards(element, own, (clip, rect) => filterOf(clip, true)(rect)).stoppedBy;
}

/** Kept until the next microtask, since a snapshot asks about each of the thousands of controls in one box. */
const measured = { clips: new Map<Element, Clip[]>(), filters: new Map<Clip, ReturnType<typeof filterOf>>() };

function passMeasured(clip: Clip, rect: DOMRect): DOMRect | null {
  if (!measured.filters.size) queueMicrotask(() => Object.assign(measured, { clips: new Map(), filters: new Map() }));
  const filter = measured.filters.get(clip) ?? filterOf(clip, true);
  measured.filters.set(clip, filter);
  return filter(rect);
}

/**
 * Whether an element counts as out of sight for a snapshot or a wait. The page itself cuts off only what is too far
 * right: it is often locked while a modal is open, and text for screen readers is put far to its left.
 */
export function isCutOff(element: Element, box?: DOMRect): boolean {
  const bounds = boundsOf(element, box);
  const clip = bounds.width && bounds.height && outwards(element, bounds, passMeasured, measured.clips).stoppedBy;
  if (!clip || (element.matches(FIELDS) && isVisuallyHiddenInput(element))) return false;
  const isPage = clip.isViewport || isTag(clip.box, "body");
  return !isPage || bounds.left >= openingOf(clip, "x");
}

/** How far a clip's content must move for a rectangle to lie at `share` of the opening: 0 is its start, 1 its end. */
export function distanceTo(clip: Clip, rect: DOMRect, share: number): Record<Axis, number> {
  const local = transformRect(openingMatrix(clip).inverse(), rect);
  return {
    x: local.left - share * (openingOf(clip, "x") - local.width),
    y: local.top - share * (openingOf(clip, "y") - local.height),
  };
}

/** Scrolls those boxes around a rectangle of an element that a person can scroll. Returns whether any moved. */
export function scrollToShow(element: Element, own: DOMRect, share: number): boolean {
  let moved = false;
  outwards(element, own, (clip, rect) => {
    const { box } = clip;
    const { x, y } = distanceTo(clip, rect, share);
    const { scrollLeft, scrollTop } = box;
    const [left, top] = [clip.x === "scrolls" ? x : 0, clip.y === "scrolls" ? y : 0];
    if (left || top) box.scrollBy({ left, top, behavior: "instant" });
    moved ||= box.scrollLeft !== scrollLeft || box.scrollTop !== scrollTop;
    const step = { x: scrollLeft - box.scrollLeft, y: scrollTop - box.scrollTop, w: 0 };
    const shift = openingMatrix(clip).transformPoint(step);
    return filterOf(clip, false)(new DOMRect(rect.x + shift.x, rect.y + shift.y, rect.width, rect.height));
  });
  return moved;
}
