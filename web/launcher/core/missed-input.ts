// Keeps the input that comes before the recorder has loaded, since the app must never wait for that.

import type { MissedInput } from "../host.ts";
import { mask } from "./mask.ts";
import { now } from "./natives.ts";
import { sketchOf } from "./sketch.ts";
import { add } from "./timeline.ts";

const MISSED_EVENTS = 200;
const MISSED_CHANGES = 200;

export const missed: MissedInput[] = [];

const observer = new MutationObserver((records) => {
  const count = missed.at(-1)?.changes.push(...records.slice(-MISSED_CHANGES));
  if (!count || count >= MISSED_CHANGES) observer.disconnect();
});

export function keep(event: Event, element: HTMLInputElement): void {
  if (missed.length >= MISSED_EVENTS) return;
  const sketch = sketchOf(element, mask);
  missed.push({ event, element, ts: now(), sketch, value: element.value, checked: element.checked, changes: [] });
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributeOldValue: true });
}

/** The page leaves before the recorder has come. */
export function addMissed(): void {
  for (const { event, ts, sketch } of missed) {
    const isClick = event.type === "click";
    const { description, target } = sketch;
    if (!isClick && event.type !== "input") continue;
    add({
      type: "step",
      // All that was typed into one field is one step.
      id: (isClick ? ts : missed[0]?.ts) + description,
      ts,
      by: "human",
      step: { do: isClick ? "click" : "fill", ...target },
      element: description,
      notReplayable: target ? undefined : "the page left too soon",
      notices: [],
    });
  }
  missed.length = 0;
}
