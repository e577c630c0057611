// Answers on their way to the bridge. Each has an id, so sending one again stores nothing.

import { type Bridge, Refused } from "./bridge.ts";
import type { Answer, Ledger } from "./ledger.ts";
import { backOff } from "./retry.ts";

/** At three bytes a character this stays under the bridge's limit of 1 MiB. */
const LONGEST_ANSWER = 340_000;

function clip(text: string): string {
  return text.length > LONGEST_ANSWER ? `${text.slice(0, LONGEST_ANSWER)}… [cut; OpenClaw has the rest]` : text;
}

export class Outbox {
  /** The latest text of each answer that is still being written. */
  private readonly drafts = new Map<string, Answer>();
  private sending = false;

  constructor(
    private readonly bridge: Bridge,
    private readonly ledger: Ledger,
    private readonly stopped: AbortSignal,
    private readonly warn: (text: string) => void,
  ) {}

  draft(answer: Answer): void {
    this.drafts.set(answer.id, { ...answer, text: clip(answer.text) });
    void this.flush();
  }

  /** The caller saves the ledger, together with what this answer settles. */
  add(answer: Answer): void {
    this.drafts.delete(answer.id);
    this.ledger.outbox.push({ ...answer, text: clip(answer.text) });
    void this.flush();
  }

  /** One request at a time, so that no draft overtakes its answer. */
  async flush(): Promise<void> {
    if (this.sending) return;
    this.sending = true;
    let failures = 0;
    while (!this.stopped.aborted && this.ledger.outbox.length + this.drafts.size > 0) {
      try {
        await this.sendNext();
        failures = 0;
      } catch {
        await backOff(failures++, this.stopped);
      }
    }
    this.sending = false;
  }

  private async sendNext(): Promise<void> {
    const [answer] = this.ledger.outbox;
    const [draft] = this.drafts.values();
    if (answer) {
      await this.bridge.call("agent/answer", answer).catch((error) => {
        if (!(error instanceof Refused && [400, 413].includes(error.status))) throw error;
        this.warn(`The bridge refused an answer: ${error.message}`);
      });
      this.ledger.outbox.shift();
      if (!this.stopped.aborted) this.ledger.save();
    } else if (draft) {
      this.drafts.delete(draft.id);
      await this.bridge.call("agent/answer", { ...draft, partial: true });
    }
  }
}
