// What a script cannot do in the human's tab works in a copy of that tab, in aiti's browser.

import type { Host } from "../host.ts";

/** The call that opens such a copy. In aiti's browser the page's scripts see no status, and there is none. */
export function copyCall(): string | undefined {
  const host: Partial<Host> | undefined = Reflect.get(globalThis, "__dbgLauncherInstalled")?.host;
  const from = host?.status?.pageId;
  return from ? `page_open ${JSON.stringify({ from })}` : undefined;
}

/** The next step after one that needs real input or a cross-origin frame. */
export function wayOut(): string {
  const call = copyCall();
  return call
    ? `Do it in a copy of this tab, which ${call} opens, or ask the human (user_confirm).`
    : "Ask the human to do this step (user_confirm).";
}

/** What an outline says of a frame that it cannot enter. */
export function foreignFrameText(): string {
  const call = copyCall();
  return `(cross-origin: ${call ? `see and use it in a copy, ${call}` : "its content is unknown"})`;
}
