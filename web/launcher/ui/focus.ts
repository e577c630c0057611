// Focus traps pull the focus back when they hear it leave, and menus close. So the app does not hear it leave for aiti.

import { deepActiveElement } from "../dom/tree.ts";
import type { Host } from "../host.ts";

const LEAVING = ["blur", "focusout"];

const focusedElement = (host: Host) => (host.ui.shadowRoot?.activeElement ?? deepActiveElement()) as HTMLElement | null;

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
  const before = focusedElement(host);
  const stop = host.intercept((event) => LEAVING.includes(event.type) && event.stopImmediatePropagation());
  element.focus({ preventScroll: true });
  stop();
  return () => before?.focus?.({ preventScroll: true });
}

/** Where the focus goes when the window closes: to what had it last outside the window, else to the page. */
export class FocusReturn {
  private last: HTMLElement | null = null;

  constructor(
    private host: Host,
    private frame: HTMLElement,
  ) {
    this.noteCurrent();
    host.intercept((event) => {
      const path = event.type === "focusin" ? event.composedPath() : null;
      if (path && !path.includes(host.ui)) this.last = path[0] as HTMLElement;
    });
  }

  noteCurrent(): void {
    const focused = focusedElement(this.host);
    if (!this.frame.contains(focused)) this.last = focused;
  }

  giveBack(): void {
    if (!this.frame.contains(focusedElement(this.host))) return;
    // Only focusing an element of this document takes the keyboard out of a cross-origin frame, and `last` may be gone.
    this.frame.focus({ preventScroll: true });
    this.frame.blur();
    this.last?.focus?.({ preventScroll: true });
  }
}
