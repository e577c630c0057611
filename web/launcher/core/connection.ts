// Which bridge the tab talks to, how that stands, and what the human is told while the bridge is out of reach.

import type { Host, Status } from "../host.ts";
import type * as Obstacles from "../obstacles/index.ts";
import { type Address, rememberBridge } from "./address.ts";
import { showNote } from "./button.ts";
import { pendingHandover } from "./lifecycle.ts";
import * as link from "./link.ts";
import { listen, subscribe } from "./listeners.ts";
import { attempt, warnUnrecorded } from "./natives.ts";

const connecting = (): Status => ({ connection: "connecting", pageId: null, aiUrl: null, cards: 0, pick: null });

const listeners = new Set<(show: boolean) => void>();
export const status = connecting();
export const onStatus = subscribe(listeners);
export let address: Address = { url: "" };
/** Why the browser keeps the page from its bridge. */
export let obstacle: string | undefined;
export let everConnected = false;
let load: Host["load"];

/** Nothing if that part does not load, as when the proxy has ended. */
export const loadObstacles = () => load<typeof Obstacles>("obstacles").catch(() => undefined);

export function blocksBridge({ disposition, blockedURI }: SecurityPolicyViolationEvent): boolean {
  if (!address.url || disposition !== "enforce") return false;
  const { host, origin } = new URL(address.url);
  return blockedURI.includes(`//${host}`) && (origin !== location.origin || blockedURI.includes("/aiti"));
}

export function update(change: Partial<Status>, show = false) {
  Object.assign(status, change);
  for (const listener of listeners) attempt(() => listener(show));
}

function moveTo(next: Address) {
  address = next;
  obstacle = undefined;
  update(connecting());
  link.connect();
}

function explain(reason?: string) {
  if (!reason || reason === obstacle) return;
  obstacle = reason;
  warnUnrecorded(`[aiti] ${reason}`);
  showNote(reason);
}

export function welcome(pageId: string, aiUrl: string | null) {
  obstacle = undefined;
  everConnected = true;
  update({ connection: "connected", pageId, aiUrl });
}

export async function lost(refused: boolean) {
  const tried = address;
  const corrected = status.connection === "connecting" && !everConnected && (await tried.correct?.());
  if (corrected) {
    if (address === tried && !pendingHandover && !link.ready()) moveTo(corrected);
    return;
  }
  const obstacles = refused || !everConnected ? await loadObstacles() : undefined;
  if (address !== tried || link.ready()) return;
  update({ connection: "unreachable", cards: 0, pick: null });
  if (refused && location.protocol === "https:") explain(obstacle ?? obstacles?.mixedContent(tried.url));
  else if (!everConnected) explain(obstacle ?? (await obstacles?.permissionObstacle()));
}

/** `chosen` is the address that the human has just given. Recording starts at once even if the answer comes later. */
export type Locate = (script: Host["script"], chosen?: string | null) => Address | Promise<Address>;

/** Finds the bridge, and returns the function that switches to another. */
export function start(script: Host["script"], locate: Locate, loadPart: Host["load"]): Host["switchBridge"] {
  load = loadPart;
  const found = locate(script);
  if ("then" in found) found.then(moveTo);
  else address = found;
  listen("securitypolicyviolation", async (violation: SecurityPolicyViolationEvent) => {
    if (!blocksBridge(violation)) return;
    if (violation.blockedURI.startsWith("ws")) {
      // The policy stands for the document's life, and each further try would send the app's server a report.
      link.close();
      update({ connection: "unreachable" });
    }
    explain((await loadObstacles())?.policyObstacle(violation, address.url));
  });
  return async (url) => {
    rememberBridge(url);
    moveTo(await locate(script, url));
  };
}
