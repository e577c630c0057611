// What the human can do with a message that no agent has read.

import type { Message, MessageCopies, OneMessage } from "../../protocol/index.ts";
import { api } from "./api.ts";
import { messages, showChanged } from "./conversation.ts";
import { draft, edit } from "./draft.ts";
import { ownPageId } from "./own-page.ts";
import { isUndecided } from "./scope.ts";

export async function redirect({ id }: Message, to: string): Promise<void> {
  showChanged((await api<MessageCopies>("push/redirect", { id, to })).messages);
}

export async function cancel({ id, group }: Message): Promise<void> {
  showChanged([(await api<OneMessage>("push/cancel", { id })).message]);
  // Sending the same text again is then a new message.
  edit({ unconfirmed: draft.value.unconfirmed?.filter((sent) => `push:${sent.id}` !== group) });
}

export const isFromOwnPage = (message: Message) => !message.pageId || message.pageId === ownPageId.value;

/** Sends on all of this page's messages that wait for the human's choice, oldest first. */
export async function deliverUndecided(to: string): Promise<void> {
  for (const message of messages.value.filter(isUndecided).filter(isFromOwnPage)) await redirect(message, to);
}
