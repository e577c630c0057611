// All that is observed while a call runs. It is set up when the call begins and leaves no trace when it ends.

import type { RequestRow } from "../../../protocol/index.ts";
import { isSecret } from "../../dom/aria.ts";
import { clip, quote } from "../../dom/text.ts";
import { isElement, isTag } from "../../dom/tree.ts";
import type { Host, Recorded } from "../../host.ts";
import { describe } from "../describe.ts";
import { ForeignFrames } from "../frames/foreign-frames.ts";
import type { InputDriver } from "../input/driver.ts";
import { HOVER_MARK } from "../input/scripted/hover-styles.ts";
import { asRequestOnly, type Note } from "../notes.ts";
import { tick } from "../pace.ts";
import type { Finding } from "../report.ts";
import { watchGestures } from "./gestures.ts";
import { heldFrames, runFrame } from "./hidden.ts";
import { watchInlineHandlers } from "./inline-handlers.ts";
import { watchNavigation } from "./navigation.ts";
import { Patches } from "./patches.ts";
import { Reactions } from "./reactions.ts";
import { Traces } from "./traces.ts";
import { type PendingWork, Work } from "./work.ts";

const NAVIGATION_MS = 10_000;
/** A window that is covered may get no frames though it is not hidden. After one such wait, the rest are short. */
const FRAME_MS = { first: 1000, later: 50 };

export class Watch {
  readonly driver: InputDriver;
  readonly foreign: ForeignFrames;
  readonly reactions = new Reactions(() => this.takeMutations());
  readonly traces = new Traces(this.reactions);
  readonly work = new Work(() => this.wake?.(), this.traces, this.reactions);
  readonly requests = new Map<string, RequestRow>();
  readonly requestJobs = new Map<string, PendingWork>();
  readonly errors = new Set<string>();
  /** The effects that were noted as they happened, by their JSON, so that each is told once. */
  readonly notes = new Map<string, Note>();
  /** The same, for notes that tell of no effect. */
  readonly caveats = new Map<string, Note>();
  readonly roots = new Set<Document | ShadowRoot>();
  /** The boxes that aiti has scrolled through the app's own handlers, to reach a target. */
  readonly scrolledBoxes = new Set<Element>();
  readonly oldAnimations = new Set<Animation>();
  private oldFrames: Set<FrameRequestCallback>;
  /** Grows with every sign of life. */
  activity = 0;
  leaving = false;
  /** No input is sent, so what the page does is the human's doing and is not interfered with. */
  passive = false;
  /** The steps are a check's, so none may take a match by a part of its words for the element that it was written for. */
  isReplay = false;
  /** Set if the call has an expectation. The load of a frame that began since then counts, in Unix ms. */
  countsSince: number | null = null;
  navigationLimit = NAVIGATION_MS;
  outlastsNavigation = true;
  onLeaving: (() => void) | undefined;
  onChooser: ((input: HTMLInputElement) => void) | undefined;

  private host: Host;
  private signal: AbortSignal | undefined;
  private patches = new Patches();
  private observer = new MutationObserver((records) => this.mutated(records));
  private wake: (() => void) | undefined;
  private gone = false;
  private frameless = false;

  constructor(host: Host, driver: InputDriver, signal?: AbortSignal) {
    this.driver = driver;
    this.host = host;
    this.foreign = new ForeignFrames(host, this);
    this.signal = signal;
    this.oldFrames = new Set(this.heldFrames());
    this.patches.onRestore(host.onRecord((row) => this.record(row)));
    this.patches.onRestore(() => this.observer.disconnect());
    this.patches.listen(window, "pagehide", () => {
      this.gone = true;
    });
  }

  stop(): void {
    this.patches.restore();
    this.foreign.stop();
  }

  /** Listens until the call ends. */
  readonly listen: Patches["listen"] = (...listening) => this.patches.listen(...listening);

  caveat(note: Note): void {
    this.caveats.set(JSON.stringify(note), note);
  }

  note(note: Note): void {
    this.notes.set(JSON.stringify(note), note);
    this.reactions.noteAnswer();
    this.activity++;
  }

