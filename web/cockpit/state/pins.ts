// Pins are picks that have a note. The page shows their numbers, and never gets the notes.

import { computed, effect } from "@preact/signals";
import type { Pin } from "../../protocol/index.ts";
import { draft, edit, numberOf } from "./draft.ts";
import { connection, page } from "./live.ts";
import { assist, pickElement } from "./pending.ts";

export function writeNote(tag: string, note: string): void {
  edit({ notes: { ...draft.peek().notes, [tag]: note } });
}

/** Makes the pick a pin, and puts the caret in its note. */
export function pin(tag: string): void {
  writeNote(tag, draft.peek().notes?.[tag] ?? "");
  // The field is rendered in a microtask.
  setTimeout(() => document.getElementById(noteFieldId(tag))?.focus());
}

export const noteFieldId = (tag: string) => `note-${numberOf(tag)}`;

export async function pinElement(): Promise<void> {
  const tag = await pickElement("pin");
  if (tag) pin(tag);
}

/** As JSON, so that typing a note tells the page nothing. With the address, so that a new document is told again. */
const wanted = computed(() => {
  const { pageId, url, active } = page.value ?? {};
  if (!active || connection.value !== "open") return "null";
  const { attachments, notes = {} } = draft.value;
  const pins = attachments.flatMap(({ tag, content }): Pin[] => {
    const isPinnedHere = tag in notes && "element" in content && content.element.pageId === pageId;
    return isPinnedHere ? [{ number: numberOf(tag), picked: content.element }] : [];
  });
  return JSON.stringify({ pageId, url, pins });
});

export function showPinsOnPage(): void {
  let numberedPageId: string | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  const show = (pageId: string, showPins: Pin[]) => {
    // A page that is away is told again when it returns.
    queue = queue.then(() => assist(pageId, "pick", { mode: { showPins } })).catch(() => {});
  };
  effect(() => {
    const next: { pageId: string; pins: Pin[] } | null = JSON.parse(wanted.value);
    if (!next) return;
    if (numberedPageId && (numberedPageId !== next.pageId || !next.pins.length)) show(numberedPageId, []);
    numberedPageId = next.pins.length ? next.pageId : undefined;
    if (numberedPageId) show(numberedPageId, next.pins);
  });
}
