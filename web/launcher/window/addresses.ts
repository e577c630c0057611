import type { Host } from "../host.ts";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1"];

export function isLoopback({ hostname }: { hostname: string }): boolean {
  return /^(.+\.)?localhost$|^127(\.\d+){3}$|^\[::1\]$/.test(hostname);
}

/** Anything but http and https is refused: a `javascript:` frame would run as the page. */
export function webAddress(text: unknown, base?: string): URL | null {
  if (typeof text !== "string" || !text) return null;
  try {
    const url = new URL(text, base);
    return /^https?:$/.test(url.protocol) ? url : null;
  } catch {
    return null;
  }
}

/** A frame on the other loopback name is a third party, with storage apart from the one that is signed in. */
export function cockpitAddress(host: Host): URL {
  const url = new URL(`${host.bridge}/cockpit.html`);
  if ([url, location].every(({ hostname }) => LOOPBACK_NAMES.includes(hostname))) url.hostname = location.hostname;
  return url;
}

/** On a static host this is there without any bridge, and the human can type an address into it. */
export function cockpitBesideLauncher(host: Host): URL | null {
  return host.script?.src ? webAddress("cockpit.html", host.script.src) : null;
}

/** The page says this, so it is only ever a proposal for the human to confirm. */
export function proposedAgent(host: Host): string | null {
  const declared = host.script?.dataset.aiUrl ?? (window as { __AITI_AI_URL?: unknown }).__AITI_AI_URL;
  const inferred = host.script?.src.match(/^(.+?)\/api\/extensions\//)?.[1];
  return webAddress(declared ?? inferred, location.href)?.href ?? null;
}
