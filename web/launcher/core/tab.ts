// Joins the core's pieces into one page of the bridge. A document has one of each, so their modules hold their state.

import type { PageFacts } from "../../protocol/index.ts";
import type { Host } from "../host.ts";
import * as connection from "./connection.ts";
import * as dialogs from "./dialogs.ts";
import { watchFacts } from "./facts.ts";
import { createFrames } from "./frames.ts";
import { globals } from "./globals.ts";
import { leaveHandover } from "./handover.ts";
import * as lifecycle from "./lifecycle.ts";
import * as link from "./link.ts";
import { watchLoadedCode } from "./loaded-code.ts";
import { mask } from "./mask.ts";
import { fetchUnrecorded } from "./natives.ts";
import { createLoader } from "./parts.ts";
import { createPeer } from "./peer.ts";
import { REVISION } from "./revision.ts";
import * as clock from "./sleep.ts";
import * as timeline from "./timeline.ts";
import { createUi } from "./ui.ts";
import { watchFields } from "./watch-fields.ts";
import { loadRecorder, steps, watchInput } from "./watch-input.ts";
import { recordWindow } from "./watch-window.ts";
import { installWindowTriggers } from "./window-triggers.ts";

export interface Options {
  locate: connection.Locate;
  /** Gives a part's exports by its name, if that part is bundled with the core. */
  load?: (name: string) => unknown;
  /** Stands in for `new WebSocket(url)`. */
  socket?: (url: string) => link.Socket;
}

export type Tab = ReturnType<typeof runTab>;

export function runTab(options: Options) {
  const script = (document.currentScript ??
    document.querySelector('script[src*="aiti-launcher.js"]')) as HTMLScriptElement | null;
  // A framework that hydrates the whole document would trip over a tag that its server did not write.
  if (script?.hasAttribute("data-injected")) script.remove();
  timeline.setHooks({
    beforeSend: () => loaded.catchUp(),
    // The app's own `pagehide` handlers run after the launcher's, and may still log.
    changed: () => lifecycle.pendingHandover && leaveHandover(lifecycle.pendingHandover),
  });
  const sendFacts = (facts: PageFacts) => link.send({ type: "facts", facts: { ...facts, code: loaded.code } });
  const facts = watchFacts(sendFacts);
  const load: Host["load"] = createLoader(() => [script?.src || `${host.bridge}/`, `${host.bridge}/`], options.load);
  const withoutRefs: Omit<Host, "refOf" | "byRef"> = {
    ...createUi(),
    get bridge() {
      return connection.address.url;
    },
    script,
    status: connection.status,
    onStatus: connection.onStatus,
    onRecord: timeline.onRecord,
    watchWindow: watchFields(
      timeline.catchUp,
      recordWindow,
      watchInput((): Host => host),
    ),
    steps,
    dialogs: dialogs.controls,
    frames: createFrames(),
    fetch: fetchUnrecorded,
    sleep: clock.sleep,
    kept: lifecycle.tabState,
    refRange: lifecycle.refRange,
    mask,
    allowInHistory: (text) => link.send({ type: "plainEntry", text }),
    sendPick: (questionId, element) => link.send({ type: "picked", questionId, element }),
    switchBridge: connection.start(script, options.locate, load),
    load,
  };
  // `dom/refs.ts` adds the rest.
  const host = withoutRefs as Host;
  const loaded = watchLoadedCode(host.kept, () => sendFacts(facts.read()));
  link.setPeer(createPeer(host, facts, loaded.code, options.socket));
  installWindowTriggers(host);
  lifecycle.start();
  if (host.kept.hadInput) loadRecorder(host);
  return {
    revision: REVISION,
    host,
    globals,
    guardDialogs: dialogs.guard,
  };
}
