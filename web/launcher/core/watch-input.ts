// Hands the human's input to the `steps` part, which loads at the tab's first input.

import type { Host } from "../host.ts";
import { state as dialogs } from "./dialogs.ts";
import { alwaysIn, listen } from "./listeners.ts";
import { addMissed, keep, missed } from "./missed-input.ts";
import { attempt, now } from "./natives.ts";
import { add } from "./timeline.ts";

const INPUTS =
  "click dblclick contextmenu pointerdown pointerup pointermove pointerover pointercancel keydown " +
  "beforeinput input dragstart dragend drop invalid";

export const steps: Host["steps"] = {
  missed,
  now,
  add(row) {
    steps.latest = row;
    add(row, true);
  },
  update: (row) => add(row, true),
};

let askedWhile: string;

/** A load that has failed is tried again when the connection changes. */
export function loadRecorder(host: Host): void {
  if (askedWhile === host.status.connection) return;
  askedWhile = host.status.connection;
  host.kept.hadInput = true;
  steps.loading = host.load<{ record(host: Host): void }>("steps").then(
    (part) => part.record(host),
    () => {},
  );
}

/** Returns the function that adds a window. */
export function watchInput(getHost: () => Host): (view: Window) => void {
  function hear(event: Event) {
    const { type, isTrusted } = event;
    const mayBeAgents = dialogs.answer !== null && /^in/.test(type);
    // A test driver stands for the human, and sets a select or a date with an event of its own.
    if (!isTrusted && (type !== "input" || !navigator.webdriver || mayBeAgents)) return;
    if (steps.hear) return steps.hear(event);
    const host = getHost();
    const path = event.composedPath();
    // A page that loads under a resting pointer hears `pointerover` too.
    if (type === "pointerover" || mayBeAgents || path.includes(host.ui)) return;
    loadRecorder(host);
    if (type !== "pointermove") attempt(() => keep(event, path[0] as never));
  }

  listen("pagehide", addMissed);
  return (view) => {
    for (const type of INPUTS.split(" ")) alwaysIn(view, type, hear);
  };
}
