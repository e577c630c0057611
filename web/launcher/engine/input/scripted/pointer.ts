// One mouse: the events that a browser sends as it moves, is pressed and is released, with their default actions.

import { closest, contains, isAlive, isTag, type Point, parentOf, pointIn, windowOf } from "../../../dom/tree.ts";
import { tick } from "../../pace.ts";
import type { Check, Run } from "../../run.ts";
import { Patches } from "../../watch/patches.ts";
import type { Button } from "../driver.ts";
import { coordinates, fire, send } from "../events.ts";
import { followSpot, type Spot, spotAt } from "../spots.ts";
import { focusAt } from "./focus-defaults.ts";
import { beginHover, followPointer } from "./hover-styles.ts";
import { heldFlags } from "./modifiers.ts";

/** Each button's number in `button`, and its bit in `buttons`. */
const BUTTONS = { left: { index: 0, bit: 1 }, middle: { index: 1, bit: 4 }, right: { index: 2, bit: 2 } };
const POINTER = { pointerId: 1, pointerType: "mouse", isPrimary: true, width: 1, height: 1 };

let over: Element | null = null;
let position: Point = { x: 0, y: 0 };
let buttons = 0;
let captor: Element | null = null;
/** Cancelling `pointerdown` suppresses the mouse events until the release. */
let mouseEvents = true;

const pointerInit = (target: Element) => ({
  ...POINTER,
  ...coordinates(target, position),
  ...heldFlags(),
  buttons,
  pressure: buttons ? 0.5 : 0,
});

const buttonInit = (target: Element, button: Button) => ({ ...pointerInit(target), button: BUTTONS[button].index });

function chainOf(element: Element | null): Element[] {
  const chain = [];
  for (let link = element; link; link = parentOf(link)) chain.push(link);
  return chain;
}

function cross(to: Element): void {
  const from = over && isAlive(over) ? over : null;
  over = to;
  if (from === to) return;
  const [left, entered] = [chainOf(from), chainOf(to)];
  for (const [kind, prefix] of [
    ["PointerEvent", "pointer"],
    ["MouseEvent", "mouse"],
  ] as const) {
    const tell = (target: Element, type: string, relatedTarget: Element | null, spreads: boolean) => {
      const reach = { bubbles: spreads, cancelable: spreads, composed: spreads };
      const button = kind === "PointerEvent" ? -1 : 0;
      fire(target, kind, prefix + type, { ...pointerInit(target), ...reach, button, relatedTarget });
    };
    if (from) tell(from, "out", to, true);
    for (const element of left) if (!entered.includes(element)) tell(element, "leave", to, false);
    tell(to, "over", from, true);
    for (const element of entered.toReversed()) if (!left.includes(element)) tell(element, "enter", from, false);
  }
}

export async function moveTo(spot: Spot): Promise<void> {
  const movement = { movementX: spot.x - position.x, movementY: spot.y - position.y };
  position = spot;
  const target = captor && isAlive(captor) ? captor : spot.hit;
  followPointer(target);
  cross(target);
  await send(target, "PointerEvent", "pointermove", { ...pointerInit(target), ...movement, button: -1 });
  if (mouseEvents) await send(target, "MouseEvent", "mousemove", { ...pointerInit(target), ...movement });
}

function setCaptor(element: Element | null): void {
  const former = captor;
  captor = element;
  if (former === element) return;
  if (former) fire(former, "PointerEvent", "lostpointercapture", pointerInit(former));
  if (element) queueMicrotask(() => fire(element, "PointerEvent", "gotpointercapture", pointerInit(element)));
}

/** Holds the button for the length of `during`. The browser refuses to capture a pointer that it does not know. */
export async function withButton<Result>(hit: Element, during: () => Promise<Result>): Promise<Result> {
  const patches = new Patches();
  const { prototype } = windowOf(hit).Element;
  patches.wrap(prototype, "setPointerCapture", () => {
    return function () {
      setCaptor(this);
    };
  });
  patches.wrap(prototype, "releasePointerCapture", () => {
    return function () {
      if (captor === this) setCaptor(null);
    };
  });
  patches.wrap(prototype, "hasPointerCapture", () => {
    return function () {
      return captor === this;
    };
  });
  try {
    return await during();
  } finally {
    [buttons, mouseEvents] = [0, true];
    setCaptor(null);
    patches.restore();
  }
}

