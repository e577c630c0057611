// Elements by ref and by selector, for steps and commands alike. Each caller adds its own advice to a failure.

import type { Host } from "../host.ts";
import { quote } from "./text.ts";
import { isAlive, queryAll, type Root } from "./tree.ts";

/** The element, or why there is none: no such ref, a ref of an earlier document, or an element that has gone. */
export function resolveRef(ref: string, host: Host): Element | "unknown" | "earlier" | "gone" {
  const found = host.byRef(ref);
  if (typeof found !== "string") return isAlive(found) ? found : "gone";
  return found === "collected" ? "gone" : found;
}

/** The app's elements that match, without aiti's own. */
export function selectAll(selector: string, host: Host, root: Root | undefined, advice: string): Element[] {
  try {
    const own = new Set([host.ui, ...queryAll("*", host.ui)]);
    return queryAll(selector, root).filter((element) => !own.has(element));
  } catch {
    throw new Error(`${quote(selector)} is not a valid CSS selector. ${advice}`);
  }
}
