// The browser's clipboard is the human's, or shared by every project's tabs. So each document gets the tab's own.

import { divertClipboardApi } from "../engine/input/clipboard-api.ts";
import type { ClipboardContent } from "../engine/input/own-clipboard.ts";
import { Patches } from "../engine/watch/patches.ts";
import { ask, post } from "./channel.ts";

type Read = () => Promise<ClipboardContent>;

export const readClipboard = () => ask({ op: "readClipboard" }) as ReturnType<Read>;
export const writeClipboard = (content: ClipboardContent) => post({ copied: { content } });

const refuseToRead: Read = () => Promise.reject(new DOMException("Read permission denied.", "NotAllowedError"));

/** The bridge lets a frame of another origin read only during a step, and with the human's grant. */
export function divertClipboard(read = refuseToRead): void {
  divertClipboardApi(window, new Patches(), { read, write: writeClipboard });
}
