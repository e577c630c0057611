import { closest, deepActiveElement, isFrame, isTag } from "../../dom/tree.ts";
import { describe } from "../outline/line.ts";
import { ASK_THE_HUMAN, type Check, type Run } from "../run.ts";
import { caretToEnd, isEditable } from "./editing.ts";
import { send } from "./events.ts";
import { appFocus, blur, focus } from "./focus.ts";
import { activate, clicksOnSpace, keyDefault } from "./key-defaults.ts";
import { isCharacter, type Key, keyOf, MODIFIERS, parseChord } from "./key-names.ts";
import { controlOf } from "./reach.ts";

export function sendKey(element: Element, type: string, key: Key): Promise<boolean> {
  const charCode = type !== "keypress" ? 0 : key.key === "Enter" ? 13 : (key.key.codePointAt(0) ?? 0);
  const keyCode = charCode || key.keyCode;
  return send(element, "KeyboardEvent", type, { ...key, keyCode, charCode, which: keyCode });
}

/** Each event goes to what has the focus at that moment, which the app may move in between. */
export async function press(key: Key, run: Run, fallback: Element = document.body): Promise<void> {
  const target = () => appFocus(run.host) ?? (fallback.isConnected ? fallback : document.body);
  const first = target();
  let allowed = await sendKey(first, "keydown", key);
  const produces = (isCharacter(key.key) || key.key === "Enter") && !key.ctrlKey && !key.metaKey && !key.altKey;
  if (allowed && produces) allowed = await sendKey(target(), "keypress", key);
  if (allowed) await keyDefault(target(), key, run);
  const released = await sendKey(target(), "keyup", key);
  if (key.key === " " && allowed && released && target() === first && clicksOnSpace(first)) activate(first);
}

/** Focuses the element unless it has the focus. The caret of a field then goes to the end of its text. */
export async function enterField(element: Element): Promise<boolean> {
  if (deepActiveElement() === element) return true;
  if (!focus(element)) return false;
  const inner = deepActiveElement();
  if (inner && isEditable(inner)) await caretToEnd(inner);
  return true;
}

export async function pressOn(element: Element | null, chord: string, run: Run): Promise<Check> {
  const current = appFocus(run.host);
  const control = element && controlOf(element);
  if (control && !(await enterField(control))) {
    // The key must not go to an unrelated field that happens to have the focus.
    const outer = closest(control, (each) => (each as HTMLElement).tabIndex >= 0 || each.hasAttribute("tabindex"));
    if (!(outer && focus(outer)) && current && appFocus(run.host) === current) blur(current);
  } else if (!control && current) await enterField(current);
  const receiver = appFocus(run.host);
  if (receiver && isFrame(receiver) && !receiver.contentDocument) {
    throw new Error(`The focus is in a cross-origin frame, ${describe(receiver)}. ${ASK_THE_HUMAN}`);
  }
  const key = parseChord(chord);
  const fallback = control ?? (isTag(deepActiveElement(), "body") ? deepActiveElement() : null) ?? document.body;
  const modifiers = Object.entries(MODIFIERS).filter(([, flag]) => key[flag]);
  const held: Partial<Key> = {};
  for (const [name, flag] of modifiers) {
    held[flag] = true;
    await sendKey(receiver ?? fallback, "keydown", { ...keyOf(name), ...held });
  }
  await press(key, run, fallback);
  for (const [name, flag] of modifiers.reverse()) {
    held[flag] = false;
    await sendKey(appFocus(run.host) ?? fallback, "keyup", { ...keyOf(name), ...held });
  }
  return undefined;
}
