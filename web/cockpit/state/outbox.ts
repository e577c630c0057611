// Messages between Send and the bridge's disk. One that cannot be sent goes back into the draft.

import { batch, signal } from "@preact/signals";
import type { Attachment, ContextChoice, Message } from "../../protocol/index.ts";
import { api, problem, report } from "./api.ts";
import { contextChoice } from "./context.ts";
import { showSent } from "./conversation.ts";
import { clearDraft, type Draft, draft, edit, mentions, outgoing, restartNumbers, type Unconfirmed } from "./draft.ts";
import { framed, parentOrigin } from "./launcher.ts";
import { isBound } from "./live.ts";
import { ownOrigin, ownPageId } from "./own-page.ts";
import { mapped } from "./pending.ts";
import { withCurrentLines } from "./pick-lines.ts";
import { chosenRecipient } from "./recipient.ts";
import { keptInTab } from "./storage.ts";

interface Outgoing extends Unconfirmed {
  origin: string | undefined;
  payload: { pageId: string | undefined };
  attachments: Attachment[];
  context: ContextChoice;
  /** Its words and its pins' notes, before they were joined into `text`. */
  asTyped?: Pick<Draft, "text" | "notes"> | undefined;
}

const SLOW_MS = 800;

export const sendIsSlow = signal(false);

const outbox = keptInTab<Outgoing[]>(`outbox.${parentOrigin}`, []);
let flushing = false;

async function withMappedStack({ tag, content }: Attachment): Promise<Attachment> {
  return { tag, content: "error" in content ? { error: await mapped(content.error) } : content };
}

function putBack({ id, text, asTyped, to, attachments, context }: Outgoing): void {
  const held = draft.value;
  // Beside newer words it must stay as it was sent, for `messagesIn` to know it again.
  const isAlone = !outgoing().text;
  edit({
    ...((isAlone && asTyped) || { text: [text, held.text].filter(Boolean).join("\n") }),
    withoutContext: held.withoutContext || context === false,
    unconfirmed: [{ id, text, to }, ...(held.unconfirmed ?? [])],
    attachments: [
      ...attachments.filter(({ tag }) => !held.attachments.some((own) => own.tag === tag)),
      ...held.attachments,
    ],
  });
}

function putAllBack(): void {
  outbox.value.toReversed().forEach(putBack);
  outbox.value = [];
}

/** A closed pop-out has no next document to send its messages, and its draft lives on in the page's window. */
export function keepOutboxOnClose(): void {
  if (isBound() && !framed) addEventListener("pagehide", putAllBack);
}

export async function flushOutbox(): Promise<void> {
  if (flushing) return;
  flushing = true;
  const slow = setTimeout(() => {
    sendIsSlow.value = true;
  }, SLOW_MS);
  for (let next = outbox.value[0]; next; next = outbox.value[0]) {
    try {
      const attachments = await withCurrentLines(await Promise.all(next.attachments.map(withMappedStack)));
      showSent(
        (await api<{ messages: Message[] }>("push", { ...next, asTyped: undefined, attachments, ask: true })).messages,
      );
      outbox.value = outbox.value.slice(1);
      if (!outbox.value.length) restartNumbers();
    } catch (error) {
      // Leaving the page cancels the request too; the next document sends it again.
      await new Promise((resolve) => setTimeout(resolve));
      putAllBack();
      report(error);
    }
  }
  clearTimeout(slow);
  sendIsSlow.value = flushing = false;
}

/**
 * The bridge may have stored a message whose response was lost. So one that still begins the text goes again by itself,
 * under the same id, and the rest is a new message.
 */
function messagesIn(text: string, to: string | undefined, [first, ...later]: Unconfirmed[]): Unconfirmed[] {
  if (!text.trim()) return [];
  if (first && first.to === to && `${text}\n`.startsWith(`${first.text}\n`))
    return [first, ...messagesIn(text.slice(first.text.length + 1), to, later)];
  if (first) return messagesIn(text, to, later);
  return [{ id: crypto.getRandomValues(new Uint32Array(4)).join("-"), text, to }];
}

export function send(): void {
  const { text, attachments } = outgoing();
  const { notes } = draft.value;
  const added = messagesIn(text, chosenRecipient.value ?? undefined, draft.value.unconfirmed ?? []).map((message) => ({
    ...message,
    asTyped: notes && message.text === text ? { text: draft.value.text, notes } : undefined,
    origin: ownOrigin.value,
    payload: { pageId: ownPageId.value },
    attachments: attachments.filter(({ tag }) => mentions(message.text, tag)),
    context: contextChoice(),
  }));
  if (!added.length) return;
  batch(() => {
    problem.value = null;
    outbox.value = [...outbox.value, ...added];
    clearDraft();
  });
  flushOutbox();
}
