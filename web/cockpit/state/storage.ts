// Signals that outlive a reload. Where storage is blocked or full, they last as long as the document.

import { type Signal, signal } from "@preact/signals";

function stored<Value>(area: "localStorage" | "sessionStorage", name: string, initial: Value): Signal<Value> {
  const key = `aiti.${name}`;
  const read = (): Value => {
    try {
      return JSON.parse(window[area].getItem(key) ?? "null") ?? initial;
    } catch {
      return initial;
    }
  };
  const state = signal(read());
  let saved = state.peek();
  state.subscribe((value) => {
    if (value === saved) return;
    saved = value;
    try {
      if (value === null) window[area].removeItem(key);
      else window[area].setItem(key, JSON.stringify(value));
    } catch {
      // The signal still holds it.
    }
  });
  addEventListener("storage", (event) => {
    if (area !== "localStorage" || (event.key !== key && event.key !== null)) return;
    saved = read();
    state.value = saved;
  });
  return state;
}

/** Shared, live, by every cockpit of this origin. */
export const keptInBrowser = <Value>(name: string, initial: Value) => stored("localStorage", name, initial);

export const keptInTab = <Value>(name: string, initial: Value) => stored("sessionStorage", name, initial);
