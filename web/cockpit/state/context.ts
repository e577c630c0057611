// The context that the draft would be sent with.

import { computed, effect, signal } from "@preact/signals";
import type { ContextChoice, ContextPreview, ContextRequest, MessageContext } from "../../protocol/index.ts";
import { api } from "./api.ts";
import { attachments, draft } from "./draft.ts";
import { connection, inView, pageId } from "./live.ts";

const REFRESH_MS = 1000;

/** Undefined until the bridge has answered, and null where the page has recorded nothing. */
export const context = signal<MessageContext | null | undefined>(undefined);
export const contextIsOpen = signal(false);
export const isDrafting = computed(() => !!pageId.value && (!!draft.value.text || attachments.value.length > 0));
export const withoutContext = computed(() => !!draft.value.withoutContext);

/** For a host that expands the tags in its own chat. */
export const offeredContext = computed(() => (withoutContext.value ? undefined : context.value?.text));

/** A context that the human has open is sent as they see it. Otherwise the bridge makes the one that they would see. */
export function contextChoice(): ContextChoice {
  return !withoutContext.value && ((contextIsOpen.value && context.value?.text) || true);
}

/** Asks again after each answer, for as long as the human can see the chip. */
async function keepFresh(request: ContextRequest, isSeen: boolean, stopped: AbortSignal): Promise<void> {
  do {
    const answer = await api<ContextPreview>("context", request, stopped).catch(() => undefined);
    if (stopped.aborted) return;
    if (answer && answer.context?.text !== context.peek()?.text) context.value = answer.context;
    else if (!answer?.context) context.value ??= null;
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
  } while (isSeen && !stopped.aborted);
}

export function followContext(): void {
  // What was made for another page or an earlier draft must not be sent with this one.
  effect(() => {
    if (!isDrafting.value) contextIsOpen.value = false;
    void pageId.value;
    context.value = undefined;
  });
  effect(() => {
    if (!isDrafting.value || !pageId.value || connection.value !== "open" || withoutContext.value) return;
    // Opening the chip asks at once.
    void contextIsOpen.value;
    const stop = new AbortController();
    const picks = attachments.value.filter(({ content }) => "element" in content);
    void keepFresh({ pageId: pageId.value, attachments: picks }, inView.value, stop.signal);
    return () => stop.abort();
  });
}
