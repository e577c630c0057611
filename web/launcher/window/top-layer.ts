// Keeps aiti's UI above the app and usable. All that lies outside a modal dialog is inert, even in the top layer,
// so the UI moves into the dialog for as long as that is open.

import { hideFromSiblingWalk } from "../dom/sibling-walk.ts";
import { closest, deepActiveElement, queryAll } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import { adopt } from "../ui/elements.ts";
import { RAISED } from "../ui/signals.ts";
import { BASE } from "./styles.ts";

type Movable = Element & { moveBefore?(node: Node, before: Node | null): void };

/** An element in full screen counts too. */
const MODAL = ":modal:not(html)";

let floating = false;

const modalAround = (start: Element | null) =>
  closest(start, (element) => element.ownerDocument === document && element.matches?.(MODAL));

/** Focus cannot be in an inert dialog, and a hit test skips one, so either finds the topmost. */
function topModal(): Element | null {
  const open = queryAll(MODAL).filter((dialog) => dialog.ownerDocument === document);
  if (open.length < 2) return open[0] ?? null;
  const hit = open.find((dialog) => (dialog.getRootNode() as Document).elementsFromPoint(0, 0).includes(dialog));
  return hit ?? modalAround(deepActiveElement()) ?? open.at(-1) ?? null;
}

/** CSS `zoom` on an ancestor would scale aiti's own pixels, and push the window off the screen. */
function undoZoom({ ui }: Host): void {
  ui.style.setProperty("--aiti-zoom", String(1 / (ui.parentElement?.currentCSSZoom ?? 1)));
}

export function float(host: Host): void {
  undoZoom(host);
  if (floating) return;
  floating = true;
  const { ui } = host;
  const root = adopt(host, BASE);
  const home = ui.parentElement === document.body ? () => document.body : () => document.documentElement;
  let modal: Element | null = null;

  const watcher = new MutationObserver(() => {
    // Dialog libraries mark all that is outside their dialog.
    for (const name of ["inert", "aria-hidden"]) ui.removeAttribute(name);
    if (!ui.isConnected || (modal && !(modal.isConnected && modal.matches(":modal")))) raise();
  });

  function watch() {
    watcher.disconnect();
    watcher.observe(ui, { attributeFilter: ["inert", "aria-hidden"] });
    for (let node: Node | null = modal ?? ui.parentNode; node; node = node.parentNode ?? (node as ShadowRoot).host) {
      watcher.observe(node, { childList: true, attributeFilter: ["open"] });
    }
  }

  function raise() {
    modal = topModal();
    const parent: Movable = modal ?? home() ?? document.documentElement;
    if (ui.parentNode !== parent) {
      if (ui.isConnected && parent.moveBefore) parent.moveBefore(ui, null);
      // Any other move reloads the frames, which a dialog is not worth.
      else if (!ui.isConnected || !modal || !root.querySelector("iframe")) parent.append(ui);
      hideFromSiblingWalk(ui);
    }
    if (ui.showPopover) {
      ui.popover = "manual";
      if (ui.matches(":popover-open")) ui.hidePopover();
      ui.showPopover();
    }
    undoZoom(host);
    watch();
    ui.dispatchEvent(new CustomEvent(RAISED, { detail: ui.parentNode !== parent }));
  }

  // `toggle` does not leave a shadow root, but a modal dialog always takes the focus.
  host.intercept((event) => {
    if (event.type !== "focusin") return;
    const around = modalAround(event.composedPath()[0] as Element);
    if (around && around !== modal) queueMicrotask(raise);
  });
  const raiseAbove = ({ target }: Event) => {
    if (target !== ui && (target as Element).matches?.(":modal, :popover-open")) raise();
  };
  host.always("toggle", raiseAbove);
  // An app that fits itself to the window has set its zoom by the next frame.
  host.always("resize", () => requestAnimationFrame(() => undoZoom(host)));
  host.always("fullscreenchange", raise);
  // An app that unmounts its dialog on `close` would take the frames with it.
  host.always("close", ({ target }: Event) => target === modal && raise());
  raise();
}
