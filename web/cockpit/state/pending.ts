// Fills the pending area with picks and page errors, and keeps the bridge's copy of it in step.

import { computed, effect, signal, untracked } from "@preact/signals";
import type { RequestOf, ResponseOf } from "../../protocol/calls.ts";
import type { PageError, Pointed } from "../../protocol/index.ts";
import { api, report } from "./api.ts";
import { followContext, offeredContext } from "./context.ts";
import {
  attach,
  attachments,
  canonical,
  detach,
  draft,
  edit,
  errorKey,
  holding,
  insert,
  mentions,
  TAG,
} from "./draft.ts";
import { connection, onBridge, page, pageErrors, pageId } from "./live.ts";
import { addressable, automaticRoute, chosenRecipient, EVERYONE, recipients } from "./recipient.ts";

const OFFERED_ERRORS = 3;
const REMEMBERED_ERRORS = 100;
const MAPPING_MS = 5000;

/** Set while the page's picker is armed. */
export const picking = signal<AbortController | null>(null);

type PickerPurpose = "pick" | "pin" | "area";
export const pickerPurpose = signal<PickerPurpose | null>(null);

export async function assist<Name extends "pick" | "relocate" | "mapStack" | "redraw">(
  pageId: string,
  op: Name,
  args: RequestOf<Name>,
  signal?: AbortSignal,
): Promise<ResponseOf<Name>> {
  return (await api<{ value: ResponseOf<Name> }>("page/assist", { pageId, op, args }, signal)).value;
}

/** Arms the page's picker, or disarms it if it is armed. Null unless the human chose something. */
export async function askPicker(purpose: PickerPurpose): Promise<Pointed | null> {
  const id = pageId.value;
  picking.value?.abort();
  if (picking.value || !id) return null;
  pickerPurpose.value = purpose;
  picking.value = new AbortController();
  try {
    const pointed = await assist(id, "pick", purpose === "area" ? { mode: purpose } : {}, picking.value.signal);
    return pointed && { ...pointed, pageId: id };
  } catch (error) {
    report(error);
    return null;
  } finally {
    picking.value = pickerPurpose.value = null;
  }
}

/** Returns the tag of the element, if the human picks one. */
export async function pickElement(purpose: "pick" | "pin"): Promise<string | undefined> {
  const element = await askPicker(purpose);
  return element && !("elements" in element) ? attach({ element }) : undefined;
}

export async function togglePicker(): Promise<void> {
  const tag = await pickElement("pick");
  if (tag && !mentions(draft.value.text, tag)) insert(tag);
}

const offeredErrors = computed(() => draft.value.offeredErrors);
const mappings = new Map<string, Promise<PageError>>();

/** The error with its stack in terms of the source files, where the page can tell. */
export const mapped = (error: PageError): Promise<PageError> | PageError => mappings.get(errorKey(error)) ?? error;

async function mapStack(error: PageError): Promise<PageError> {
  const { pageId, stack, at } = error;
  const better = await assist(pageId, "mapStack", { stack, at }, AbortSignal.timeout(MAPPING_MS)).catch(() => stack);
  const result = { ...error, stack: typeof better === "string" ? better : stack };
  if (holding({ error })) attach({ error: result });
  mappings.delete(errorKey(error));
  return result;
}

function offerErrors(fresh: PageError[]): void {
  for (const error of fresh.sort((one, other) => one.at.localeCompare(other.at)).slice(-OFFERED_ERRORS)) {
    edit({ offeredErrors: [...(offeredErrors.value ?? []), errorKey(error)].slice(-REMEMBERED_ERRORS) });
    if (holding({ error })) continue;
    attach({ error });
    if (error.stack) mappings.set(errorKey(error), mapStack(error));
  }
  const unused = attachments.value.filter(({ tag, content }) => "error" in content && !mentions(draft.value.text, tag));
  for (const { tag } of unused.slice(0, -OFFERED_ERRORS)) detach(tag);
}

/** The bridge withdraws an error once the page has loaded new code. One that the draft mentions stays. */
function dropWithdrawnErrors(id: string, errors: PageError[]): void {
  const current = new Set(errors.map(errorKey));
  for (const { tag, content } of attachments.value) {
    if (!("error" in content) || content.error.pageId !== id) continue;
    const key = errorKey(content.error);
    if (current.has(key) || mentions(draft.value.text, tag)) continue;
    detach(tag);
    // The other window may have offered it from a newer roster than this one's, so it may be offered again.
    edit({ offeredErrors: offeredErrors.value?.filter((offered) => offered !== key) });
  }
}

/** Which agents have expanded each tag by themselves. */
const usedBy = new Map<string, Set<string>>();

function dropConsumed(agentKey: string, tags: string[]): void {
  const audience = recipients.value.length ? recipients.value : addressable.value.map((agent) => agent.agentKey);
  const onlyTags = !draft.value.text.replace(TAG, "").trim();
  for (const { tag } of attachments.value.filter((held) => tags.map(canonical).includes(canonical(held.tag)))) {
    const users = (usedBy.get(tag) ?? new Set()).add(agentKey);
    usedBy.set(tag, users);
    // A host gets no note, so a pin stays. A sentence that the human is still writing keeps its tags.
    if (draft.value.notes?.[tag]) continue;
    if (audience.every((key) => users.has(key)) && (onlyTags || !mentions(draft.value.text, tag))) detach(tag);
  }
}

/** Whose lists the tags go on, joined by spaces so that an unchanged roster offers nothing again. */
const hosts = computed(() => {
  // With no agent yet, a host's conversation that has still to connect may use them.
  if (chosenRecipient.value === EVERYONE || (!chosenRecipient.value && !addressable.value.length)) return EVERYONE;
  return !chosenRecipient.value && automaticRoute.value.kind === "asks" ? EVERYONE : recipients.value.join(" ");
});

function offerToHosts(): void {
  let offered: string[] = [];
  let queue: Promise<unknown> = Promise.resolve();
  const post = (body: object) => {
    // The next connection offers them again.
    queue = queue.then(() => api("picked", body)).catch(() => {});
  };
  effect(() => {
    // A host expands a tag into text, so it would lose an image.
    const held = attachments.value.filter(({ content }) => !("image" in content));
    const wanted = held.length && hosts.value ? hosts.value.split(" ") : [];
    if (connection.value !== "open") return;
    for (const tag of usedBy.keys()) if (!held.some((attachment) => attachment.tag === tag)) usedBy.delete(tag);
    // An idle cockpit stays silent, or it would empty the list of one that is in use.
    for (const to of offered) if (!wanted.includes(to)) post({ to, attachments: [] });
    offered = wanted;
    for (const to of offered) post({ to, attachments: held, context: offeredContext.value });
  });
}

export function followPending(): void {
  effect(() => {
    const [id, errors] = [pageId.value, pageErrors.value];
    // The roster has no errors of a page that is away.
    if (id && page.value?.active) untracked(() => dropWithdrawnErrors(id, errors));
  });
  effect(() => {
    const [id, errors, offered] = [pageId.value, pageErrors.value, offeredErrors.value];
    const fresh = errors.filter((error) => error.pageId === id && !offered?.includes(errorKey(error)));
    untracked(() => offerErrors(fresh));
  });
  onBridge("consumed", ({ agentKey, tags }) => dropConsumed(agentKey, tags));
  followContext();
  offerToHosts();
}
