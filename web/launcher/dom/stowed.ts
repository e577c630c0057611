// Apps close drawers, accordions and modals by means that the browser still calls visible.

import { FIELDS, isSpeck } from "./shell.ts";
import { elementsIn, parentOf, windowOf } from "./tree.ts";

function isOffCanvas(element: Element): boolean {
  // Inside a transformed box, a fixed element scrolls with the page.
  if ((element as HTMLElement).offsetParent?.matches(":not(body)")) return false;
  const { top, right, bottom, left, width, height } = element.getBoundingClientRect();
  const { innerWidth, innerHeight } = windowOf(element);
  return width > 0 && height > 0 && (right <= 0 || bottom <= 0 || left >= innerWidth || top >= innerHeight);
}

/** A box without room clips what it holds. One with nothing to clip may hold what is positioned outside it. */
const isFolded = (box: Element) =>
  (!box.clientHeight && box.scrollHeight > 0) || (!box.clientWidth && box.scrollWidth > 0);

/** A widget keeps its real field out of sight, alone or in a wrapper, and is worked through it. */
function keepsField(element: Element): boolean {
  const isHelper = (child: Element) => child.matches("[aria-hidden=true],span:empty,div:empty");
  const [only, other] = elementsIn(element).filter((child) => !isHelper(child));
  return element.matches(FIELDS) || (!other && !!only?.matches(FIELDS));
}

const isMoving = (element: Element) => element.getAnimations().some(({ playState }) => playState === "running");

/** Faded out and unclickable, folded to nothing, or fixed outside the viewport. */
export function isStowed(element: Element, style: CSSStyleDeclaration, opacity = style.opacity): boolean {
  const away =
    (opacity === "0" && (style.pointerEvents === "none" || Number(style.zIndex) < 0 || isSpeck(element))) ||
    (style.overflowY !== "visible" && style.display !== "inline" && isFolded(element)) ||
    (style.position === "fixed" && isOffCanvas(element));
  return away && innerHeight > 0 && !element.matches("html,body") && !keepsField(element) && !isMoving(element);
}

/** Remembers its answers, for testing many elements that share ancestors. */
export function stowedTest(): (element: Element) => boolean {
  const known = new Map<Element | null, boolean>([[null, false]]);
  return (element) => {
    const chain: Element[] = [];
    let outer: Element | null = element;
    for (; outer && !known.has(outer); outer = parentOf(outer)) chain.push(outer);
    let stowed = !!known.get(outer);
    for (const link of chain.reverse()) {
      stowed ||= link.hasAttributes() && isStowed(link, getComputedStyle(link));
      known.set(link, stowed);
    }
    return stowed;
  };
}

/** Words at no opacity, such as a toast that waits for its turn. Controls are often so until they are hovered. */
export const isTransparentText = (element: Element, opacity = getComputedStyle(element).opacity) =>
  opacity === "0" &&
  !!element.textContent.trim() &&
  !element.matches(`a,button,${FIELDS}`) &&
  !element.querySelector(`a,button,${FIELDS}`) &&
  !isMoving(element);
