import type { Message } from "../../protocol/index.ts";

/** What is shown as one item: a run of one agent's tool calls, the copies of one push, or a single message. */
export type Entry = [Message, ...Message[]];

export const isPush = (message: Message) => message.from === "window" && message.kind !== "user_answer";

const continuesCalls = (last: Message, next: Message) =>
  next.kind === "agent_tool" && last.kind === "agent_tool" && last.agentKey === next.agentKey;

export function entriesOf(messages: Message[]): Entry[] {
  const entries: Entry[] = [];
  // A redirection may add a copy long after the first.
  const pushes = new Map<string, Entry>();
  for (const message of messages) {
    if (message.kind === "agent_summary" && !message.text) continue;
    const last = entries.at(-1);
    const joined = isPush(message) ? pushes.get(message.group) : last && continuesCalls(last[0], message) && last;
    if (joined) {
      joined.push(message);
      continue;
    }
    const entry: Entry = [message];
    entries.push(entry);
    if (isPush(message)) pushes.set(message.group, entry);
  }
  return entries;
}
