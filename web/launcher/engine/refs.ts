// A ref names one element. When that element is gone, the error says why.

import { HOT_UPDATE } from "../core/hot-updates.ts";
import { nameOf, roleOf } from "../dom/aria.ts";
import { resolveRef } from "../dom/lookup.ts";
import { quote, withoutSpaces } from "../dom/text.ts";
import { isAlive, isVisible, queryAll } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import { describe, surroundings } from "./describe.ts";
import { rowText } from "./items.ts";

const numberOf = (ref: string) => Number(/\d*$/.exec(ref)?.[0]);

let hotUpdate: { file: string; firstLaterRef: number } | undefined;
let noticeHotUpdates: (() => void) | undefined;

export function watchHotUpdates(host: Host): void {
  if (noticeHotUpdates) return;
  const notice = (entries: PerformanceEntryList) => {
    const entry = entries.findLast(({ name }) => HOT_UPDATE.test(name));
    if (!entry) return;
    const firstLaterRef = numberOf(host.refOf(document.createElement("i")));
    hotUpdate = { file: new URL(entry.name).pathname, firstLaterRef };
  };
  const observer = new PerformanceObserver((list) => notice(list.getEntries()));
  observer.observe({ type: "resource" });
  noticeHotUpdates = () => notice(observer.takeRecords());
}

/** The only element that is like one that the app has replaced. */
function successorOf(gone: Element): Element | undefined {
  const [role, name] = [roleOf(gone), nameOf(gone)];
  // A detached element has no styles, so its name may lack the spaces between blocks.
  const isAlike = (other: Element) =>
    roleOf(other) === role && withoutSpaces(nameOf(other)) === withoutSpaces(name) && isVisible(other);
  const twin = gone.id ? gone.ownerDocument.getElementById(gone.id) : null;
  if (twin?.localName === gone.localName) return twin;
  const [row, others] = [rowText(gone), queryAll(CSS.escape(gone.localName))];
  const inRow = row ? others.filter((other) => rowText(other) === row && isAlike(other)) : [];
  const alike = inRow.length || !name ? inRow : others.filter(isAlike);
  return alike.length === 1 ? alike[0] : undefined;
}

/** For reading a value back from an app that renders its controls anew. */
export const current = <Kind extends Element>(element: Kind) =>
  isAlive(element) ? element : (successorOf(element) as Kind | undefined);

export function liveElement(ref: string, host: Host): Element | null {
  const found = resolveRef(ref, host);
  if (found === "unknown") throw new Error(`No element has the ref ${quote(ref)}. Take a snapshot to get refs.`);
  return typeof found === "string" ? null : found;
}

export function byRef(ref: string, host: Host): Element {
  const live = liveElement(ref, host);
  if (live) return live;
  const found = host.byRef(ref);
  if (found === "earlier") throw new Error(`${ref} is stale: the page has reloaded or navigated. Take a new snapshot.`);
  noticeHotUpdates?.();
  const cause =
    hotUpdate && numberOf(ref) < hotUpdate.firstLaterRef
      ? `its element is gone, probably replaced by the hot reload of ${hotUpdate.file}`
      : "the app has removed or replaced its element";
  const successor = typeof found === "string" ? undefined : successorOf(found);
  const next = successor
    ? `The page now has ${describe(successor, host)}${surroundings(successor)}.`
    : "Take a new snapshot.";
  throw new Error(`${ref} is stale: ${cause}. ${next}`);
}
