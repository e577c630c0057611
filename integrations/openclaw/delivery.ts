// Hands a message to OpenClaw by one of two paths: as a turn of its own, else with the conversation's next turn.

import { AsyncLocalStorage } from "node:async_hooks";
import { callGatewayFromCli } from "openclaw/plugin-sdk/gateway-runtime";
import { type Api, type Image, reasonOf } from "./host.ts";
import { headingOf, runIdOf } from "./identity.ts";
import type { Ledger } from "./ledger.ts";
import { backOff } from "./retry.ts";
import type { Turns } from "./turns.ts";

const ATTEMPTS = 12;
const SEND_MS = 30_000;
const WATCH_MS = 120_000;
/** OpenClaw refuses an injection over 32 KiB. */
const LONGEST_INJECTION = 30_000;
/** OpenClaw queues 20 messages behind a running turn, and cuts the others down to summaries. */
const MOST_QUEUED = 10;
/** An injection is only text. */
const IMAGES_LEFT_OUT = "The images are not shown here: call aiti_inbox to see them.";

interface GatewayError {
  name?: string;
  kind?: string;
  code?: number;
  retryable?: boolean;
}

interface Outcome {
  status?: string;
  error?: string;
  stopReason?: string;
  endedAt?: number;
}

interface History {
  pendingInputs: { items: { runId?: string; state: string }[] };
}

function unconfirmed(error: unknown): string {
  return `OpenClaw did not confirm this message (${reasonOf(error)}). Look there before you resend it.`;
}

/** 1008 is a refused sign-in, which another attempt does not mend. */
function isConnectionFault(error: GatewayError): boolean {
  return error.name === "GatewayTransportError" && error.code !== 1008;
}

/** A timeout or a broken connection leaves open whether the gateway took the message; one never made does not. */
function isInDoubt(error: GatewayError): boolean {
  return isConnectionFault(error) && (error.kind === "timeout" || error.code !== undefined);
}

/** Switching commands off takes the admin scope. */
function request<Reply>(method: string, params: object, timeoutMs: number): Promise<Reply> {
  const extra = { progress: false as const, scopes: ["operator.admin"] };
  return callGatewayFromCli(method, { json: true, timeout: String(timeoutMs) }, params, extra) as Promise<Reply>;
}

export class Delivery {
  /** The last delivery of each conversation, so that messages keep their order. */
  private readonly tails = new Map<string, Promise<void>>();
  private readonly waiting = new Set<string>();
  /** A tool may hand in a message, whose delivery outlives that tool's turn. */
  private readonly inService = AsyncLocalStorage.snapshot();

  constructor(
    private readonly api: Api<unknown>,
    private readonly ledger: Ledger,
    private readonly turns: Turns,
    private readonly stopped: AbortSignal,
  ) {}

  /** False for a message that the bridge only replayed. */
  accept(sessionKey: string, id: string, text: string, images: Image[] = []): boolean {
    if (this.waiting.has(id) || (this.ledger.stage(id) ?? "stranded") !== "stranded") return false;
    this.waiting.add(id);
    // OpenClaw refuses a message with a NUL, which a page's text may hold.
    const message = `${headingOf(id)}\n${text.replaceAll("\0", "\uFFFD")}`;
    const tail = Promise.resolve(this.tails.get(sessionKey))
      .then(() => this.inService(() => this.deliver(sessionKey, id, message, images)))
      .catch((error) => this.turns.fail(sessionKey, [id], reasonOf(error)))
      .finally(() => {
        this.waiting.delete(id);
        if (this.tails.get(sessionKey) === tail) this.tails.delete(sessionKey);
      });
    this.tails.set(sessionKey, tail);
    return true;
  }

  /** The message has a turn coming. */
  isOnItsWay(id: string): boolean {
    return ["sent", "injected", "stranded"].includes(this.ledger.stage(id) ?? "sent");
  }

  private async deliver(sessionKey: string, id: string, text: string, images: Image[]): Promise<void> {
    while (this.isCrowded(sessionKey) && !this.stopped.aborted) await backOff(1, this.stopped);
    if (this.stopped.aborted) return;
    const runId = this.ledger.stage(id) === "stranded" ? await this.keyAfterRestart(sessionKey, id) : runIdOf(id);
    if (!runId || this.stopped.aborted) return;
    this.ledger.mark([id], sessionKey, "sent");
    const refusal = await this.startTurn(sessionKey, id, runId, text, images);
    if (refusal === undefined) return;
    await this.inject(sessionKey, id, images.length ? `${text}\n${IMAGES_LEFT_OUT}` : text, refusal);
  }

