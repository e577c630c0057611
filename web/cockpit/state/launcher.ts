// The launcher's window around this frame. The page can forge whatever comes from there, so it carries no authority.

import { signal } from "@preact/signals";
import type { Envelope, FromFrame, ToFrame } from "../../protocol/window.ts";

type Payload<Type> = Extract<ToFrame, { type: Type }>["payload"];

export const framed = window.parent !== window;

/** What the address said when the cockpit opened. */
export const link = new URLSearchParams(location.hash.slice(1));

/** The browser vouches for `origin`; the rest is the page's word. */
export const boot = signal<(Payload<"aiti_ai_boot"> & { origin: string }) | null>(null);
export const windowShown = signal(true);

const parentAddress = [location.ancestorOrigins?.[0], document.referrer].find((address) =>
  /^https?:/.test(address ?? ""),
);

/** Known before the launcher has said anything. */
export const parentOrigin = framed && parentAddress ? new URL(parentAddress).origin : null;

export function tellLauncher(message: FromFrame): void {
  const target = boot.peek()?.origin ?? parentOrigin;
  if (framed && target && target !== "null")
    parent.postMessage({ __aiti: 1, ...message } satisfies Envelope<FromFrame>, target);
}

/** Returns a function that ends the subscription. */
export function onLauncher<Type extends ToFrame["type"]>(
  type: Type,
  handle: (payload: Payload<Type>, origin: string) => void,
): () => void {
  const listener = ({ source, data, origin }: MessageEvent) => {
    if (framed && source === parent && data?.__aiti === 1 && data.type === type) handle(data.payload ?? {}, origin);
  };
  addEventListener("message", listener);
  return () => removeEventListener("message", listener);
}

const textOrNull = (value: unknown) => (typeof value === "string" ? value : null);

export function greetLauncher(): void {
  onLauncher("aiti_ai_boot", ({ pageId, bridge, connection, proposedAiUrl, captures, wasReset }, origin) => {
    const first = !boot.value;
    boot.value = {
      origin,
      connection,
      bridge: textOrNull(bridge) ?? "",
      pageId: textOrNull(pageId),
      proposedAiUrl: textOrNull(proposedAiUrl),
      captures: captures === true,
      wasReset: wasReset === true,
    };
    // Where the browser hid the parent's origin, there was nobody to greet until now.
    if (first && !parentOrigin) tellLauncher({ type: "aiti_ai_ready" });
  });
  onLauncher("aiti_ai_shown", ({ shown }) => {
    windowShown.value = shown === true;
  });
  tellLauncher({ type: "aiti_ai_ready" });
}
