import type { Message } from "../../protocol/index.ts";

/** What is shown as one item: a run of one agent's tool calls, the copies of one push, or a single message. */
export type Entry = [Message, ...Message[]];

export const isPush = (message: Message) => message.from === "window" && message.kind !== "user_answer";

function continues(last: Message, next: Message): boolean {
  if (next.kind === "agent_tool") return last.kind === "agent_tool" && last.agentKey === next.agentKey;
  return isPush(next) && last.group === next.group;
}

export function entriesOf(messages: Message[]): Entry[] {
  const entries: Entry[] = [];
  for (const message of messages) {
    if (message.kind === "agent_summary" && !message.text) continue;
    const last = entries.at(-1);
    if (last && continues(last[0], message)) last.push(message);
    else entries.push([message]);
  }
  return entries;
}
