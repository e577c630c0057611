// Has the body of a response recorded that the app leaves untouched, once the browser has all of it. By then it is no
// stream any more, so a copy reads nothing ahead and holds no connection open.

import { attempt } from "../core/natives.ts";
import type { Host } from "../host.ts";

/** A response that has not ended by then is let go, so that the browser can drop it. */
const WAIT_MS = 5000;
const MOST_BYTES = 1_000_000;
const SAME_START_MS = 100;

interface Unread {
  response: Response;
  startedAt: number;
  record(): void;
}

export function watchUnreadBodies({ steps }: Host): void {
  if (steps.offerBody) return;
  const waiting = new Set<Unread>();

  new PerformanceObserver((list) => {
    const timeOrigin = steps.now() - performance.now();
    for (const { name, startTime, decodedBodySize } of list.getEntries() as PerformanceResourceTiming[]) {
      for (const unread of waiting) {
        const { response, startedAt, record } = unread;
        if (response.url !== name || Math.abs(timeOrigin + startTime - startedAt) > SAME_START_MS) continue;
        waiting.delete(unread);
        if (!response.bodyUsed && decodedBodySize < MOST_BYTES) attempt(record);
      }
    }
  }).observe({ type: "resource" });

  steps.offerBody = (response, startedAt, record) => {
    const unread = { response, startedAt, record };
    waiting.add(unread);
    setTimeout(() => waiting.delete(unread), WAIT_MS);
    // A copy replaces the response's stream, so none is made once the app has taken that.
    Object.defineProperty(response, "body", {
      configurable: true,
      get() {
        waiting.delete(unread);
        return Reflect.get(Object.getPrototypeOf(response), "body", response);
      },
    });
  };
}
