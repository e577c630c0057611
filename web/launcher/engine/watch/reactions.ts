// Which of the page's doings answer an input. A clock, a poll or an animation goes on with or without one.

import { isOwnPort, tick } from "../pace.ts";
import type { Patches } from "./patches.ts";

/** The element that changed, or words for a side effect such as a request. */
export type Source = Element | string;

export interface Sign {
  source: Source;
  /** Asked once the input is over: a ripple that came and went is no effect. */
  counts?: () => boolean;
  /** A text changed in its digits alone, as a clock's does. */
  isTick?: () => boolean;
}

export interface Input {
  step: number;
  /** The clicked element in words, for a click that ought to have an effect. */
  clicked: string | undefined;
  /** In ms since the document began to load. */
  at: number;
  /** It surely had an effect. */
  answered: boolean;
  /** The app has set work going, such as a timer. */
  scheduled: boolean;
  /** Some of that work goes on in tasks that cannot be told from others, so its effect may come at any time. */
  untraced: boolean;
  /** Another call has sent input since, so what the page does from then on is no answer to this one. */
  superseded: boolean;
  direct: Sign[];
  /** What the page did in other tasks, up to the next input. */
  later: Map<Source, Sign>;
}

/** More signs than this are a render, and neither a ripple nor a few clocks. */
const MOST_SIGNS = 40;
/** Frameworks render some microtasks after an event. */
const MICROTASKS = 24;
const INPUT_EVENTS =
  "pointerover pointermove pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu keydown keyup input drop";
/** The browser's own answers to an input, which change no element. */
const ANSWER_EVENTS = ["input", "change", "beforetoggle", "reset", "close"];

export const withoutNumbers = (text: string) => text.replace(/\d+/g, "0");

export const differsInDigitsOnly = (before: string, after: string) =>
  /\d/.test(before) && withoutNumbers(before) === withoutNumbers(after);

const isBeingDispatched = (event: Event) => event.eventPhase !== Event.NONE;

export class Reactions {
  readonly inputs: Input[] = [];
  /** What the page did before the first input. */
  readonly earlier = new Set<Source>();
  onSource: ((source: Source) => void) | undefined;
  private microtasksLeft = 0;
  private messagesUnderWay = 0;
  private realEvents: Event[] = [];
  private takeMutations: () => void;

  constructor(takeMutations: () => void) {
    this.takeMutations = takeMutations;
  }

  /** The running task is that of an input event, or of a callback that such a task has set. */
  get isDirect(): boolean {
    return this.microtasksLeft > 0 || this.realEvents.some(isBeingDispatched);
  }

  /** The last input, while it may still get its answer. */
  get awaitingAnswer(): Input | undefined {
    const input = this.inputs.at(-1);
    return input?.answered || input?.superseded ? undefined : input;
  }

  /** Whether further signs are of any use. */
  get isOpen(): boolean {
    return !!this.onSource || (this.inputs.length ? !!this.awaitingAnswer : this.earlier.size <= MOST_SIGNS);
  }

  begin(step: number, clicked: string | undefined): void {
    const at = performance.now();
    const flags = { answered: false, scheduled: false, untraced: false, superseded: false };
    this.inputs.push({ step, clicked, at, ...flags, direct: [], later: new Map() });
  }

  watch(view: typeof window, patches: Patches): void {
    for (const type of INPUT_EVENTS.split(" "))
      patches.listen(view, type, (event) => event.isTrusted || this.enterDirectTask());
    patches.after(view.MessagePort.prototype, "postMessage", (_, port) => isOwnPort(port) || this.followMessage());
    patches.after(view, "requestIdleCallback", () => this.noteScheduled());
    patches.after(view.Storage.prototype, "setItem", () => this.add({ source: "wrote to storage" }));
  }

  /** Some of these events do not leave a shadow root. */
  watchRoot(root: Document | ShadowRoot, patches: Patches): void {
    for (const type of ANSWER_EVENTS) patches.listen(root, type, () => this.noteAnswer());
  }

  /** Counts what follows as direct, until the running task's microtasks are over. */
  async enterDirectTask(): Promise<void> {
    const isCounting = this.microtasksLeft > 0;
    this.microtasksLeft = MICROTASKS;
    if (isCounting) return;
    for (; this.microtasksLeft > 1; this.microtasksLeft--) await null;
    this.takeMutations();
    this.microtasksLeft = 0;
  }

  /** The same for an agent's real event. Microtasks run after each of its listeners, so they cannot be counted. */
  enterEvent(event: Event): void {
    this.realEvents = [...this.realEvents.filter(isBeingDispatched), event];
  }

  /** React renders in the task of a message that it posts to itself. A message posted after that one arrives after it. */
  private async followMessage(): Promise<void> {
    if (!this.noteScheduled()) return;
    this.messagesUnderWay++;
    await tick();
    this.takeMutations();
    this.messagesUnderWay--;
  }

  noteAnswer(): void {
    const input = this.awaitingAnswer;
    if (input) input.answered = true;
  }

  /**
   * Returns the input whose task has scheduled the work, if one has. `isTraced`: the work is a callback that will
   * run as a direct task.
   */
  noteScheduled(isTraced = false): Input | undefined {
    const input = this.isDirect ? this.awaitingAnswer : undefined;
    if (input) Object.assign(input, { scheduled: true, untraced: input.untraced || !isTraced });
    return input;
  }

  add(sign: Sign): void {
    const input = this.awaitingAnswer;
    const source = typeof sign.source === "string" ? withoutNumbers(sign.source) : sign.source;
    this.onSource?.(source);
    if (!this.inputs.length && this.isOpen) this.earlier.add(source);
    if (!input) return;
    if (this.isDirect || this.messagesUnderWay) input.direct.push(sign);
    else if (!input.later.has(source)) input.later.set(source, sign);
    input.answered = input.direct.length + input.later.size > MOST_SIGNS;
  }

  /** Decides by its signs so far whether the last input was answered. */
  weighSigns(): void {
    this.takeMutations();
    const input = this.awaitingAnswer;
    if (!input) return;
    const counts = (sign: Sign) => sign.counts?.() ?? true;
    for (const [source, sign] of input.later) if (!counts(sign)) input.later.delete(source);
    // Untraced work explains any later change but one that looks like a clock's.
    const isExplained = input.untraced && [...input.later.values()].some((sign) => !sign.isTick?.());
    input.answered = isExplained || input.direct.some(counts);
  }
}
