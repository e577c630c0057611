// Text goes in through the browser's own editing commands, after the `beforeinput` that lets an editor take over.

import { type EditContext, editContextOf } from "../../../dom/roles.ts";
import { windowOf } from "../../../dom/tree.ts";
import {
  edgeOf,
  isEditable,
  isTextField,
  newClipboardData,
  selectionChanged,
  selectionOf,
  type TextField,
} from "../editing.ts";
import { fire, send, setValue } from "../events.ts";
import { noteEdit } from "../focus.ts";

const COMMANDS = {
  insertText: "insertText",
  insertFromPaste: "insertText",
  insertParagraph: "insertParagraph",
  insertLineBreak: "insertLineBreak",
  deleteContentBackward: "delete",
  deleteByCut: "delete",
  deleteContentForward: "forwardDelete",
  formatBold: "bold",
  formatItalic: "italic",
  formatUnderline: "underline",
  historyUndo: "undo",
  historyRedo: "redo",
};

function targetRanges(element: Element): StaticRange[] {
  const selection = selectionOf(element);
  return isTextField(element) || !selection?.rangeCount ? [] : [new StaticRange(selection.getRangeAt(0))];
}

/** For where the browser declines the command, as some do in a window without the focus. */
function editByHand(field: TextField, inputType: string, data: string | null): void {
  const { value } = field;
  let [start, end] = [field.selectionStart ?? value.length, field.selectionEnd ?? value.length];
  if (start === end && inputType === "deleteContentBackward") start -= [...value.slice(0, start)].at(-1)?.length ?? 0;
  if (start === end && inputType === "deleteContentForward") end += [...value.slice(end)][0]?.length ?? 0;
  const inserted = inputType === "insertLineBreak" ? "\n" : (data ?? "");
  const next = value.slice(0, start) + inserted + value.slice(end);
  if (next === value || (inserted && field.maxLength >= 0 && next.length > field.maxLength)) return;
  setValue(field, next);
  if (field.selectionStart !== null) field.setSelectionRange(start + inserted.length, start + inserted.length);
  fire(field, "InputEvent", "input", { inputType, data, cancelable: false });
}

/** The browser edits such an editor's buffer and tells it so. Line breaks and undo are the editor's own business. */
function editInContext(context: EditContext, element: Element, inputType: string, data: string | null): void {
  let [start = 0, end = 0] = [context.selectionStart, context.selectionEnd].sort((a, b) => a - b);
  if (data === null && !inputType.startsWith("delete")) return;
  if (data === null && start === end) {
    if (inputType === "deleteContentBackward") start -= [...context.text.slice(0, start)].at(-1)?.length ?? 0;
    else end += [...context.text.slice(end)][0]?.length ?? 0;
  }
  const [text, caret] = [data ?? "", start + (data?.length ?? 0)];
  context.updateText(start, end, text);
  context.updateSelection(caret, caret);
  const update = { updateRangeStart: start, updateRangeEnd: end, text, selectionStart: caret, selectionEnd: caret };
  context.dispatchEvent(new (Reflect.get(windowOf(element), "TextUpdateEvent"))("textupdate", update));
}

export async function edit(element: Element, inputType: keyof typeof COMMANDS, data: string | null = null) {
  if (!isEditable(element) || (element as TextField).readOnly) return;
  const ranges = targetRanges(element);
  // An editor looks for pasted text in the event's transfer, and a field in its data.
  const isRichPaste = inputType === "insertFromPaste" && !isTextField(element);
  const pasted = isRichPaste && { data: null, dataTransfer: newClipboardData(element, { "text/plain": data ?? "" }) };
  const own = { getTargetRanges: () => ranges, ...pasted };
  if (!(await send(element, "InputEvent", "beforeinput", { inputType, data }, own))) return;
  const context = editContextOf(element);
  if (context) return editInContext(context, element, inputType, data);
  // React builds its `onBeforeInput` on this older event.
  if (data && !(await send(element, "InputEvent", "textInput", { data }))) return;
  if (isTextField(element)) noteEdit(element as HTMLInputElement);
  // Firefox announces a command with a `beforeinput` of its own, and the app has heard this one already.
  const view = windowOf(element);
  const mute = (event: Event) => event.stopImmediatePropagation();
  view.addEventListener("beforeinput", mute, true);
  // The command's own `input` event would call a paste an insertion, and a cut a deletion.
  const rename = (event: Event) => event.isTrusted && Object.defineProperty(event, "inputType", { value: inputType });
  if (inputType === "insertFromPaste" || inputType === "deleteByCut") view.addEventListener("input", rename, true);
  const done = element.ownerDocument.execCommand(COMMANDS[inputType], false, data ?? undefined);
  view.removeEventListener("beforeinput", mute, true);
  view.removeEventListener("input", rename, true);
  if (!done && isTextField(element) && !inputType.startsWith("history")) editByHand(element, inputType, data);
}

export async function selectAll(element: Element): Promise<void> {
  if (isTextField(element)) return element.select();
  const context = editContextOf(element);
  if (context) return context.updateSelection(0, context.text.length);
  if (!isEditable(element)) selectionOf(element)?.selectAllChildren(element.ownerDocument.body);
  else selectionOf(element)?.setBaseAndExtent(...edgeOf(element, false), ...edgeOf(element, true));
  await selectionChanged(element);
}
