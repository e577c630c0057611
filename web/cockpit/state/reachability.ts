// Whether "connected" is true just now, of this cockpit and of the page around it.

import { computed } from "@preact/signals";
import { baseOf } from "../bridge-client.ts";
import { base, token } from "./api.ts";
import { boot } from "./launcher.ts";
import { connection } from "./live.ts";
import { pairingCode } from "./sign-in.ts";

/** A frame takes the loopback name of its page, whichever of the two the launcher was given. */
const byOneName = (address: string) =>
  baseOf(address)?.replace(/^(?<scheme>https?:\/\/)localhost(?=[:/])/, "$<scheme>127.0.0.1");

export const isThisBridge = (address: string) => byOneName(address) === byOneName(base);

/** The page's bridge, if it is another than the one that served this cockpit. */
export const otherBridge = computed(() => {
  const address = baseOf(boot.value?.bridge ?? "");
  return address && !isThisBridge(address) ? address.replace(/\/aiti$/, "") : null;
});

export const pageIsCutOff = computed(() => boot.value?.connection === "unreachable");

/** A signed-out cockpit has no socket, but shows a pairing code only while its bridge answers. */
export const bridgeIsDown = computed(
  () => pageIsCutOff.value || (token.value ? connection.value === "lost" : !pairingCode.value),
);
