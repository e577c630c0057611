// The page's side of the protocol: its hello, and what it does with each frame from the bridge.

import type { Op } from "../../protocol/calls.ts";
import type { FromPage, PageFacts, ToPage } from "../../protocol/index.ts";
import type { Call, Host } from "../host.ts";
import * as calls from "./calls.ts";
import * as connection from "./connection.ts";
import type { watchFacts } from "./facts.ts";
import * as lifecycle from "./lifecycle.ts";
import type { Peer } from "./link.ts";
import { now } from "./natives.ts";
import { callPart, loadOperation } from "./parts.ts";
import * as clock from "./sleep.ts";
import * as timeline from "./timeline.ts";

/** How long a carried call waits for a redirect that may never replace the document. */
const REDIRECT_MS = 3000;

/** The bridge adds to a report what lies behind these: a request, an error, or a frame that the app sends. */
const isExplained = (entry: { type: string; kind?: string; event?: string }) =>
  entry.kind || /^(send|unsent)$/.test(`${entry.event}`);

export function createPeer(
  host: Host,
  facts: ReturnType<typeof watchFacts>,
  code: PageFacts["code"],
  open: Peer["open"],
): Peer {
  /** When the hello left. The bridge answers it at once, while a blocked page may read that answer much later. */
  let greetedAt: number | undefined;
  let followingPicks = false;

  async function perform(op: Op, args: unknown, call: Call): Promise<unknown> {
    if (op === "flush") {
      if (host.steps.missed.length) await host.steps.loading;
      timeline.flush();
      return host.kept.entered;
    }
    const operation = await loadOperation(host, op);
    // The part would not know of a navigation that began before it ran, and would end the call in the wrong document.
    if (call.carried && lifecycle.redirecting) await clock.sleep(REDIRECT_MS);
    call.signal.throwIfAborted();
    try {
      return await operation(args as never, call, host);
    } finally {
      if (call.carried) setTimeout(lifecycle.endCarry, 0);
      facts.checkPlace();
      timeline.catchUp();
      if (op === "act" && timeline.unsent.entries.some(isExplained)) timeline.flush();
    }
  }

  function hello(): FromPage {
    greetedAt = now();
    return {
      type: "hello",
      claim: (lifecycle.identity.issuer === host.bridge && lifecycle.identity.claim) || null,
      epoch: ++lifecycle.identity.epoch,
      lastCall: calls.journal.lastCall,
      running: calls.answerable(),
      facts: { ...facts.read(), code },
    };
  }

  function receive(frame: ToPage) {
    switch (frame.type) {
      case "call":
        return calls.receive(frame, perform);
      case "cancel":
        return calls.abort(frame.id);
      case "wake":
        return clock.wake(frame.id);
      case "unadmitted":
        greetedAt = undefined;
        return connection.update({ connection: "unadmitted" });
      case "welcome": {
        Object.assign(lifecycle.identity, { issuer: host.bridge, claim: frame.claim });
        facts.checkPlace();
        timeline.flush();
        calls.welcome(frame.awaited, frame.now, greetedAt ?? now(), perform);
        lifecycle.endCarry();
        const first = !connection.everConnected;
        connection.welcome(frame.claim.pageId, frame.aiUrl);
        if (frame.aiUrl && first && host.kept.windowOpen !== false) callPart(host, "window", "open");
        return;
      }
      case "cards":
        connection.update({ cards: frame.count, pick: frame.pick }, frame.show);
        if (frame.show) callPart(host, "window", "open");
        if (frame.pick && !followingPicks) callPart(host, "picker", "follow");
        followingPicks ||= !!frame.pick;
    }
  }

  return { url: () => host.bridge, open, hello, receive, lost: connection.lost };
}
