// What the page shows just after a step: whether it changed, and a few words that appeared.

import type { Notice } from "../../protocol/index.ts";
import { firstWords, UNRENDERED } from "../dom/aria.ts";
import { clip } from "../dom/text.ts";
import { isElement, isVisible, type Root } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import type { Draft } from "./journal.ts";
import { pageRoots } from "./page-roots.ts";

const STATUS =
  "[role=status],[role=alert],[role=alertdialog],[aria-live]:not([aria-live=off]),output,[data-sonner-toast]," +
  "[class*=toast i],[class*=snackbar i],[class*=notification i],[class*=alert i],[class*=flash i]," +
  "[id*=toast i],[id*=status i]";
export const WATCH_MS = 6000;
/** A page that has not changed by then is said not to have. A later change still corrects that. */
const QUIET_MS = 300;
/** Reading a text needs the page's styles, so it waits until the app has finished a run of changes. */
const READ_MS = 30;
/** Past so many changes only status messages are watched, so that a busy app is not slowed. */
const CHANGES = 400;
const WATCHED_ROOTS = 300;
const NOTICES = 5;
const NOTICE_CHARS = 120;
/** More than this is a view, and no message. */
const MESSAGE_CHARS = 200;

const CONTENT = { subtree: true, childList: true, characterData: true };
const SHOWING = { ...CONTENT, attributeFilter: ["class", "style", "hidden", "open"], attributeOldValue: true };

/** The elements that one reading has taken, with their words. */
type Noted = [Element, string][];

const withoutDigits = (text: string) => text.replace(/\d+/g, "");

/** Whether a change of an attribute may have brought the element into view. */
function mayReveal({ attributeName, oldValue }: MutationRecord, element: Element): boolean {
  if (attributeName === "hidden") return oldValue !== null;
  if (attributeName === "open") return oldValue === null;
  if (attributeName === "style") return /display: *none|visibility: *hidden|opacity: *0(?![.\d])/.test(oldValue ?? "");
  if (attributeName !== "class") return false;
  const before = oldValue?.split(/\s+/) ?? [];
  const lostHiding = before.some(
    (name) => /hid(e|den)|d-none|invisible/.test(name) && !element.classList.contains(name),
  );
  const gained = [...element.classList].filter((name) => !before.includes(name));
  if (gained.some((name) => /hid(e|den|ing)|leav|exit|out$/.test(name))) return false;
  return (
    lostHiding || gained.some((name) => /show|visible/.test(name)) || (gained.length > 0 && element.matches(STATUS))
  );
}

export class Aftermath {
  private draft: Draft;
  private host: Host;
  private changed: () => void;
  private isOvertaken: () => boolean;
  private roots: Root[];
  private observer = new MutationObserver((records) => this.collect(records));
  private changes = 0;
  private appeared = new Set<Element>();
  /** A text that is drawn anew has not appeared. */
  private removed: Node[] = [];
  private timers: Record<"end" | "quiet" | "read", ReturnType<typeof setTimeout> | undefined>;
  private stopped = false;

  constructor(draft: Draft, host: Host, changed: () => void, isOvertaken: () => boolean) {
    this.draft = draft;
    this.host = host;
    this.changed = changed;
    this.isOvertaken = isOvertaken;
    const roots = pageRoots().filter((root) => root !== host.ui.shadowRoot);
    this.roots = roots.slice(0, WATCHED_ROOTS);
    for (const root of this.roots)
      this.observer.observe(root, { ...CONTENT, attributes: true, attributeOldValue: true });
    const quiet =
      roots.length > WATCHED_ROOTS ? undefined : setTimeout(() => this.isWatching && this.setChanged(false), QUIET_MS);
    this.timers = { quiet, end: setTimeout(() => this.stop(), WATCH_MS), read: undefined };
  }

  get isWatching(): boolean {
    return !this.stopped && !this.isOvertaken();
  }

  /** Starts the time anew. Returns false if the watch has ended. */
  prolong(): boolean {
    clearTimeout(this.timers.end);
    if (!this.stopped) this.timers.end = setTimeout(() => this.stop(), WATCH_MS);
    return !this.stopped;
  }

  stop(): void {
    if (this.stopped) return;
    this.collect(this.observer.takeRecords());
    this.read();
    this.stopped = true;
    this.observer.disconnect();
    for (const timer of Object.values(this.timers)) clearTimeout(timer);
  }

