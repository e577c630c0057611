// Takes the tab's state to a document that cannot read this one's storage: another origin's, or an error page.
// By `pagehide` the browser no longer listens to this document, so the bridge gets the state while it is leaving.

import * as calls from "../core/calls.ts";
import { state as dialogs } from "../core/dialogs.ts";
import { type Handover, takeHandover } from "../core/handover.ts";
import * as lifecycle from "../core/lifecycle.ts";
import * as link from "../core/link.ts";
import { always, listen } from "../core/listeners.ts";
import { now, parse, stringify } from "../core/natives.ts";
import * as timeline from "../core/timeline.ts";
import { STAYED } from "../dom/address.ts";
import { post } from "./channel.ts";

const REFRESH_MS = 20;

/** Whether this document has the tab's state. Each connection raises the epoch, which is handed over. */
const hasState = () => lifecycle.identity.epoch > 0;

/** Call before the core starts. What is in the storage after a visit to another origin is from before that visit. */
export function dropStaleHandover(): void {
  if (!window.navigation?.activation?.from) takeHandover();
}

/** Connects with the later state. An error page leaves that of the document before it in the storage. */
export function arrive(json: string | null): void {
  const handover: Handover | undefined = json ? parse(json) : undefined;
  const isLater = handover && handover.identity.epoch > lifecycle.identity.epoch;
  lifecycle.resumeFromHandover(false, isLater ? handover : undefined);
}

function peekAtCalls(): calls.CallJournal {
  const waiting = [...calls.journal.carried];
  const ledger = calls.leave();
  Object.assign(calls.journal, { carried: waiting, results: [...ledger.results] });
  // A result that was sent is ahead of this handover in the channel. It may hold storage, which no other origin may get.
  return link.ready() ? { ...ledger, results: [] } : ledger;
}

/** Returns the way to send a change at once, since the next document may come before the timer. */
export function handOverWhileLeaving(): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let sent = "";

  function refresh() {
    clearTimeout(timer);
    if (!hasState()) return;
    timeline.flush();
    const state: Omit<Handover, "at"> = {
      identity: lifecycle.identity,
      nextRef: lifecycle.refRange.next,
      kept: lifecycle.tabState,
      unsent: timeline.unsent,
      ledger: peekAtCalls(),
      dialogs,
    };
    const json = stringify(state);
    if (json !== sent) post({ handover: { json: stringify({ ...state, at: now() }) } });
    sent = json;
    timer = setTimeout(refresh, REFRESH_MS);
  }

  listen("beforeunload", () => {
    sent = "";
    refresh();
    // The step that began the navigation has yet to note what it did.
    queueMicrotask(refresh);
  });
  const stop = () => {
    clearTimeout(timer);
    timer = undefined;
  };
  window.navigation?.addEventListener("navigateerror", stop);
  always(STAYED, stop);
  return () => {
    if (timer !== undefined) refresh();
  };
}
