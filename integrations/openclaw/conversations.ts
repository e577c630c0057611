// Keeps the latest conversations online: each is an agent at the bridge, with a stream of its own.

import { AsyncLocalStorage } from "node:async_hooks";
import { hostname } from "node:os";
import { type Bridge, Refused } from "./bridge.ts";
import type { Config } from "./config.ts";
import type { Image } from "./host.ts";
import { AGENT_ID, agentKeyOf, labelOf, sessionIdOf } from "./identity.ts";
import type { Ledger } from "./ledger.ts";
import { backOff } from "./retry.ts";
import type { Candidate } from "./tags.ts";

export interface Pushed {
  id: string;
  kind: string;
  text: string;
  status: string;
  images?: Image[];
}

export type StreamEvent =
  | ({ type: "agent_push" } & Pushed)
  | { type: "page_event"; text: string }
  | { type: "picked"; candidates: Candidate[] };

interface Listener {
  /** The stream has ended. */
  reset(sessionKey: string): void;
  receive(sessionKey: string, event: StreamEvent): void;
  warn(text: string): void;
}

export class Conversations {
  private readonly links = new Map<string, { closer: AbortController; ended: Promise<void> }>();
  /** A stream outlives the turn whose hook opened it, so it must not run in that turn's context. */
  private readonly inService = AsyncLocalStorage.snapshot();

  constructor(
    private readonly bridge: Bridge,
    private readonly ledger: Ledger,
    private readonly config: Config,
    private readonly stopped: AbortSignal,
    private readonly listener: Listener,
  ) {}

  resume(): void {
    for (const sessionKey of this.ledger.conversations) this.touch(sessionKey);
  }

  /** Brings a conversation online, as the latest. */
  touch(sessionKey: string): void {
    const { ledger } = this;
    if (ledger.conversations.at(-1) !== sessionKey) {
      ledger.conversations = [...ledger.conversations.filter((key) => key !== sessionKey), sessionKey];
      ledger.save();
    }
    const previous = this.links.get(sessionKey);
    if (!previous || previous.closer.signal.aborted) {
      const closer = new AbortController();
      const ended = this.inService(async () => {
        await previous?.ended;
        await this.stayOnline(sessionKey, AbortSignal.any([closer.signal, this.stopped]));
        if (this.links.get(sessionKey)?.closer === closer) this.links.delete(sessionKey);
      });
      this.links.set(sessionKey, { closer, ended });
    }
    for (const oldest of ledger.conversations.slice(0, -this.config.maxConversations)) this.drop(oldest);
  }

  drop(sessionKey: string): void {
    this.links.get(sessionKey)?.closer.abort();
    this.ledger.conversations = this.ledger.conversations.filter((key) => key !== sessionKey);
    this.ledger.save();
  }

  private async stayOnline(sessionKey: string, signal: AbortSignal): Promise<void> {
    const agentKey = agentKeyOf(sessionKey);
    const profile = {
      agentId: AGENT_ID,
      sessionId: sessionIdOf(sessionKey),
      name: `OpenClaw · ${labelOf(sessionKey)}`,
      cwd: this.config.project,
      device: hostname(),
    };
    for (let failures = 0; !signal.aborted; await backOff(failures++, signal)) {
      try {
        await this.bridge.call("agent/register", profile);
        failures = 0;
        for await (const event of this.bridge.events<StreamEvent>(
          `agent/sse?agentKey=${agentKey}&replay=open&picks=true`,
          signal,
        )) {
          this.listener.receive(sessionKey, event);
        }
      } catch (error) {
        // A bridge that is not running is usual, and no reason to fill the log.
        if (error instanceof Refused && failures === 0) this.listener.warn(`The bridge refused: ${error.message}`);
      }
      this.listener.reset(sessionKey);
    }
    // When the gateway stops, its conversations stay listed, so that the human can still write to them.
    if (!this.stopped.aborted) await this.bridge.call("agent/leave", { agentKey }).catch(() => {});
  }
}
