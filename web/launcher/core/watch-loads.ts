// The requests that the browser makes for a page: documents, form posts, downloads and assets. A page sees only the
// start or only the end of each, so an end has no method, and the bridge joins it with its start.

import type { RequestKind } from "../../protocol/index.ts";
import { documentLoad } from "./document-load.ts";
import { maskAndClip } from "./mask.ts";
import { now } from "./natives.ts";
import { beginRequest, URL_CHARS } from "./request-rows.ts";
import { add } from "./timeline.ts";

const KINDS: Record<string, RequestKind> = { fetch: "fetch", xmlhttprequest: "xhr", beacon: "beacon" };

export function addNavigation(how: string, sameDocument = false): void {
  add({ type: "navigation", ts: now(), url: maskAndClip(location.href, URL_CHARS), how, sameDocument });
}

function addEnd(view: Window, kind: RequestKind, timing: PerformanceResourceTiming, isReported?: boolean) {
  const { name, startTime, responseStart, duration, responseStatus = 0 } = timing;
  const request = beginRequest(view, kind, "", name, isReported, now() - view.performance.now() + startTime);
  request.answered(responseStatus, "", "", duration || responseStart);
  return request;
}

export function recordDocument(view: Window): void {
  const { document } = view;
  const load = documentLoad(view.performance);
  if (!load?.name.startsWith("http")) return;
  const failed = load.responseStatus >= 400;
  const request = addEnd(view, "document", load, failed);
  if (view === window) addNavigation(load.type);
  if (!failed) return;
  const addBody = () => request.received(document.documentElement.outerHTML);
  if (document.readyState === "loading") view.addEventListener("DOMContentLoaded", addBody);
  else addBody();
}

export function watchLoads(view: typeof window): void {
  const watchedSince = view.performance.now();
  new view.PerformanceObserver((list) => {
    for (const timing of list.getEntries() as PerformanceResourceTiming[]) {
      const kind = KINDS[timing.initiatorType];
      // A frame without the launcher's tag is watched only once it has loaded.
      const wasMissed = view !== window && timing.startTime < watchedSince;
      const isNews = kind ? kind === "beacon" || wasMissed : timing.responseStatus >= 400;
      if (isNews) addEnd(view, kind ?? "asset", timing);
    }
  }).observe({ type: "resource", buffered: true });

  view.navigation?.addEventListener?.("navigate", ({ destination, formData, downloadRequest, navigationType }) => {
    if (destination.sameDocument || navigationType === "traverse") return;
    const kind = typeof downloadRequest === "string" ? "download" : "document";
    beginRequest(view, kind, formData ? "POST" : "GET", destination.url).sent(formData);
  });
  if (view !== window) return;
  view.navigation?.addEventListener?.("currententrychange", ({ navigationType }) => {
    if (navigationType) addNavigation(navigationType, true);
  });
}
