// The numbers on the elements that the human has pinned in the cockpit's draft.

import type { Picked, Pin } from "../../protocol/index.ts";
import { shownPart } from "../dom/clipping.ts";
import { isAlive, isVisible, queryAll } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import { adopt, make, place } from "../ui/elements.ts";
import { elementOf } from "./describe.ts";

const STYLES = `
.pins, .pins * { pointer-events: none; }
.pins .pin { position: fixed; border-radius: 2px; outline: 2px dashed #5f57ee; outline-offset: 1px; }
.pins .pin b {
  position: fixed; min-width: 20px; padding: 0 5px; border-radius: 10px; text-align: center;
  font: 700 12px/20px system-ui, sans-serif; background: #4f46e5; color: #fff; box-shadow: 0 0 0 2px #fff;
}
`;
const BADGE_OFFSET = 14;
/** A timer, since the engine would take a request for each animation frame as the app's unfinished work. */
const FOLLOW_MS = 200;

let layer: HTMLElement | undefined;
let shown: AbortController | undefined;

/** After a reload or a new render, the pinned element is the one with its selector and its tag. */
function findAgain(host: Host, picked: Picked): Element | null {
  const same = elementOf(host, picked);
  if (same || host.mask.url(location.href).split(/[?#]/)[0] !== picked.url.split(/[?#]/)[0]) return same;
  const [match, rival] = queryAll(picked.selector);
  return match?.localName === picked.tag && !rival ? match : null;
}

class Marker {
  readonly outline: HTMLElement;
  private badge: HTMLElement;
  private element: Element | null = null;

  constructor(
    private host: Host,
    private pin: Pin,
  ) {
    this.badge = make("b", {}, String(pin.number));
    this.outline = make("div", { class: "pin", hidden: "" }, this.badge);
  }

  find(): void {
    if (!this.element || !isAlive(this.element)) this.element = findAgain(this.host, this.pin.picked);
  }

  follow(): void {
    const { element } = this;
    const box =
      element && isAlive(element) && isVisible(element) && shownPart(element, element.getBoundingClientRect());
    this.outline.hidden = !box;
    if (!box) return;
    place(this.outline, { x: box.x, y: box.y, w: box.width, h: box.height });
    const [left, top] = [box.x, box.y].map((edge) => `${Math.max(2, edge - BADGE_OFFSET)}px`);
    Object.assign(this.badge.style, { left, top });
  }
}

export async function showPins(host: Host, pins: Pin[]): Promise<void> {
  shown?.abort();
  shown = new AbortController();
  const { signal } = shown;
  if (!layer) {
    layer = make("div", { class: "aiti pins", "aria-hidden": "true" });
    // Under the window, since the cockpit refuses grants while anything covers it.
    adopt(host, STYLES).prepend(layer);
  }
  const markers = pins.map((pin) => new Marker(host, pin));
  layer.replaceChildren(...markers.map(({ outline }) => outline));
  const follow = () => {
    for (const marker of markers) marker.follow();
  };
  window.addEventListener("scroll", follow, { capture: true, passive: true, signal });
  while (markers.length && !signal.aborted) {
    for (const marker of markers) marker.find();
    follow();
    await new Promise((resolve) => setTimeout(resolve, FOLLOW_MS));
  }
}
