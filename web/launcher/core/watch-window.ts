// Records a window in the timeline: the page's own, or that of a same-origin frame, with or without the launcher's tag.

import { attempt } from "./natives.ts";
import { watchConsole } from "./watch-console.ts";
import { recordDocument, watchLoads } from "./watch-loads.ts";
import { watchPolicy } from "./watch-policy.ts";
import { watchRequests } from "./watch-requests.ts";
import { watchSockets } from "./watch-sockets.ts";

const WATCHERS = [watchPolicy, watchConsole, watchRequests, watchSockets, watchLoads];
const watched = new WeakSet<object>();

/** Call once for each document. */
export function recordWindow(given: Window): void {
  const view = given as typeof window;
  attempt(() => recordDocument(view));
  // A frame's first document shares its built-ins with the blank one before it.
  if (watched.has(view.Array)) return;
  watched.add(view.Array);
  for (const watch of WATCHERS) attempt(() => watch(view));
}
