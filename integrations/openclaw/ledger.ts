// What the adapter must still know after the gateway restarts.

import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { reasonOf } from "./host.ts";

/** A replay can cross the answer on its way, so answered messages are remembered for a while. */
const ANSWERED_KEPT = 200;

/** How far a message of the bridge has come. Only a `stranded` one is handed to OpenClaw again. */
export interface Entry {
  sessionKey: string;
  /** A restart leaves a message `stranded` if its turn had not begun, and `interrupted` if it had. */
  stage: "sent" | "injected" | "running" | "stranded" | "interrupted" | "failed" | "answered";
  runId?: string;
}

export interface Answer {
  agentKey: string;
  id: string;
  text: string;
  replyTo: string[];
  failed?: boolean;
  kind?: string;
}

export class Ledger {
  /** Session keys, the latest last. */
  conversations: string[] = [];
  messages = new Map<string, Entry>();
  /** Answers that the bridge has not stored yet. */
  outbox: Answer[] = [];

  constructor(
    private readonly file: string,
    private readonly warn: (text: string) => void,
  ) {
    try {
      const { conversations, messages, outbox } = JSON.parse(readFileSync(file, "utf8"));
      Object.assign(this, { conversations: [...conversations], messages: new Map(messages), outbox: [...outbox] });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") warn(`Starting without ${file}: ${reasonOf(error)}`);
    }
  }

  stage(id: string): Entry["stage"] | undefined {
    return this.messages.get(id)?.stage;
  }

  find(wanted: (entry: Entry) => boolean): string[] {
    return [...this.messages].filter(([, entry]) => wanted(entry)).map(([id]) => id);
  }

  mark(ids: string[], sessionKey: string, stage: Entry["stage"], runId?: string): void {
    for (const id of ids) this.messages.set(id, { sessionKey, stage, runId });
    const answered = this.find(({ stage }) => stage === "answered");
    for (const id of answered.slice(0, -ANSWERED_KEPT)) this.messages.delete(id);
    this.save();
  }

  /** Synchronous, so that a step is on disk before OpenClaw takes the next. A full disk must not stop the chat. */
  save(): void {
    const { conversations, messages, outbox, file } = this;
    try {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(`${file}.new`, JSON.stringify({ conversations, messages: [...messages], outbox }), { mode: 0o600 });
      renameSync(`${file}.new`, file);
    } catch (error) {
      this.warn(`Cannot save ${file}, so a gateway restart may repeat a message: ${reasonOf(error)}`);
    }
  }
}
