// Hands the human's input to the `steps` part, which loads when the pointer first moves.

import type { Host } from "../host.ts";
import { state as dialogs } from "./dialogs.ts";
import { alwaysIn } from "./listeners.ts";
import { attempt, now } from "./natives.ts";
import { add } from "./timeline.ts";

const INPUTS =
  "click dblclick contextmenu pointerdown pointerup pointermove pointerover pointercancel keydown " +
  "beforeinput input dragstart dragend drop invalid";
/** A bridge that has not sent the part within this time may have stopped, and must not stop the page. */
const PATIENCE_MS = 1000;
const MISSED_EVENTS = 200;

const Request = XMLHttpRequest;
const { open: openUnrecorded, send: sendUnrecorded } = Request.prototype;

export const steps: Host["steps"] = {
  missed: [],
  now,
  add(row) {
    steps.latest = row;
    add(row, true);
  },
  update: (row) => add(row, true),
};

/** Blocks the page, since a target must be chosen before the app has reacted or left. */
function loadAtOnce({ bridge, script, ui }: Host) {
  const request = new Request();
  openUnrecorded.call(request, "GET", `${bridge}/aiti-steps.js`, false);
  sendUnrecorded.call(request);
  if (request.status !== 200) return;
  const part = Object.assign(document.createElement("script"), { nonce: script?.nonce, text: request.responseText });
  ui.shadowRoot?.append(part);
}

/** Returns the function that adds a window. */
export function watchInput(getHost: () => Host): (view: Window) => void {
  let askedWhile: string;
  let blocksUntil: number;

  function hear(event: Event) {
    const { type, isTrusted } = event;
    const mayBeAgents = dialogs.answer !== null && /^in/.test(type);
    // A test driver stands for the human, and sets a select or a date with an event of its own.
    if (!isTrusted && (type !== "input" || !navigator.webdriver || mayBeAgents)) return;
    if (steps.hear) return steps.hear(event);
    const host = getHost();
    if (type === "pointerover" || mayBeAgents || event.composedPath().includes(host.ui)) return;
    blocksUntil ??= now() + PATIENCE_MS;
    if (type !== "pointermove") {
      if (steps.missed.length < MISSED_EVENTS) steps.missed.push([event, event.composedPath()[0] as Element, now()]);
      if (host.script && now() < blocksUntil) attempt(() => loadAtOnce(host));
      blocksUntil = 0;
    }
    if (!steps.hear && askedWhile !== host.status.connection) host.load("steps").catch(() => {});
    askedWhile = host.status.connection;
  }

  return (view) => {
    for (const type of INPUTS.split(" ")) alwaysIn(view, type, hear);
  };
}
