// Makes the timeline's console rows.

import type { LogRow } from "../../protocol/index.ts";
import { describeArguments } from "./describe.ts";
import { maskAndClip } from "./mask.ts";
import { now } from "./natives.ts";
import { add, catchUp, defer, isWatched, tellListeners, unsent } from "./timeline.ts";

const TEXT_CHARS = 4000;
const DEFERRED_ROWS = 200;
/** A row that was inherited from the document before is not continued: its error has come back. */
const startedAt = now();

function addLog(ts: number, level: string, words: string, kind?: string, stack?: string) {
  const text = maskAndClip(words, TEXT_CHARS);
  const row: LogRow = { ts, level, text, count: 1, kind, stack: stack && maskAndClip(stack, TEXT_CHARS) };
  tellListeners({ log: row });
  const last = unsent.entries.at(-1);
  const repeats = last?.type === "log" && last.text === text && last.level === level && last.stack === row.stack;
  if (repeats && last.ts >= startedAt) add(Object.assign(last, { ts, count: last.count + 1 }), true);
  else add({ type: "log", ...row });
}

export function log(level: string, words: string, kind?: string, stack?: string) {
  catchUp();
  addLog(now(), level, words, kind, stack);
}

/** For arguments that cannot change. While nobody waits for them, they are put into words later. */
export function logValues(level: string, args: unknown[]) {
  const ts = now();
  const waiting = defer("", () => addLog(ts, level, describeArguments(args)));
  if (isWatched() || waiting.length >= DEFERRED_ROWS) catchUp();
}
