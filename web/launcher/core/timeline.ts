// Holds the timeline's entries until the bridge has them. What waits here is bounded; what has to go is counted.

import type { Dropped, PageEntry } from "../../protocol/index.ts";
import type { Recorded } from "../host.ts";
import * as link from "./link.ts";
import { subscribe } from "./listeners.ts";
import { attempt, now } from "./natives.ts";

/** Each group of waiting entries has room for so many characters of bodies. */
const GROUP_CHARS = 2_000_000;
const GROUP_ENTRIES = 1000;
const BATCH_MS = 250;
/** Below the rate at which the bridge reads what it did not ask for, even at three bytes a character. */
const CHARS_PER_MS = 500;
/** So many entries of the longest text still fit a frame. */
const BATCH_ENTRIES = 200;

export interface Unsent {
  entries: PageEntry[];
  dropped: Partial<Dropped>;
}

interface Hooks {
  beforeSend(): void;
  changed(): void;
}

let hooks: Hooks;
export const unsent: Unsent = { entries: [], dropped: {} };
/** The functions that add the deferred entries, by group. */
export const deferred = new Map<string, (() => void)[]>();
const listeners = new Set<(row: Recorded) => void>();
let weightSinceTrim = 0;
let sending = false;
let held: Recorded[] | undefined;

/** Call before the first entry. */
export function setHooks(given: Hooks) {
  hooks = given;
}

/** Returns the batch's length, or 0 if there was nothing to send. */
function sendBatch(): number {
  catchUp();
  if (!unsent.entries.length || !link.ready()) return 0;
  const entries = unsent.entries.splice(0, BATCH_ENTRIES);
  const frame = link.encode({ type: "timeline", entries, dropped: unsent.dropped, now: now() });
  unsent.dropped = {};
  hooks.beforeSend();
  link.send(frame);
  return frame.length;
}

/** A flood waits here, where it is bounded, and not in the socket, where calls would queue behind it. */
function sendPaced() {
  const length = sendBatch();
  sending = length > 0;
  if (sending) setTimeout(sendPaced, Math.max(BATCH_MS, length / CHARS_PER_MS));
}

export function flush() {
  while (sendBatch());
}

const weightOf = (entry: PageEntry) =>
  GROUP_CHARS / GROUP_ENTRIES +
  (entry.type === "request" ? (entry.requestBody?.text.length ?? 0) + (entry.responseBody?.text.length ?? 0) : 0);

/** Keeps the newest of each group. Failures are groups of their own, so that no flood pushes one out. */
function trim() {
  const used: Record<string, number> = {};
  const fits = (entry: PageEntry) => {
    const { type, level, status } = entry as PageEntry & { level?: string; status?: number };
    const group = type + (level ?? !(status && status < 400));
    used[group] = (used[group] ?? 0) + weightOf(entry);
    if (used[group] <= GROUP_CHARS) return true;
    unsent.dropped[type] = (unsent.dropped[type] ?? 0) + 1;
    return false;
  };
  unsent.entries = unsent.entries.reverse().filter(fits).reverse();
  weightSinceTrim = 0;
}

/** Adds an entry, or has the bridge told of a change to one. */
export function add(entry: PageEntry, isChange = false) {
  entry.ts = Math.round(entry.ts);
  if (!isChange || !unsent.entries.includes(entry)) unsent.entries.push(entry);
  weightSinceTrim += weightOf(entry);
  if (weightSinceTrim > GROUP_CHARS / 4) trim();
  hooks.changed();
  // The first entries after a quiet spell go at once, in case the tab is about to close.
  if (!sending) queueMicrotask(sendPaced);
  sending = true;
}

/**
 * Runs `addEntry` with the next batch, which costs far less than doing so between the app's own work. Returns what
 * waits in that group, for the caller to bound.
 */
export function defer(group: string, addEntry: () => void) {
  const waiting = deferred.get(group) ?? [];
  deferred.set(group, waiting);
  waiting.push(addEntry);
  if (!sending || !link.ready()) catchUp();
  return waiting;
}

export function catchUp() {
  const waiting = [...deferred.values()].flat();
  deferred.clear();
  for (const addEntry of waiting) addEntry();
}

/** Whether a call watches the page, or soon will. */
export const isWatched = () => listeners.size > 0 || !!held;

export function tellListeners(row: Recorded) {
  for (const listener of listeners) attempt(() => listener(row));
  if (held && held.length < GROUP_ENTRIES) held.push(row);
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

/** Takes over the entries that an earlier document could not send. */
export function inherit({ entries, dropped }: Unsent) {
  unsent.entries.unshift(...entries);
  unsent.dropped = { ...dropped };
  trim();
}
