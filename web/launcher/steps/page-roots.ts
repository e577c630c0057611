import { type Root, rootsIn } from "../dom/tree.ts";

let known: Root[] | undefined;

/** The page's documents and shadow roots. Finding them walks every element, so one event's handling does it once. */
export function pageRoots(): Root[] {
  if (!known) queueMicrotask(() => (known = undefined));
  known ??= rootsIn();
  return known;
}
