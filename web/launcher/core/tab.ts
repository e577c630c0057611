// Joins the core's pieces into one page of the bridge, and follows the document through its life.

import type { Op } from "../../protocol/calls.ts";
import type { PageFacts, ToPage } from "../../protocol/index.ts";
import type { Host, Operations, Status } from "../host.ts";
import { DEFAULT_BRIDGE, findBridge, isStaticHost, rememberBridge } from "./address.ts";
import { drawButton } from "./button.ts";
import { createCalls } from "./calls.ts";
import { createDialogs } from "./dialogs.ts";
import { watchFacts } from "./facts.ts";
import { createFrames } from "./frames.ts";
import { globals } from "./globals.ts";
import { awaitsHandover, type Handover, leaveHandover, takeHandover } from "./handover.ts";
import { createLink, type Identity, type Socket } from "./link.ts";
import { listen, subscribe } from "./listeners.ts";
import { watchLoadedCode } from "./loaded-code.ts";
import { mask } from "./mask.ts";
import { attempt, fetchUnrecorded, now, warnUnrecorded } from "./natives.ts";
import { mixedContent, notRunning, permissionObstacle, policyObstacle } from "./obstacles.ts";
import { createLoader, PART_OF } from "./parts.ts";
import { createRecorder } from "./recorder.ts";
import { createRefs } from "./refs.ts";
import { REVISION } from "./revision.ts";
import { createSleep } from "./sleep.ts";
import { summonWindow } from "./summon.ts";
import { createUi } from "./ui.ts";
import { watchFields } from "./watch-fields.ts";

/** A little over the time for which the bridge waits for a page that left during a call. */
const CARRY_MS = 10_000;
/** How long a carried call waits for a redirect that may never replace the document. */
const REDIRECT_MS = 3000;
const HANDOVER_POLL_MS = 10;
const HANDOVER_POLLS = 100;

export interface Options {
  /** Takes precedence over every other way to name the bridge. Recording starts at once even if it comes later. */
  bridge?: string | Promise<string>;
  /** Gives a part's exports by its name, where the parts are bundled with the core. */
  load?: (name: string) => unknown;
  capture?: Host["capture"];
  loadFrame?: Host["loadFrame"];
  /** Stands in for `new WebSocket(url)`. */
  socket?: (url: string) => Socket;
}

export type Tab = ReturnType<typeof runTab>;

