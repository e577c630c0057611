// The app's fetch and XHR calls, and a document that came with an error status.
// Bodies and headers are never read, apart from Content-Length.

import { describe } from "./describe.ts";
import { failedLoad } from "./document-load.ts";
import { attempt, intercept } from "./natives.ts";
import type { Outcome, Recorder } from "./recorder.ts";
import { disown } from "./stacks.ts";

const absolute = (url: unknown, view: Window) =>
  attempt(() => new URL(String(url), view.document.baseURI).href) ?? describe(url);
const sizeOf = (header: string | null) => (/^\d{1,15}$/.test(header ?? "") ? Number(header) : null);

export function watchFetch(view: typeof window, patch: typeof intercept, begin: Recorder["request"]): void {
  patch(view, "fetch", (proceed, [input, init]: Parameters<typeof fetch>) => {
    const response = proceed() as Promise<Response>;
    const recorded = attempt(() => {
      const request = typeof input === "object" && "url" in input ? input : undefined;
      const end = begin(
        "fetch",
        String(init?.method ?? request?.method ?? "GET"),
        absolute(request?.url ?? input, view),
      );
      // The app gets the derived promise, so a rejection that it ignores is still reported as unhandled.
      return response.then(
        (answer) => {
          attempt(() => {
            const { status, statusText, type, headers } = answer;
            end({ status, statusText: status ? statusText : type, size: sizeOf(headers.get("content-length")) });
          });
          return answer;
        },
        (error) => {
          disown(error);
          end({ status: 0, error: describe(error) });
          throw error;
        },
      );
    });
    return recorded ?? response;
  });
}

export function watchXhr(view: typeof window, patch: typeof intercept, begin: Recorder["request"]): void {
  const opened = new WeakMap<object, [method: string, url: string]>();
  const inFlight = new WeakMap<object, (outcome: Outcome) => void>();
  const finish = (request: XMLHttpRequest, outcome: Outcome) => {
    inFlight.get(request)?.(outcome);
    inFlight.delete(request);
  };
  function onEvent(this: XMLHttpRequest, { type }: Event) {
    if (type !== "readystatechange") finish(this, { status: 0, error: type === "error" ? "network error" : type });
    else if (this.readyState === 4 && this.status) {
      const size = sizeOf(this.getResponseHeader("content-length"));
      finish(this, { status: this.status, statusText: this.statusText, size });
    }
  }

  patch(view.XMLHttpRequest.prototype, "open", (proceed, [method, url], self) => {
    const request = self as XMLHttpRequest;
    proceed();
    finish(request, { status: 0, error: "abort" });
    opened.set(request, [String(method), absolute(url, view)]);
  });
  patch(view.XMLHttpRequest.prototype, "send", (proceed, _args, self) => {
    const request = self as XMLHttpRequest;
    const target = opened.get(request);
    if (!target) return proceed();
    opened.delete(request);
    inFlight.set(request, begin("xhr", ...target));
    // Capturing listeners run before the app's, which may reuse the object.
    for (const type of ["readystatechange", "error", "abort", "timeout"]) request.addEventListener(type, onEvent, true);
    try {
      return proceed();
    } catch (error) {
      finish(request, { status: 0, error: describe(error) });
      throw error;
    }
  });
}

export function watchNetwork(begin: Recorder["request"]): void {
  const load = failedLoad();
  // A document is not told the method that asked for it.
  if (load) begin("document", "", load.name)({ status: load.responseStatus });
  watchFetch(window, intercept, begin);
  watchXhr(window, intercept, begin);
}
