// Where the bridge is.

import { attempt, fetchUnrecorded } from "./natives.ts";

const DEFAULT_BRIDGE = "http://localhost:8777/aiti";
const CHOICE_KEY = "__aiti_bridge";

export interface Address {
  url: string;
  /** For a guess that has never answered: gives the address to try in its place, if the guess is wrong. */
  correct?(): Promise<Address | undefined>;
}

/** Takes any of a bridge's addresses, such as its MCP URL. A token in the path is dropped. */
export function normalise(address: unknown): string | undefined {
  if (typeof address !== "string" || !address.trim()) return undefined;
  const url = attempt(() => new URL(address, location.href));
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  return `${url.origin}${url.pathname.replace(/(\/(aiti|mcp|bridge|t\/[^/]+)?)+$/, "")}/aiti`;
}

/** The address that the human chose for this origin. */
export const chosenBridge = () => attempt(() => localStorage.getItem(CHOICE_KEY));

export function rememberBridge(bridge: string | null): void {
  attempt(() => (bridge ? localStorage.setItem(CHOICE_KEY, bridge) : localStorage.removeItem(CHOICE_KEY)));
}

export function findBridge(script: HTMLScriptElement | null, given?: string | null): Address {
  const named =
    normalise(given) ??
    normalise(chosenBridge()) ??
    normalise(script?.dataset.bridgeUrl) ??
    normalise(Reflect.get(window, "__AITI_BRIDGE_URL"));
  const beside = script?.src ? normalise(attempt(() => new URL(".", script.src).href)) : undefined;
  if (named || !beside) return { url: named ?? DEFAULT_BRIDGE };
  // Where the script came from may be a static host.
  return { url: beside, correct: async () => ((await isStaticHost(beside)) ? { url: DEFAULT_BRIDGE } : undefined) };
}

/** Whether a server answers there that is no bridge. Silence or a gateway's error may be a bridge that restarts. */
async function isStaticHost(bridge: string): Promise<boolean> {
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
