// Text goes in through the browser's own editing commands, after the `beforeinput` that lets an editor take over.

import { type EditContext, editContextOf } from "../../dom/roles.ts";
import { isKeyCatcher } from "../../dom/shell.ts";
import { isTag, windowOf } from "../../dom/tree.ts";
import { tick } from "../pace.ts";
import { fire, send, setValue } from "./events.ts";
import { noteEdit } from "./focus.ts";

export type TextField = HTMLInputElement | HTMLTextAreaElement;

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

export const isTextField = (element: Element): element is TextField =>
  isTag(element, "textarea") ||
  (isTag(element, "input") && /^(text|search|url|tel|email|password|number)$/.test(element.type));

export const isEditable = (element: Element) =>
  isTextField(element) || !!(element as HTMLElement).isContentEditable || !!editContextOf(element);

export function selectionOf(element: Element): Selection | null {
  const root = element.getRootNode() as Partial<Document>;
  return root.getSelection?.() ?? element.ownerDocument.getSelection();
}

/** Editors keep a selection of their own, and read the browser's when told that it has changed. */
export async function selectionChanged(element: Element): Promise<void> {
  element.ownerDocument.dispatchEvent(new Event("selectionchange"));
  await tick();
}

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

/** `content` holds a text for each media type. */
export function newClipboardData(element: Element, content: Record<string, string>): DataTransfer {
  const data = new (windowOf(element).DataTransfer)();
  for (const [type, text] of Object.entries(content)) data.setData(type, text);
  return data;
}

/** Returns whether the app took the content. */
export async function paste(element: Element, content: Record<string, string>): Promise<boolean> {
  return !(await send(element, "ClipboardEvent", "paste", {}, { clipboardData: newClipboardData(element, content) }));
}

/** The first or last place in an editor where a caret can be. Editors expect it in the text, not around the blocks. */
function edgeOf(editor: Element, end: boolean): [Node, number] {
  let node: Node = editor;
  for (;;) {
    const inner = end ? node.lastChild : node.firstChild;
    if (inner?.nodeType === Node.TEXT_NODE) return [inner, end ? (inner as Text).length : 0];
    if (!inner?.hasChildNodes() || !(inner as HTMLElement).isContentEditable) {
      return [node, end ? node.childNodes.length - (isTag(inner, "br") ? 1 : 0) : 0];
    }
    node = inner;
  }
}

export async function selectAll(element: Element): Promise<void> {
  if (isTextField(element)) return element.select();
  const context = editContextOf(element);
  if (context) return context.updateSelection(0, context.text.length);
  if (!isEditable(element)) selectionOf(element)?.selectAllChildren(element.ownerDocument.body);
  else selectionOf(element)?.setBaseAndExtent(...edgeOf(element, false), ...edgeOf(element, true));
  await selectionChanged(element);
}

export async function caretToEnd(element: Element): Promise<void> {
  if (isKeyCatcher(element)) return;
  if (!isTextField(element)) {
    selectionOf(element)?.collapse(...edgeOf(element, true));
    return selectionChanged(element);
  }
  if (element.selectionStart !== null) return element.setSelectionRange(element.value.length, element.value.length);
  // Email and number fields have no selection API, but a new value puts the caret at its end.
  const { value } = element;
  setValue(element, "");
  setValue(element, value);
}
