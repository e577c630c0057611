// Nothing records the requests and errors of a same-origin frame that has no launcher. During a call, this does.

import { describe, describeCauses } from "../../core/describe.ts";
import { failedLoad } from "../../core/document-load.ts";
import { describeViolation } from "../../core/violations.ts";
import type { Host, Recorded } from "../../host.ts";
import type { Patches } from "./patches.ts";

let lastId = 0;

/** The end of such a request goes unheard once the call is over. */
export const isOfBareFrame = (id: string) => id.startsWith("frame-");

export function watchBareFrame(view: typeof window, patches: Patches, host: Host, record: (row: Recorded) => void) {
  if (view === window || "__dbgLauncherInstalled" in view) return;
  const begin = (kind: string, method: unknown, address: unknown) => {
    const base = view.document.baseURI;
    const url = host.mask.url(URL.canParse(String(address), base) ? new URL(String(address), base).href : "");
    const row = { id: `frame-${++lastId}`, ts: Date.now(), kind, method: String(method).toUpperCase(), url };
    const tell = (status: number | null) => {
      const error = status === 0 ? "no response" : null;
      record({ request: { ...row, status, error, statusText: "", durationMs: null, size: null } });
    };
    tell(null);
    return tell;
  };
  patches.wrap(view, "fetch", (send) => (input, init) => {
    const end = begin("fetch", init?.method ?? input?.method ?? "GET", input?.url ?? input);
    return send.call(view, input, init).then(
      (response: Response) => {
        end(response.status);
        return response;
      },
      (error: unknown) => {
        end(0);
        throw error;
      },
    );
  });
  const opened = new WeakMap<XMLHttpRequest, unknown[]>();
  patches.after(view.XMLHttpRequest.prototype, "open", (_, request, args) => opened.set(request, args));
  patches.after(view.XMLHttpRequest.prototype, "send", (_, request: XMLHttpRequest) => {
    const [method, url] = opened.get(request) ?? [];
    if (!method) return;
    const end = begin("xhr", method, url);
    if (request.readyState === request.DONE) end(request.status);
    else patches.listen(request, "loadend", () => end(request.status));
  });

  const fail = (text: string) =>
    record({ log: { ts: Date.now(), level: "error", text: host.mask.text(text), count: 1 } });
  patches.listen(view, "error", ({ message, error }: ErrorEvent) => message && fail(message + describeCauses(error)));
  patches.listen(view, "unhandledrejection", ({ reason }: PromiseRejectionEvent) =>
    fail(`Unhandled rejection: ${describe(reason)}`),
  );
  patches.listen(view, "securitypolicyviolation", (violation: SecurityPolicyViolationEvent) => {
    if (violation.disposition === "enforce") fail(describeViolation(violation));
  });
  patches.listen(view.frameElement ?? undefined, "load", ({ target }) => {
    const next = (target as HTMLIFrameElement).contentDocument?.defaultView;
    const load = next && !("__dbgLauncherInstalled" in next) && failedLoad(next.performance);
    if (load) begin("document", "", load.name)(load.responseStatus);
  });
}
