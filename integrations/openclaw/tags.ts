// Tags such as [element1] that the human types in OpenClaw's own chat.

import type { Bridge } from "./bridge.ts";
import type { ChatMessage } from "./host.ts";
import { agentKeyOf, messageIdsIn } from "./identity.ts";

const TAG = /\[(?:element|answer|error|元素|回答|错误)[0-9]+\]/g;

export interface Candidate {
  tag: string;
  describe: string;
}

function canonical(tag: string): string {
  return tag.replace("元素", "element").replace("回答", "answer").replace("错误", "error");
}

/** The bridge has expanded what the cockpit sends; a tag that is left in such a text is page data or unknown. */
function tagsIn(text: string): string[] {
  return messageIdsIn(text).length > 0 ? [] : (text.match(TAG) ?? []).map(canonical);
}

export class Tags {
  /** What each stream last announced. The hook that writes history cannot wait for a request. */
  private readonly offered = new Map<string, Candidate[]>();
  /** What the current turn has used up, in case its message is written after that. */
  private readonly used = new Map<string, Candidate[]>();

  constructor(private readonly bridge: Bridge) {}

  offer(sessionKey: string, candidates: Candidate[]): void {
    this.offered.set(sessionKey, candidates);
  }

  endTurn(sessionKey: string): void {
    this.used.delete(sessionKey);
  }

  forget(sessionKey: string): void {
    this.offered.delete(sessionKey);
  }

  /** A line for each known tag of the prompt. Those tags are then used up. */
  async explain(sessionKey: string, prompt: string): Promise<string[]> {
    const tags = tagsIn(prompt);
    if (tags.length === 0) return [];
    const agentKey = agentKeyOf(sessionKey);
    const { candidates } = await this.bridge.call<{ candidates: Candidate[] }>(`picked?agentKey=${agentKey}`);
    const used = candidates.filter(({ tag }) => tags.includes(canonical(tag)));
    if (used.length === 0) return [];
    this.used.set(sessionKey, used);
    await this.bridge.call("ai/event", {
      event: "aiti_consumed",
      agentKey,
      payload: { tags: used.map(({ tag }) => tag) },
    });
    const typed = (tag: string) => prompt.match(TAG)?.find((spelling) => canonical(spelling) === canonical(tag));
    return used.map(({ tag, describe }) => `${typed(tag)} = ${describe}`);
  }

  expand(sessionKey: string, message: ChatMessage): ChatMessage {
    const known = [...(this.offered.get(sessionKey) ?? []), ...(this.used.get(sessionKey) ?? [])];
    const describe = (typed: string) => known.find(({ tag }) => canonical(tag) === canonical(typed))?.describe ?? typed;
    const expand = (text: string) => (tagsIn(text).length > 0 ? text.replace(TAG, describe) : text);
    const { content } = message;
    if (typeof content === "string") return { ...message, content: expand(content) };
    return {
      ...message,
      content: content.map((part) => (part.type === "text" ? { ...part, text: expand(part.text) } : part)),
    };
  }
}
