// Which elements the human sees in a rectangle of the viewport.

import type { PageArea, Rect } from "../../protocol/index.ts";
import { shownPart } from "../dom/clipping.ts";
import { areNested, childrenOf, elementAt, isElement, isVisible } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import { describe } from "./describe.ts";

const MOST_ELEMENTS = 12;
/** An edge that strays this far into a neighbour does not mean it. */
const SLACK = 3;
/** Listed as a whole, without their parts. */
const UNITS = "a[href], button, input, select, textarea, summary, [role=button], img, svg, canvas, video";

/** The boxes that an element fills itself. A container's box is mostly its children's, and a heading's mostly empty. */
function ownBoxes(element: Element, children: Node[]): DOMRect[] {
  const texts = children.filter((child) => child.nodeType === Node.TEXT_NODE && child.nodeValue?.trim());
  if (!texts.length) return children.some(isElement) ? [] : [element.getBoundingClientRect()];
  const range = element.ownerDocument.createRange();
  return texts.map((text) => {
    range.selectNode(text);
    return range.getBoundingClientRect();
  });
}

/** How much of the box lies in the area, from 0 to 1. It is 0 if the element is clipped or covered there. */
function shareIn(host: Host, area: Rect, element: Element, own: DOMRect): number {
  const isOutside = own.bottom < area.y || own.top > area.y + area.h;
  const box = isOutside && element.ownerDocument === document ? null : shownPart(element, own);
  if (!box) return 0;
  const [left, top] = [Math.max(box.left, area.x), Math.max(box.top, area.y)];
  const [width, height] = [Math.min(box.right, area.x + area.w) - left, Math.min(box.bottom, area.y + area.h) - top];
  if (Math.min(width, height) <= SLACK || !isVisible(element)) return 0;
  const isOnTop = areNested(element, elementAt(left + width / 2, top + height / 2, host.ui));
  return isOnTop ? (width * height) / (box.width * box.height) : 0;
}

/** In the order of the document. */
function elementsInArea(host: Host, area: Rect): { element: Element; share: number }[] {
  const found = [];
  const unvisited: Element[] = [document.documentElement];
  for (let element = unvisited.pop(); element; element = unvisited.pop()) {
    if (element === host.ui) continue;
    const children = element.matches(UNITS) ? [] : childrenOf(element);
    let share = 0;
    for (const box of ownBoxes(element, children)) share = Math.max(share, shareIn(host, area, element, box));
    if (share) found.push({ element, share });
    for (const child of children.filter(isElement).reverse()) unvisited.push(child);
  }
  return found;
}

export async function describeArea(host: Host, rect: Rect): Promise<PageArea> {
  const found = elementsInArea(host, rect);
  const mostInside = found.toSorted((one, other) => other.share - one.share).slice(0, MOST_ELEMENTS);
  const listed = found.filter((each) => mostInside.includes(each)).map(({ element }) => element);
  // An empty area is a gap in some container.
  const behind = listed.length ? null : elementAt(rect.x + rect.w / 2, rect.y + rect.h / 2, host.ui);
  return {
    rect,
    windowWidth: innerWidth,
    viewportWidth: document.documentElement.clientWidth,
    elements: await Promise.all((behind ? [behind] : listed).map((element) => describe(host, element))),
    unlisted: found.length - listed.length,
    pageId: host.status.pageId ?? "",
    url: host.mask.url(location.href),
  };
}
