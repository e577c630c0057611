// The turns that the socket has told or that were loaded. Each item is a signal, so an update renders that item alone.

import { batch, effect, type Signal, signal } from "@preact/signals";
import type { Message, Turn, TurnContent, TurnList, TurnUpdate } from "../../protocol/index.ts";
import { api } from "./api.ts";
import { drawSoon, followTyping } from "./frame-pace.ts";
import { connection, onBridge } from "./live.ts";
import { turnIdOf } from "./scope.ts";

/** A hidden tab gets no animation frames, so its updates are applied when this many wait. */
const MOST_WAITING = 100;

export type LiveItem = Signal<TurnContent>;

export interface LiveTurn {
  turn: Signal<Turn>;
  items: Signal<ReadonlyMap<number, LiveItem>>;
}

/** By the id of the message that began each. */
export const turns = signal<ReadonlyMap<string, LiveTurn>>(new Map());

/** It does not subscribe to the turn, which changes at every frame. */
export const runningTurnOf = (conversationId: string) =>
  [...turns.value.values()]
    .map(({ turn }) => turn.peek())
    .findLast((turn) => turn.conversationId === conversationId && turn.outcome.kind === "running");

/** The socket's copy of these turns is at least as new as any response. */
const toldBySocket = new Set<string>();
let waiting: TurnUpdate[] = [];

function apply({ turn, whole, items, appends }: TurnUpdate): void {
  const live = turns.peek().get(turn.messageId) ?? { turn: signal(turn), items: signal(new Map<number, LiveItem>()) };
  if (!turns.peek().has(turn.messageId)) turns.value = new Map(turns.peek()).set(turn.messageId, live);
  live.turn.value = turn;
  if (whole) live.items.value = new Map();
  const added: [number, LiveItem][] = [];
  for (const { id, content } of items) {
    const item = live.items.peek().get(id);
    if (item) item.value = content;
    else added.push([id, signal(content)]);
  }
  if (added.length) live.items.value = new Map([...live.items.peek(), ...added]);
  for (const { id, text } of appends) {
    const item = live.items.peek().get(id);
    const content = item?.peek();
    if (item && content && "text" in content) item.value = { ...content, text: content.text + text };
  }
}

function applyWaiting(): void {
  const updates = waiting;
  waiting = [];
  batch(() => updates.forEach(apply));
}

export async function loadTurnsOf(messages: Message[]): Promise<void> {
  const ids = messages.filter((message) => message.from === "window" && turnIdOf(message)).map(({ id }) => id);
  if (!ids.length) return;
  const stored = await api<TurnList>(`conversations/turns?messages=${ids.join(",")}`);
  batch(() => {
    for (const { turn, items } of stored.turns)
      if (!toldBySocket.has(turn.id)) apply({ turn, items, whole: true, appends: [] });
  });
}

export function followTurns(): void {
  followTyping();
  onBridge("turn", ({ update }) => {
    toldBySocket.add(update.turn.id);
    waiting.push(update);
    // A turn's start and end do not wait, so that they show together with the messages that come with them.
    if (update.whole || update.turn.endedAt || waiting.length >= MOST_WAITING) applyWaiting();
    else if (waiting.length === 1) drawSoon(applyWaiting);
  });
  effect(() => {
    if (connection.value === "open") return;
    applyWaiting();
    toldBySocket.clear();
  });
}
