// Inputs that the app did not answer. The outline cannot tell them where other steps, or a clock, change it too.

import type { Action } from "../../../protocol/index.ts";
import { pageAge } from "../../core/document-load.ts";
import { areNested, contains, isTag } from "../../dom/tree.ts";
import type { Host } from "../../host.ts";
import { describe } from "../describe.ts";
import { appFocus } from "../input/focus.ts";
import type { Finding } from "../report.ts";
import { findBackground } from "./background.ts";
import type { Input, Source } from "./reactions.ts";
import { selectedText } from "./traces.ts";
import type { Watch } from "./watch.ts";

/** For this long after its HTML has come, an app may still be importing the scripts that make it work. */
const STARTING_MS = 5000;
/** The steps that can pass without an effect. The others are read back, or fail. */
const MAY_DO_NOTHING: Action[] = ["click", "dblclick", "press", "hover"];

/** A click on a field gives it the focus, and need do no more. */
const takesOnlyFocus = (element: Element) =>
  element.matches("textarea,select,label,input:not([type=button],[type=submit],[type=image])") ||
  (element as HTMLElement).isContentEditable;

export class UnansweredInputs {
  /** What the page was found to do by itself. */
  background = new Set<Source>();
  private watch: Watch;
  private host: Host;
  private hasStateChanged = () => false;

  constructor(watch: Watch, host: Host) {
    this.watch = watch;
    this.host = host;
  }

  private get inputs(): Input[] {
    return this.watch.reactions.inputs;
  }

  /** `step` counts from 1. */
  beforeInput(step: number, action: Action, target: Element | null): void {
    const { reactions } = this.watch;
    this.conclude();
    const clicked = action === "click" || action === "dblclick" ? target : null;
    const mayDoNothing = MAY_DO_NOTHING.includes(action) && !(clicked && takesOnlyFocus(clicked));
    // What a click does to a canvas cannot be told.
    reactions.begin(step, clicked && !isTag(clicked, "canvas") ? describe(clicked) : undefined);
    if (mayDoNothing) this.hasStateChanged = this.rememberState(target);
    else reactions.noteAnswer();
  }

  /** Runs before the next step scrolls to its target, which is no answer to this one. */
  async afterSettling(): Promise<void> {
    const { watch } = this;
    watch.reactions.weighSigns();
    const input = watch.reactions.awaitingAnswer;
    if (!input) return;
    if (this.hasStateChanged() || watch.holdsNewFrame()) return watch.reactions.noteAnswer();
    // A scroll event comes with the next frame.
    if (input.clicked && !document.hidden) await watch.nextFrame();
    if (watch.traces.hasScrolledOrStored()) watch.reactions.noteAnswer();
  }

  /** Returns the test of whether the page has since changed in a way that sends no mutation and no event. */
  private rememberState(target: Element | null): () => boolean {
    const read = () => {
      const fields = [...this.watch.roots].flatMap((root) => [
        ...root.querySelectorAll<HTMLInputElement>("input,textarea,select"),
      ]);
      return [location.href, selectedText(), ...fields.flatMap(({ value, checked }) => [value, checked])];
    };
    const [before, focusBefore] = [read(), appFocus(this.host)];
    return () => {
      const [after, focus] = [read(), appFocus(this.host)];
      if (focus && focus !== focusBefore && !areNested(focus, target)) return true;
      return after.length !== before.length || after.some((part, index) => part !== before[index]);
    };
  }

  /** Settles the last input. If work that it set is still pending, its effect may be yet to come. */
  private conclude(): void {
    const { reactions, work } = this.watch;
    reactions.weighSigns();
    const input = reactions.awaitingAnswer;
    if (!input) return;
    if (this.hasStateChanged() || [...work.jobs].some((job) => job.input === input)) reactions.noteAnswer();
  }

  beforeInputOfOtherCall(): void {
    this.conclude();
    const input = this.inputs.at(-1);
    if (input) input.superseded = true;
  }

  get endsWithUnansweredClick(): boolean {
    return !!this.watch.reactions.awaitingAnswer?.clicked;
  }

  /**
   * What changed around the inputs that got no answer, and may go on without input. With `onlyStep`, changes from
   * before the input count too, since the report's outline is older than the input.
   */
  possibleBackground(onlyStep: boolean): Source[] {
    this.conclude();
    const unanswered = this.inputs.filter((input) => !input.answered);
    const isAll = unanswered.length > 0 && unanswered.length === this.inputs.length;
    const sources = unanswered.flatMap((input) => (isAll || input.clicked ? [...input.later.keys()] : []));
    if (isAll && onlyStep) sources.push(...this.watch.reactions.earlier);
    // A custom scrollbar fades out after aiti's scrolling. Watching it for repeats would cost the click a second.
    const isScrollbar = (source: Element) =>
      [...this.watch.scrolledBoxes].some((box) => source === box || (contains(box, source) && !source.textContent));
    return sources.filter((source) => typeof source === "string" || !isScrollbar(source));
  }

  async separateBackground(sources: Source[], betweenRepeats: () => Promise<void>): Promise<void> {
    this.background = await findBackground(sources, this.watch, betweenRepeats);
    this.conclude();
  }

  private isSilent = (input: Input) =>
    !input.answered && [...input.later.keys()].every((source) => this.background.has(source));

  /** The page has done something during the call, and all of that it does by itself. */
  get sawOnlyBackground(): boolean {
    const { background, inputs, watch } = this;
    const isBackground = (source: Source) => background.has(source);
    return background.size > 0 && inputs.every(this.isSilent) && [...watch.reactions.earlier].every(isBackground);
  }

  /** The page has done nothing around the call's one input, so the outline tells all, also what only CSS changed. */
  get isToldByOutline(): boolean {
    const [only, ...more] = this.inputs;
    return !!only && !more.length && !only.superseded && !only.later.size && !this.watch.reactions.earlier.size;
  }

  /** Whether the input came so early that the app may not have attached its handlers. */
  cameJustAfterLoad(input = this.inputs.at(-1)): boolean {
    return !!input && pageAge(input.at) < STARTING_MS;
  }

  /** Each click that had no effect, or none that can be traced to it. `inDoubt`: any may have had one. */
  clicks(inDoubt = false): Finding[] {
    return this.inputs.flatMap((input): Finding | [] => {
      const { step, clicked: target, answered, scheduled } = input;
      const effect = !inDoubt && this.isSilent(input) ? "none" : "unknown";
      if (!target || answered || (effect === "unknown" && scheduled && !inDoubt)) return [];
      return { kind: "unansweredClick", step, target, effect, justLoaded: !inDoubt && this.cameJustAfterLoad(input) };
    });
  }
}
