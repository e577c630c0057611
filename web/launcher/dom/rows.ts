// The row of a list or a table that an element belongs to, by which like controls are told apart.

import { squeeze } from "./aria.ts";
import { closest, isVisible, parentOf } from "./tree.ts";

const MARKED = "li,tr,[role=row],[role=listitem],[role=treeitem]";
/** Their words are the same in every row. */
const UNTELLING = "button,select,textarea,script,style,svg,[role=button],[role=menuitem],[contenteditable]";
const CARD_LEVELS = 8;

export const isMarkedRow = (element: Element) => element.matches(MARKED);

export function ownTextOf(element: Element): string {
  const texts = [];
  for (let node = element.firstChild; node; node = node.nextSibling) {
    if (node.nodeType === Node.TEXT_NODE) texts.push(node.nodeValue);
  }
  return texts.join(" ");
}

/** A row without the markup of one: it has several parts, and a neighbour that is built like it. */
export const isCard = (element: Element) =>
  element.localName === "article" ||
  (element.childNodes.length > 1 &&
    [element.previousElementSibling, element.nextElementSibling].some(
      (other) =>
        other?.localName === element.localName &&
        other.classList[0] === element.classList[0] &&
        other.firstElementChild?.localName === element.firstElementChild?.localName,
    ));

/** The elements in `holder` that show words of their own, other than those of `leftOut` and of buttons. */
export function* wordHolders(holder: Element, leftOut?: Element): Generator<Element> {
  if (holder === leftOut || holder.matches(UNTELLING)) return;
  if (squeeze(ownTextOf(holder)) && isVisible(holder)) yield holder;
  for (let child = holder.firstElementChild; child; child = child.nextElementSibling) {
    yield* wordHolders(child, leftOut);
  }
}

/** The innermost row that says more than the element does. A row is its own. */
export function rowOf(element: Element): Element | null {
  const saysMore = (row: Element) => !wordHolders(row, row === element ? undefined : element).next().done;
  const marked = closest(element, (outer) => isMarkedRow(outer) && saysMore(outer));
  if (marked) return marked;
  let outer = parentOf(element);
  for (let level = 0; outer && level < CARD_LEVELS && outer.localName !== "body"; level++, outer = parentOf(outer)) {
    if (isCard(outer) && saysMore(outer)) return outer;
  }
  return null;
}

/** The rows that a text in this element may stand for. A nested list's words do not stand for the row around it. */
export function rowsNamedBy(holder: Element): Element[] {
  const cards = [];
  for (let outer: Element | null = holder; outer && outer.localName !== "body"; outer = parentOf(outer)) {
    if (isMarkedRow(outer)) return [outer];
    if (isCard(outer)) cards.push(outer);
  }
  return cards;
}