  leave(leaving = true): void {
    this.leaving = leaving;
    this.reactions.noteAnswer();
    if (leaving) {
      this.onLeaving?.();
      this.host.browser?.refreshHandover();
    }
    this.wake?.();
  }

  cover(roots: Iterable<Document | ShadowRoot>): void {
    for (const root of roots) {
      if (this.roots.has(root)) continue;
      this.roots.add(root);
      this.observer.observe(root, {
        subtree: true,
        childList: true,
        characterDataOldValue: true,
        attributeOldValue: true,
      });
      this.traces.watchRoot(root, this.patches);
      this.reactions.watchRoot(root, this.patches);
      for (const animation of root.getAnimations()) this.oldAnimations.add(animation);
      if ("defaultView" in root && root.defaultView) this.coverWindow(root.defaultView);
    }
  }

  private coverWindow(view: typeof window): void {
    const { patches, host } = this;
    const common = {
      note: (note: Note) => this.note(host.browser ? asRequestOnly(note) : note),
      maskUrl: (url: string) => host.mask.url(url),
    };
    host.frames.watch(view);
    host.watchWindow(view);
    this.reactions.watch(view, patches);
    this.traces.watch(view, patches, host);
    this.work.track(view, patches, (url) => /\/bridge\/page\b/.test(url));
    this.driver.watch(view, patches, this);
    if (!this.passive) watchInlineHandlers(view, patches, common.note);
    if (!this.passive)
      watchGestures(view, patches, this.driver, {
        ...common,
        chooser: (input) => {
          if (this.onChooser) this.onChooser(input);
          else this.note({ kind: this.driver.isTrusted ? "chooserWithheld" : "fileChooser" });
        },
      });
    watchNavigation(view, patches, this.work, {
      ...common,
      isAgents: (event) => !event.isTrusted || this.driver.isTrusted,
      leaving: (leaving) => this.leave(leaving),
    });
    patches.listen(view, "invalid", ({ target }) => {
      const field = target as HTMLInputElement;
      const reason = isSecret(field) ? undefined : field.validationMessage;
      if (this.work.acting) this.note({ kind: "invalidField", field: describe(field, host), reason });
    });
  }

  record(row: Recorded): void {
    if ("log" in row) {
      const { level, text } = row.log;
      if (level !== "error") this.traces.add(`logged ${quote(text)}`);
      else {
        this.errors.add(text);
        this.reactions.add({ source: text });
      }
      return;
    }
    const { id, status, method, url } = row.request;
    const key = `${method} ${url.split("?")[0]}`;
    const job = this.requestJobs.get(id);
    if (status === null) this.reactions.add({ source: key });
    if (status === null && !job) this.requestJobs.set(id, this.work.add("request", clip(key, 120), 0, key));
    else if (status !== null && job) this.work.end(job, key);
    // The end of a request that began before the call is none of its effects.
    if (status === null || job) this.requests.set(id, row.request);
  }

  /** The notes, dialogs, requests and errors so far. */
  events(): Finding[] {
    for (const text of this.passive ? [] : this.host.dialogs.take()) this.notes.set(text, { kind: "dialog", text });
    const events: Finding[] = [...this.notes.values()];
    if (this.requests.size) events.push({ kind: "requests", rows: [...this.requests.values()] });
    if (this.errors.size) events.push({ kind: "consoleErrors", texts: [...this.errors] });
    return [...events, ...this.foreign.findings()];
  }

  private takeMutations(): void {
    const records = this.observer.takeRecords();
    if (records.length) this.mutated(records);
  }

  private mutated(records: MutationRecord[]): void {
    const written = new Map<Node, Set<string>>();
    for (const record of records) {
      const { target, attributeName, oldValue, addedNodes } = record;
      const element = isElement(target) ? target : (target.parentElement ?? (target as ShadowRoot).host);
      if (attributeName === HOVER_MARK || addedNodes[0] === this.host.ui || element === this.host.ui) continue;
      if (attributeName) {
        // Frameworks clear an attribute and write it back, so only its first old value counts.
        const names = written.get(target) ?? new Set();
        if (names.has(attributeName)) continue;
        written.set(target, names.add(attributeName));
        if (element.getAttribute(attributeName) === oldValue) continue;
      }
      this.activity++;
      if (element) this.traces.mutated(element, record);
      for (const node of addedNodes) if (isTag(node, "script") && node.src) this.awaitLoad(node);
    }
    this.wake?.();
  }

