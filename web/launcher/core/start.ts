// The launcher's entry point, for the script tag and for the browser extension.

import { attempt } from "./natives.ts";
import { type Options, runTab, type Tab } from "./tab.ts";
import { watchConsole } from "./watch-console.ts";
import { watchNetwork } from "./watch-network.ts";

export type { Socket } from "./link.ts";
export type { Options };

const GUARD = "__dbgLauncherInstalled";

/** The launcher of the nearest same-origin ancestor that has one. Its page includes this frame. */
function enclosingTab(view: Window): Tab | undefined {
  const parent = view.frameElement?.ownerDocument.defaultView;
  if (!parent) return undefined;
  const tab: Tab | undefined = Reflect.get(parent, GUARD);
  return tab?.guardDialogs ? tab : enclosingTab(parent);
}

export function start(options: Options = {}): void {
  if (GUARD in window) return;
  const tab = attempt(() => enclosingTab(window)) ?? runTab(options);
  Object.defineProperty(window, GUARD, { value: tab });
  watchConsole(tab.log);
  watchNetwork(tab.request);
  tab.guardDialogs(window);
}
