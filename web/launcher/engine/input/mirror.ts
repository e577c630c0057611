// A library that draws its own list keeps the native select only for the form. It writes to it, but may never read it.

import { isTag, isVisible } from "../../dom/tree.ts";
import { isTiny, isVisuallyHiddenInput } from "../../dom/visibility.ts";

const OPENERS = "[role=combobox],[aria-haspopup],[role=listbox][aria-expanded]";

/** A transparent select that lies over its drawing is still what the human uses. */
function takesPointer(select: HTMLSelectElement): boolean {
  if (!isVisible(select)) return false;
  const { pointerEvents, clip, clipPath, zIndex } = getComputedStyle(select);
  const onTop = pointerEvents !== "none" && clip === "auto" && clipPath === "none" && !(Number(zIndex) < 0);
  return !isVisuallyHiddenInput(select) || (onTop && !isTiny(select));
}

/** The widget that is drawn in place of a select, around it or beside it. */
export function widgetFor(select: HTMLSelectElement): Element | null {
  if (takesPointer(select)) return null;
  const around = [select.parentElement, select.parentElement?.parentElement].find((outer) => outer?.matches(OPENERS));
  if (around) return around;
  const lists = (other: Element) =>
    select.length > 1 && [...select.options].every(({ label }) => other.textContent.includes(label));
  const previous = select.previousElementSibling;
  // What follows another select is that one's widget.
  const beside = [select.nextElementSibling, isTag(previous?.previousElementSibling, "select") ? null : previous];
  const draws = (other: Element) =>
    isVisible(other) &&
    !other.matches("select,label,:has(select)") &&
    (other.matches(OPENERS) || other.querySelectorAll(OPENERS).length > 0 || lists(other));
  return beside.find((other) => other && draws(other)) ?? null;
}
