// Records the human's input as steps of `page_act`.

import { attempt } from "../core/natives.ts";
import { closest, windowOf } from "../dom/tree.ts";
import { watchUnreadBodies } from "../dom/unread-bodies.ts";
import type { Host } from "../host.ts";
import { recordDialog, watchHistory, watchView } from "./browser-input.ts";
import { recordChoice, recordDrop } from "./choices.ts";
import { Journal } from "./journal.ts";
import { Keyboard } from "./keyboard.ts";
import { Pointer } from "./pointer.ts";

export function record(host: Host): void {
  if (host.steps.hear) return;
  watchUnreadBodies(host);
  const journal = new Journal(host);
  const [pointer, keyboard] = [new Pointer(journal), new Keyboard(journal)];
  const handlers: Record<string, (event: never, target: Element) => void> = {
    pointerover: (event, target) => pointer.over(event, target),
    pointerdown: (event, target) => pointer.down(event, target),
    pointermove: (event) => pointer.move(event),
    pointerup: (event) => pointer.up(event),
    pointercancel: () => pointer.cancel(),
    click: (event, target) => pointer.click(event, target),
    dblclick: () => pointer.doubleClick(),
    contextmenu: (event) => pointer.contextMenu(event),
    dragstart: () => pointer.dragStart(),
    dragend: (event) => pointer.dragEnd(event),
    drop: (event, target) => pointer.drop(event) || recordDrop(event, target, journal),
    keydown: (event, target) => keyboard.keyDown(event, target),
    beforeinput: (event, target) => keyboard.beforeInput(event, target),
    input: (event, target) => recordChoice(event, target, journal) || keyboard.input(event, target),
    invalid: (_event, target) => journal.noteInvalid(target as HTMLInputElement),
  };

  function handle(event: Event, target: Element) {
    const isMove = event.type === "pointermove";
    if (host.ui.hasAttribute("data-picking") || (!isMove && closest(target, (outer) => outer === host.ui))) return;
    if (!isMove) watchView(windowOf(target), journal);
    handlers[event.type]?.(event as never, target);
  }

  // A fault of the recorder must not show up as an error of the app's.
  host.steps.hear = (event) => attempt(() => handle(event, event.composedPath()[0] as Element));
  attempt(() => journal.resume());
  for (const input of host.steps.missed.splice(0)) {
    journal.late = input;
    attempt(() => {
      handle(input.event, input.element);
      journal.noteChanges(input.changes);
      if (input.dialog) recordDialog(...input.dialog, journal);
    });
  }
  journal.late = undefined;
  journal.settle();
  host.always("pagehide", () => journal.leave());
  watchHistory(journal);
}
