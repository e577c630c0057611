// When the page last got new code. The bridge withdraws the errors of older code, and announces those that come back.

import type { PageFacts } from "../../protocol/index.ts";
import { documentLoad } from "./document-load.ts";
import { HOT_UPDATE, hotVersions, versionOf, withoutQuery } from "./hot-updates.ts";
import { intercept, now } from "./natives.ts";

/** An error this shortly before a navigation may be its cause, as when a form's handler throws. It stays on offer. */
const BEFORE_NAVIGATION_MS = 500;
const NEXT_HOOK = "__NEXT_HMR_LATENCY_CB";

export function watchLoadedCode(kept: Record<string, unknown>, changed: () => void) {
  const wallTime = (sinceNavigation: number) => Math.round(now() - performance.now() + sinceNavigation);
  const code: NonNullable<PageFacts["code"]> = {
    loadedAt: now(),
    errorsSince: documentLoad()?.type === "reload" ? now() : wallTime(-BEFORE_NAVIGATION_MS),
  };
  const loaded = new Set<string>();

  /** Turbopack sends its updates over a socket. Next.js logs before each build, and calls a hook if that changed code. */
  function followTurbopack() {
    intercept(console, "log", (proceed, [text]) => {
      if (text === "[Fast Refresh] rebuilding") {
        code.loadedAt = now();
        changed();
      }
      return proceed();
    });
    const updated = () => {
      code.errorsSince = code.loadedAt;
      changed();
    };
    Object.defineProperty(window, NEXT_HOOK, { value: updated, writable: true, configurable: true });
  }

  function notice(entries: PerformanceEntryList) {
    for (const { name, initiatorType, startTime } of entries as PerformanceResourceTiming[]) {
      if (!/^(script|link|other)$/.test(initiatorType)) continue;
      if ("TURBOPACK" in window && !(NEXT_HOOK in window)) followTurbopack();
      const [address, version] = [withoutQuery(name), versionOf(name)];
      // Vite also names a module's version when the page first loads it.
      if (HOT_UPDATE.test(name) && (!version || loaded.has(address))) {
        if (version) hotVersions(kept)[address] = version;
        code.loadedAt = code.errorsSince = wallTime(startTime);
        changed();
      }
      loaded.add(address);
    }
  }
  const observer = new PerformanceObserver((list) => notice(list.getEntries()));
  observer.observe({ type: "resource", buffered: true });

  return {
    code,
    /** The browser tells its observers late, and an error of the new code must not reach the bridge first. */
    catchUp: () => notice(observer.takeRecords()),
  };
}
