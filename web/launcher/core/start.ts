// The launcher's entry point, for the script tag, the proxy and for the browser extension.

import type { Host } from "../host.ts";
import { attempt } from "./natives.ts";
import { keepEnteredIn } from "./secret-fields.ts";
import { type Options, runTab, type Tab } from "./tab.ts";
import { relayFrameEvents } from "./ui.ts";

export type { Socket } from "./link.ts";
export type { Options };

export const GUARD = "__dbgLauncherInstalled";

/** The launcher of the nearest same-origin ancestor that has one. Its page includes this frame. */
export function enclosingTab(view: Window): Tab | undefined {
  const parent = view.frameElement?.ownerDocument.defaultView;
  if (!parent) return undefined;
  const tab: Tab | undefined = Reflect.get(parent, GUARD);
  return tab?.host?.watchWindow ? tab : enclosingTab(parent);
}

/** Returns nothing where a launcher runs already, in this window or around it. */
export function start(options: Options): Host | undefined {
  if (GUARD in window) return undefined;
  const enclosing = attempt(() => enclosingTab(window));
  const tab = enclosing ?? runTab(options);
  Object.defineProperty(window, GUARD, { value: tab });
  if (enclosing) relayFrameEvents(tab.host);
  else keepEnteredIn(tab.host.kept);
  tab.guardDialogs(window);
  tab.host.watchWindow(window);
  return enclosing ? undefined : tab.host;
}
