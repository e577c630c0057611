// Follows OpenClaw's turns, and relays the answers of those that concern aiti.

import type { Config } from "./config.ts";
import type { AgentEvent } from "./host.ts";
import { agentKeyOf, isPersonal, messageIdsIn } from "./identity.ts";
import type { Ledger } from "./ledger.ts";
import type { Outbox } from "./outbox.ts";

interface Turn {
  sessionKey: string;
  /** The cockpit's messages that it answers. */
  replyTo: string[];
  relayed: boolean;
  text: string;
}

export function endsTurn({ stream, data }: AgentEvent): boolean {
  return stream === "lifecycle" && (data.phase === "end" || data.phase === "error");
}

export class Turns {
  private readonly running = new Map<string, Turn>();

  constructor(
    private readonly ledger: Ledger,
    private readonly outbox: Outbox,
    private readonly config: Config,
  ) {}

  /** Settles what the last gateway left open. A turn that had begun may have acted, so only OpenClaw resumes it. */
  recover(): void {
    for (const [id, { sessionKey, stage, runId }] of [...this.ledger.messages]) {
      if (stage === "sent") this.ledger.mark([id], sessionKey, "stranded");
      if (stage === "running") this.interrupt(sessionKey, [id], runId);
    }
  }

  /** OpenClaw goes on with the conversation's interrupted turn, under a new id. */
  resume(runId: string, sessionKey: string): void {
    const ids = this.ledger.find((entry) => entry.stage === "interrupted" && entry.sessionKey === sessionKey);
    this.adopt(runId, sessionKey, ids);
  }

  isBusy(sessionKey: string): boolean {
    return [...this.running.values()].some((turn) => turn.sessionKey === sessionKey);
  }

  /** Notes which of the cockpit's messages are in a turn's input. */
  claim(runId: string, sessionKey: string, input: string): void {
    const ids = messageIdsIn(input).filter((id) => {
      const entry = this.ledger.messages.get(id);
      return entry?.sessionKey === sessionKey && ["sent", "injected", "stranded"].includes(entry.stage);
    });
    this.adopt(runId, sessionKey, ids);
  }

  usedTool(sessionKey: string): void {
    for (const turn of this.running.values()) if (turn.sessionKey === sessionKey) turn.relayed = true;
  }

  follow(event: AgentEvent): void {
    const { runId, sessionKey, stream, data } = event;
    if (stream === "lifecycle" && sessionKey) {
      this.claim(runId, sessionKey, runId);
      if (data.phase === "start") this.turn(runId, sessionKey);
    }
    if (sessionKey && !this.running.has(runId)) {
      // A turn runs on when only the plugin is reloaded.
      const ids = this.ledger.find((entry) => entry.stage === "interrupted" && entry.runId === runId);
      this.adopt(runId, sessionKey, ids);
    }
    const turn = this.running.get(runId);
    if (!turn) return;
    const answer = { agentKey: agentKeyOf(turn.sessionKey), id: runId, replyTo: turn.replyTo };
    if (stream === "assistant" && data.text) {
      turn.text = data.text;
      if (turn.relayed) this.outbox.draft({ ...answer, text: turn.text });
    }
    if (!endsTurn(event)) return;
    this.running.delete(runId);
    if (!turn.relayed) return;
    if (data.stopReason === "restart") {
      this.interrupt(turn.sessionKey, turn.replyTo, runId);
    } else if (data.phase === "error" || data.aborted) {
      const reason = data.aborted ? "The turn was stopped in OpenClaw." : `The turn failed: ${data.error}`;
      this.fail(turn.sessionKey, turn.replyTo, reason, runId);
    } else {
      this.outbox.add({
        ...answer,
        text: data.terminalReply?.text || turn.text || "(The turn ended without a reply.)",
      });
      this.ledger.mark(turn.replyTo, turn.sessionKey, "answered");
    }
  }

  /** The messages stay open in the inbox, and are not run again. */
  fail(sessionKey: string, ids: string[], text: string, id = `failed-${ids}`): void {
    this.outbox.add({ agentKey: agentKeyOf(sessionKey), id, text, replyTo: [], failed: true });
    this.ledger.mark(ids, sessionKey, "failed");
  }

  postpone(sessionKey: string, id: string, reason: string): void {
    const text = `OpenClaw did not start a turn (${reason}). Your message goes with this conversation's next turn.`;
    this.outbox.add({ agentKey: agentKeyOf(sessionKey), id: `later-${id}`, text, replyTo: [], kind: "agent_summary" });
    this.ledger.mark([id], sessionKey, "injected");
  }

  private interrupt(sessionKey: string, ids: string[], runId?: string): void {
    const text = "OpenClaw or its aiti plugin restarted during this turn. If the turn goes on, its answer follows.";
    this.outbox.add({ agentKey: agentKeyOf(sessionKey), id: `cut-${runId}`, text, replyTo: [], failed: true });
    this.ledger.mark(ids, sessionKey, "interrupted", runId);
  }

  private adopt(runId: string, sessionKey: string, ids: string[]): void {
    if (ids.length === 0) return;
    const turn = this.turn(runId, sessionKey);
    turn.replyTo.push(...ids);
    turn.relayed = true;
    this.ledger.mark(ids, sessionKey, "running", runId);
  }

  private turn(runId: string, sessionKey: string): Turn {
    const relayed = this.config.relay === "all" && isPersonal(sessionKey);
    const turn = this.running.get(runId) ?? { sessionKey, replyTo: [], relayed, text: "" };
    this.running.set(runId, turn);
    return turn;
  }
}
