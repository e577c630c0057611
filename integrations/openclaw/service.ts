// The adapter's parts that live as long as the gateway.

import { join } from "node:path";
import type { Bridge } from "./bridge.ts";
import type { Config } from "./config.ts";
import { Conversations, type Pushed, type StreamEvent } from "./conversations.ts";
import { Delivery } from "./delivery.ts";
import type { AgentEvent, Api, Image } from "./host.ts";
import { agentKeyOf } from "./identity.ts";
import { Ledger } from "./ledger.ts";
import { Outbox } from "./outbox.ts";
import { Tags } from "./tags.ts";
import { endsTurn, Turns } from "./turns.ts";

const PAGE_EVENTS_KEPT = 5;

/** A result of `aiti_inbox`, and the images of its messages. */
interface InboxResult {
  result: string;
  images: Image[];
}

/** `imageParts` counts the result's images from 1. */
type Listed = Pushed & { imageParts?: number[] };

export class Service {
  readonly conversations: Conversations;
  readonly turns: Turns;
  readonly tags: Tags;
  private readonly delivery: Delivery;
  private readonly stopper = new AbortController();
  /** They start no turn, and wait for one. */
  private readonly pageEvents = new Map<string, string[]>();

  constructor(api: Api<unknown>, config: Config, bridge: Bridge, stateDir: string) {
    const stopped = this.stopper.signal;
    const warn = (text: string) => api.logger.warn(`aiti: ${text}`);
    const ledger = new Ledger(join(stateDir, "aiti-devtools", "ledger.json"), warn);
    const outbox = new Outbox(bridge, ledger, stopped, warn);
    this.tags = new Tags(bridge);
    this.turns = new Turns(ledger, outbox, config);
    this.delivery = new Delivery(api, ledger, this.turns, stopped);
    this.conversations = new Conversations(bridge, ledger, config, stopped, {
      reset: (sessionKey) => this.tags.forget(sessionKey),
      receive: (sessionKey, event) => this.receive(sessionKey, event),
      warn,
    });
    this.turns.recover();
    this.conversations.resume();
    void outbox.flush();
    void this.tags.watch(stopped);
  }

  stop(): void {
    this.stopper.abort();
  }

  follow(event: AgentEvent): void {
    this.turns.follow(event);
    if (event.sessionKey && endsTurn(event)) this.tags.endTurn(event.sessionKey);
  }

  takePageEvents(sessionKey: string): string[] {
    const events = this.pageEvents.get(sessionKey) ?? [];
    this.pageEvents.delete(sessionKey);
    return events;
  }

  /** Takes out of `aiti_inbox`'s result the messages that get a turn of their own, or they would be acted on twice. */
  screenInbox(sessionKey: string, whole: InboxResult): InboxResult {
    const inbox: { agentKey: string; messages: Listed[] } = JSON.parse(whole.result);
    if (inbox.agentKey !== agentKeyOf(sessionKey)) return whole;
    const coming = inbox.messages.filter(({ id, kind }) => kind !== "page_error" && this.delivery.isOnItsWay(id));
    if (coming.length === 0) return whole;
    const imagesOf = ({ imageParts }: Listed) => whole.images.filter((_, index) => imageParts?.includes(index + 1));
    // The bridge now counts them as delivered, and may not stream them.
    for (const message of coming) this.delivery.accept(sessionKey, message.id, message.text, imagesOf(message));
    const kept = inbox.messages.filter((message) => !coming.includes(message));
    let parts = 0;
    const messages = kept.map((message) => ({ ...message, imageParts: message.imageParts?.map(() => ++parts) }));
    const guide = `${coming.length} more will come as turns of their own. Finish this turn to get them.`;
    return { result: JSON.stringify({ ...inbox, messages, guide }), images: kept.flatMap(imagesOf) };
  }

  private receive(sessionKey: string, event: StreamEvent): void {
    if (event.type === "picked") {
      this.tags.offer(sessionKey, event.candidates);
    } else if (event.type === "agent_push" && event.kind !== "page_error") {
      if (this.delivery.accept(sessionKey, event.id, event.text, event.images)) this.conversations.touch(sessionKey);
    } else if (event.type === "page_event" || event.status === "pending") {
      const events = new Set([...this.takePageEvents(sessionKey), event.text]);
      this.pageEvents.set(sessionKey, [...events].slice(-PAGE_EVENTS_KEPT));
    }
  }
}
