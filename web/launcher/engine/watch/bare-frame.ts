// Nothing records the requests and errors of a same-origin frame that has no launcher. During a call, this does.

import { describe, describeCauses } from "../../core/describe.ts";
import { failedLoad } from "../../core/document-load.ts";
import type { intercept } from "../../core/natives.ts";
import type { Recorder } from "../../core/recorder.ts";
import { describeViolation } from "../../core/violations.ts";
import { watchFetch, watchXhr } from "../../core/watch-network.ts";
import type { Host, Recorded } from "../../host.ts";
import type { Patches } from "./patches.ts";

let lastId = 0;

/** The end of such a request goes unheard once the call is over. */
export const isOfBareFrame = (id: string) => id.startsWith("frame-");

export function watchBareFrame(view: typeof window, patches: Patches, host: Host, record: (row: Recorded) => void) {
  if (view === window || "__dbgLauncherInstalled" in view) return;
  const begin: Recorder["request"] = (kind, method, url) => {
    const row = {
      id: `frame-${++lastId}`,
      ts: Date.now(),
      kind,
      method: method.toUpperCase(),
      url: host.mask.url(url),
    };
    const tell = (status: number | null) => {
      const error = status === 0 ? "no response" : null;
      record({ request: { ...row, status, error, statusText: "", durationMs: null, size: null } });
    };
    tell(null);
    return ({ status }) => tell(status);
  };
  const patchForCall: typeof intercept = (owner, name, around) =>
    patches.wrap(owner, name as string, (original) => {
      return function (...args) {
        return around(() => original.apply(this, args), args as never, this);
      };
    });
  watchFetch(view, patchForCall, begin);
  watchXhr(view, patchForCall, begin);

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
    if (load) begin("document", "", load.name)({ status: load.responseStatus });
  });
}