export function runTab(options: Options) {
  const script = (document.currentScript ??
    document.querySelector('script[src*="aiti-launcher.js"]')) as HTMLScriptElement | null;
  // A framework that hydrates the whole document would trip over a tag that its server did not write.
  if (script?.hasAttribute("data-injected")) script.remove();
  const given = options.bridge;
  let address = typeof given === "object" ? { url: "", guessed: false } : findBridge(script, given);
  let identity: Identity = { epoch: 0 };
  /** Set from `pagehide` until the document is shown again, if it ever is. */
  let left: Handover | undefined;
  /** This document, reached by a carried call, has begun to leave by itself. */
  let redirecting = false;
  /** When the hello left. The bridge answers it at once, while a blocked page may read that answer much later. */
  let greetedAt: number | undefined;
  let obstacle: string | undefined;
  let everConnected = false;
  let followingPicks = false;

  const link = createLink({
    url: () => address.url,
    open: options.socket,
    hello() {
      greetedAt = now();
      return {
        type: "hello",
        claim: (identity.issuer === address.url && identity.claim) || null,
        epoch: ++identity.epoch,
        lastCall: calls.ledger.lastCall,
        running: calls.answerable(),
        facts: { ...facts.read(), code: loaded.code },
      };
    },
    receive,
    lost,
  });
  const recorder = createRecorder({
    ready: link.ready,
    send(frame) {
      loaded.catchUp();
      link.send(frame);
    },
    // The app's own `pagehide` handlers run after the launcher's, and may still log.
    changed: () => left && leaveHandover(left),
  });
  const dialogs = createDialogs(recorder.log);
  const refs = createRefs();
  const clock = createSleep(link);
  const sendFacts = (facts: PageFacts) => link.send({ type: "facts", facts: { ...facts, code: loaded.code } });
  const facts = watchFacts(sendFacts);
  const calls = createCalls(link, async (op, args, call) => {
    if (op === "flush") return recorder.flush();
    const part = op in PART_OF ? await host.load<{ operations: Partial<Operations<Op>> }>(PART_OF[op]) : undefined;
    const operation = part?.operations[op];
    if (!operation) throw new Error(`This page's launcher is too old to know "${op}". Reload the page.`);
    // The part would not know of a navigation that began before it ran, and would end the call in the wrong document.
    if (call.carried && redirecting) await clock.sleep(REDIRECT_MS);
    call.signal.throwIfAborted();
    try {
      return await operation(args as never, call, host);
    } finally {
      if (call.carried) setTimeout(endCarry, 0);
      facts.checkPlace();
    }
  });

  const statusListeners = new Set<(show: boolean) => void>();
  const host: Host = {
    ...createUi(),
    get bridge() {
      return address.url;
    },
    script,
    status: { connection: "connecting", pageId: null, aiUrl: null, cards: 0, pick: null },
    onStatus: subscribe(statusListeners),
    onRecord: recorder.subscribe,
    dialogs: dialogs.controls,
    frames: createFrames(),
    fetch: fetchUnrecorded,
    sleep: clock.sleep,
    kept: {},
    refOf: refs.refOf,
    byRef: refs.byRef,
    mask,
    allowInHistory: (text) => link.send({ type: "plainEntry", text }),
    sendPick: (questionId, element) => link.send({ type: "picked", questionId, element }),
    switchBridge(url) {
      rememberBridge(url);
      Promise.resolve(given).then((bridge) => moveTo(findBridge(script, url ?? bridge)));
    },
    load: createLoader(() => [script?.src || `${address.url}/`, `${address.url}/`], options.load),
    capture: options.capture,
    loadFrame: options.loadFrame,
  };

  const loaded = watchLoadedCode(host.kept, () => sendFacts(facts.read()));

  const toggle = () => {
    if (obstacle) say(obstacle);
    use("window", "toggle");
  };
  const say = drawButton(host, toggle);

  function use(part: string, entry: string) {
    host.load<Record<string, (host: Host) => void>>(part).then(
      (exports) => exports[entry]?.(host),
      (error) => say(obstacle ?? (link.ready() ? error.message : notRunning(address.url))),
    );
  }

  function update(change: Partial<Status>, show = false) {
    Object.assign(host.status, change);
    for (const listener of statusListeners) attempt(() => listener(show));
  }

  function moveTo(next: typeof address) {
    address = next;
    obstacle = undefined;
    update({ connection: "connecting", pageId: null, aiUrl: null, cards: 0, pick: null });
    link.connect();
  }

  function explain(reason?: string) {
    if (!reason || reason === obstacle) return;
    obstacle = reason;
    warnUnrecorded(`[aiti] ${reason}`);
    say(reason);
  }

  async function lost(refused: boolean) {
    const tried = address;
    const first = host.status.connection === "connecting";
    if (first && tried.guessed && !everConnected && (await isStaticHost(tried.url))) {
      if (address === tried && !left && !link.ready()) moveTo({ url: DEFAULT_BRIDGE, guessed: false });
      return;
    }
    if (address !== tried || link.ready()) return;
    update({ connection: "unreachable", cards: 0, pick: null });
    if (refused && location.protocol === "https:") explain(obstacle ?? mixedContent(tried.url));
    else if (!everConnected) explain(obstacle ?? (await permissionObstacle()));
  }

  function receive(frame: ToPage) {
    switch (frame.type) {
      case "call":
        return calls.receive(frame);
      case "cancel":
        return calls.abort(frame.id);
      case "wake":
        return clock.wake(frame.id);
      case "unadmitted":
        greetedAt = undefined;
        return update({ connection: "unadmitted" });
      case "welcome":
        Object.assign(identity, { issuer: address.url, claim: frame.claim });
        obstacle = undefined;
        recorder.flush();
        calls.welcome(frame.awaited, frame.now, greetedAt ?? now());
        endCarry();
        update({ connection: "connected", pageId: frame.claim.pageId, aiUrl: frame.aiUrl });
        if (frame.aiUrl && !everConnected && host.kept.windowOpen !== false) use("window", "open");
        everConnected = true;
        return;
      case "cards":
        update({ cards: frame.count, pick: frame.pick }, frame.show);
        if (frame.show) use("window", "open");
        if (frame.pick && !followingPicks) use("picker", "follow");
        followingPicks ||= !!frame.pick;
    }
  }

  /** Undoes what was set up for a carried call: with none running, dialogs are the human's again. */
  function endCarry() {
    if (!calls.idle()) return;
    Object.assign(dialogs.state, { answer: null, notes: [] });
    recorder.holdForListener(false);
    removeEventListener("beforeunload", noteRedirect);
    redirecting = false;
  }

  function noteRedirect() {
    redirecting = true;
  }

  function arrive(restored = false) {
    const handover = takeHandover();
    if (handover) {
      identity = handover.identity;
      refs.range.next = Math.max(refs.range.next, handover.nextRef);
      if (!restored) refs.range.first = refs.range.next;
      Object.assign(host.kept, handover.kept);
      Object.assign(calls.ledger, handover.ledger);
      recorder.inherit(handover.rows);
      if (handover.ledger.carried.length && now() - handover.at < CARRY_MS) {
        Object.assign(dialogs.state, handover.dialogs);
        recorder.holdForListener(true);
        addEventListener("beforeunload", noteRedirect);
        setTimeout(endCarry, CARRY_MS);
      }
    }
    link.connect();
  }

  /** A document from the back/forward cache is shown before the one that it replaces has heard `pagehide`. */
  async function restore() {
    left = undefined;
    recorder.forget();
    for (let polls = 0; awaitsHandover() && polls < HANDOVER_POLLS && !left; polls++) {
      await clock.sleep(HANDOVER_POLL_MS);
    }
    if (!left) arrive(true);
  }

  function leave() {
    link.close();
    const ledger = calls.leave();
    const dialogState = { answer: dialogs.state.answer, notes: [...dialogs.state.notes] };
    calls.abortAll();
    clock.wakeAll();
    endCarry();
    recorder.conclude();
    const { kept } = host;
    left = { at: now(), identity, nextRef: refs.range.next, kept, rows: recorder.unsent, ledger, dialogs: dialogState };
    leaveHandover(left);
  }

  window.navigation?.addEventListener?.("navigate", ({ destination }) => {
    if (!destination.sameDocument) link.send({ type: "heading", url: mask.url(destination.url.slice(0, 4000)) });
  });
  listen("pagehide", leave);
  listen("pageshow", () => left && restore());
  listen("freeze", () => {
    recorder.flush();
    link.send({ type: "frozen" });
    link.close();
  });
  listen("resume", () => left || link.connect());
  listen("securitypolicyviolation", (violation: SecurityPolicyViolationEvent) => {
    const reason = policyObstacle(violation, address.url);
    if (!reason) return;
    if (violation.blockedURI.startsWith("ws")) {
      // The policy stands for the document's life, and each further try would send the app's server a report.
      link.close();
      update({ connection: "unreachable" });
    }
    explain(reason);
  });

  arrive();
  summonWindow(host, toggle, (entry) => use("window", entry));
  if (typeof given === "object") given.then((bridge) => moveTo(findBridge(script, bridge)));
  return {
    revision: REVISION,
    host,
    recorder,
    globals,
    guardDialogs: dialogs.guard,
    watchFields: watchFields(recorder.catchUp),
  };
}
