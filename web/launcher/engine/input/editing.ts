// Fields and editors: which elements take text, and their carets.

import { editContextOf } from "../../dom/roles.ts";
import { isKeyCatcher } from "../../dom/shell.ts";
import { isTag, windowOf } from "../../dom/tree.ts";
import { tick } from "../pace.ts";
import type { Run } from "../run.ts";
import { bytesOf } from "./base64.ts";
import { send, setValue } from "./events.ts";
import { isCharacter, type Key } from "./key-names.ts";
import { PICTURE } from "./own-clipboard.ts";

export type TextField = HTMLInputElement | HTMLTextAreaElement;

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

/** `content` holds a text for each media type. */
export function newClipboardData(element: Element, content: Record<string, string>): DataTransfer {
  const { DataTransfer, File } = windowOf(element);
  const data = new DataTransfer();
  for (const [type, text] of Object.entries(content)) {
    if (type === PICTURE) data.items.add(new File([bytesOf(text)], "image.png", { type }));
    else data.setData(type, text);
  }
  return data;
}

/** Returns whether the app took the content. */
export async function paste(element: Element, content: Record<string, string>): Promise<boolean> {
  return !(await send(element, "ClipboardEvent", "paste", {}, { clipboardData: newClipboardData(element, content) }));
}

/** The first or last place in an editor where a caret can be. Editors expect it in the text, not around the blocks. */
export function edgeOf(editor: Element, end: boolean): [Node, number] {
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

function caretOf(element: Element): string {
  if (isTextField(element)) return [element.selectionStart, element.selectionEnd].join();
  const selection = selectionOf(element);
  return [selection?.focusOffset, selection?.focusNode?.nodeValue, selection?.toString().length].join();
}

/** A caret's move changes no element. Call the returned function once the key has had its default action. */
export function watchCaret(element: Element, key: Key, run: Run): () => void {
  const caret = isCharacter(key.key) && !key.ctrlKey && !key.metaKey ? null : caretOf(element);
  return () => {
    if (caret !== null && caret !== caretOf(element)) run.watch.traces.add("moved the caret or the selection");
  };
}
