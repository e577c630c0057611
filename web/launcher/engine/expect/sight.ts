// What a person can see of an element. It is stricter than a step's search, which also finds what shows on hover.

import { squeeze, UNRENDERED } from "../../dom/aria.ts";
import { boundsOf, isCutOff } from "../../dom/clipping.ts";
import { FIELDS } from "../../dom/roles.ts";
import { childrenOf, closest, isElement, isTag, isVisible, windowOf } from "../../dom/tree.ts";
import { collapsedOrOffscreenTest, visibleProxies } from "../../dom/visibility.ts";

/** Text for screen readers is kept in a box of this size. */
const SPECK_PX = 1;

function concealsContent(element: Element): boolean {
  const { opacity, overflow, clip, clipPath } = getComputedStyle(element);
  if (opacity === "0" || /^rect\(([01]px,? ?){4}\)$/.test(clip) || /^inset\((50|100)%\)$/.test(clipPath)) return true;
  const { width, height } = element.getBoundingClientRect();
  return overflow === "hidden" && Math.max(width, height) <= SPECK_PX;
}

/** No scrolling reaches what lies before the page's start. */
function liesBeforePage(element: Element, { right, bottom }: DOMRect): boolean {
  const view = windowOf(element);
  const isLeft = right + view.scrollX < 0 && getComputedStyle(view.document.documentElement).direction === "ltr";
  const isScrolled = (outer: Element) =>
    outer !== view.document.scrollingElement && (outer.scrollLeft || outer.scrollTop);
  return (isLeft || bottom + view.scrollY < 0) && !closest(element, isScrolled);
}

export type Sight = "shown" | "empty" | "hidden";

/** Returns the test, which is good for one look at the page. `empty`: it would show, but takes no room. */
export function sightTest(): (element: Element) => Sight {
  const isCollapsedOrOffscreen = collapsedOrOffscreenTest();
  const sightOf = (element: Element): Sight => {
    if (!isVisible(element) || isCollapsedOrOffscreen(element)) return "hidden";
    if (isTag(element, "option")) return "shown";
    // A widget keeps its real field transparent, and draws one in its place.
    if (element.matches(FIELDS))
      return closest(element.parentElement?.parentElement ?? null, concealsContent) ? "hidden" : "shown";
    const bounds = boundsOf(element);
    if (closest(element, concealsContent) || isCutOff(element) || liesBeforePage(element, bounds)) return "hidden";
    return bounds.width && bounds.height ? "shown" : "empty";
  };
  return (element) => {
    const sights = visibleProxies(element).map(sightOf);
    return sights.includes("shown") ? "shown" : (sights[0] ?? "hidden");
  };
}

/** The words that a person reads in an element. */
export function visibleText(element: Element, sightOf = sightTest()): string {
  const textOf = (holder: Element): string => {
    const isFolded = isTag(holder, "details") && !holder.open;
    const parts = childrenOf(holder).map((child) => {
      if (!isElement(child)) return child.nodeType === Node.TEXT_NODE && !isFolded ? child.nodeValue : "";
      if (UNRENDERED.has(child.localName) || isTag(child, "textarea") || sightOf(child) === "hidden") return "";
      if (isTag(child, "select")) return ` ${[...child.selectedOptions].map(({ label }) => label).join(" ")} `;
      const isInline = /^(inline|contents)/.test(getComputedStyle(child).display) && !isTag(child, "br");
      return isInline ? textOf(child) : ` ${textOf(child)} `;
    });
    return parts.join("");
  };
  return squeeze(textOf(element));
}
