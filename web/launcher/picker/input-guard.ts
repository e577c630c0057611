// Keeps the human's input from the app while they pick, and until the gesture that ended the pick is over.
// The page still scrolls, and still hears a pointer that only hovers, so that its hover menus open.

import { keepPopoverOpen } from "../dom/popover.ts";
import type { Host } from "../host.ts";
import { make, place } from "../ui/elements.ts";

const PRESSES = ["pointerdown", "mousedown", "touchstart", "keydown"];
const RELEASES = ["pointerup", "mouseup", "touchend", "click", "dblclick", "auxclick", "contextmenu", "keyup"];
const MOVES = ["pointermove", "mousemove", "touchmove"];
const BY_PRODUCTS = ["pointercancel", "touchcancel", "gotpointercapture", "lostpointercapture", "dragstart"];
const EDITS = ["keypress", "beforeinput", "input", "copy", "cut", "paste"];
/** Their default action scrolls the page. */
const SCROLLING = ["touchstart", "touchmove", "wheel"];
const SCROLL_KEYS = ["PageUp", "PageDown", "Home", "End"];

export const INPUT_EVENTS = [...PRESSES, ...RELEASES, ...MOVES, ...BY_PRODUCTS, ...EDITS, "wheel"];

/** The usual limit for the two clicks of a double click. */
const DOUBLE_CLICK_MS = 500;
const SHIELD_RADIUS = { mouse: 10, finger: 40 };

export function swallow(event: Event): void {
  event.stopImmediatePropagation();
  if (event.cancelable && !SCROLLING.includes(event.type) && !isMousePointerDown(event)) event.preventDefault();
}

/** Only the `mousedown` that follows it counts clicks, and cancelling it would suppress that event. */
const isMousePointerDown = (event: Event) =>
  event.type === "pointerdown" && (event as PointerEvent).pointerType === "mouse";

export const isRepeatedClick = (event: Event) => event.type === "mousedown" && (event as MouseEvent).detail > 1;

const isHover = (event: Event) => MOVES.includes(event.type) && (event as MouseEvent).buttons === 0;

export const isKeyboardInput = ({ type }: Event) => type.startsWith("key") || EDITS.includes(type);

/** Shortcuts and scrolling keys, on which the browser still acts during a pick. */
export const isForBrowser = ({ ctrlKey, metaKey, key }: KeyboardEvent) =>
  ctrlKey || metaKey || SCROLL_KEYS.includes(key) || /^F\d/.test(key);

let shield: HTMLElement | undefined;

export class InputGuard {
  /** A native slider follows a finger unless scrolling is prevented too, so its value is put back instead. */
  private slider: { input: HTMLInputElement; value: string } | null = null;
  /** The tail's last event was a mouse's `pointerdown`, which may or may not begin a new gesture. */
  private undecided = false;

  constructor(private host: Host) {
    shield?.remove();
  }

  /** Whether the event was the app's slider following a finger. */
  restoreSlider(event: Event): boolean {
    const target = event.composedPath()[0] as HTMLInputElement;
    if (event.type === "pointerdown" && target.type === "range") this.slider = { input: target, value: target.value };
    if (event.type !== "input" || target !== this.slider?.input) return false;
    target.value = this.slider.value;
    swallow(event);
    return true;
  }

  block(event: Event): void {
    // The human's edits end at `beforeinput`. An `input` comes of an agent's typing, which the browser marks as trusted.
    if (!isHover(event) && event.type !== "input") swallow(event);
  }

  /** For events after the pick. Returns false at the first one of a new gesture, which is the app's again. */
  blockTail(event: Event): boolean {
    const { type } = event;
    const onShield = event.composedPath()[0] === shield;
    const { undecided } = this;
    // It may be part of a double click that is slower than the shield lasts.
    this.undecided = isMousePointerDown(event) && !onShield;
    if (this.undecided) return true;
    const repeats = (event as KeyboardEvent).repeat || isRepeatedClick(event);
    if ((undecided || PRESSES.includes(type)) && !onShield && !repeats) return false;
    if (type !== "wheel" && !EDITS.includes(type)) this.block(event);
    return true;
  }

  /** Catches a second click at this point. No listener could, if it fell into a cross-origin frame or the cockpit. */
  shieldPoint({ x, y }: { x: number; y: number }, pointerType: string): void {
    const radius = pointerType === "mouse" ? SHIELD_RADIUS.mouse : SHIELD_RADIUS.finger;
    const element = make("button", { type: "button", class: "shield", tabindex: "-1", "aria-hidden": "true" });
    place(element, { x: x - radius, y: y - radius, w: 2 * radius, h: 2 * radius });
    keepPopoverOpen(element);
    this.host.ui.shadowRoot?.append(element);
    shield = element;
    setTimeout(() => element.remove(), DOUBLE_CLICK_MS);
  }
}
