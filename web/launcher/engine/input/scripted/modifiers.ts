// Shift, Control, Alt and Meta, held down for the length of another input.

import type { Run } from "../../run.ts";
import { sendKey } from "../events.ts";
import { appFocus } from "../focus.ts";
import { flagsOf, type Key } from "../key-names.ts";

let down: Key[] = [];

/** For the pointer's events. */
export const heldFlags = () => flagsOf(down);

/** Some apps read the flags of the event that follows, and others listen for the keys themselves. */
export async function holding<Result>(keys: Key[], fallback: Element, run: Run, during: () => Promise<Result>) {
  const receiver = () => appFocus(run.host) ?? fallback;
  try {
    for (const key of keys) {
      down = [...down, key];
      await sendKey(receiver(), "keydown", { ...key, ...heldFlags() });
    }
    return await during();
  } finally {
    for (const key of down.toReversed()) {
      down = down.slice(0, -1);
      await sendKey(receiver(), "keyup", { ...key, ...heldFlags() });
    }
  }
}
