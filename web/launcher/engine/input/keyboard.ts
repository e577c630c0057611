import { closest, deepActiveElement, isFrame, isTag } from "../../dom/tree.ts";
import { wayOut } from "../../dom/way-out.ts";
import { describe } from "../describe.ts";
import type { Check, Run } from "../run.ts";
import { caretToEnd, isEditable } from "./editing.ts";
import { appFocus, blur, focus } from "./focus.ts";
import { clipboardCommandOf, flagOf, parseChord } from "./key-names.ts";
import { controlOf } from "./reach.ts";
import { withOwnClipboard } from "./scripted/clipboard.ts";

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
    throw new Error(`The focus is in a cross-origin frame, ${describe(receiver)}. ${wayOut()}`);
  }
  const { driver } = run;
  const { held, key } = parseChord(chord);
  const fallback = control ?? (isTag(deepActiveElement(), "body") ? deepActiveElement() : null) ?? document.body;
  const pressChord = () => driver.holding(held, fallback, run, () => driver.press(key, run, fallback));
  if (flagOf(key)) await driver.holding([...held, key], fallback, run, async () => {});
  else if (clipboardCommandOf(key)) await withOwnClipboard(receiver ?? fallback, run, pressChord);
  else await pressChord();
  return undefined;
}
