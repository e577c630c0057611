// The message being written, and the tags that belong to it.

import { computed, effect } from "@preact/signals";
import type { Attached, Attachment, PageError } from "../../protocol/index.ts";
import { language } from "../i18n.ts";
import { parentOrigin } from "./launcher.ts";
import { chosenPageId, draftPageId, isBound, page } from "./live.ts";
import { shareWithPopOut } from "./pop-out.ts";
import { keptInTab } from "./storage.ts";

const FAMILIES = { element: "元素", error: "错误", answer: "回答", image: "图片" };
type Family = keyof typeof FAMILIES;

/** A message that came back into the draft, though the bridge may have stored it. */
export interface Unconfirmed {
  id: string;
  text: string;
  to: string | undefined;
}

export interface Draft {
  text: string;
  /** In the order in which they begin the text. */
  unconfirmed?: Unconfirmed[] | undefined;
  attachments: Attachment[];
  /** By tag, the note of each pick that is pinned. */
  notes?: Record<string, string>;
  /** The last number given in each family. None is given twice in one draft. */
  numbers: Partial<Record<Family, number>>;
  /** The page errors that have had a chip, so that one which was sent or removed does not come back. */
  offeredErrors?: string[] | undefined;
  /** The human has removed the context from this message. */
  withoutContext?: boolean;
}

export const TAG = /(\[(?:element|error|answer|image|元素|错误|回答|图片)\d+\])/g;

export const draft = keptInTab<Draft>(`draft.${parentOrigin}`, { text: "", attachments: [], numbers: {} });
export const attachments = computed(() => draft.value.attachments);

/** The composer's field, while it is on screen. */
export const field: { current: HTMLTextAreaElement | null } = { current: null };

export function edit(change: Partial<Draft>): void {
  draft.value = { ...draft.peek(), ...(change.text === "" && { unconfirmed: undefined }), ...change };
}

export const canonical = (tag: string) =>
  Object.entries(FAMILIES).reduce((text, [english, chinese]) => text.replace(chinese, english), tag);

export const mentions = (text: string, tag: string) =>
  (text.match(TAG) ?? []).some((found) => canonical(found) === canonical(tag));

export const numberOf = (tag: string) => Number(tag.replace(/\D/g, ""));

/** The text, and a line for each pin, under the number that it has on the page. */
const written = computed(() => {
  const { text, attachments, notes = {} } = draft.value;
  const pinned = attachments.filter(({ tag }) => tag in notes);
  const lines = pinned.map(({ tag }) => [`${numberOf(tag)}.`, notes[tag]?.trim(), tag].filter(Boolean).join(" "));
  return [text, ...lines].filter(Boolean).join("\n");
});

/** Words, a pin or an image make a message. A pick or an error alone does not. */
export const isSendable = computed(
  () => !!written.value.trim() || attachments.value.some(({ content }) => "image" in content),
);

/** The draft as it is sent. An error goes along only if the text mentions it; all else, while its chip shows. */
export function outgoing(): Pick<Draft, "text" | "attachments"> {
  const text = written.value;
  const sent = attachments.value.filter(({ tag, content }) => !("error" in content) || mentions(text, tag));
  const unmentioned = sent.map(({ tag }) => tag).filter((tag) => isSendable.value && !mentions(text, tag));
  // After a pin's line, they would read as a part of its note.
  const gap = text === draft.value.text ? " " : "\n";
  return { text: [text, unmentioned.join(" ")].filter(Boolean).join(gap), attachments: sent };
}

const familyOf = (content: Attached) => Object.keys(content)[0] as Family;

/** The bridge gives no two errors of a page the same time. */
export const errorKey = ({ pageId, at }: PageError) => `${pageId} ${at}`;

function identity(content: Attached): string {
  if ("answer" in content) return `answer ${content.answer}`;
  if ("error" in content) return `error ${errorKey(content.error)}`;
  if ("image" in content) return `image ${content.image.id}`;
  const { pageId, selector, tag, text } = content.element;
  return `element ${pageId} ${selector} ${tag} ${text.slice(0, 40)}`;
}

