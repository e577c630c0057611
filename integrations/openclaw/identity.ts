// How OpenClaw's conversations and the bridge's messages are named on the other side.

import { createHash } from "node:crypto";

export const AGENT_ID = "openclaw";

/** The digest keeps apart keys that differ only in what the bridge would cut or replace. */
export function sessionIdOf(sessionKey: string): string {
  const readable = labelOf(sessionKey).replace(/[^a-z0-9]+/gi, "-");
  return `${readable.slice(-36)}-${createHash("sha256").update(sessionKey).digest("hex").slice(0, 10)}`;
}

export function agentKeyOf(sessionKey: string): string {
  return `${AGENT_ID}/${sessionIdOf(sessionKey)}`;
}

export function labelOf(sessionKey: string): string {
  return sessionKey.replace(/^agent:(main:)?/, "");
}

/** Not a background job, nor a room that other people read. */
export function isPersonal(sessionKey: string): boolean {
  return !/:(subagent|acp|cron|hook|heartbeat|group|channel)(:|$)/.test(sessionKey.replace(/^agent:[^:]*/, ""));
}

/** The idempotency key, which OpenClaw also makes the run's id when the conversation is idle. */
export function runIdOf(messageId: string): string {
  return `aiti-${messageId}`;
}

/** Heads a message, so that a turn which OpenClaw queued under another id can be matched with it. */
export function headingOf(messageId: string): string {
  return `[aiti cockpit message ${messageId}]`;
}

export function messageIdsIn(text: string): string[] {
  return [...text.matchAll(/(?:^aiti-|\[aiti cockpit message )([\w-]+)/g)].map((match) => match[1] as string);
}
