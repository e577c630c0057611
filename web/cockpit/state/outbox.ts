// Messages between Send and the bridge's disk. One that cannot be sent goes back into the draft.

import { batch, signal } from "@preact/signals";
import type { Attachment, Message } from "../../protocol/index.ts";
import { api, problem, report } from "./api.ts";
import { showSent } from "./conversation.ts";
import { clearDraft, draft, edit, mentioned, restartNumbers } from "./draft.ts";
import { parentOrigin } from "./launcher.ts";
import { pageId } from "./live.ts";
import { mapped } from "./pending.ts";
import { lastRecipient, recipient } from "./recipient.ts";
import { keptInTab } from "./storage.ts";

interface Outgoing {
  id: string;
  text: string;
  to: string | undefined;
  payload: { pageId: string | undefined };
  attachments: Attachment[];
}

const SLOW_MS = 800;

export const sendIsSlow = signal(false);

const outbox = keptInTab<Outgoing[]>(`outbox.${parentOrigin}`, []);
/** The bridge may have stored it and only the response been lost, so a second try carries the same id. */
let failed: Outgoing | undefined;
let flushing = false;

async function withMappedStack({ tag, content }: Attachment): Promise<Attachment> {
  return { tag, content: "error" in content ? { error: await mapped(content.error) } : content };
}

function putBack(message: Outgoing): void {
  const { text, attachments } = draft.value;
  failed = message;
  edit({
    text: [message.text, text].filter(Boolean).join("\n"),
    attachments: [...message.attachments, ...attachments],
  });
}

export async function flushOutbox(): Promise<void> {
  if (flushing) return;
  flushing = true;
  const slow = setTimeout(() => {
    sendIsSlow.value = true;
  }, SLOW_MS);
  for (let next = outbox.value[0]; next; next = outbox.value[0]) {
    try {
      const attachments = await Promise.all(next.attachments.map(withMappedStack));
      showSent((await api<{ messages: Message[] }>("push", { ...next, attachments })).messages);
      outbox.value = outbox.value.slice(1);
      if (!outbox.value.length) restartNumbers();
    } catch (error) {
      // Leaving the page cancels the request too; the next document sends it again.
      await new Promise((resolve) => setTimeout(resolve));
      outbox.value.toReversed().forEach(putBack);
      outbox.value = [];
      report(error);
    }
  }
  clearTimeout(slow);
  sendIsSlow.value = flushing = false;
}

export function send(): void {
  const { text } = draft.value;
  const to = recipient.value;
  if (!text.trim()) return;
  const id =
    failed?.text === text && failed.to === to ? failed.id : crypto.getRandomValues(new Uint32Array(4)).join("-");
  failed = undefined;
  batch(() => {
    problem.value = null;
    lastRecipient.value = to ?? null;
    outbox.value = [...outbox.value, { id, text, to, payload: { pageId: pageId.value }, attachments: mentioned() }];
    clearDraft();
  });
  flushOutbox();
}
