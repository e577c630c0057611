// The copy, cut and paste keys. They use a clipboard of aiti's own, since the system's belongs to the human.

import { deepActiveElement, isTag, windowOf } from "../../../dom/tree.ts";
import type { Run } from "../../run.ts";
import { Patches } from "../../watch/patches.ts";
import { settle } from "../../watch/settle.ts";
import { isTextField, newClipboardData, paste, selectionOf } from "../editing.ts";
import { fire } from "../events.ts";
import type { ClipboardCommand } from "../key-names.ts";
import type { OwnClipboard } from "../own-clipboard.ts";
import { edit } from "./edits.ts";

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
function copy(element: Element, type: "copy" | "cut", clipboard: OwnClipboard): boolean {
  const clipboardData = newClipboardData(element, {});
  if (fire(element, "ClipboardEvent", type, {}, { clipboardData })) {
    const selected = selectedContent(element);
    if (selected) clipboard.write(selected);
    return !!selected;
  }
  const supplied = clipboardData.types.map((kind) => [kind, clipboardData.getData(kind)]);
  if (supplied.length) clipboard.write(Object.fromEntries(supplied));
  return false;
}

/** What the browser does for a clipboard key. */
export async function runClipboardCommand(
  element: Element,
  command: ClipboardCommand,
  clipboard: OwnClipboard,
): Promise<void> {
  if (command !== "paste") {
    if (copy(element, command, clipboard) && command === "cut") await edit(element, "deleteByCut");
    return;
  }
  const content = await clipboard.read();
  if (!Object.keys(content).length) {
    throw new Error("Nothing was copied in this page, and the human's clipboard is not read. Copy first, or use fill.");
  }
  const text = content["text/plain"];
  if ((await paste(element, content)) || !text) return;
  await edit(
    element,
    "insertFromPaste",
    isTag(element, "input") ? text.replace(/\n+$/, "").replaceAll("\n", " ") : text,
  );
}

export function divertClipboardApi(view: typeof window, patches: Patches, clipboard: OwnClipboard): void {
  const prototype = view.Clipboard?.prototype;
  patches.wrap(prototype, "writeText", () => async (text) => clipboard.write({ "text/plain": String(text) }));
  patches.wrap(prototype, "readText", () => async () => (await clipboard.read())["text/plain"] ?? "");
  patches.wrap(prototype, "write", () => async ([item]: ClipboardItem[]) => {
    const read = async (kind: string) => [kind, await (await item?.getType(kind))?.text()];
    clipboard.write(Object.fromEntries(await Promise.all((item?.types ?? []).filter(isText).map(read))));
  });
  patches.wrap(prototype, "read", () => async () => {
    const blobs = Object.entries(await clipboard.read()).map(([type, text]) => [type, new view.Blob([text], { type })]);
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

const isText = (kind: string) => !kind.startsWith("image/");

/** An app may answer a clipboard key with the clipboard's API. While `pressKey` runs, that too gets aiti's own. */
export async function withOwnClipboard(receiver: Element, run: Run, pressKey: () => Promise<unknown>): Promise<void> {
  const { clipboard } = run.driver;
  const [patches, before] = [new Patches(), clipboard.written];
  for (const view of new Set([window, windowOf(receiver)])) divertClipboardApi(view, patches, clipboard);
  try {
    await pressKey();
    await settle(run.watch);
  } finally {
    patches.restore();
  }
  if (clipboard.written === before) return;
  run.note({ kind: "copied", length: clipboard.written["text/plain"]?.length });
}