function placeCaret({ hit, ...point }: Spot, clicks: number): void {
  if (isTag(hit, "input") || isTag(hit, "textarea")) {
    if (hit.selectionStart !== null) hit.setSelectionRange(clicks > 1 ? 0 : hit.value.length, hit.value.length);
  } else if ((hit as HTMLElement).isContentEditable) {
    const { x, y } = pointIn(hit, point);
    const caret = hit.ownerDocument.caretPositionFromPoint?.(x, y);
    const selection = hit.ownerDocument.getSelection();
    if (!caret || !hit.contains(caret.offsetNode)) return;
    selection?.collapse(caret.offsetNode, caret.offset);
    if (clicks > 1) {
      selection?.modify("move", "backward", "word");
      selection?.modify("extend", "forward", "word");
    }
  } else if (closest(hit, (outer) => isTag(outer, "label"))) {
    // The press ends a selection of text. While one lasts, a label passes no click on.
    const selection = hit.ownerDocument.getSelection();
    if (selection?.type === "Range") selection.removeAllRanges();
  }
}

/** Only a trusted press closes a popover from outside. */
function lightDismiss(hit: Element): void {
  const invoker = closest(hit, (outer) => outer.matches("[popovertarget],[commandfor]"));
  const invoked = invoker?.getAttribute("popovertarget") ?? invoker?.getAttribute("commandfor");
  for (const popover of hit.ownerDocument.querySelectorAll<HTMLElement>("[popover]:popover-open")) {
    if (popover.popover !== "manual" && !contains(popover, hit) && popover.id !== invoked) popover.hidePopover();
  }
}

/** What the browser would show is beyond a script, so the report says when the app leaves the menu to it. */
export async function askForMenu(target: Element, init: object, run: Run): Promise<void> {
  if (await send(target, "PointerEvent", "contextmenu", init)) {
    run.watch.caveat({ kind: "nativeMenu" });
  }
}

/** Returns false if the app cancelled the default actions, which include starting a native drag. */
export async function down(spot: Spot, button: Button, run: Run, clicks = 1): Promise<boolean> {
  const { hit } = spot;
  buttons = BUTTONS[button].bit;
  lightDismiss(hit);
  const init = buttonInit(hit, button);
  mouseEvents = await send(hit, "PointerEvent", "pointerdown", init);
  const allowed = mouseEvents && (await send(hit, "MouseEvent", "mousedown", { ...init, detail: clicks }));
  if (allowed && isAlive(hit)) {
    focusAt(hit);
    if (button === "left") placeCaret(spot, clicks);
  }
  if (button === "right") await askForMenu(isAlive(hit) ? hit : spotAt(spot, run).hit, init, run);
  return allowed;
}

/** Returns the element that got the release. */
export async function up(hit: Element, button: Button, clicks = 1): Promise<Element> {
  const target = captor && isAlive(captor) ? captor : hit;
  buttons = 0;
  await send(target, "PointerEvent", "pointerup", buttonInit(target, button));
  if (mouseEvents) await send(target, "MouseEvent", "mouseup", { ...buttonInit(target, button), detail: clicks });
  return target;
}

export const cancelPointer = (hit: Element) => send(hit, "PointerEvent", "pointercancel", pointerInit(hit));

const looksAlike = (a: Element, b: Element) => a.localName === b.localName && a.textContent === b.textContent;

export async function click(start: Spot, run: Run, times = 1, button: Button = "left"): Promise<Check> {
  await moveTo(start);
  let spot = start;
  for (let clicks = 1; clicks <= times; clicks++) {
    if (!isAlive(spot.hit)) spot = followSpot(spot, run);
    const pressed = spot;
    const target = await withButton(pressed.hit, async () => {
      await down(pressed, button, run, clicks);
      await tick();
      position = spot = followSpot(pressed, run);
      const released = await up(spot.hit, button, clicks);
      if (captor === released) return released;
      // What was only rendered anew is still clicked, but not what lay under an option that the press has closed.
      if (!isAlive(pressed.hit)) return looksAlike(pressed.hit, released) ? released : null;
      return closest(pressed.hit, (outer) => contains(outer, released));
    });
    if (!target || closest(target, (outer) => outer.matches("button:disabled,input:disabled"))) return;
    const init = { ...buttonInit(target, button), detail: clicks };
    await send(target, "PointerEvent", button === "left" ? "click" : "auxclick", init);
    if (clicks === 2 && button === "left") await send(target, "MouseEvent", "dblclick", init);
  }
  if (isTag(start.hit, "select") && button === "left") run.note({ kind: "nativeList" });
}

export async function hover(spot: Spot): Promise<Check> {
  await moveTo(spot);
  beginHover(spot.hit);
  return undefined;
}
