// Short names for elements. They hold no element alive and leave no mark on it.

import type { Host } from "../host.ts";

const SWEEP_EVERY = 20_000;

/** Only parts use refs, so the core leaves their code out. The first part to load gives them to the host. */
export function giveRefs(host: Host): void {
  const numbers = new WeakMap<Element, number>();
  const elements = new Map<number, WeakRef<Element>>();
  const range = host.refRange;
  let sweepAt = SWEEP_EVERY;

  function sweep() {
    for (const [number, element] of elements) if (!element.deref()) elements.delete(number);
    sweepAt = elements.size * 2 + SWEEP_EVERY;
  }

  host.refOf ??= (element) => {
    let number = numbers.get(element);
    if (!number) {
      number = range.next++;
      numbers.set(element, number);
      elements.set(number, new WeakRef(element));
      if (elements.size > sweepAt) sweep();
    }
    return `${host.browser?.frame ?? ""}e${number}`;
  };

  host.byRef ??= (ref) => {
    const frame = host.browser?.frame ?? "";
    if (frame && ref === frame) return document.documentElement;
    const number = Number(new RegExp(`^${frame}e([1-9]\\d*)$`).exec(ref)?.[1]);
    if (!(number < range.next)) return "unknown";
    return elements.get(number)?.deref() ?? (number < range.first ? "earlier" : "collected");
  };
}
