import type { Host } from "../host.ts";
import type { Word } from "../ui/words.ts";
import { isLoopback } from "./addresses.ts";

/** A failed WebSocket tells nothing of its cause, so this asks again over HTTP. */
export async function whyUnreachable(host: Host): Promise<Word> {
  const bridge = new URL(host.bridge);
  if (location.protocol === "https:" && bridge.protocol === "http:" && !isLoopback(bridge)) return "mixed";
  // The browser extension's socket is free of the page's policy, and a request from here is not.
  if (host.loadFrame) return isLoopback(location) ? "notRunning" : "crossOrigin";

  let forbidden = false;
  const notice = (event: SecurityPolicyViolationEvent) => {
    forbidden ||= event.disposition === "enforce" && event.blockedURI.includes(bridge.host);
  };
  document.addEventListener("securitypolicyviolation", notice);
  const response = await host.fetch(`${host.bridge}/healthz`, { signal: AbortSignal.timeout(4000) }).catch(() => null);
  // The violation is reported in a task of its own.
  await new Promise((resolve) => setTimeout(resolve, 50));
  document.removeEventListener("securitypolicyviolation", notice);

  if (forbidden) return "policy";
  if (!response) return isLoopback(location) || bridge.origin === location.origin ? "notRunning" : "crossOrigin";
  if (response.status >= 500) return "notRunning";
  const health = await response.json().catch(() => null);
  return health?.name === "aiti" ? "noSocket" : "notABridge";
}