  private awaitLoad(script: HTMLScriptElement): void {
    const job = this.work.add("reply", "a script", 1000);
    for (const type of ["load", "error"]) this.patches.listen(script, type, () => this.work.end(job));
  }

  /** Ends a run that nobody waits for, or that the back button has brought back to life. */
  assertWanted(): void {
    if (this.gone || this.signal?.aborted) throw new Error("The call was cancelled.");
  }

  /** Waits that long at most; any change in the page's work ends it sooner if `alert` is set. */
  async pause(ms: number, alert = false): Promise<void> {
    const slept = ms >= 1 ? this.host.sleep(Math.ceil(ms)) : tick();
    await new Promise<void>((resolve) => {
      slept.then(resolve);
      if (alert) this.wake = resolve;
    });
    this.assertWanted();
    await this.fireDueTimers();
  }

  /** A hidden tab holds timers back for a second or more. Those that are due run now, as they would in view. */
  async fireDueTimers(): Promise<void> {
    if (!document.hidden) return;
    const due = [...this.work.jobs].filter((job) => job.fire && job.due <= performance.now());
    for (const job of due.sort((a, b) => a.due - b.due)) {
      if (this.work.jobs.has(job)) job.fire?.();
      await tick();
    }
  }

  /** The callbacks that a hidden tab holds back. */
  heldFrames(): FrameRequestCallback[] {
    return heldFrames(this.host.frames).map(({ callback }) => callback);
  }

  /** Gives a hidden tab the frame that the browser withholds, for a step that cannot go on without it. */
  async runHeldFrames(): Promise<void> {
    const { activity } = this;
    if (await runFrame(this.host.frames)) await this.noteIfFramesHadEffect(activity);
  }

  /** Whether a frame is held that the call has set off, as opposed to a loop that ran before. */
  holdsNewFrame(): boolean {
    return this.heldFrames().some((callback) => !this.oldFrames.has(callback));
  }

  /** Says that aiti ran frames in place of the browser, if the app has reacted to them since `activity`. */
  async noteIfFramesHadEffect(activity: number): Promise<void> {
    await tick();
    if (activity !== this.activity) this.caveat({ kind: "ranFrames" });
  }

  /** Scroll events and observers come with the next frame, if the tab gets any. */
  async nextFrame(): Promise<void> {
    if (document.hidden) return this.runHeldFrames().then(tick);
    const frame = Promise.race([
      new Promise(requestAnimationFrame),
      this.host.sleep(this.frameless ? FRAME_MS.later : FRAME_MS.first),
    ]);
    this.frameless = (await frame) === undefined;
    await tick();
  }

  /**
   * A library that keeps its own `requestAnimationFrame` gets past the wrapper, but its requests leave a gap in the
   * ids. Returns the function that awaits a frame if there was such a request meanwhile.
   */
  countFrames(): () => void {
    const first = document.hidden ? undefined : requestAnimationFrame(() => {});
    const askedBefore = this.work.framesAsked;
    return () => {
      if (first === undefined || this.frameless) return;
      const next = requestAnimationFrame(() => job && this.work.end(job));
      const hasGap = next > first + 1 + this.work.framesAsked - askedBefore;
      const job: PendingWork | undefined = hasGap ? this.work.add("frame", "an animation frame") : undefined;
    };
  }

  /** Returns only if the document stays after all. Otherwise the next one carries on with the call. */
  async waitOutNavigation(): Promise<void> {
    // A popup may have begun to close before this call came to its document.
    if (this.host.browser && window.closed === true) this.leaving = true;
    const deadline = performance.now() + this.navigationLimit;
    while (this.leaving && performance.now() < deadline) await this.pause(deadline - performance.now(), true);
    if (!this.leaving) return;
    this.leaving = false;
    this.note({ kind: "noPageCame", seconds: this.navigationLimit / 1000 });
  }
}
