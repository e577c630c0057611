// The page as it is rendered: one tree through shadow roots, slots and same-origin frames.
// Each frame has its own constructors, so nothing here may use `instanceof`.

import { shadowOf, slotOf } from "./shadow.ts";
import { distortionOf, transformRect } from "./transforms.ts";

export type Root = Document | ShadowRoot | Element;
export type Point = { x: number; y: number };

export const isElement = (node: Node): node is Element => node.nodeType === Node.ELEMENT_NODE;

export const isTag = <Tag extends keyof HTMLElementTagNameMap>(
  node: Node | null | undefined,
  tag: Tag,
): node is HTMLElementTagNameMap[Tag] => (node as Element | null)?.localName === tag;

const isFrameTag = (tag: string) => tag === "iframe" || tag === "frame";

export const isFrame = (node: Node): node is HTMLIFrameElement => isFrameTag((node as Element).localName);

export const isForeignFrame = (node: Node) => isFrame(node) && !node.contentDocument;

export const windowOf = (node: Node) => (node.ownerDocument?.defaultView ?? window) as typeof window;

/** A form's `children` is its field of that name, if it has one. */
export function elementsIn(parent: ParentNode | null | undefined): Element[] {
  const children = [];
  for (let child = parent?.firstElementChild; child; child = child.nextElementSibling) children.push(child);
  return children;
}

/** The Navigation API, unless the browser lacks it or the app has taken its name. */
export function navigationOf(view: Window): Navigation | undefined {
  const { navigation } = view;
  return Object.prototype.toString.call(navigation) === "[object Navigation]" ? navigation : undefined;
}

/** Such an element's `textContent` is all that it renders, and is much cheaper to read than its text nodes. */
export const holdsOnlyText = (element: Element, tag: string) =>
  !element.firstElementChild && !shadowOf(element) && tag !== "slot" && !isFrameTag(tag);

export function childrenOf(node: Node, tag = (node as Element).localName): Node[] {
  if (isFrameTag(tag)) {
    const inner = (node as HTMLIFrameElement).contentDocument?.documentElement;
    return inner ? [inner] : [];
  }
  const assigned = tag === "slot" ? (node as HTMLSlotElement).assignedNodes() : undefined;
  if (assigned?.length) return assigned;
  const children = [];
  for (let child = (shadowOf(node as Element) ?? node).firstChild; child; child = child.nextSibling) {
    children.push(child);
  }
  return children;
}

/** The frame that shows this node's document, up to the launcher's own document. */
export function frameOf(node: Node): HTMLIFrameElement | null {
  return node.ownerDocument === document ? null : (windowOf(node).frameElement as HTMLIFrameElement | null);
}

export function parentOf(node: Node): Element | null {
  const parent = slotOf(node) ?? node.parentNode;
  if (!parent || isElement(parent)) return parent;
  return parent.nodeType === Node.DOCUMENT_NODE ? frameOf(node) : ((parent as ShadowRoot).host ?? null);
}

export function closest(start: Element | null, test: (element: Element) => unknown): Element | null {
  let element = start;
  while (element && !test(element)) element = parentOf(element);
  return element;
}

export const contains = (outer: Element, inner: Element | null) => !!closest(inner, (element) => element === outer);

export const areNested = (a: Element | null, b: Element | null) => !!a && !!b && (contains(a, b) || contains(b, a));

/** An element of a frame that has navigated or was removed still calls itself connected. */
export const isAlive = (element: Element) => element.isConnected && !!element.ownerDocument.defaultView;

export const innerRoot = (element: Element) => shadowOf(element) ?? (isFrame(element) ? element.contentDocument : null);

/** `root`, and every shadow root and same-origin document below it. */
export function rootsIn(root: Root = document): Root[] {
  const roots = [root];
  for (const each of roots) {
    const walker = document.createTreeWalker(each, NodeFilter.SHOW_ELEMENT);
    for (let node = isElement(each) ? each : walker.nextNode(); node; node = walker.nextNode()) {
      const inner = innerRoot(node as Element);
      if (inner) roots.push(inner);
    }
  }
  return roots;
}

