// Holds console and request rows until the bridge has them. Both lists are bounded; the oldest rows go, and are counted.

import type { LogRow, RequestRow } from "../../protocol/index.ts";
import type { Recorded } from "../host.ts";
import { describeArguments } from "./describe.ts";
import * as link from "./link.ts";
import { subscribe } from "./listeners.ts";
import { clip, mask } from "./mask.ts";
import { attempt, now } from "./natives.ts";

const ROWS = 1000;
const TEXT_CHARS = 4000;
const URL_CHARS = 2000;
const BATCH_MS = 250;
/** Below the rate at which the bridge reads what it did not ask for, even at three bytes a character. */
const CHARS_PER_MS = 500;
/** So many rows of the longest text, all of it escaped, still fit a frame. */
const ROWS_PER_FRAME = 200;

export interface Unsent {
  logs: LogRow[];
  requests: RequestRow[];
  droppedLogs: number;
  droppedRequests: number;
}

interface Hooks {
  beforeSend(): void;
  changed(): void;
}

export type Outcome = { status: number } & Partial<Pick<RequestRow, "statusText" | "size" | "error">>;
/** What the launcher of a same-origin frame records into. It has its own copy of this module, which stays unused. */
export type Recorder = { log: typeof log; logValues: typeof logValues; request: typeof request };

const noRows = (): Unsent => ({ logs: [], requests: [], droppedLogs: 0, droppedRequests: 0 });

const safe = (text: string, limit: number) => clip(mask.start(text, limit), limit);

let hooks: Hooks;
export const unsent = noRows();
const deferred: [ts: number, level: string, args: unknown[]][] = [];
const listeners = new Set<(row: Recorded) => void>();
const inFlight = new Set<(outcome: Outcome) => void>();
/** A row that was inherited from the document before is not continued: its error has come back. */
const startedAt = now();
const idPrefix = startedAt.toString(36).slice(-5);
let requestCount = 0;
let sending = false;
let held: Recorded[] | undefined;

/** Call before the first row. */
export function setHooks(given: Hooks) {
  hooks = given;
}

/** Returns the frame's length, or 0 if there was nothing to send. */
function sendFrame(): number {
  catchUp();
  const waiting = unsent.logs.length + unsent.requests.length + unsent.droppedLogs + unsent.droppedRequests;
  if (!waiting || !link.ready()) return 0;
  const logs = unsent.logs.splice(0, ROWS_PER_FRAME);
  const frame = link.encode({ type: "rows", ...unsent, logs, requests: unsent.requests.splice(0, ROWS_PER_FRAME) });
  unsent.droppedLogs = unsent.droppedRequests = 0;
  hooks.beforeSend();
  link.send(frame);
  return frame.length;
}

/** A flood waits here, where it is bounded, and not in the socket, where calls would queue behind it. */
function sendPaced() {
  const length = sendFrame();
  sending = length > 0;
  if (sending) setTimeout(sendPaced, Math.max(BATCH_MS, length / CHARS_PER_MS));
}

export function flush() {
  while (sendFrame());
}

function trim() {
  for (; unsent.logs.length > ROWS; unsent.droppedLogs++) unsent.logs.shift();
  for (; unsent.requests.length > ROWS; unsent.droppedRequests++) unsent.requests.shift();
}

function added(row: Recorded) {
  trim();
  for (const listener of listeners) attempt(() => listener(row));
  if (held && held.length < ROWS) held.push(row);
  hooks.changed();
  // The first rows after a quiet spell go at once, in case the tab is about to close.
  if (!sending) queueMicrotask(sendPaced);
  sending = true;
}

function addLog(ts: number, level: string, words: string, kind?: string, stack?: string) {
  const text = safe(words, TEXT_CHARS);
  const row: LogRow = { ts: Math.round(ts), level, text, count: 1, kind, stack: stack && safe(stack, TEXT_CHARS) };
  const last = unsent.logs.at(-1);
  const repeats = last?.text === text && last.level === level && last.stack === row.stack;
  if (repeats && last.ts >= startedAt) Object.assign(last, { ts: row.ts, count: last.count + 1 });
  else unsent.logs.push({ ...row });
  added({ log: row });
}

export function catchUp() {
  for (const [ts, level, args] of deferred.splice(0)) addLog(ts, level, describeArguments(args));
}

export function log(level: string, words: string, kind?: string, stack?: string) {
  catchUp();
  addLog(now(), level, words, kind, stack);
}

/**
 * For arguments that cannot change. While nobody waits for them they are put into words with the next batch, which
 * costs far less than doing so line by line, between the app's own work.
 */
export function logValues(level: string, args: unknown[]) {
  deferred.push([now(), level, args]);
  if (!sending || listeners.size || held || !link.ready() || deferred.length >= ROWS_PER_FRAME) catchUp();
}

/** Records the start of a request, and returns the function that records its end. */
export function request(kind: string, method: string, url: string) {
  const begun: RequestRow = {
    id: `${idPrefix}-${++requestCount}`,
    ts: Math.round(now()),
    kind,
    method: method.toUpperCase().slice(0, 20),
    url: safe(url, URL_CHARS),
    status: null,
    statusText: "",
    durationMs: null,
    size: null,
    error: null,
  };
  const end = (outcome: Outcome) => {
    if (!inFlight.delete(end)) return;
    const error = outcome.error ? safe(outcome.error, URL_CHARS) : null;
    const ended = { ...begun, ...outcome, error, durationMs: Math.max(0, Math.round(now()) - begun.ts) };
    const waiting = unsent.requests.lastIndexOf(begun);
    unsent.requests[waiting < 0 ? unsent.requests.length : waiting] = ended;
    added({ request: ended });
  };
  inFlight.add(end);
  unsent.requests.push(begun);
  added({ request: begun });
  return end;
}

export function onRecord(listener: (row: Recorded) => void) {
  catchUp();
  const missed = held;
  held = undefined;
  for (const row of missed ?? []) listener(row);
  return subscribe(listeners)(listener);
}

/** A carried call reports on its new document from the first script on, though its part loads later. */
export function holdForListener(hold: boolean) {
  held = hold ? [] : undefined;
}

/** Takes over the rows that an earlier document could not send. */
export function inherit(rows: Unsent) {
  unsent.logs.unshift(...rows.logs);
  unsent.requests.unshift(...rows.requests);
  unsent.droppedLogs += rows.droppedLogs;
  unsent.droppedRequests += rows.droppedRequests;
  trim();
}

/** For rows that were handed over. */
export function forget() {
  Object.assign(unsent, noRows());
}

/** Completes `unsent`, for a document that leaves. */
export function conclude() {
  catchUp();
  for (const end of inFlight) end({ status: 0, error: "the page left before the response came" });
}
