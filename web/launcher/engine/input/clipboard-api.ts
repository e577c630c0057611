// What a page can do with the clipboard by script, done with a clipboard of aiti's own.

import { deepActiveElement, isTag } from "../../dom/tree.ts";
import type { Patches } from "../watch/patches.ts";
import { base64Of, bytesOf } from "./base64.ts";
import { isTextField, newClipboardData, selectionOf } from "./editing.ts";
import { fire } from "./events.ts";
import { type OwnClipboard, PICTURE } from "./own-clipboard.ts";

type Clipboard = Pick<OwnClipboard, "read" | "write">;

function selectedContent(element: Element): Record<string, string> | undefined {
  if (isTag(element, "input") && element.type === "password") return undefined;
  const selection = selectionOf(element);
  const hasRange = isTextField(element) && element.selectionStart !== null;
  const text = hasRange ? element.value.slice(element.selectionStart ?? 0, element.selectionEnd ?? 0) : `${selection}`;
  if (!text || !selection) return undefined;
  if (isTextField(element) || !selection.rangeCount) return { "text/plain": text };
  // An inert document, so that the copy's images do not load.
  const { body } = document.implementation.createHTMLDocument();
  body.append(selection.getRangeAt(0).cloneContents());
  return { "text/plain": text, "text/html": body.innerHTML };
}

/** Returns whether the selection was taken, as opposed to nothing or what the app supplied in its place. */
export function copy(element: Element, type: "copy" | "cut", clipboard: Clipboard): boolean {
  const clipboardData = newClipboardData(element, {});
  if (fire(element, "ClipboardEvent", type, {}, { clipboardData })) {
    const selected = selectedContent(element);
    if (selected) clipboard.write(selected);
    return !!selected;
  }
  const supplied = clipboardData.types
    .filter((kind) => kind !== PICTURE)
    .map((kind) => [kind, clipboardData.getData(kind)]);
  if (supplied.length) clipboard.write(Object.fromEntries(supplied));
  return false;
}

export function divertClipboardApi(view: typeof window, patches: Patches, clipboard: Clipboard): void {
  const prototype = view.Clipboard?.prototype;
  patches.wrap(prototype, "writeText", () => async (text) => clipboard.write({ "text/plain": String(text) }));
  patches.wrap(prototype, "readText", () => async () => (await clipboard.read())["text/plain"] ?? "");
  patches.wrap(prototype, "write", () => async ([item]: ClipboardItem[]) => {
    if (!item) return;
    const read = async (kind: string) => {
      const blob = await item.getType(kind);
      return [kind, await (kind === PICTURE ? base64Of(blob) : blob.text())];
    };
    clipboard.write(Object.fromEntries(await Promise.all(item.types.map(read))));
  });
  patches.wrap(prototype, "read", () => async () => {
    const blobs = Object.entries(await clipboard.read()).map(([type, text]) => [
      type,
      new view.Blob([type === PICTURE ? bytesOf(text) : text], { type }),
    ]);
    return blobs.length ? [new view.ClipboardItem(Object.fromEntries(blobs))] : [];
  });
  patches.wrap(view.Document.prototype, "execCommand", (execute) => {
    return function (name, ...rest) {
      const command = String(name).toLowerCase();
      if (command === "paste") return false;
      if (command !== "copy" && command !== "cut") return execute.call(this, name, ...rest);
      if (copy(deepActiveElement() ?? this.body, command, clipboard) && command === "cut") execute.call(this, "delete");
      return true;
    };
  });
}
