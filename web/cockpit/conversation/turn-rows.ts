// Which rows of the history belong to a turn on screen.

import type { Message } from "../../protocol/index.ts";
import { turnIdOf } from "../state/scope.ts";
import type { LiveTurn } from "../state/turns.ts";

export interface Sorted {
  /** The rows that stand by themselves. */
  rows: Message[];
  /** The human's answers to cards during a turn, by the id of its message. */
  replies: Map<string, Message[]>;
}

/** A turn shows its own answer and tool calls. Its replies go inside it, so that its live end stays the log's end. */
export function sortIntoTurns(messages: Message[], turns: ReadonlyMap<string, LiveTurn>): Sorted {
  const sorted: Sorted = { rows: [], replies: new Map() };
  const begunBy = messages.filter(({ id }) => turns.has(id));
  const turnIds = new Set(begunBy.map(({ id }) => turns.get(id)?.turn.peek().id));
  const runsAt = ({ id, agentKey }: Message, row: Message) => {
    const { startedAt = Number.NaN, endedAt } = turns.get(id)?.turn.peek() ?? {};
    const at = Date.parse(row.at);
    return agentKey === row.agentKey && at >= startedAt && at <= (endedAt ?? at);
  };
  for (const row of messages) {
    if (row.from === "agent" && row.kind !== "agent_tool" && turnIds.has(turnIdOf(row) ?? "")) continue;
    const mayBeInTurn = row.kind === "agent_tool" || row.kind === "user_answer";
    const id = mayBeInTurn ? begunBy.findLast((message) => runsAt(message, row))?.id : undefined;
    if (!id) sorted.rows.push(row);
    else if (row.kind === "user_answer") sorted.replies.set(id, [...(sorted.replies.get(id) ?? []), row]);
  }
  return sorted;
}
