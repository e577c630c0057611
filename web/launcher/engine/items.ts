// A list that is keyed by position keeps its elements and moves the items through them.

import type { Step } from "../../protocol/index.ts";
import { closest, elementsIn, parentOf } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import { describe, surroundings } from "./describe.ts";

const ROWS = "li,tr,article,[role=row],[role=listitem]";
const ROW_LEVELS = 5;

const textOf = (element: Element | null) => element?.textContent.trim() ?? "";

const withoutNumbers = (text: string) => text.replace(/\d+/g, "");

const hasLike = (row: Element) =>
  [row.previousElementSibling, row.nextElementSibling].some(
    (other) => other?.localName === row.localName && other.classList[0] === row.classList[0],
  );

/** The elements from a control up to the row that it belongs to; none if it is in no list. */
function pathToRow(control: Element): Element[] {
  const marked = closest(control, (outer) => outer.matches(ROWS));
  const path = [];
  for (let outer: Element | null = control; outer && (marked || path.length < ROW_LEVELS); outer = parentOf(outer)) {
    path.push(outer);
    if (marked ? outer === marked : hasLike(outer) && textOf(outer) !== textOf(control)) return path;
  }
  return [];
}

export const rowText = (control: Element) => textOf(pathToRow(control).at(-1) ?? null);

/** Notes the list around a control. The result tells whether the control, or its successor, is now another item's. */
export function followItem(control: Element): (shown?: Element) => boolean {
  const path = pathToRow(control);
  const row = path.at(-1);
  if (!row?.parentNode) return () => false;
  const before = new Map(elementsIn(row.parentNode).map((each) => [each, textOf(each)]));
  const own = before.get(row) ?? "";
  return (shown = control) => {
    const now = path.slice(1).reduce<Element | null>((inner) => inner && parentOf(inner), shown);
    const text = textOf(now);
    if (!own || !text || text === own) return false;
    const rows = elementsIn(now?.parentNode);
    // Rows that differ only in a count may reach each other's counts.
    if (rows.length === before.size && withoutNumbers(text) === withoutNumbers(own)) return false;
    const cameHere = [...before].some(
      ([other, old]) => old === text && (other === now || !other.isConnected || textOf(other) !== old),
    );
    return cameHere || rows.some((other) => textOf(other) === own && before.get(other) !== own);
  };
}

/** Follows the refs of these steps. The result throws if the app has given a step's element to another item. */
export function followRefs(steps: Step[], host: Host): (step: Step, element: Element) => void {
  const isReused = new Map<Step["ref"], () => boolean>();
  for (const { ref, do: action } of steps) {
    const element = ref && action !== "wait" && !isReused.has(ref) && host.byRef(ref);
    if (element && typeof element !== "string") isReused.set(ref, followItem(element));
  }
  return ({ ref }, element) => {
    if (!isReused.get(ref)?.()) return;
    const now = describe(element) + surroundings(element);
    throw new Error(`${ref} is stale: the list has changed, and the app now uses its element for ${now}.`);
  };
}
