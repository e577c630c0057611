// What a press of the pointer is aimed at.

import type { Target } from "../../protocol/index.ts";
import { boundsOf } from "../dom/clipping.ts";
import { CONTROLS, roleOf } from "../dom/roles.ts";
import { closest, isTag, isVisible, type Point, parentOf } from "../dom/tree.ts";
import { isVisuallyHiddenInput } from "../dom/visibility.ts";
import type { Host } from "../host.ts";
import { type Choice, chooseAmong, hasTestId } from "./targets.ts";

const ICON_PX = 48;
const WRAPPER_LEVELS = 4;
/** Where it lands on these decides what a click does. */
const POSITIONAL_ROLES = /^(treeitem|listbox|slider)$/;

/** A label stands for its control. */
export const controlOf = (element: Element) => (isTag(element, "label") && element.control) || element;

/** The element that was hit, and the wrappers around it that show nothing more. */
function wrappersOf(hit: Element): Element[] {
  const drawing = hit.closest("svg");
  const wrappers = [drawing && drawing.clientWidth <= ICON_PX ? drawing : hit];
  for (
    let outer = parentOf(wrappers[0] as Element);
    outer && wrappers.length < WRAPPER_LEVELS;
    outer = parentOf(outer)
  ) {
    if (outer.matches("html,body") || outer.childElementCount > 1) break;
    wrappers.push(outer);
  }
  return wrappers;
}

export function choosePressed(hit: Element, host: Host): Choice {
  const control = closest(hit, (outer) => CONTROLS.has(roleOf(outer)) || isTag(outer, "label"));
  if (control && isTag(control, "label") && control.control) {
    const field = control.control;
    const isToggle = field.matches("[type=checkbox],[type=radio]");
    return chooseAmong(
      isToggle || (isVisible(field) && !isVisuallyHiddenInput(field)) ? [field, control] : [control],
      host,
    );
  }
  const [inner = hit, ...wrappers] = wrappersOf(hit);
  if (control) return chooseAmong([control, inner], host);
  return chooseAmong([[inner, ...wrappers].find(hasTestId) ?? inner, inner, ...wrappers.slice(0, 1)], host);
}

/** A point of the element's own viewport as a step's `at`, if it lies within the element. */
export function placeIn(box: DOMRect, { x, y }: Point): Target["at"] {
  const [left, top] = [Math.floor(x - box.x), Math.floor(y - box.y)];
  return left >= 0 && top >= 0 && left < box.width && top < box.height ? `${left},${top}` : undefined;
}

/** A control or a text takes a click anywhere. A canvas, a track or a backdrop does not. */
export function needsPlace({ element, target }: Choice): boolean {
  const role = roleOf(element);
  if (POSITIONAL_ROLES.test(role)) return true;
  if (CONTROLS.has(role) || isTag(element, "label") || target.text) return false;
  const { width, height } = boundsOf(element);
  return width > ICON_PX || height > ICON_PX;
}

/** Whether a checkbox, a radio or a switch is on. Nothing for another element, and for a mixed state. */
export function stateOf(element: Element): boolean | undefined {
  const control = controlOf(element);
  if (isTag(control, "input")) {
    return /^(checkbox|radio)$/.test(control.type) && !control.indeterminate ? control.checked : undefined;
  }
  const state = /^(checkbox|radio|switch)$/.test(roleOf(control)) ? control.getAttribute("aria-checked") : null;
  return state === "true" || state === "false" ? state === "true" : undefined;
}

export function isOnScrollbar(hit: Element, { offsetX, offsetY, clientX, clientY }: MouseEvent): boolean {
  const [x, y] = isTag(hit, "html") ? [clientX, clientY] : [offsetX, offsetY];
  const [scrollsDown, scrollsAcross] = [hit.scrollHeight > hit.clientHeight, hit.scrollWidth > hit.clientWidth];
  return hit.clientWidth > 0 && ((scrollsDown && x >= hit.clientWidth) || (scrollsAcross && y >= hit.clientHeight));
}
