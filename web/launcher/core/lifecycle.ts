// Follows a document through its life, and takes the tab's state from one document to the next.
//
// A call across a navigation:
//   old document   call.carry(save) -> pagehide -> save() and the rest of the handover go into sessionStorage
//   new document   takes the handover -> its hello names the call -> the welcome says that the bridge still waits
//                  -> the operation runs again, with `call.carried` -> its result goes to the bridge

import type { Host } from "../host.ts";
import * as calls from "./calls.ts";
import { state as dialogs } from "./dialogs.ts";
import { awaitsHandover, type Handover, leaveHandover, takeHandover } from "./handover.ts";
import * as link from "./link.ts";
import { listen } from "./listeners.ts";
import { mask } from "./mask.ts";
import { now } from "./natives.ts";
import * as clock from "./sleep.ts";
import * as timeline from "./timeline.ts";
import { addNavigation } from "./watch-loads.ts";

/** A little over the time for which the bridge waits for a page that left during a call. */
const CARRY_MS = 10_000;
const HANDOVER_POLL_MS = 10;
const HANDOVER_POLLS = 100;

export const tabState: Host["kept"] = {};
export const refRange: Host["refRange"] = { first: 1, next: 1 };
export let identity: link.Identity = { epoch: 0 };
/** Set from `pagehide` until the document is shown again, if it ever is. */
export let pendingHandover: Handover | undefined;
/** This document, reached by a carried call, has begun to leave by itself. */
export let redirecting = false;

/** Undoes what was set up for a carried call: with none running, dialogs are the human's again. */
export function endCarry() {
  if (!calls.idle()) return;
  Object.assign(dialogs, { answer: null, notes: [] });
  timeline.holdForListener(false);
  removeEventListener("beforeunload", noteRedirect);
  redirecting = false;
}

function noteRedirect() {
  redirecting = true;
}

export function resumeFromHandover(restored = false, handover = takeHandover()) {
  if (handover) {
    identity = handover.identity;
    refRange.next = Math.max(refRange.next, handover.nextRef);
    if (!restored) refRange.first = refRange.next;
    Object.assign(tabState, handover.kept);
    Object.assign(calls.journal, handover.ledger);
    timeline.inherit(handover.unsent);
    if (handover.ledger.carried.length && now() - handover.at < CARRY_MS) {
      Object.assign(dialogs, handover.dialogs);
      timeline.holdForListener(true);
      addEventListener("beforeunload", noteRedirect);
      setTimeout(endCarry, CARRY_MS);
    }
  }
  link.connect();
}

/** A document from the back/forward cache is shown before the one that it replaces has heard `pagehide`. */
async function restoreFromCache() {
  pendingHandover = undefined;
  // They were handed over.
  timeline.unsent.entries = [];
  addNavigation("back_forward");
  for (let polls = 0; awaitsHandover() && polls < HANDOVER_POLLS && !pendingHandover; polls++) {
    await clock.sleep(HANDOVER_POLL_MS);
  }
  if (!pendingHandover) resumeFromHandover(true);
}

/** For a popup in aiti's browser, whose next document has taken over this window. */
export function resumeInSameWindow() {
  const handover = pendingHandover;
  pendingHandover = undefined;
  takeHandover();
  // The timeline still has its entries.
  resumeFromHandover(false, handover && { ...handover, unsent: { entries: [], dropped: {} } });
}

function handOver() {
  link.close();
  const journal = calls.leave();
  const dialogState = { answer: dialogs.answer, notes: [...dialogs.notes] };
  calls.abortAll();
  clock.wakeAll();
  endCarry();
  timeline.catchUp();
  pendingHandover = {
    at: now(),
    identity,
    nextRef: refRange.next,
    kept: tabState,
    unsent: timeline.unsent,
    ledger: journal,
    dialogs: dialogState,
  };
  leaveHandover(pendingHandover);
}

export function start() {
  window.navigation?.addEventListener?.("navigate", ({ destination }) => {
    if (!destination.sameDocument) link.send({ type: "heading", url: mask.url(destination.url.slice(0, 4000)) });
  });
  listen("pagehide", handOver);
  listen("pageshow", () => pendingHandover && restoreFromCache());
  listen("freeze", () => {
    timeline.flush();
    link.send({ type: "frozen" });
    link.close();
  });
  listen("resume", () => pendingHandover || link.connect());
  resumeFromHandover();
}
