// What the browser does for a key that the app has not cancelled. It does none of it for a scripted event.

import { closest, isTag, queryAll, rectOf } from "../../../dom/tree.ts";
import type { Run } from "../../run.ts";
import { isEditable, isTextField, selectionChanged, selectionOf, type TextField, watchCaret } from "../editing.ts";
import { coordinates, fire, fireInputAndChange, setValue } from "../events.ts";
import { commitEdit, focus, radioGroup } from "../focus.ts";
import { clipboardCommandOf, IS_APPLE, isCharacter, type Key } from "../key-names.ts";
import { scroll } from "../scroll.ts";
import { runClipboardCommand } from "./clipboard.ts";
import { edit, selectAll } from "./edits.ts";
import { focusNext } from "./focus-defaults.ts";
import { askForMenu } from "./pointer.ts";

const BUTTONS = "button,summary,input:is([type=button],[type=submit],[type=reset],[type=image],[type=file])";
const SCROLLS: Record<string, string> = {
  ...{ ArrowDown: "40", ArrowUp: "-40", ArrowRight: "40,0", ArrowLeft: "-40,0" },
  ...{ PageDown: "down", PageUp: "up", Home: "top", End: "bottom" },
};

const FORMATS: Record<string, `format${"Bold" | "Italic" | "Underline"}`> = {
  b: "formatBold",
  i: "formatItalic",
  u: "formatUnderline",
};

export const activate = (element: Element) => (element as HTMLElement).click();

export const clicksOnSpace = (element: Element) => element.matches(`${BUTTONS},input[type=checkbox],input[type=radio]`);

function submitImplicitly({ form }: HTMLInputElement): void {
  if (!form) return;
  const controls = [...(form.getRootNode() as Document).querySelectorAll<HTMLInputElement>("button,input")];
  const own = controls.filter((control) => control.form === form);
  const submitter = own.find((control) => control.type === "submit" || control.type === "image");
  if (submitter) activate(submitter);
  else if (own.filter(isTextField).length <= 1) HTMLFormElement.prototype.requestSubmit.call(form);
}

async function enter(element: Element, key: Key): Promise<void> {
  if (element.matches(`${BUTTONS},a[href]`)) return activate(element);
  if (isTag(element, "input")) {
    commitEdit();
    return submitImplicitly(element);
  }
  if (key.ctrlKey || key.metaKey) return;
  await edit(element, key.shiftKey || isTextField(element) ? "insertLineBreak" : "insertParagraph");
}

function dismiss(element: Element): void {
  const popover = queryAll("[popover]:popover-open:not([popover=manual])").at(-1);
  (popover as HTMLElement | undefined)?.hidePopover();
  const dialog = closest(element, (outer) => outer.matches("dialog:modal")) ?? queryAll("dialog:modal").at(-1);
  if (popover || !isTag(dialog, "dialog") || dialog.getAttribute("closedby") === "none") return;
  if (fire(dialog, "Event", "cancel", { bubbles: false, composed: false })) dialog.close();
}

const byWord = (key: Key) => (IS_APPLE ? key.altKey : key.ctrlKey);

function moveInField(field: TextField, chord: Key, forward: boolean): void {
  const { key, shiftKey } = chord;
  const { value, selectionStart: start, selectionEnd: end } = field;
  if (start === null || end === null) return;
  const [anchor, head] = field.selectionDirection === "backward" ? [end, start] : [start, end];
  const lineStart = (from: number) => (from > 0 ? value.lastIndexOf("\n", from - 1) + 1 : 0);
  const lineEnd = (from: number) => `${value}\n`.indexOf("\n", Math.min(from, value.length));
  let to = forward ? lineEnd(head) : lineStart(head);
  if (/^(Home|End)$/.test(key) && (chord.ctrlKey || chord.metaKey)) to = forward ? value.length : 0;
  else if (/Left|Right/.test(key) && byWord(chord)) {
    const word = forward ? value.slice(head).match(/^\s*\S*/) : value.slice(0, head).match(/\S*\s*$/);
    to = head + (forward ? 1 : -1) * (word?.[0].length ?? 0);
  } else if (key === "ArrowLeft" || key === "ArrowRight") {
    const character = forward
      ? [...value.slice(head, head + 2)][0]
      : [...value.slice(Math.max(head - 2, 0), head)].at(-1);
    to = start !== end && !shiftKey ? (forward ? end : start) : head + (forward ? 1 : -1) * (character?.length ?? 0);
  } else if (key.startsWith("Arrow") && to > 0 && to < value.length) {
    const line = forward ? to + 1 : lineStart(to - 1);
    to = Math.min(line + head - lineStart(head), lineEnd(line));
  }
  const from = shiftKey ? anchor : to;
  field.setSelectionRange(Math.min(from, to), Math.max(from, to), to < from ? "backward" : "forward");
}

