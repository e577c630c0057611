// Short names for elements. They hold no element alive and leave no mark on it.

import type { Host } from "../host.ts";

const SWEEP_EVERY = 20_000;

const numbers = new WeakMap<Element, number>();
const elements = new Map<number, WeakRef<Element>>();
/** `first` is the lowest number that this document gave out. */
export const range = { first: 1, next: 1 };
let sweepAt = SWEEP_EVERY;

function sweep() {
  for (const [number, element] of elements) if (!element.deref()) elements.delete(number);
  sweepAt = elements.size * 2 + SWEEP_EVERY;
}

export const refOf: Host["refOf"] = (element) => {
  let number = numbers.get(element);
  if (!number) {
    number = range.next++;
    numbers.set(element, number);
    elements.set(number, new WeakRef(element));
    if (elements.size > sweepAt) sweep();
  }
  return `e${number}`;
};

export const byRef: Host["byRef"] = (ref) => {
  const number = Number(/^e([1-9]\d*)$/.exec(ref)?.[1]);
  if (!(number < range.next)) return "unknown";
  return elements.get(number)?.deref() ?? (number < range.first ? "earlier" : "collected");
};
