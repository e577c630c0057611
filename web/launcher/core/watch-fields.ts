// Tells the registry of each secret field before the app can reveal it, in shadow roots and same-origin frames too.

import { alwaysIn } from "./listeners.ts";
import { attempt, intercept } from "./natives.ts";
import { isSecret, register } from "./secret-fields.ts";

/** A "show" button acts on one of these, and may replace a field that the browser or the app had filled. */
const PRESSES = ["pointerdown", "click", "change"];

/**
 * `beforeChange` runs while the registry still holds a field's last value, and `found` gets each same-origin window.
 * `listenIn` gets a window each time that it may have lost its listeners. Returns the function that adds a window.
 */
export function watchFields(
  beforeChange: () => void,
  found: (view: Window) => void,
  listenIn: (view: Window) => void,
): (view: Window) => void {
  const watched = new WeakSet<Document>();
  const typeChanges = new MutationObserver((records) => {
    for (const { target, oldValue } of records) {
      if (/^password$/i.test(oldValue ?? "") && target.nodeName === "INPUT") register(target as HTMLInputElement);
    }
  });

  /** The field last found not to be secret. Judging it at every key would slow typing on a large page. */
  let ordinary: Element | undefined;

  function notice(event: Event) {
    const path = event.composedPath() as Element[];
    const field = path[0] as HTMLInputElement;
    if (event.type === "input") beforeChange();
    attempt(() => {
      const isKnown = field === ordinary && field.type !== "password" && field.value?.length > 1;
      if (!isKnown) ordinary = isSecret(field) ? undefined : field;
    });
    if (!PRESSES.includes(event.type)) return;
    // Documents and shadow roots have this method, and elements do not.
    for (const root of path.filter((node) => "getElementById" in node)) {
      root.querySelectorAll("input[type=password]").forEach(isSecret);
    }
  }

  function watchRoot(root: Document | ShadowRoot) {
    typeChanges.observe(root, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });
    root.addEventListener("load", ({ target }) => watchIfAllowed((target as HTMLIFrameElement).contentWindow), true);
  }

  const watchIfAllowed = (view?: Window | null) => view && attempt(() => watchWindow(view));

  function watchWindow(view: Window) {
    for (const type of [...PRESSES, "beforeinput", "input"]) alwaysIn(view, type, notice);
    listenIn(view);
    if (watched.has(view.document)) return;
    watched.add(view.document);
    found(view);
    watchRoot(view.document);
    intercept((view as typeof window).Element.prototype, "attachShadow", (proceed) => {
      const root = proceed() as ShadowRoot;
      watchRoot(root);
      return root;
    });
    for (let index = 0; view[index]; index++) watchIfAllowed(view[index]);
  }

  return watchIfAllowed;
}