function stepNumber(input: HTMLInputElement, key: string): void {
  // Stepping a copy keeps the write away from a framework's watch on the value.
  const copy = input.cloneNode() as HTMLInputElement;
  if (copy.step === "any") copy.step = "1";
  if (key === "Home" || key === "End") copy.value = key === "Home" ? input.min || "0" : input.max || "100";
  else copy.stepUp((/Up|Right/.test(key) ? 1 : -1) * (key.startsWith("Page") ? 10 : 1));
  if (copy.value === input.value || input.readOnly) return;
  setValue(input, copy.value);
  fireInputAndChange(input);
}

async function navigateWith(element: Element, key: Key, run: Run): Promise<void> {
  const name = key.key;
  const forward = /Right|Down|End/.test(name);
  const isArrow = name.startsWith("Arrow");
  if (
    isTag(element, "input") &&
    (element.type === "range" || (element.type === "number" && /ArrowUp|ArrowDown/.test(name)))
  ) {
    stepNumber(element, name);
  } else if (isTag(element, "input") && element.type === "radio" && isArrow) {
    const group = radioGroup(element);
    const next = group.at((group.indexOf(element) + (forward ? 1 : -1)) % group.length);
    if (next && focus(next)) activate(next);
  } else if (isTag(element, "select")) {
    const options = [...element.options].filter((option) => !option.matches(":disabled"));
    const at = options.findIndex((option) => option.selected);
    const next = isArrow ? options[at + (forward ? 1 : -1)] : options.at(forward ? -1 : 0);
    if (!next || next.selected) return;
    element.selectedIndex = next.index;
    fireInputAndChange(element);
  } else if (isTextField(element)) moveInField(element, key, forward);
  else if (isEditable(element)) {
    const far = key.ctrlKey || key.metaKey || byWord(key);
    const units = /Left|Right/.test(name)
      ? ["character", "word"]
      : isArrow
        ? ["line", "line"]
        : ["lineboundary", "documentboundary"];
    selectionOf(element)?.modify(
      key.shiftKey ? "extend" : "move",
      forward ? "forward" : "backward",
      units[far ? 1 : 0],
    );
    await selectionChanged(element);
  } else await scroll(isTag(element, "body") ? null : element, SCROLLS[name] ?? "", run);
}

async function erase(element: Element, key: Key, forward: boolean, run: Run): Promise<void> {
  const isCaret = isTextField(element)
    ? element.selectionStart === element.selectionEnd
    : selectionOf(element)?.isCollapsed;
  if (byWord(key) && isCaret && isEditable(element)) {
    await navigateWith(element, { ...key, key: forward ? "ArrowRight" : "ArrowLeft", shiftKey: true }, run);
  }
  await edit(element, forward ? "deleteContentForward" : "deleteContentBackward");
}

/** A letter on a closed select goes to the next option that starts with it. */
function typeAhead(select: HTMLSelectElement, letter: string): void {
  const options = [...select.options];
  const next = [...options.slice(select.selectedIndex + 1), ...options].find(
    (option) => !option.matches(":disabled") && option.label.toLowerCase().startsWith(letter.toLowerCase()),
  );
  if (!next || next.selected) return;
  select.selectedIndex = next.index;
  fireInputAndChange(select);
}

async function shortcut(element: Element, { key, shiftKey }: Key): Promise<void> {
  const letter = key.toLowerCase();
  if (letter === "a") await selectAll(element);
  else if (letter === "z" || letter === "y")
    await edit(element, letter === "y" || shiftKey ? "historyRedo" : "historyUndo");
  else if (FORMATS[letter] && !isTextField(element)) await edit(element, FORMATS[letter]);
}

function menuByKey(element: Element, run: Run): Promise<void> {
  const { x, y, width, height } = rectOf(element);
  return askForMenu(element, { ...coordinates(element, { x: x + width / 2, y: y + height / 2 }), button: -1 }, run);
}

export async function keyDefault(element: Element, key: Key, run: Run): Promise<void> {
  const name = key.key;
  const noteCaret = watchCaret(element, key, run);
  const command = clipboardCommandOf(key);
  if (command) await runClipboardCommand(element, command, run.driver.clipboard);
  else if (name === "ContextMenu" || (name === "F10" && key.shiftKey)) await menuByKey(element, run);
  else if (name === "Enter") await enter(element, key);
  else if (name === "Tab") await focusNext(element, !!key.shiftKey, run.host);
  else if (name === "Escape") dismiss(element);
  else if (name === "Backspace" || name === "Delete") await erase(element, key, name === "Delete", run);
  else if (Object.hasOwn(SCROLLS, name)) await navigateWith(element, key, run);
  else if (isCharacter(name) && (key.ctrlKey || key.metaKey)) await shortcut(element, key);
  else if (isCharacter(name) && isTag(element, "select")) typeAhead(element, name);
  else if (isCharacter(name) && !key.altKey) await edit(element, "insertText", name);
  noteCaret();
}