  note(kind: Notice["kind"], words: string): void {
    const { row } = this.draft;
    const text = this.host.mask.text(clip(words, NOTICE_CHARS));
    if (row.notices.some((known) => withoutDigits(known.text) === withoutDigits(text))) return;
    if (row.notices.length >= NOTICES) {
      const weakest = row.notices.findIndex((known) => known.kind === "text");
      if (weakest < 0 && kind === "text") return;
      row.notices.splice(Math.max(weakest, 0), 1);
    }
    row.notices.push({ kind, text, afterMs: Math.max(0, Math.round(this.host.steps.now() - row.ts)) });
    this.changed();
  }

  /** Takes the status messages that the document has already. */
  readMessages(): void {
    const messages = [...document.querySelectorAll(`${STATUS},.messages,.errorlist,.notice,#notice`)];
    const noted: Noted = [];
    for (const message of messages.slice(0, 4 * NOTICES)) {
      if (message.textContent.trim().length <= MESSAGE_CHARS) this.noteShown("status", message, noted);
    }
  }

  private setChanged(changedPage: boolean): void {
    const { row } = this.draft;
    if (row.changedPage || row.changedPage === changedPage) return;
    row.changedPage = changedPage;
    this.changed();
  }

  collect(all: MutationRecord[]): void {
    if (this.isOvertaken()) return void this.observer.disconnect();
    // An app often shows its message last.
    const sample = all.length > CHANGES ? [...all.slice(0, CHANGES / 2), ...all.slice(-CHANGES / 2)] : all;
    const records = sample.filter(({ target }) => target !== this.host.ui);
    if (!records.length) return;
    this.setChanged(true);
    for (const record of records) this.sort(record);
    const wasCalm = this.changes <= CHANGES;
    this.changes += all.length;
    if (wasCalm && this.changes > CHANGES) this.narrow();
    else if (this.changes > 10 * CHANGES) this.observer.disconnect();
    this.timers.read ??= setTimeout(() => this.read(), READ_MS);
  }

  private sort(record: MutationRecord): void {
    const { type, target, addedNodes, removedNodes } = record;
    if (type === "attributes") {
      if (mayReveal(record, target as Element)) this.appeared.add(target as Element);
      return;
    }
    for (const node of type === "childList" ? addedNodes : [target]) {
      const element = isElement(node) ? node : node.parentElement;
      if (element) this.appeared.add(element);
    }
    if (removedNodes.length < CHANGES) this.removed.push(...removedNodes);
  }

  /** Keeps to the places where messages appear: status regions, and the ends of the bodies. */
  private narrow(): void {
    this.observer.disconnect();
    this.changes = CHANGES + 1;
    for (const root of this.roots) {
      const { body } = root as Document;
      if (body) this.observer.observe(body, { childList: true });
      const regions = [...root.querySelectorAll(STATUS)].filter((region) => !region.querySelectorAll("*")[50]);
      for (const region of regions.slice(0, 50)) this.observer.observe(region, SHOWING);
    }
  }

  private read(): void {
    clearTimeout(this.timers.read);
    this.timers.read = undefined;
    const appeared = [...this.appeared].filter((element) => element.isConnected);
    const removed = this.removed
      .splice(0)
      .map((node) => node.textContent)
      .join("\n");
    this.appeared.clear();
    const { step, secret } = this.draft.row;
    // An app may echo a secret that is still too short to be recognised.
    if (secret || step.do === "type") return;
    const plain = new Set<Element>();
    const noted: Noted = [];
    for (const element of appeared) {
      const around = element.closest(STATUS);
      const isMessage = around && element.textContent.length <= MESSAGE_CHARS && !around.querySelectorAll("*")[50];
      const messages = isMessage ? [element] : [...element.querySelectorAll(STATUS)].slice(0, NOTICES);
      for (const message of messages) this.noteShown("status", message, noted);
      if (!messages.length) plain.add(element);
    }
    // What typing brings is suggestions and echoes.
    if (step.do === "fill" || plain.size > 4 * NOTICES) return;
    for (const element of plain) {
      const { textContent } = element;
      const isNews = textContent.length <= MESSAGE_CHARS && !removed.includes(textContent);
      if (isNews && !plain.has(element.parentElement as Element)) this.noteShown("text", element, noted);
    }
  }

  private noteShown(kind: "status" | "text", element: Element, noted: Noted): void {
    if (UNRENDERED.has(element.localName) || (element as HTMLElement).isContentEditable || !isVisible(element)) return;
    const words = firstWords(element);
    // A part of a message is no message of its own.
    const isPart = noted.some(([outer, text]) => outer.contains(element) && text.includes(words));
    if (!/\p{L}/u.test(words) || isPart) return;
    noted.push([element, words]);
    this.note(kind, words);
  }
}
