// A hidden tab runs no animation frames. Those that the app waits for are noted, so that a call can tell, or run them.
// Libraries keep their own reference to `requestAnimationFrame`, so this must be in place before they load.

import type { Frames } from "../host.ts";
import { listen } from "./listeners.ts";
import { intercept } from "./natives.ts";

export function createFrames(): Frames {
  const held: Frames["held"] = new Map();
  const watched = new WeakSet<Document>();
  listen("visibilitychange", () => held.clear());

  function watch(view: Window) {
    if (watched.has(view.document)) return;
    watched.add(view.document);
    const owner = view.document;
    intercept(view, "requestAnimationFrame", (proceed, [callback]: [FrameRequestCallback]) => {
      const id = proceed() as number;
      if (document.hidden) held.set(owner, (held.get(owner) ?? new Map()).set(id, callback));
      return id;
    });
    intercept(view, "cancelAnimationFrame", (proceed, [id]: [number]) => {
      held.get(owner)?.delete(id);
      return proceed();
    });
  }

  watch(window);
  return { held, watch };
}
