// Effects that no outline shows. They are told only when nothing else is, so that "no effect seen" is true.

import { firstWords, squeeze, UNRENDERED } from "../../dom/aria.ts";
import { quote } from "../../dom/text.ts";
import { closest, contains, isElement, isVisible } from "../../dom/tree.ts";
import { collapsedOrOffscreenTest } from "../../dom/visibility.ts";
import type { Host } from "../../host.ts";
import { tagOf } from "../describe.ts";
import { hasState, type Line } from "../outline/line.ts";
import type { Finding } from "../report.ts";
import { shortUrl } from "../report-text.ts";
import type { Patches } from "./patches.ts";
import { differsInDigitsOnly, type Reactions } from "./reactions.ts";

const LISTED = 4;
const KEPT = 40;
const LONGEST_NOTICE = 200;
const DRAWS_2D = ["clearRect", "fillRect", "fill", "stroke", "fillText", "drawImage", "putImageData"];
/** The kinds of load that count as an effect: not fonts, icons and backgrounds, which a page loads as it draws. */
const LOADERS = /^(img|script|fetch|xmlhttprequest|audio|video)$/;
/** Libraries mirror the pointer and the focus in attributes, also on a button that does nothing. */
const MIRRORS_INPUT = /hover|focus/i;

const NOTICES =
  "[role=alert],[role=status],[aria-live],output,[class*=toast i],[class*=snack i],[id*=toast i],[id*=snack i],[class*=error i]";
const INTERACTIVE = "a,button,input,select,textarea,[role=option],[role=menuitem]";

/** A message for the human, as opposed to a menu or a dialog that the call itself went through. */
const isNotice = (holder: Element) =>
  !!holder.closest(NOTICES) ||
  holder.querySelector(NOTICES)?.textContent === holder.textContent ||
  (holder.textContent.length < LONGEST_NOTICE &&
    !holder.querySelector(INTERACTIVE) &&
    !holder.closest("[role],dialog") &&
    !!closest(holder, (outer) => getComputedStyle(outer).position === "fixed"));

export const selectedText = () => (getSelection()?.type === "Range" ? String(getSelection()) : "");

/** The page's text without that of scripts, which holds every message that they may show. */
function pageText(): string {
  const walker = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  let text = "";
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (!UNRENDERED.has(node.parentElement?.localName ?? "")) text += node.nodeValue;
  }
  return squeeze(text);
}

function stored(): Map<string, string> {
  const entries = new Map<string, string>();
  try {
    entries.set("a cookie", document.cookie);
    for (const area of ["localStorage", "sessionStorage"] as const) {
      for (const [key, value] of Object.entries(window[area])) entries.set(`${area} ${quote(key, 40)}`, value);
    }
  } catch {
    // A sandboxed page has no storage.
  }
  return entries;
}

const essentials = (attribute: string, value: string | null) =>
  attribute === "class" || attribute === "style"
    ? (value?.split(/\s+/) ?? []).filter((word) => word && !MIRRORS_INPUT.test(word)).join()
    : value;

export class Traces {
  private sideEffects = new Set<string>();
  /** The DOM's changes by their label, each with a test, for the end of the call, of whether it is worth telling. */
  private mutations = new Map<string, () => boolean>();
  private texts: { node: Node; text: string; isNotice: boolean }[] = [];
  private shown = new Map<Element, string>();
  private target: Element | null = null;
  private storage = stored();
  private scroll = "";
  private selection = selectedText();

  private reactions: Reactions;

  constructor(reactions: Reactions) {
    this.reactions = reactions;
  }

  add(sideEffect: string): void {
    this.keep(sideEffect);
    this.reactions.add({ source: sideEffect });
  }

  private keep(sideEffect: string): void {
    if (this.sideEffects.size < LISTED) this.sideEffects.add(sideEffect);
  }

  /** Whether anything has scrolled since the last input began, or storage or cookies have changed in this call. */
  hasScrolledOrStored(): boolean {
    return this.sideEffects.has("scrolled") || this.writtenKeys().length > 0;
  }

  private writtenKeys(): string[] {
    const now = stored();
    return [...new Set([...this.storage.keys(), ...now.keys()])].filter(
      (key) => this.storage.get(key) !== now.get(key),
    );
  }

  /** Scrolling a target into view is aiti's doing, not the app's. */
  beforeInput(target: Element | null): void {
    this.target = target;
    this.scroll = [scrollX, scrollY].join();
    this.sideEffects.delete("scrolled");
  }

  watch(view: typeof window, patches: Patches, host: Host): void {
    const after = (owner: object | undefined, methods: string[], sideEffect: string) => {
      for (const method of methods) patches.after(owner, method, () => this.add(sideEffect));
    };
    after(view.Navigator.prototype, ["sendBeacon"], "sent a beacon");
    after(view.History.prototype, ["pushState", "replaceState"], "wrote a history entry");
    after(view.HTMLMediaElement.prototype, ["play"], "played media");
    after(view.BroadcastChannel.prototype, ["postMessage"], "sent a message");
    after(
      view.CSSStyleSheet.prototype,
      ["insertRule", "deleteRule", "replace", "replaceSync"],
      "changed a style sheet",
    );
    after(view.CanvasRenderingContext2D.prototype, DRAWS_2D, "drew on a canvas");
    for (const context of [view.WebGLRenderingContext, view.WebGL2RenderingContext]) {
      after(context?.prototype, ["clear"], "drew on a canvas");
    }
    const internals = view.ElementInternals.prototype;
    after(internals, ["setFormValue"], "changed the state of a custom element");
    after(view.CustomStateSet?.prototype, ["add", "delete"], "changed the state of a custom element");
    patches.after(view.Element.prototype, "animate", (_, element) => {
      if (!this.target || !contains(this.target, element)) this.add(`animated <${tagOf(element)}>`);
    });
    const since = view.performance.now();
    const loads = new view.PerformanceObserver((list) => {
      for (const { name, startTime, initiatorType } of list.getEntries() as PerformanceResourceTiming[]) {
        if (startTime < since || name.startsWith(host.bridge) || !LOADERS.test(initiatorType)) continue;
        if (!name.includes("favicon")) this.add(`asked for ${shortUrl(host.mask.url(name))}`);
      }
    });
    loads.observe({ type: "resource" });
    patches.onRestore(() => loads.disconnect());
  }

