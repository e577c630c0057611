// The ways in which an element that the browser calls visible (`isVisible`) can be out of a person's sight:
//
// isTiny                   It is a few pixels wide or high.
// isVisuallyHiddenInput    It is a widget's real field, which is worked through what is drawn for it.
// isCollapsedOrOffscreen   It is a closed drawer, accordion or modal. Outlines and searches leave it out.
// isTransparentText        It is words at no opacity. An outline marks them, and a wait does not count them.
// isCutOff (clipping.ts)   It lies outside a box that hides its overflow.

import { FIELDS } from "./roles.ts";
import { elementsIn, isVisible, parentOf, windowOf } from "./tree.ts";

const TINY_PX = 4;

export function isTiny(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width <= TINY_PX || height <= TINY_PX;
}

export function isVisuallyHiddenInput(field: Element): boolean {
  const { opacity, zIndex, clip, clipPath } = getComputedStyle(field);
  if (opacity === "0" || Number(zIndex) < 0 || isTiny(field)) return true;
  if (/^rect\(([01]px,? ?){4}\)$/.test(clip) || clipPath === "inset(50%)") return true;
  const parent = parentOf(field);
  if (!parent) return false;
  const around = getComputedStyle(parent);
  return around.opacity === "0" || (around.overflow === "hidden" && isTiny(parent));
}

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
export function isCollapsedOrOffscreen(element: Element, style: CSSStyleDeclaration, opacity = style.opacity): boolean {
  const away =
    (opacity === "0" && (style.pointerEvents === "none" || Number(style.zIndex) < 0 || isTiny(element))) ||
    (style.overflowY !== "visible" && style.display !== "inline" && isFolded(element)) ||
    (style.position === "fixed" && isOffCanvas(element));
  return away && innerHeight > 0 && !element.matches("html,body") && !keepsField(element) && !isMoving(element);
}

/** Remembers its answers, for testing many elements that share ancestors. */
export function collapsedOrOffscreenTest(): (element: Element) => boolean {
  const known = new Map<Element | null, boolean>([[null, false]]);
  return (element) => {
    const ancestors: Element[] = [];
    let outer: Element | null = element;
    for (; outer && !known.has(outer); outer = parentOf(outer)) ancestors.push(outer);
    let isAway = !!known.get(outer);
    for (const ancestor of ancestors.reverse()) {
      isAway ||= ancestor.hasAttributes() && isCollapsedOrOffscreen(ancestor, getComputedStyle(ancestor));
      known.set(ancestor, isAway);
    }
    return isAway;
  };
}

/** Words at no opacity, such as a toast that waits for its turn. Controls are often so until they are hovered. */
export const isTransparentText = (element: Element, opacity = getComputedStyle(element).opacity) =>
  opacity === "0" &&
  !!element.textContent.trim() &&
  !element.matches(`a,button,${FIELDS}`) &&
  !element.querySelector(`a,button,${FIELDS}`) &&
  !isMoving(element);

/** What shows of an element. A styled checkbox hides the real one, and is worked through its label. */
export function visibleProxies(element: Element): Element[] {
  const labels = element.matches("input[type=checkbox],input[type=radio]")
    ? (element as HTMLInputElement).labels
    : null;
  return [element, ...(labels ?? [])].filter(isVisible);
}