export const holding = (content: Attached) =>
  draft.peek().attachments.find((held) => identity(held.content) === identity(content));

/** Returns the tag. The same thing attached again is refreshed and keeps its tag. */
export function attach(content: Attached): string {
  const { attachments, numbers, text } = draft.peek();
  const same = holding(content);
  if (same) {
    edit({ attachments: attachments.map((held) => (held === same ? { tag: same.tag, content } : held)) });
    return same.tag;
  }
  const family = familyOf(content);
  let number = (numbers[family] ?? 0) + 1;
  // A tag that the human typed for nothing must not come to mean something behind their back.
  while (family === "error" && mentions(text, `[error${number}]`)) number++;
  const tag = `[${language.peek() === "zh" ? FAMILIES[family] : family}${number}]`;
  edit({ attachments: [...attachments, { tag, content }], numbers: { ...numbers, [family]: number } });
  return tag;
}

/** Writes the tag at the caret. */
export function insert(tag: string): void {
  const { text } = draft.peek();
  const caret = field.current?.selectionEnd ?? text.length;
  const before = `${text.slice(0, caret).replace(/\S$/, "$& ")}${tag} `;
  edit({ text: before + text.slice(caret).replace(/^ /, "") });
  if (!field.current) return;
  field.current.value = draft.peek().text;
  field.current.focus();
  field.current.setSelectionRange(before.length, before.length);
}

/** Takes the tag out of the pending area and out of the text. */
export function detach(tag: string): void {
  const { text, attachments, notes: { [tag]: _, ...notes } = {} } = draft.peek();
  edit({
    notes,
    text: text.replace(new RegExp(`${TAG.source} ?`, "g"), (whole, found) =>
      canonical(found) === canonical(tag) ? "" : whole,
    ),
    attachments: attachments.filter((held) => held.tag !== tag),
  });
}

/** Empties the draft. Errors that it did not mention stay on offer. */
export function clearDraft(): void {
  const unused = attachments.peek().filter(({ tag, content }) => "error" in content && !mentions(written.peek(), tag));
  edit({ text: "", notes: {}, attachments: unused, withoutContext: false });
}

/** Counts from 1 again in each family that nothing holds or mentions any more. */
export function restartNumbers(): void {
  const { text, attachments, numbers } = draft.peek();
  const tags = [...(text.match(TAG) ?? []), ...attachments.map(({ tag }) => tag)].map(canonical);
  edit({
    numbers: Object.fromEntries(Object.entries(numbers).filter(([family]) => tags.some((tag) => tag.includes(family)))),
  });
}

/** A cockpit alone in a tab follows the page that the human used last, but not while a draft is about another. */
export function holdDraftToItsPage(): void {
  if (isBound()) return;
  effect(() => {
    if (draft.value.text || isSendable.value)
      draftPageId.value = chosenPageId.value ?? draftPageId.peek() ?? page.value?.pageId ?? null;
    else if (page.value?.active) draftPageId.value = null;
  });
}

/** The text and the tags are shared apart, so that an error which one window attaches undoes no typing in the other. */
export function shareDraft(): void {
  shareWithPopOut("text", () => ({ text: draft.value.text, unconfirmed: draft.value.unconfirmed ?? [] }), edit);
  shareWithPopOut("notes", () => ({ notes: draft.value.notes ?? {} }), edit);
  shareWithPopOut("context", () => ({ withoutContext: !!draft.value.withoutContext }), edit);
  // Chips and the list of offered errors travel as one value: apart, each window could keep the other's half of a race.
  const tags = ({ attachments, numbers, offeredErrors = [] }: Draft) => ({ attachments, numbers, offeredErrors });
  shareWithPopOut("tags", () => tags(draft.value), edit);
}
