// Keys and text, as the events that a browser sends for them.

import { isKeyCatcher } from "../../../dom/shell.ts";
import { tick } from "../../pace.ts";
import type { Run } from "../../run.ts";
import { isTextField, type TextField } from "../editing.ts";
import { fire, fireChange, send, sendKey, setValue } from "../events.ts";
import { appFocus } from "../focus.ts";
import { isCharacter, type Key, keyOf, parseChord, UNIDENTIFIED } from "../key-names.ts";
import { edit, selectAll } from "./edits.ts";
import { activate, clicksOnSpace, keyDefault } from "./key-defaults.ts";

/**
 * Each event goes to what has the focus at that moment, which the app may move in between.
 * Returns false if the app cancelled the key.
 */
export async function press(key: Key, run: Run, fallback: Element = document.body): Promise<boolean> {
  const target = () => appFocus(run.host) ?? (fallback.isConnected ? fallback : document.body);
  const first = target();
  let allowed = await sendKey(first, "keydown", key);
  const produces = (isCharacter(key.key) || key.key === "Enter") && !key.ctrlKey && !key.metaKey && !key.altKey;
  if (allowed && produces) allowed = await sendKey(target(), "keypress", key);
  let released: boolean;
  try {
    if (allowed) await keyDefault(target(), key, run);
  } finally {
    released = await sendKey(target(), "keyup", key);
  }
  if (key.key === " " && allowed && released && target() === first && clicksOnSpace(first)) activate(first);
  return allowed;
}

export async function replaceText(field: TextField, text: string): Promise<void> {
  const before = field.value;
  const init = text ? { inputType: "insertText", data: text } : { inputType: "deleteContentBackward" };
  field.select();
  const key = text ? UNIDENTIFIED : keyOf("Backspace");
  // A mask may cancel the key and do the deleting itself.
  const handled = !(await sendKey(field, "keydown", key)) && !text && field.value !== before;
  if (!handled && (await send(field, "InputEvent", "beforeinput", init))) {
    setValue(field, text);
    fire(field, "InputEvent", "input", { ...init, cancelable: false });
  }
  await sendKey(field, "keyup", key);
  if (field.value !== before) fireChange(field);
}

export async function pressSelectAll(editor: Element): Promise<void> {
  const selectKey = parseChord("Mod+a").key;
  if (await sendKey(editor, "keydown", selectKey)) await selectAll(editor);
  await sendKey(editor, "keyup", selectKey);
}

export async function insertText(editor: Element, text: string): Promise<void> {
  // A terminal takes a paste without cancelling it, and would take the text again if it came as typing.
  if (isKeyCatcher(editor) && isTextField(editor)) return edit(editor, "insertFromPaste", text);
  for (const [index, line] of text.split("\n").entries()) {
    if (index) await edit(editor, "insertParagraph");
    if (line) await edit(editor, "insertText", line);
    await tick();
  }
}
