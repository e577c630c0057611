// The page as it is rendered: one tree through open shadow roots, slots and same-origin frames.
// Each frame has its own constructors, so nothing here may use `instanceof`.

export type Root = Document | ShadowRoot | Element;
export type Point = { x: number; y: number };

export const isElement = (node: Node): node is Element => node.nodeType === Node.ELEMENT_NODE;

export const isTag = <Tag extends keyof HTMLElementTagNameMap>(
  node: Node | null | undefined,
  tag: Tag,
): node is HTMLElementTagNameMap[Tag] => (node as Element | null)?.localName === tag;

export const isFrame = (node: Node): node is HTMLIFrameElement =>
  isTag(node, "iframe") || (node as Element).localName === "frame";

export const windowOf = (node: Node) => (node.ownerDocument?.defaultView ?? window) as typeof window;

/** A form's `children` is its field of that name, if it has one. */
export const elementsIn = (parent: Node | null | undefined) => [...(parent?.childNodes ?? [])].filter(isElement);

/** The Navigation API, unless the browser lacks it or the app has taken its name. */
export function navigationOf(view: Window): Navigation | undefined {
  const { navigation } = view;
  return Object.prototype.toString.call(navigation) === "[object Navigation]" ? navigation : undefined;
}

export function childrenOf(node: Node): Node[] {
  if (isFrame(node)) {
    const inner = node.contentDocument?.documentElement;
    return inner ? [inner] : [];
  }
  if (isTag(node, "slot")) {
    const assigned = node.assignedNodes();
    if (assigned.length) return assigned;
  }
  const children = [];
  for (let child = ((node as Element).shadowRoot ?? node).firstChild; child; child = child.nextSibling) {
    children.push(child);
  }
  return children;
}

/** The frame that shows this node's document, up to the launcher's own document. */
export function frameOf(node: Node): HTMLIFrameElement | null {
  return node.ownerDocument === document ? null : (windowOf(node).frameElement as HTMLIFrameElement | null);
}

export function parentOf(node: Node): Element | null {
  const parent = (node as Element).assignedSlot ?? node.parentNode;
  if (!parent || isElement(parent)) return parent;
  return parent.nodeType === Node.DOCUMENT_NODE ? frameOf(node) : ((parent as ShadowRoot).host ?? null);
}

export function closest(start: Element | null, test: (element: Element) => unknown): Element | null {
  let element = start;
  while (element && !test(element)) element = parentOf(element);
  return element;
}

export const contains = (outer: Element, inner: Element | null) => !!closest(inner, (element) => element === outer);

/** An element of a frame that has navigated or was removed still calls itself connected. */
export const isAlive = (element: Element) => element.isConnected && !!element.ownerDocument.defaultView;

const innerRoot = (element: Element) => element.shadowRoot ?? (isFrame(element) ? element.contentDocument : null);

/** `root`, and every open shadow root and same-origin document below it. */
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

/** Matches in every root below `root`. `a >>> b` finds `b` inside the matches of `a`. Throws on a bad selector. */
export function queryAll(selector: string, root: Root = document): Element[] {
  let scopes = [root];
  for (const part of selector.split(/>>>(?=(?:[^"']|"[^"]*"|'[^']*')*$)/)) {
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

function frameGeometry(frame: HTMLIFrameElement) {
  const box = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const scale = box.width / frame.offsetWidth || 1;
  return {
    scale,
    x: box.left + (frame.clientLeft + Number.parseFloat(style.paddingLeft)) * scale,
    y: box.top + (frame.clientTop + Number.parseFloat(style.paddingTop)) * scale,
  };
}

/** An element's box, or another box of its document, in the coordinates of the launcher's viewport. */
export function rectOf(element: Element, box: DOMRect = element.getBoundingClientRect()): DOMRect {
  const frame = frameOf(element);
  if (!frame) return box;
  const { x, y, scale } = frameGeometry(frame);
  return rectOf(frame, new DOMRect(x + box.x * scale, y + box.y * scale, box.width * scale, box.height * scale));
}

/** A point of the launcher's viewport, in the coordinates of the viewport that `element` lives in. */
export function pointIn(element: Element, point: Point): Point {
  const frame = frameOf(element);
  if (!frame) return point;
  const outer = pointIn(frame, point);
  const { x, y, scale } = frameGeometry(frame);
  return { x: (outer.x - x) / scale, y: (outer.y - y) / scale };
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

/** What shows of an element. A styled checkbox hides the real one, and is worked through its label. */
export function facesOf(element: Element): Element[] {
  const labels = element.matches("input[type=checkbox],input[type=radio]")
    ? (element as HTMLInputElement).labels
    : null;
  return [element, ...(labels ?? [])].filter(isVisible);
}
