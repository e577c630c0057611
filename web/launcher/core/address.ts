// Where the bridge is.

import { attempt, fetchUnrecorded } from "./natives.ts";

export const DEFAULT_BRIDGE = "http://localhost:8777/aiti";
const CHOICE_KEY = "__aiti_bridge";

/** Takes any of a bridge's addresses, such as its MCP URL. A token in the path is dropped. */
function normalise(address: unknown): string | undefined {
  if (typeof address !== "string" || !address.trim()) return undefined;
  const url = attempt(() => new URL(address, location.href));
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  return `${url.origin}${url.pathname.replace(/(\/(aiti|mcp|bridge|t\/[^/]+)?)+$/, "")}/aiti`;
}

export function rememberBridge(address: string | null): void {
  const bridge = normalise(address);
  attempt(() => (bridge ? localStorage.setItem(CHOICE_KEY, bridge) : localStorage.removeItem(CHOICE_KEY)));
}

/** `guessed`: it is only where the script came from, which may be a static host. */
export function findBridge(script: HTMLScriptElement | null, given?: string): { url: string; guessed: boolean } {
  const named =
    normalise(given) ??
    normalise(attempt(() => localStorage.getItem(CHOICE_KEY))) ??
    normalise(script?.dataset.bridgeUrl) ??
    normalise(Reflect.get(window, "__AITI_BRIDGE_URL"));
  const beside = script?.src ? normalise(attempt(() => new URL(".", script.src).href)) : undefined;
  return { url: named ?? beside ?? DEFAULT_BRIDGE, guessed: !named && !!beside };
}

/** Whether a server answers there that is no bridge. Silence or a gateway's error may be a bridge that restarts. */
export async function isStaticHost(bridge: string): Promise<boolean> {
  const probe = (mode: RequestMode) =>
    fetchUnrecorded(`${bridge}/healthz`, { mode, cache: "no-store" }).catch(() => {});
  // A bridge lets every origin read this route. The second try rules out one that started in between.
  let response = await probe("cors");
  if (!response) {
    if (!(await probe("no-cors"))) return false;
    response = await probe("cors");
    if (!response) return !!(await probe("no-cors"));
  }
  if (!response.ok) return response.status === 404;
  return (await response.json().catch(() => null))?.name !== "aiti";
}
