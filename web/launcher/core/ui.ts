// The element that holds all of aiti's UI, and the fence that keeps its events from the app.

import { hideFromSiblingWalk } from "../dom/sibling-walk.ts";
import type { Host } from "../host.ts";
import { always, listenAgain, subscribe } from "./listeners.ts";

const FENCED =
  "click dblclick contextmenu pointerdown pointerup pointermove pointerover pointercancel keydown " +
  "beforeinput input dragstart auxclick pointerout mousedown mouseup mousemove mouseover mouseout keyup keypress " +
  "touchstart touchmove touchend touchcancel wheel gotpointercapture lostpointercapture copy cut paste " +
  "focus blur focusin focusout error";

export function createUi(): Pick<Host, "ui" | "on" | "always" | "intercept" | "frameListeners"> {
  const ui = document.createElement("aiti-ui");
  ui.attachShadow({ mode: "open" });
  // Set through the CSSOM, which a strict Content-Security-Policy allows.
  ui.style.cssText = "all:initial!important;position:fixed!important;z-index:2147483647!important";

  const handlers = new WeakMap<EventTarget, [string, (event: never) => void][]>();
  const interceptors = new Set<(event: Event) => void>();
  function fence(event: Event) {
    for (const listener of interceptors) listener(event);
    const path = event.composedPath();
    if (!path.includes(ui)) return;
    event.stopImmediatePropagation();
    for (const target of event.bubbles ? path : path.slice(0, 1)) {
      for (const [type, handler] of handlers.get(target) ?? []) if (type === event.type) handler(event as never);
    }
  }
  const fenced = new Set(FENCED.split(" "));
  for (const type of fenced) always(type, fence);

  // Beside the body, so that the app's own tree is as it wrote it. Some apps replace the whole document.
  const observer = new MutationObserver(mount);
  function mount() {
    const root = document.documentElement;
    listenAgain();
    if (!root) return;
    if (!ui.isConnected) root.append(ui);
    hideFromSiblingWalk(ui);
    for (const parent of [document, root]) observer.observe(parent, { childList: true });
  }
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", mount, { once: true });
  else mount();

  return {
    ui,
    always,
    intercept: subscribe(interceptors),
    frameListeners: new Set(),
    on(target, type, handler) {
      handlers.set(target, [...(handlers.get(target) ?? []), [type, handler]]);
      if (!fenced.has(type)) always(type, fence);
      fenced.add(type);
      // For events that never leave the shadow root, and so never meet the fence.
      target.addEventListener(type, handler as EventListener);
    },
  };
}

/** Call in a frame of the page. A listener added later would run after those that the app has put on the frame's window. */
export function relayFrameEvents({ frameListeners }: Pick<Host, "frameListeners">): void {
  for (const type of FENCED.split(" ")) {
    always(type, (event: Event) => {
      for (const listener of frameListeners) listener(event);
    });
  }
}
