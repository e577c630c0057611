// Real input goes wherever the browser sends it. A frame of another origin takes only that of its own steps, for which
// the bridge has checked the human's grant. So neither a stray press nor the page around it can work the frame.

import { alwaysIn } from "../core/listeners.ts";

const PRESSES_AND_KEYS =
  "pointerdown pointerup mousedown mouseup click auxclick dblclick contextmenu touchstart touchend drop " +
  "keydown keypress beforeinput paste";

export const gate = { isOpen: false };

export async function takingInput<Result>(during: () => Promise<Result>): Promise<Result> {
  const before = gate.isOpen;
  gate.isOpen = true;
  try {
    return await during();
  } finally {
    gate.isOpen = before;
  }
}

/** Call before the window's own scripts run. */
export function guardInput(view: Window): void {
  const withhold = (event: Event) => {
    if (gate.isOpen || !event.isTrusted) return;
    // The browser does not let a window's listener of touches cancel them.
    if (!event.type.startsWith("touch")) event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of PRESSES_AND_KEYS.split(" ")) alwaysIn(view, type, withhold);
}
