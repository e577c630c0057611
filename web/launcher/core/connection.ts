// Which bridge the tab talks to, how that stands, and what the human is told while the bridge is out of reach.

import type { Host, Status } from "../host.ts";
import { DEFAULT_BRIDGE, findBridge, isStaticHost, rememberBridge } from "./address.ts";
import { showNote } from "./button.ts";
import { pendingHandover } from "./lifecycle.ts";
import * as link from "./link.ts";
import { listen, subscribe } from "./listeners.ts";
import { attempt, warnUnrecorded } from "./natives.ts";
import { mixedContent, permissionObstacle, policyObstacle } from "./obstacles.ts";

const connecting = (): Status => ({ connection: "connecting", pageId: null, aiUrl: null, cards: 0, pick: null });

const listeners = new Set<(show: boolean) => void>();
export const status = connecting();
export const onStatus = subscribe(listeners);
export let address = { url: "", guessed: false };
/** Why the browser keeps the page from its bridge. */
export let obstacle: string | undefined;
export let everConnected = false;

export function update(change: Partial<Status>, show = false) {
  Object.assign(status, change);
  for (const listener of listeners) attempt(() => listener(show));
}

function moveTo(next: typeof address) {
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
  const first = status.connection === "connecting";
  if (first && tried.guessed && !everConnected && (await isStaticHost(tried.url))) {
    if (address === tried && !pendingHandover && !link.ready()) moveTo({ url: DEFAULT_BRIDGE, guessed: false });
    return;
  }
  if (address !== tried || link.ready()) return;
  update({ connection: "unreachable", cards: 0, pick: null });
  if (refused && location.protocol === "https:") explain(obstacle ?? mixedContent(tried.url));
  else if (!everConnected) explain(obstacle ?? (await permissionObstacle()));
}

/** Finds the bridge, and returns the function that switches to another. */
export function start(script: Host["script"], given?: string | Promise<string>): Host["switchBridge"] {
  if (typeof given === "object") given.then((bridge) => moveTo(findBridge(script, bridge)));
  else address = findBridge(script, given);
  listen("securitypolicyviolation", (violation: SecurityPolicyViolationEvent) => {
    const reason = policyObstacle(violation, address.url);
    if (!reason) return;
    if (violation.blockedURI.startsWith("ws")) {
      // The policy stands for the document's life, and each further try would send the app's server a report.
      link.close();
      update({ connection: "unreachable" });
    }
    explain(reason);
  });
  return (url) => {
    rememberBridge(url);
    Promise.resolve(given).then((bridge) => moveTo(findBridge(script, url ?? bridge)));
  };
}
