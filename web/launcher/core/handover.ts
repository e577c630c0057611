// What one document of a tab leaves to the next. It is in sessionStorage only between the two, so the app does not
// see it and a duplicated tab, which copies that storage, gets none.

import type { CallJournal } from "./calls.ts";
import type { DialogState } from "./dialogs.ts";
import type { Identity } from "./link.ts";
import { attempt, parse, stringify } from "./natives.ts";
import type { Unsent } from "./timeline.ts";

const FORMAT = 1;

/** The next document may run another version of aiti, so a field that changes its meaning needs a new `FORMAT`. */
export interface Handover {
  at: number;
  identity: Identity;
  nextRef: number;
  kept: Record<string, unknown>;
  unsent: Unsent;
  ledger: CallJournal;
  dialogs: DialogState;
}

/** The frames of one origin share a tab's storage, so each has a key by its place. */
function keyOf(view: Window): string {
  const { parent } = view;
  if (parent === view) return `__aiti${FORMAT}`;
  let index = 0;
  while (index < parent.length && parent[index] !== view) index++;
  return `${keyOf(parent)}/${index}`;
}

const key = attempt(() => keyOf(window)) ?? "__aiti";

export const awaitsHandover = () => attempt(() => sessionStorage.getItem(key)) === null;

export function takeHandover(): Handover | undefined {
  return attempt(() => {
    const text = sessionStorage.getItem(key);
    if (!text) return undefined;
    sessionStorage.removeItem(key);
    const handover: Handover = parse(text);
    const { identity, kept, unsent, ledger, dialogs } = handover;
    const lists = [unsent.entries, ledger.carried, ledger.results, dialogs.notes];
    const whole = lists.every(Array.isArray) && kept && [identity.epoch, handover.nextRef].every(Number.isInteger);
    return whole ? handover : undefined;
  });
}

export function leaveHandover(handover: Handover): void {
  const { unsent, ledger } = handover;
  const dropped = { ...unsent.dropped };
  for (const { type } of unsent.entries) dropped[type] = (dropped[type] ?? 0) + 1;
  const withoutEntries = { ...handover, unsent: { entries: [], dropped } };
  const bare = { ...withoutEntries, ledger: { ...ledger, carried: [], results: [] } };
  // The storage may be nearly full; the tab's identity matters most.
  [handover, withoutEntries, bare].some((version) =>
    attempt(() => {
      sessionStorage.setItem(key, stringify(version));
      return true;
    }),
  );
}
