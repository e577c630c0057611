// The launcher's entry point in aiti's browser. It runs in every frame, ahead of the page's own scripts.

import type { Socket } from "../core/link.ts";
import { attempt } from "../core/natives.ts";
import { keepEnteredIn } from "../core/secret-fields.ts";
import { enclosingTab, GUARD } from "../core/start.ts";
import { runTab } from "../core/tab.ts";
import { relayFrameEvents } from "../core/ui.ts";
import { STAYED } from "../dom/address.ts";
import { giveRefs } from "../dom/refs.ts";
import type { Host } from "../host.ts";
import * as channel from "./channel.ts";
import { divertClipboard, readClipboard, writeClipboard } from "./clipboard.ts";
import * as crossing from "./crossing.ts";
import { logDismissedDialogs } from "./dialogs.ts";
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
  const browser: Host["browser"] = {
    visible: false,
    ask: channel.ask,
    compile: channel.compile,
    clipboard: { read: readClipboard, write: writeClipboard },
    beginStep: (step) => channel.post({ step }),
    recordedSinceLoad,
    hideScrolling,
  };
  host.browser = browser;
  // No input here is the human's, so none is recorded as their step.
  host.steps.hear = () => {};
  giveRefs(host);
  keepEnteredIn(host.kept);
  crossing.handOverWhileLeaving();
  channel.listen((message) => {
    if (message.type === "frame") return socket?.onmessage?.({ data: message.json } as MessageEvent<string>);
    if (message.type === "stayed") return dispatchEvent(new Event(STAYED));
    greeted = true;
    browser.visible = message.visible;
    crossing.arrive(message.handover);
  });
  channel.post("arrived");
  const { mask, refOf, byRef, watchWindow, frameListeners } = host;
  return { ...tab, readClipboard, logDismissedDialogs, host: { mask, refOf, byRef, watchWindow, frameListeners } };
}

function start() {
  const tab =
    window === top ? startTab() : attempt(() => enclosingTab(window) as ReturnType<typeof startTab> | undefined);
  // This also keeps a launcher's tag from starting, in a frame of another origin too.
  Object.defineProperty(window, GUARD, { value: tab });
  divertClipboard(tab?.readClipboard);
  if (!tab) return;
  tab.logDismissedDialogs(window);
  if (window !== top) relayFrameEvents(tab.host);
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
