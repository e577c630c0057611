// Focus traps pull the focus back when they hear it leave, and menus close. So the app does not hear it leave for aiti.

import { deepActiveElement } from "../dom/tree.ts";
import type { Host } from "../host.ts";

const LEAVING = ["blur", "focusout"];

export function hideFocusLoss(host: Host, frame: HTMLElement): void {
  host.intercept((event) => {
    if (!event.isTrusted || !LEAVING.includes(event.type)) return;
    // When a frame takes the focus there is no `relatedTarget`.
    const { relatedTarget } = event as FocusEvent;
    const toFrame = !relatedTarget && (frame.matches(":hover") || host.ui.shadowRoot?.activeElement);
    if (toFrame || relatedTarget === host.ui) event.stopImmediatePropagation();
  });
}

/** Returns a function that gives the focus back. */
export function takeFocus(host: Host, element: HTMLElement): () => void {
  const before = (host.ui.shadowRoot?.activeElement ?? deepActiveElement()) as HTMLElement | null;
  const stop = host.intercept((event) => LEAVING.includes(event.type) && event.stopImmediatePropagation());
  element.focus({ preventScroll: true });
  stop();
  return () => before?.focus?.({ preventScroll: true });
}
