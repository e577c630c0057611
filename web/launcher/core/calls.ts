// Runs the bridge's calls, each at most once, and keeps their results across a lost socket or a navigation.

import type { Op } from "../../protocol/calls.ts";
import type { ToPage } from "../../protocol/index.ts";
import type { Call } from "../host.ts";
import * as link from "./link.ts";
import { mask } from "./mask.ts";
import { attempt, now } from "./natives.ts";

/** After six seconds the bridge may tell the agent that a call which this page has not confirmed never ran. */
const STALE_MS = 5000;
/** A timer of more than this fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const FRAME_BYTES = 16 * 2 ** 20;
const KEPT_RESULTS = 16;
/** These mask what they must by themselves: a picture, a source file's path or a cookie that was asked for stays whole. */
const MASKS_ITSELF: Op[] = ["exec", "pick", "relocate", "redraw", "mapStack", "inFrame"];
const KEPT_RESULT_CHARS = 50_000;

interface ReceivedCall {
  id: number;
  op: Op;
  args: unknown;
  limitMs: number;
  carried?: unknown;
}

type Perform = (op: Op, args: unknown, call: Call) => Promise<unknown>;

export interface CallJournal {
  lastCall: number;
  /** Calls of an earlier document, which go on here if the bridge still waits for them. */
  carried: ReceivedCall[];
  /** The latest results as frames, since a send may be lost without a sign. */
  results: [id: number, frame: string][];
}

function resultFrame(id: number, value: unknown): string {
  const frame = link.encode({ type: "done", id, value: (value ?? null) as null });
  if (frame.length * 3 > FRAME_BYTES && new Blob([frame]).size > FRAME_BYTES) {
    throw new Error("The call ran, but its result is larger than the limit of 16 MiB. Ask for a smaller part.");
  }
  return frame;
}

export const journal: CallJournal = { lastCall: 0, carried: [], results: [] };
const running = new Map<number, { call: ReceivedCall; stop: AbortController; save?: () => unknown }>();
/** This clock minus the bridge's, as seen by the quickest frame. */
let clockOffset = 0;

function answer(id: number, frame: string) {
  if (!link.ready() || frame.length <= KEPT_RESULT_CHARS) journal.results.push([id, frame]);
  if (journal.results.length > KEPT_RESULTS) journal.results.shift();
  link.send(frame);
}

async function run(call: ReceivedCall, resumed: boolean, perform: Perform) {
  const { id, op, args, carried } = call;
  // A resumed call must survive a further navigation even before its part has loaded.
  const entry = { call, stop: new AbortController(), save: resumed ? () => carried : undefined };
  running.set(id, entry);
  const giveUp = setTimeout(() => abort(id), Math.min(call.limitMs, LONGEST_TIMER_MS));
  let frame: string;
  try {
    const value = await perform(op, args, {
      signal: entry.stop.signal,
      carried,
      progress: (text) => link.send({ type: "progress", id, text: mask.text(text) }),
      carry(save) {
        entry.save = save;
      },
    });
    frame = resultFrame(id, MASKS_ITSELF.includes(op) ? value : mask.all(value));
  } catch (error) {
    const message = attempt(() => String((error as Error)?.message ?? error)) ?? "The page threw an unreadable value.";
    frame = link.encode({ type: "failed", id, error: mask.text(message).slice(0, 100_000) });
  }
  clearTimeout(giveUp);
  if (running.get(id) !== entry) return;
  running.delete(id);
  answer(id, frame);
}

export function abort(id: number) {
  const entry = running.get(id);
  running.delete(id);
  entry?.stop.abort();
}

/** The calls that this tab can still answer. */
export const answerable = () => [
  ...running.keys(),
  ...journal.carried.map(({ id }) => id),
  ...journal.results.map(([id]) => id),
];

export function receive({ id, op, args, limitMs, now: sent }: Extract<ToPage, { type: "call" }>, perform: Perform) {
  const age = now() - sent;
  clockOffset = Math.min(clockOffset, age);
  journal.lastCall = id;
  if (age - clockOffset > STALE_MS) {
    const error = "The page was busy or paused, so nothing ran. Try again.";
    answer(id, link.encode({ type: "failed", id, error }));
    // It may be a clock that jumped; a new connection measures the offset again.
    link.connect();
    return;
  }
  link.send({ type: "started", id });
  run({ id, op, args, limitMs }, false, perform);
}

/** `sent` and `sentHere` are the same moment on the bridge's clock and on this one. */
export function welcome(awaited: number[], sent: number, sentHere: number, perform: Perform) {
  clockOffset = sentHere - sent;
  for (const id of running.keys()) if (!awaited.includes(id)) abort(id);
  journal.results = journal.results.filter(([id]) => awaited.includes(id));
  for (const [, frame] of journal.results) link.send(frame);
  for (const call of journal.carried.splice(0)) if (awaited.includes(call.id)) run(call, true, perform);
}

export const idle = () => !running.size;

/** Ends this document's calls, and returns what the next one needs to go on with them. */
export function leave(): CallJournal {
  const carried = journal.carried.splice(0);
  for (const { call, save } of running.values()) {
    // The next document does not know what was entered in this one.
    if (save) attempt(() => carried.push({ ...call, carried: mask.all(save()) }));
  }
  return { ...journal, carried, results: journal.results.splice(0) };
}

export function abortAll() {
  for (const id of running.keys()) abort(id);
}
