import { type Point, pointIn, windowOf } from "../../dom/tree.ts";
import type { Key } from "./key-names.ts";

type Kind =
  | "Event"
  | "AnimationEvent"
  | "TransitionEvent"
  | "FocusEvent"
  | "InputEvent"
  | "KeyboardEvent"
  | "MouseEvent"
  | "PointerEvent"
  | "DragEvent"
  | "WheelEvent"
  | "ClipboardEvent";

/**
 * Dispatches an event that bubbles out of shadow roots, and returns false if the app cancelled it.
 * `own` holds properties that constructors ignore or lock.
 */
export function fire(target: Element, kind: Kind, type: string, init: object = {}, own: object = {}): boolean {
  const view = windowOf(target);
  const event = new view[kind](type, { bubbles: true, cancelable: true, composed: true, view, ...init } as EventInit);
  for (const [key, value] of Object.entries(own)) Object.defineProperty(event, key, { value });
  return target.dispatchEvent(event);
}

/** After a real event, microtasks run before the next one; frameworks render in them. */
export async function send(...args: Parameters<typeof fire>): Promise<boolean> {
  const allowed = fire(...args);
  for (let turn = 0; turn < 4; turn++) await null;
  return allowed;
}

export function sendKey(element: Element, type: string, key: Key): Promise<boolean> {
  const charCode = type !== "keypress" ? 0 : key.key === "Enter" ? 13 : (key.key.codePointAt(0) ?? 0);
  const keyCode = charCode || key.keyCode;
  return send(element, "KeyboardEvent", type, { ...key, keyCode, charCode, which: keyCode });
}

/** Where an event on `target` happens, for a point of the launcher's viewport. */
export function coordinates(target: Element, point: Point) {
  const { x, y } = pointIn(target, point);
  return { clientX: x, clientY: y, screenX: screenX + point.x, screenY: screenY + point.y };
}

export const fireChange = (field: Element) => fire(field, "Event", "change", { cancelable: false, composed: false });

export function fireInputAndChange(field: Element): void {
  fire(field, "Event", "input", { cancelable: false });
  fireChange(field);
}

/** React watches the element's own `value`, and ignores an input event after a write through it. */
export function setValue(field: HTMLInputElement | HTMLTextAreaElement, value: string): void {
  const { prototype } = windowOf(field)[field.localName === "input" ? "HTMLInputElement" : "HTMLTextAreaElement"];
  Reflect.set(prototype, "value", value, field);
}

export function newTransfer(element: Element, effectAllowed = "uninitialized"): DataTransfer {
  // A transfer made by a script ignores writes to these two.
  return Object.defineProperties(new (windowOf(element).DataTransfer)(), {
    effectAllowed: { value: effectAllowed, writable: true },
    dropEffect: { value: "none", writable: true },
  });
}
