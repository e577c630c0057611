// A card that comes or goes moves other buttons under the pointer. A click meant for the first must not press those.

import { useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";

/** About the time that a human needs to notice a change and hold back a click. */
const SHIFT_MS = 400;

/** Drops the second click of a double click if it falls on a card's button, or on another control than the first did. */
export function useDoubleClickGuard(): void {
  useEffect(() => {
    let first: Element | null = null;
    const guard = (event: MouseEvent) => {
      const control = (event.target as Element).closest("button, a, label, summary");
      if (event.detail <= 1) first = control;
      else if (control && (control !== first || control.matches(".cards button"))) {
        event.stopPropagation();
        event.preventDefault();
      }
    };
    addEventListener("click", guard, true);
    return () => removeEventListener("click", guard, true);
  }, []);
}

/** True for a moment after the cards on screen have changed. `ids` names them, and is empty for none. */
export function useJustShifted(ids: string): boolean {
  const shifted = useSignal(false);
  const before = useRef("");
  useLayoutEffect(() => {
    shifted.value = !!before.current && !!ids;
    before.current = ids;
    const timer = setTimeout(() => {
      shifted.value = false;
    }, SHIFT_MS);
    return () => clearTimeout(timer);
  }, [ids, shifted]);
  return shifted.value;
}