export const selectorParts = (selector: string) => selector.split(/>>>(?=(?:[^"']|"[^"]*"|'[^']*')*$)/);

/** Matches in every root below `root`. `a >>> b` finds `b` inside the matches of `a`. Throws on a bad selector. */
export function queryAll(selector: string, root: Root = document): Element[] {
  let scopes = [root];
  for (const part of selectorParts(selector)) {
    const roots = scopes.flatMap((scope) => rootsIn(scope));
    scopes = [...new Set(roots.flatMap((each) => [...each.querySelectorAll(part)]))];
  }
  return scopes as Element[];
}

export function deepActiveElement(): Element | null {
  let active = document.activeElement;
  for (let inner = active; inner; inner = innerRoot(inner)?.activeElement ?? null) active = inner;
  return active;
}

/** Kept until the next microtask, since a frame's is asked for once for each element in it. */
const distortions = new Map<Element, DOMMatrix>();

function totalDistortion(element: Element): DOMMatrix {
  const known = distortions.get(element);
  if (known) return known;
  if (!distortions.size) queueMicrotask(() => distortions.clear());
  const outer = element.matches("html,:modal,:popover-open") ? null : parentOf(element);
  const total = (outer ? totalDistortion(outer) : new DOMMatrix()).multiply(distortionOf(getComputedStyle(element)));
  distortions.set(element, total);
  return total;
}

/** From the coordinates of an element's border box to those of its document's viewport. */
export function boxMatrix(element: Element): DOMMatrix {
  const shown = element.getBoundingClientRect();
  const { offsetWidth = element.clientWidth, offsetHeight = element.clientHeight } = element as Partial<HTMLElement>;
  const distortion = totalDistortion(element);
  const expected = transformRect(distortion, new DOMRect(0, 0, offsetWidth, offsetHeight));
  // What is left of the difference in size, beyond rounding, comes from `zoom` or from an SVG's view box.
  const ratio = (real: number, size: number) => (size && Math.abs(real - size) > 1 ? real / size : 1);
  return new DOMMatrix()
    .translate(shown.x, shown.y)
    .scale(ratio(shown.width, expected.width), ratio(shown.height, expected.height))
    .translate(-expected.x, -expected.y)
    .multiply(distortion);
}

/** From the coordinates of a frame's own viewport to those of the viewport around it. */
export function frameMatrix(frame: HTMLIFrameElement): DOMMatrix {
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const [left, top] = [Number.parseFloat(paddingLeft), Number.parseFloat(paddingTop)];
  return boxMatrix(frame).translate(frame.clientLeft + left, frame.clientTop + top);
}

/** An element's box, or another box of its document, in the coordinates of the launcher's viewport. */
export function rectOf(element: Element, box: DOMRect = element.getBoundingClientRect()): DOMRect {
  const frame = frameOf(element);
  return frame ? rectOf(frame, transformRect(frameMatrix(frame), box)) : box;
}

/** A point of the launcher's viewport, in the coordinates of the viewport that `element` lives in. */
export function pointIn(element: Element, { x, y }: Point): Point {
  const frame = frameOf(element);
  return frame ? frameMatrix(frame).inverse().transformPoint(pointIn(frame, { x, y })) : { x, y };
}

/** The deepest element at a point of the viewport, as if `ignored` were not there. */
export function elementAt(x: number, y: number, ignored?: Element): Element | null {
  let found = document.elementFromPoint(x, y);
  if (found === ignored) found = document.elementsFromPoint(x, y).find((element) => element !== ignored) ?? null;
  while (found) {
    const root = innerRoot(found);
    if (!root?.firstElementChild) break;
    const point = pointIn(root.firstElementChild, { x, y });
    let inner: Element | null = root.elementFromPoint(point.x, point.y);
    // Slotted text is reported as its host, though its events pass through the elements around the slot.
    if (inner === found) inner = root.elementsFromPoint(point.x, point.y).find((each) => each !== found) ?? null;
    if (inner?.getRootNode() !== root) break;
    found = inner;
  }
  return found;
}

/** Rendered and not `visibility: hidden`. It may still be transparent, covered or scrolled out of view. */
export function isVisible(element: Element): boolean {
  if (!element.checkVisibility({ visibilityProperty: true })) {
    // These have no box of their own, yet are shown with their parent.
    const style = getComputedStyle(element);
    const boxless = style.display === "contents" || (isTag(element, "option") && style.display !== "none");
    const parent = isTag(element, "option") ? element.closest("select") : parentOf(element);
    return boxless && style.visibility === "visible" && !!parent && isVisible(parent);
  }
  const frame = frameOf(element);
  return !frame || isVisible(frame);
}
