// The launcher's entry point in aiti's browser. It runs in every frame, ahead of the page's own scripts.

import type { Socket } from "../core/link.ts";
import { attempt } from "../core/natives.ts";
import { keepEnteredIn } from "../core/secret-fields.ts";
import { enclosingTab, GUARD } from "../core/start.ts";
import { runTab } from "../core/tab.ts";
import { flush } from "../core/timeline.ts";
import { relayFrameEvents } from "../core/ui.ts";
import { STAYED } from "../dom/address.ts";
import { giveRefs } from "../dom/refs.ts";
import type { Host } from "../host.ts";
import * as channel from "./channel.ts";
import { divertClipboard, readClipboard, writeClipboard } from "./clipboard.ts";
import { closedRoots, keepAttachedRoots, keepDeclaredRoots } from "./closed-roots.ts";
import * as crossing from "./crossing.ts";
import { logDismissedDialogs } from "./dialogs.ts";
import { gate, guardInput, takingInput } from "./input-gate.ts";
import { keepFromOtherPrograms } from "./other-programs.ts";
import { outliveBlankDocument } from "./popup.ts";
import { guardScrollEvents, hideScrolling } from "./scroll-events.ts";
import { recordFromLoad } from "./since-load.ts";

/** The core wants an address for its bridge. Nothing is ever loaded from it. */
const NO_ADDRESS = "http://aiti.invalid/aiti";

let socket: Socket | undefined;
let greeted = false;

function openSocket(): Socket {
  const opened: Socket = {
    onopen: null,
    onmessage: null,
    onclose: null,
    send: (frame) => channel.postJson(`{"frame":${frame}}`),
    close() {},
  };
  socket = opened;
  if (greeted) queueMicrotask(() => opened.onopen?.(undefined as never));
  return opened;
}

/** Returns what the page's scripts may see of it: enough for the parts and for frames, and no way to the browser. */
function startTab() {
  const recordedSinceLoad = recordFromLoad();
  crossing.dropStaleHandover();
  outliveBlankDocument((): Host => host);
  const tab = runTab({ locate: () => ({ url: NO_ADDRESS }), socket: openSocket, load: channel.loadPart });
  const { host } = tab;
  const { ask, askForNodes, compile } = channel;
  const browser: Host["browser"] = {
    ...{ visible: false, frame: "", ask, askForNodes, compile, flush, takingInput },
    clipboard: { read: readClipboard, write: writeClipboard },
    beginStep: (step) => channel.post({ step }),
    recordedSinceLoad,
    hideScrolling,
    refreshHandover: crossing.handOverWhileLeaving(),
  };
  Object.assign(host, { browser, closedRoots });
  // No input here is the human's, so none is recorded as their step.
  host.steps.hear = () => {};
  giveRefs(host);
  keepEnteredIn(host.kept);
  keepDeclaredRoots();
  channel.listen((message) => {
    if (message.type === "frame") return socket?.onmessage?.({ data: message.json } as MessageEvent<string>);
    if (message.type === "stayed") return dispatchEvent(new Event(STAYED));
    greeted = true;
    browser.visible = message.visible;
    browser.frame = message.frame ? `f${message.frame}` : "";
    gate.isOpen = message.takesAnyInput;
    crossing.arrive(message.handover);
  });
  channel.post("arrived");
  // Only agents come to this tab, so its first snapshot or step need not wait for the engine.
  if (window === top) addEventListener("load", () => host.load("engine").catch(() => {}), { once: true });
  const { mask, refOf, byRef, watchWindow, frameListeners } = host;
  const prepareWindow = (view: Window) => {
    keepAttachedRoots(view);
    logDismissedDialogs(view);
    if (window !== top) guardInput(view);
  };
  const shared = { mask, refOf, byRef, watchWindow, frameListeners, closedRoots } as Host;
  return { ...tab, readClipboard, prepareWindow, host: shared };
}

function start() {
  const enclosing = attempt(() => enclosingTab(window)) as ReturnType<typeof startTab> | undefined;
  // A sandboxed frame begins with a blank document, which may outlast the start of its real one in another process.
  const tab = enclosing ?? (window !== top && location.href === "about:blank" ? undefined : startTab());
  // This also keeps a launcher's tag from starting.
  Object.defineProperty(window, GUARD, { value: tab });
  divertClipboard(tab?.readClipboard);
  if (!tab) return;
  tab.prepareWindow(window);
  if (enclosing) {
    channel.post("enclosed");
    relayFrameEvents(tab.host);
  }
  tab.guardDialogs(window);
  tab.host.watchWindow(window);
}

keepFromOtherPrograms();
window.navigation?.addEventListener("navigate", ({ downloadRequest }) => {
  if (downloadRequest !== null) channel.post("downloading");
});
guardScrollEvents(window);
// A tag that the proxy added would have removed itself, for the sake of a framework that hydrates the whole document.
document.addEventListener(
  "load",
  ({ target }) =>
    (target as Element).matches?.('script[data-injected][src*="aiti-launcher.js"]') && (target as Element).remove(),
  true,
);
if (!(GUARD in window)) start();
