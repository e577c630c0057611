// Many widgets keep a real field for the keyboard, out of sight, and draw the control with the elements around it.

import { editContextOf, FIELDS } from "./roles.ts";
import { isVisible, parentOf } from "./tree.ts";
import { isTiny, isVisuallyHiddenInput } from "./visibility.ts";

const SHELL_LEVELS = 5;
const GUTTERS = "[class*=gutter],[class*=line-number]";

/** The elements around a control that hold no other field, innermost first. */
export function shellsOf(control: Element): Element[] {
  const shells = [];
  const isRival = (other: Element) => other !== control && isVisible(other) && !isVisuallyHiddenInput(other);
  for (let outer = parentOf(control); outer && shells.length < SHELL_LEVELS; outer = parentOf(outer)) {
    if (outer.matches("html,body,form,main,dialog") || [...outer.querySelectorAll(FIELDS)].some(isRival)) break;
    shells.push(outer);
  }
  return shells;
}

/** Takes the keys for an editor that draws its text elsewhere, as code editors and terminals do. */
export const isKeyCatcher = (element: Element) =>
  !!editContextOf(element) ||
  (element.localName === "textarea" &&
    element.getAttribute("spellcheck") === "false" &&
    isVisible(element) &&
    isVisuallyHiddenInput(element));

/** The lines that such an editor draws. It reuses their elements in any order, so they are read by position. */
export function drawnText(catcher: Element): string {
  const shell = shellsOf(catcher).find((outer) => !isTiny(outer)) ?? catcher;
  const rows = new Map<number, { left: number; text: string }[]>();
  const walker = document.createTreeWalker(shell, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const holder = node.parentElement;
    if (!holder || (shell !== catcher && catcher.contains(holder)) || !isVisible(holder)) continue;
    range.selectNode(node);
    const { top, left, height } = range.getBoundingClientRect();
    if (!height || holder.closest(GUTTERS)) continue;
    const row = Math.round(top);
    rows.set(row, [...(rows.get(row) ?? []), { left, text: node.nodeValue ?? "" }]);
  }
  const lines = [...rows].sort(([a], [b]) => a - b).map(([, pieces]) => pieces.sort((a, b) => a.left - b.left));
  // A cursor is often drawn as a space.
  const textOf = (pieces: { text: string }[]) =>
    pieces
      .map(({ text }) => text)
      .join("")
      .replaceAll("\u200b", "")
      .replaceAll("\u00a0", " ")
      .trimEnd();
  return lines.map(textOf).join("\n");
}
