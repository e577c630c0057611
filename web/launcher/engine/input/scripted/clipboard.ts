// The copy, cut and paste keys. They use a clipboard of aiti's own, since the system's belongs to the human.

import { deepActiveElement, isTag, windowOf } from "../../../dom/tree.ts";
import type { Run } from "../../run.ts";
import { Patches } from "../../watch/patches.ts";
import { settle } from "../../watch/settle.ts";
import { isTextField, newClipboardData, paste, selectionOf } from "../editing.ts";
import { fire } from "../events.ts";
import type { ClipboardCommand } from "../key-names.ts";
import { edit } from "./edits.ts";

/** The content by its media type. It lasts as long as the document. */
let clipboard: Record<string, string> = {};

/** Puts what the app copies at an agent's click within reach of the paste key. */
export function keepCopiedText(text: string): void {
  clipboard = { "text/plain": text };
}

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
function copy(element: Element, type: "copy" | "cut"): boolean {
  const clipboardData = newClipboardData(element, {});
  if (fire(element, "ClipboardEvent", type, {}, { clipboardData })) {
    const selected = selectedContent(element);
    clipboard = selected ?? clipboard;
    return !!selected;
  }
  const supplied = clipboardData.types.map((kind) => [kind, clipboardData.getData(kind)]);
  if (supplied.length) clipboard = Object.fromEntries(supplied);
  return false;
}

/** What the browser does for a clipboard key. */
export async function runClipboardCommand(element: Element, command: ClipboardCommand): Promise<void> {
  if (command !== "paste") {
    if (copy(element, command) && command === "cut") await edit(element, "deleteByCut");
    return;
  }
  if (!Object.keys(clipboard).length) {
    throw new Error("Nothing was copied in this page, and the human's clipboard is not read. Copy first, or use fill.");
  }
  const text = clipboard["text/plain"];
  if ((await paste(element, clipboard)) || !text) return;
  await edit(
    element,
    "insertFromPaste",
    isTag(element, "input") ? text.replace(/\n+$/, "").replaceAll("\n", " ") : text,
  );
}

function divertClipboardApi(view: typeof window, patches: Patches): void {
  const prototype = view.Clipboard?.prototype;
  patches.wrap(prototype, "writeText", () => async (text) => keepCopiedText(String(text)));
  patches.wrap(prototype, "readText", () => async () => clipboard["text/plain"] ?? "");
  patches.wrap(prototype, "write", () => async ([item]: ClipboardItem[]) => {
    const read = async (kind: string) => [kind, await (await item?.getType(kind))?.text()];
    clipboard = Object.fromEntries(await Promise.all((item?.types ?? []).filter(isText).map(read)));
  });
  patches.wrap(prototype, "read", () => async () => {
    const blobs = Object.entries(clipboard).map(([type, text]) => [type, new view.Blob([text], { type })]);
    return blobs.length ? [new view.ClipboardItem(Object.fromEntries(blobs))] : [];
  });
  patches.wrap(view.Document.prototype, "execCommand", (execute) => {
    return function (name, ...rest) {
      const command = String(name).toLowerCase();
      if (command === "paste") return false;
      if (command !== "copy" && command !== "cut") return execute.call(this, name, ...rest);
      if (copy(deepActiveElement() ?? this.body, command) && command === "cut") execute.call(this, "delete");
      return true;
    };
  });
}

const isText = (kind: string) => !kind.startsWith("image/");

/** An app may answer a clipboard key with the clipboard's API. While `pressKey` runs, that too gets aiti's own. */
export async function withOwnClipboard(receiver: Element, run: Run, pressKey: () => Promise<unknown>): Promise<void> {
  const [patches, before] = [new Patches(), clipboard];
  for (const view of new Set([window, windowOf(receiver)])) divertClipboardApi(view, patches);
  try {
    await pressKey();
    await settle(run.watch);
  } finally {
    patches.restore();
  }
  if (clipboard === before) return;
  run.note({ kind: "copied", length: clipboard["text/plain"]?.length });
}