  /** Listens in each root, since these events do not leave a shadow root. */
  watchRoot(root: Document | ShadowRoot, patches: Patches): void {
    patches.listen(root, "submit", () => this.add("submitted a form"));
    for (const type of ["pause", "seeking", "volumechange", "ratechange"]) {
      patches.listen(root, type, () => {
        this.keep("controlled media");
        this.reactions.noteAnswer();
      });
    }
    patches.listen(root, "scroll", () => this.keep("scrolled"));
  }

  mutated(element: Element, record: MutationRecord): void {
    const { attributeName, addedNodes, type } = record;
    if (!attributeName) for (const node of type === "childList" ? addedNodes : [record.target]) this.noteText(node);
    else if (/^(class|style|hidden)$/.test(attributeName) && element.matches(NOTICES)) this.noteShown(element);
    if (MIRRORS_INPUT.test(attributeName ?? "")) return;
    if (this.reactions.isOpen)
      this.reactions.add({ source: element, counts: this.testOf(element, record), isTick: () => isTick(record) });
    if (this.mutations.size >= KEPT) return;
    const label = `${attributeName ?? "content"} of <${tagOf(element)}>`;
    if (!this.mutations.has(label)) this.mutations.set(label, this.testOf(element, record));
  }

  /** The test, for later on, of whether a mutation is an effect. */
  private testOf(element: Element, record: MutationRecord): () => boolean {
    const { attributeName, oldValue, addedNodes, removedNodes, type } = record;
    const { target } = this;
    const differs = attributeName
      ? () => essentials(attributeName, element.getAttribute(attributeName)) !== essentials(attributeName, oldValue)
      : () => type === "characterData" || removedNodes.length > 0 || [...addedNodes].some(isSubstantial);
    // What comes and goes on the target itself, such as a ripple, is only its answer to being pressed.
    const mayBeFeedback = target && contains(target, element);
    const counts = () => (element === target || element.isConnected) && differs();
    return mayBeFeedback || (attributeName && !differs()) ? counts : () => true;
  }

  private noteText(node: Node): void {
    const holder = isElement(node) ? node : node.parentElement;
    // A toast often follows a large render.
    if (this.texts.length >= 2 * KEPT || (this.texts.length >= KEPT && !holder?.closest(NOTICES))) return;
    if (node.parentElement?.closest("head,script,style,textarea,[contenteditable]")) return;
    const text = holder && node.textContent?.trim() && !UNRENDERED.has(holder.localName) ? node.textContent : "";
    if (holder && text) this.texts.push({ node, text, isNotice: holder.isConnected && isNotice(holder) });
  }

  /** A toast may stay in the page, and only be shown and hidden. */
  private noteShown(notice: Element): void {
    if (this.shown.size >= KEPT || this.shown.has(notice) || !isVisible(notice)) return;
    const text = firstWords(notice);
    if (text) this.shown.set(notice, text);
  }

  /** Words that came and went within the call, as a short toast does. */
  transientTexts(outlineChanged: boolean, before: Line[]): Finding[] {
    const gone = this.texts.filter(
      ({ node, text, isNotice }) => (isNotice || !outlineChanged) && (!node.isConnected || node.textContent !== text),
    );
    const shown = gone.length ? pageText() : "";
    const texts = new Set(gone.map(({ text }) => squeeze(text)).filter((text) => !shown.includes(text)));
    const isCollapsedOrOffscreen = collapsedOrOffscreenTest();
    for (const [notice, text] of this.shown) {
      const isShown = isVisible(notice) && !isCollapsedOrOffscreen(notice) && getComputedStyle(notice).opacity !== "0";
      const wasShown = () => before.some((line) => notice.contains(line.element) && !hasState(line, "transparent"));
      if (!isShown && !wasShown()) texts.add(text);
    }
    return texts.size ? [{ kind: "transientTexts", texts: [...texts] }] : [];
  }

  list(): Finding[] {
    const mutations = [...this.mutations].filter(([, counts]) => counts()).map(([label]) => label);
    const written = this.writtenKeys().slice(0, LISTED);
    if (this.scroll && this.scroll !== [scrollX, scrollY].join()) this.keep("scrolled");
    if (selectedText() && selectedText() !== this.selection) this.keep("selected text");
    const sideEffects = [...written.map((key) => `changed ${key}`), ...this.sideEffects];
    return mutations.length || sideEffects.length ? [{ kind: "traces", mutations, sideEffects }] : [];
  }
}

const textOf = (nodes: NodeList) => [...nodes].map((node) => node.textContent).join("");

const isTick = ({ type, target, oldValue, addedNodes, removedNodes }: MutationRecord) =>
  type === "characterData"
    ? differsInDigitsOnly(oldValue ?? "", target.nodeValue ?? "")
    : differsInDigitsOnly(textOf(removedNodes), textOf(addedNodes));

const isSubstantial = (node: Node) =>
  node.isConnected && (!isElement(node) || node.hasChildNodes() || getComputedStyle(node).pointerEvents !== "none");
