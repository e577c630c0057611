// Tags such as [element1] that the human types in OpenClaw's own chat.

import type { Bridge } from "./bridge.ts";
import type { ChatMessage } from "./host.ts";
import { agentKeyOf, messageIdsIn } from "./identity.ts";
import { backOff } from "./retry.ts";

const TAG = /\[(?:element|answer|error|元素|回答|错误)[0-9]+\]/g;

export interface Candidate {
  tag: string;
  describe: string;
  /** What led to the pick. A message gets it once, however many tags it has. */
  context?: string;
}

function canonical(tag: string): string {
  return tag.replace("元素", "element").replace("回答", "answer").replace("错误", "error");
}

/**
 * Replaces the known tags of a text. OpenClaw may show a text again that is already expanded, and the bridge expands
 * what the cockpit sends: a tag inside either is the page's text, and stays.
 */
function replaceTags(text: string, known: Candidate[], replace: (found: Candidate, typed: string) => string): string {
  if (messageIdsIn(text).length > 0) return text;
  const expansions = known.flatMap(({ describe, context = "" }) => [describe, context]);
  const expansion = expansions.find((each) => each.search(TAG) >= 0 && text.includes(each));
  if (expansion) {
    const parts = text.split(expansion);
    return parts.map((part) => replaceTags(part, known, replace)).join(expansion);
  }
  return text.replace(TAG, (typed) => {
    const found = known.find(({ tag }) => canonical(tag) === canonical(typed));
    return found ? replace(found, typed) : typed;
  });
}

export class Tags {
  /** What each conversation's stream last announced. The hook that writes history cannot wait for a request. */
  private readonly offered = new Map<string, Candidate[]>();
  /** For a conversation that has no stream yet. */
  private offeredToAll: Candidate[] = [];
  /** What the current turn has used up. OpenClaw may write its message before or after it builds the prompt. */
  private readonly used = new Map<string, Candidate[]>();

  constructor(private readonly bridge: Bridge) {}

  async watch(stopped: AbortSignal): Promise<void> {
    for (let failures = 0; !stopped.aborted; await backOff(failures++, stopped)) {
      try {
        for await (const { candidates } of this.bridge.events<{ candidates: Candidate[] }>("picked/sse", stopped)) {
          this.offeredToAll = candidates;
          failures = 0;
        }
      } catch {
        // The conversations' own streams report a bridge that refuses.
      }
      this.offeredToAll = [];
    }
  }

  offer(sessionKey: string, candidates: Candidate[]): void {
    this.offered.set(sessionKey, candidates);
  }

  endTurn(sessionKey: string): void {
    this.used.delete(sessionKey);
  }

  forget(sessionKey: string): void {
    this.offered.delete(sessionKey);
  }

  /** A line for each known tag that is still in the prompt, and then their context. */
  async explain(sessionKey: string, prompt: string): Promise<string[]> {
    if (prompt.search(TAG) < 0) return [];
    const path = `picked?agentKey=${agentKeyOf(sessionKey)}`;
    const { candidates } = await this.bridge.call<{ candidates: Candidate[] }>(path);
    const lines = new Set<string>();
    const each = (typed: string, describe: string) => lines.add(`${typed} = ${describe}`);
    const { context } = this.use(sessionKey, prompt, candidates, each);
    return context ? [...lines, context] : [...lines];
  }

  expand(sessionKey: string, message: ChatMessage): ChatMessage {
    let hasContext = false;
    const expand = (text: string) => {
      const { expanded, context } = this.use(sessionKey, text, this.offered.get(sessionKey) ?? this.offeredToAll);
      if (!context || hasContext) return expanded;
      hasContext = true;
      return `${expanded}\n${context}`;
    };
    const { content } = message;
    if (typeof content === "string") return { ...message, content: expand(content) };
    return {
      ...message,
      content: content.map((part) => (part.type === "text" ? { ...part, text: expand(part.text) } : part)),
    };
  }

  /** Expands a text, and tells the bridge which tags that used up. */
  private use(
    sessionKey: string,
    text: string,
    offered: Candidate[],
    each?: (typed: string, describe: string) => void,
  ) {
    const earlier = this.used.get(sessionKey) ?? [];
    const fresh = new Set<Candidate>();
    let context: string | undefined;
    const expanded = replaceTags(text, [...offered, ...earlier], (found, typed) => {
      if (!earlier.includes(found)) fresh.add(found);
      each?.(typed, found.describe);
      context ??= found.context;
      return found.describe;
    });
    if (fresh.size > 0) {
      this.used.set(sessionKey, [...fresh, ...earlier]);
      this.offer(
        sessionKey,
        offered.filter((candidate) => !fresh.has(candidate)),
      );
      const payload = { tags: [...fresh].map(({ tag }) => tag) };
      // If this is lost, the tags are only offered for longer.
      this.bridge
        .call("ai/event", { event: "aiti_consumed", agentKey: agentKeyOf(sessionKey), payload })
        .catch(() => {});
    }
    return { expanded, context: context && text.includes(context) ? undefined : context };
  }
}
