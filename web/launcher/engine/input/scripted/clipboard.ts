// The copy, cut and paste keys. They use a clipboard of aiti's own, since the system's belongs to the human.

import { isTag, windowOf } from "../../../dom/tree.ts";
import type { Run } from "../../run.ts";
import { Patches } from "../../watch/patches.ts";
import { settle } from "../../watch/settle.ts";
import { copy, divertClipboardApi } from "../clipboard-api.ts";
import { paste } from "../editing.ts";
import type { ClipboardCommand } from "../key-names.ts";
import type { OwnClipboard } from "../own-clipboard.ts";
import { edit } from "./edits.ts";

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
