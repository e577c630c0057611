// Real keys and text. They go to whatever has the focus, and the browser does their default actions.

import type { Modifiers, RealInput } from "../../../../protocol/index.ts";
import { editContextOf } from "../../../dom/roles.ts";
import { isKeyCatcher } from "../../../dom/shell.ts";
import type { Run } from "../../run.ts";
import { isEditable, isTextField, type TextField, watchCaret } from "../editing.ts";
import { appFocus, commitEdit, noteEdit } from "../focus.ts";
import {
  clipboardCommandOf,
  flagsOf,
  IS_APPLE,
  isCharacter,
  type Key,
  keyOf,
  type ModifierFlags,
  parseChord,
  UNIDENTIFIED,
} from "../key-names.ts";
import { scripted } from "../scripted/index.ts";
import { assertOwnContent, crossesProcesses } from "./frames.ts";
import { macCommandOf } from "./mac-commands.ts";
import { awaitScrolling } from "./scrolling.ts";
import { send, wasCancelled } from "./send.ts";

const SCROLLING_KEYS = /^(Arrow.*|Page.*|Home|End| )$/;
const FOCUS_MOVE_MS = 300;

let down: Key[] = [];

export function modifiersOf(flags: ModifierFlags = flagsOf(down)): Modifiers {
  return { alt: !!flags.altKey, control: !!flags.ctrlKey, meta: !!flags.metaKey, shift: !!flags.shiftKey };
}

function textOf({ key, ctrlKey, metaKey, altKey }: Key): string {
  if (ctrlKey || metaKey || altKey || key === UNIDENTIFIED.key) return "";
  if (key === "Enter") return "\r";
  return isCharacter(key) ? key : "";
}

function keyEvent(isDown: boolean, chord: Key): RealInput {
  const { key, code, keyCode, location = 0 } = chord;
  const [text, command] = isDown ? [textOf(chord), IS_APPLE ? macCommandOf(chord) : null] : ["", null];
  return { type: "key", isDown, key, code, keyCode, location, text, command, modifiers: modifiersOf(chord) };
}

/** Text as an on-screen keyboard enters it. */
const withoutKey = (text: string): RealInput[] => [
  keyEvent(true, UNIDENTIFIED),
  { type: "text", text },
  keyEvent(false, UNIDENTIFIED),
];

async function sendToFocus(events: RealInput[], run: Run): Promise<Event[]> {
  assertOwnContent(appFocus(run.host) ?? document.documentElement);
  const heard = await send(events, run);
  if (events[0]?.type === "key" && !heard.length && crossesProcesses(run))
    throw new Error("The focus went to another frame, so the app did not get the key. Give the next step a target.");
  return heard;
}

/** A focus that moves to another process leaves this document at once, and arrives there a moment later. */
async function awaitFocusMove(from: Element, run: Run): Promise<void> {
  const deadline = performance.now() + FOCUS_MOVE_MS;
  while ((appFocus(run.host) ?? from) === from && performance.now() < deadline) await run.watch.pause(5);
}

export async function holding<Result>(keys: Key[], _fallback: Element, run: Run, during: () => Promise<Result>) {
  if (!keys.length) return during();
  const eventOf = (isDown: boolean, key: Key, held: number) =>
    keyEvent(isDown, { ...key, ...flagsOf(keys.slice(0, held)) });
  down = keys;
  try {
    await send(
      keys.map((key, index) => eventOf(true, key, index + 1)),
      run,
    );
    return await during();
  } finally {
    down = [];
    await send(keys.map((key, index) => eventOf(false, key, index)).reverse(), run);
  }
}

export async function press(key: Key, run: Run, fallback?: Element): Promise<boolean> {
  // The browser would use the system's clipboard, which is the human's, or one that all projects share.
  if (clipboardCommandOf(key)) return scripted.press(key, run, fallback);
  const receiver = appFocus(run.host) ?? document.body;
  const noteCaret = watchCaret(receiver, key, run);
  // No key makes a character of several code points, such as a flag.
  const isComposed = isCharacter(key.key) && [...key.key].length > 1;
  const heard = await sendToFocus(isComposed ? withoutKey(key.key) : [keyEvent(true, key), keyEvent(false, key)], run);
  if (wasCancelled(heard, "keydown", "keypress")) return false;
  noteCaret();
  if (key.key === "Tab" && crossesProcesses(run)) await awaitFocusMove(receiver, run);
  if (SCROLLING_KEYS.test(key.key) && !isEditable(receiver)) await awaitScrolling(receiver, run);
  return true;
}

export async function replaceText(field: TextField, text: string, run: Run): Promise<void> {
  field.select();
  noteEdit(field as HTMLInputElement);
  if (text) await sendToFocus(withoutKey(text), run);
  else await press(keyOf("Backspace"), run);
  // The browser would send `change` only on leaving the field. A `fill` means the same in every tab.
  commitEdit();
}

export async function selectAll(editor: Element, run: Run): Promise<void> {
  const allowed = await press(parseChord("Mod+a").key, run, editor);
  // The browser selects what such an editor draws, and leaves the selection in its buffer as it was.
  const context = editContextOf(editor);
  if (allowed) context?.updateSelection(0, context.text.length);
}

export async function insertText(editor: Element, text: string, run: Run): Promise<void> {
  // A terminal has had the text as a paste, which only a script can finish.
  if (isKeyCatcher(editor) && isTextField(editor)) return scripted.insertText(editor, text, run);
  await sendToFocus([{ type: "text", text }], run);
}