  private isCrowded(sessionKey: string): boolean {
    const queued = this.ledger.find((entry) => entry.sessionKey === sessionKey && entry.stage === "sent");
    return queued.length >= MOST_QUEUED && this.turns.isBusy(sessionKey);
  }

  /**
   * OpenClaw never runs an input that a restart took from its queue, and refuses that input's key from then on. In
   * every other case the key stays, so that OpenClaw recognises a message that it has. Undefined if its turn began.
   */
  private async keyAfterRestart(sessionKey: string, id: string): Promise<string | undefined> {
    for (let attempt = 1; ; attempt++) {
      try {
        const { pendingInputs } = await request<History>("chat.history", { sessionKey, limit: 20 }, SEND_MS);
        const spent = pendingInputs.items.filter(({ state }) => state === "interrupted").map(({ runId }) => runId);
        let key = runIdOf(id);
        while (spent.includes(key)) key += ".again";
        return this.ledger.stage(id) === "stranded" ? key : undefined;
      } catch (error) {
        if (attempt === ATTEMPTS) throw new Error(unconfirmed(error));
        await backOff(attempt, this.stopped);
        if (this.stopped.aborted) return undefined;
      }
    }
  }

  /** Returns the reason if the gateway certainly did not take the message. Only then may the other path be tried. */
  private async startTurn(
    sessionKey: string,
    id: string,
    runId: string,
    message: string,
    images: Image[],
  ): Promise<string | undefined> {
    const params = {
      sessionKey,
      message,
      attachments: images.map(({ data, mimeType }) => ({ type: "image", mimeType, content: data })),
      idempotencyKey: runId,
      queueMode: "followup",
      // OpenClaw also finds commands in the middle of a text, where a page could have put them.
      suppressCommandInterpretation: true,
    };
    for (let attempt = 1, doubted = false; ; attempt++) {
      try {
        await request("chat.send", params, SEND_MS);
        void this.watch(sessionKey, id, runId);
        return undefined;
      } catch (caught) {
        const error = caught as GatewayError;
        doubted ||= isInDoubt(error);
        const again = attempt < ATTEMPTS && (isConnectionFault(error) || error.retryable);
        if (again) await backOff(attempt, this.stopped);
        if (this.ledger.stage(id) !== "sent" || this.stopped.aborted) return undefined;
        if (again) continue;
        if (!doubted) return reasonOf(error);
        throw new Error(unconfirmed(error));
      }
    }
  }

  /** No event tells of a message that OpenClaw drops before its turn, as a stop does with the whole queue. */
  private async watch(sessionKey: string, id: string, runId: string): Promise<void> {
    const isWaiting = () => this.ledger.stage(id) === "sent" && !this.stopped.aborted;
    for (let looks = 0; isWaiting(); await backOff(looks++, this.stopped)) {
      if (this.turns.isBusy(sessionKey)) continue;
      const outcome = await request<Outcome>("agent.wait", { runId, timeoutMs: WATCH_MS }, WATCH_MS + SEND_MS).catch(
        (): Outcome => ({}),
      );
      if (!outcome.endedAt || !isWaiting()) continue;
      // The next gateway sends it again.
      if (outcome.stopReason === "restart") return;
      const failed = outcome.status === "error" && outcome.error;
      const text = failed ? `The turn failed: ${outcome.error}` : "OpenClaw ended this message without a turn.";
      this.turns.fail(sessionKey, [id], text);
    }
  }

  private async inject(sessionKey: string, id: string, text: string, refusal: string): Promise<void> {
    const idempotencyKey = runIdOf(id);
    const pointer = `${headingOf(id)}\nThe message is too long to show here. Read it with aiti_inbox.`;
    const injection = { sessionKey, idempotencyKey, text: text.length > LONGEST_INJECTION ? pointer : text };
    const queued = await this.api.session.workflow.enqueueNextTurnInjection(injection);
    if (!queued.enqueued) {
      throw new Error(
        `OpenClaw neither started a turn (${refusal}) nor queued this message. Fix that, then resend it.`,
      );
    }
    if (this.ledger.stage(id) === "sent") this.turns.postpone(sessionKey, id, refusal);
  }
}
