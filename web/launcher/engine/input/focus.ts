// A window without the system's focus moves `activeElement` but sends no focus events. Apps rely on them.

import { contains, deepActiveElement, isAlive, isTag } from "../../dom/tree.ts";
import type { Host } from "../../host.ts";
import type { Patches } from "../watch/patches.ts";
import { fire, fireChange } from "./events.ts";

let lastFocused: WeakRef<Element> | undefined;
let announcing = false;
/** A field that was typed into, with its value before that. It owes the app a change event. */
let edited: { field: HTMLInputElement; value: string } | undefined;

export const active = () => {
  const element = deepActiveElement();
  return isTag(element, "body") && !element.isContentEditable ? null : element;
};

/** The app's focused element. While the human is in aiti's window, the one that an input last focused. */
export function appFocus(host: Host): Element | null {
  if (document.activeElement !== host.ui) return active();
  const last = lastFocused?.deref();
  return last && isAlive(last) ? last : null;
}

export function noteEdit(field: HTMLInputElement): void {
  if (edited?.field === field) return;
  edited = { field, value: field.value };
  field.addEventListener("change", () => edited?.field === field && forgetEdit(), { once: true });
}

function forgetEdit(): void {
  edited = undefined;
}

/** Sends the change event that Enter, or leaving the field, sends. */
export function commitEdit(): void {
  if (!edited) return;
  const { field, value } = edited;
  forgetEdit();
  if (field.value === value) return;
  fireChange(field);
  // The browser does not know of this, and would send the same change again on blur.
  const committed = field.value;
  const dropEcho = (event: Event) =>
    event.isTrusted && event.target === field && field.value === committed && event.stopImmediatePropagation();
  const root = field.getRootNode();
  root.addEventListener("change", dropEcho, { capture: true, once: true });
  // After a further edit, a change to the same text is a new one.
  field.addEventListener("input", () => root.removeEventListener("change", dropEcho, true), { once: true });
}

function announced(move: () => void): void {
  const from = active();
  if (announcing && document.hasFocus()) return void move();
  let heard = false;
  const hear = () => {
    heard = true;
  };
  const sources = [window, from?.getRootNode()];
  for (const source of sources) for (const type of ["focus", "blur"]) source?.addEventListener(type, hear, true);
  const outer = announcing;
  announcing = true;
  try {
    move();
  } finally {
    announcing = outer;
    for (const source of sources) for (const type of ["focus", "blur"]) source?.removeEventListener(type, hear, true);
  }
  const to = active();
  if (to === from) return;
  if (edited?.field === from) commitEdit();
  if (heard || (to ?? from)?.ownerDocument.hasFocus()) return;
  const tell = (element: Element | null, quiet: string, loud: string, relatedTarget: Element | null) => {
    if (!element) return;
    fire(element, "FocusEvent", quiet, { bubbles: false, cancelable: false, relatedTarget });
    fire(element, "FocusEvent", loud, { cancelable: false, relatedTarget });
  };
  tell(from, "blur", "focusout", to);
  if (active() === to) tell(to, "focus", "focusin", from);
}

const patchedViews = new WeakSet<object>();

/** Makes the app's own calls of `focus()` and `blur()` send their events too. */
export function announceFocusChanges(view: typeof window, patches: Patches): void {
  patchedViews.add(view.document);
  const patched = view.document;
  patches.onRestore(() => patchedViews.delete(patched));
  for (const method of ["focus", "blur"]) {
    patches.wrap(view.HTMLElement.prototype, method, (original) => {
      return function (...args) {
        announced(() => original.apply(this, args));
      };
    });
  }
}

const move = (element: Element, call: () => void) =>
  patchedViews.has(element.ownerDocument) ? call() : announced(call);

/** Returns whether the element, or one inside it, took the focus. */
export function focus(element: Element): boolean {
  move(element, () => (element as HTMLElement).focus?.({ preventScroll: true }));
  lastFocused = new WeakRef(active() ?? element);
  return contains(element, deepActiveElement());
}

export function blur(element: Element): void {
  move(element, () => (element as HTMLElement).blur?.());
  lastFocused = undefined;
}

export function radioGroup(radio: HTMLInputElement): HTMLInputElement[] {
  const radios = (radio.getRootNode() as Document).querySelectorAll<HTMLInputElement>("input[type=radio]:enabled");
  return radio.name ? [...radios].filter((other) => other.name === radio.name && other.form === radio.form) : [radio];
}
