// The loaded stretch of the history, kept up to date.

import { batch, effect, signal, untracked } from "@preact/signals";
import type { HistoryPage, Message, Status } from "../../protocol/index.ts";
import { api, report } from "./api.ts";
import { connection, onBridge, rosterKnown } from "./live.ts";
import { conversationOfAgent } from "./project-agent.ts";
import { historyPath, inScope } from "./scope.ts";
import { loadTurnsOf } from "./turns.ts";

export const PAGE_SIZE = 50;
/** How many rows may arrive live before the oldest ones give way. */
const LIVE_ROWS = 600;
const PROGRESS: Status[] = ["pending", "delivered", "consumed", "cancelled"];

export const messages = signal<Message[]>([]);
export const hasOlder = signal(false);
export const historyLoaded = signal(false);
/** Answers still being written, by group. */
export const streaming = signal<Record<string, { agentKey: string; text: string }>>({});

let room = LIVE_ROWS;
/** A status can overtake the response that carries its message. */
const announced = new Map<string, Status>();

function withLatestStatus(message: Message): Message {
  const status = announced.get(message.id);
  return status && PROGRESS.indexOf(status) > PROGRESS.indexOf(message.status) ? { ...message, status } : message;
}

/** Of two copies of one message, the later one in `rows` counts. */
function show(rows: Message[]): void {
  const bySeq = [...new Map(rows.filter(inScope).map((row) => [row.id, withLatestStatus(row)])).values()].sort(
    (one, other) => one.seq - other.seq,
  );
  if (bySeq.length > room) hasOlder.value = true;
  messages.value = bySeq.slice(-room);
}

/** Shows messages that a response brought, unless the socket was quicker. */
export const showSent = (sent: Message[]) => show([...sent, ...messages.value]);

/** Shows what the human has changed in messages that were loaded. */
export const showChanged = (changed: Message[]) => show([...messages.value, ...changed]);

/** Counts the loads of the latest messages, so that a response for an earlier scope or connection is dropped. */
let loads = 0;

async function loadPage(query: string): Promise<HistoryPage> {
  const page = await api<HistoryPage>(`${historyPath.peek()}limit=${PAGE_SIZE}${query}`);
  await loadTurnsOf(page.messages);
  return page;
}

async function loadLatest(): Promise<void> {
  const load = ++loads;
  const stale = new Set(messages.value);
  announced.clear();
  streaming.value = {};
  const latest = await loadPage("");
  if (load !== loads) return;
  const from = latest.messages[0]?.seq ?? 0;
  batch(() => {
    room = latest.messages.length + LIVE_ROWS;
    hasOlder.value = latest.more;
    show([...latest.messages, ...messages.value.filter((row) => !stale.has(row) && row.seq >= from)]);
    historyLoaded.value = true;
  });
}

export async function loadOlder(): Promise<void> {
  const load = loads;
  const older = await loadPage(`&before=${messages.value[0]?.seq}`);
  if (load !== loads) return;
  batch(() => {
    room += older.messages.length;
    hasOlder.value = older.more;
    show([...older.messages, ...messages.value]);
  });
}

export function followConversation(): void {
  onBridge("message", ({ message }) => {
    // Its turn shows that call.
    if (message.kind === "agent_tool" && conversationOfAgent(message.agentKey)) return;
    const { [message.group]: finished, ...rest } = streaming.value;
    if (finished) streaming.value = rest;
    show([...messages.value, message]);
  });
  onBridge("status", ({ ids, status }) => {
    for (const id of ids) announced.set(id, status);
    show(messages.value);
  });
  onBridge("historyDeleted", () => loadLatest().catch(report));
  onBridge("draft", ({ group, agentKey, text }) => {
    if (!messages.value.some((row) => row.group === group))
      streaming.value = { ...streaming.value, [group]: { agentKey, text } };
  });
  onBridge("roster", ({ agents }) => {
    // A new agent's first row can come before the roster that gives its folder.
    if (!messages.value.every(inScope)) show(messages.value);
    const writing = Object.entries(streaming.value);
    const left = writing.filter(([, { agentKey }]) =>
      agents.some((agent) => agent.agentKey === agentKey && agent.present),
    );
    if (left.length < writing.length) streaming.value = Object.fromEntries(left);
  });
  effect(() => {
    if (historyPath.value && connection.value === "open" && rosterKnown.value) untracked(loadLatest).catch(report);
  });
}
