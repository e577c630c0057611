// A popup begins with a blank document. The next one of that origin takes over its window, and with it this launcher,
// since the browser injects no script a second time.

import { resumeInSameWindow } from "../core/lifecycle.ts";
import { listen } from "../core/listeners.ts";
import type { Host } from "../host.ts";

/** Call before the core starts, which would take the new document's `pageshow` for a return from the cache. */
export function outliveBlankDocument(hostOf: () => Host): void {
  if (location.href !== "about:blank") return;
  let known = document;

  function follow() {
    if (document === known) return;
    known = document;
    const host = hostOf();
    resumeInSameWindow();
    host.watchWindow(window);
    // The core mounts it anew, and from then on notices a `document.open()` of this document.
    const remount = () => host.ui.remove();
    if (document.readyState === "loading") addEventListener("DOMContentLoaded", remount, { once: true });
    else remount();
  }

  listen("pagehide", () => setTimeout(follow));
  for (const type of ["readystatechange", "pageshow"]) listen(type, follow);
}
