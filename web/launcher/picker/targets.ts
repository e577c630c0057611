// Which element the pointer or an arrow key means.

import {
  childrenOf,
  closest,
  elementAt,
  isElement,
  isVisible,
  parentOf,
  pointIn,
  queryAll,
  rectOf,
} from "../dom/tree.ts";
import type { Host } from "../host.ts";

const CONTROLS = "a[href], button, input, select, textarea, summary, [tabindex], [role], h1, h2, h3, img";

/** Hit tests skip `pointer-events: none`, which is how many apps style a disabled control. */
function unhittableChild(parent: Element, point: { x: number; y: number }) {
  return childrenOf(parent)
    .filter(isElement)
    .findLast((child) => {
      if (!child.matches(":disabled, [aria-disabled=true], [data-disabled]") || !isVisible(child)) return false;
      const [{ x, y }, box] = [pointIn(child, point), child.getBoundingClientRect()];
      return x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
    });
}

/** The event may be a frame's. */
export const pointInPage = (event: PointerEvent) =>
  rectOf((event.view ?? window).document.documentElement, new DOMRect(event.clientX, event.clientY));

export function targetAt(host: Host, event: PointerEvent): Element | null {
  const point = pointInPage(event);
  const hit = elementAt(point.x, point.y, host.ui);
  if (!hit || closest(hit, (element) => element === host.ui)) return null;
  // A stroke of an icon is never what is meant; the arrow keys still reach it.
  const svg = (hit as SVGElement).ownerSVGElement;
  if (svg && svg.getBoundingClientRect().width <= 48) return svg;
  return unhittableChild(hit, point) ?? hit;
}

const hasBox = (element: Element) => element.getClientRects().length > 0;

/** Slots and `display: contents` have no box to outline, so their children stand in for them. */
function shownChildren(host: Host, parent: Element): Element[] {
  const children = childrenOf(parent).filter(isElement);
  const shown = children.filter((child) => child !== host.ui && isVisible(child));
  return shown.flatMap((child) => (hasBox(child) ? [child] : shownChildren(host, child)));
}

function nextControl(host: Host, from: Element | null, step: number) {
  const within = host.ui.parentElement?.closest(":modal") ?? document;
  const controls = queryAll(CONTROLS, within).filter(
    (each) => each.getRootNode() !== host.ui.shadowRoot && isVisible(each),
  );
  const index = from ? controls.indexOf(from) : -1;
  return controls.at(index < 0 ? Math.min(step, 0) : (index + step) % controls.length) ?? document.body;
}

/** `trail` holds the elements that were left by going up, and is updated. */
export function neighbour(host: Host, from: Element | null, event: KeyboardEvent, trail: Element[]): Element | null {
  if (!from || event.key === "Tab") {
    trail.length = 0;
    return nextControl(host, from, event.shiftKey ? -1 : 1);
  }
  const parent = closest(parentOf(from), (element) => hasBox(element) && element.localName !== "html");
  if (event.key === "ArrowUp") {
    if (parent) trail.push(from);
    return parent;
  }
  if (event.key === "ArrowDown") return trail.pop() ?? shownChildren(host, from)[0] ?? null;
  trail.length = 0;
  const siblings = parent ? shownChildren(host, parent) : [];
  return siblings[siblings.indexOf(from) + (event.key === "ArrowLeft" ? -1 : 1)] ?? null;
}
