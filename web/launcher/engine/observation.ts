// What changed on the page during a call of steps, in one document.

import type { Action } from "../../protocol/index.ts";
import { areNested, closest, elementsIn, isTag } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import { noteUnaskedChanges } from "./frames/lines.ts";
import { settleWithFrames } from "./frames/settle.ts";
import { isEditable } from "./input/editing.ts";
import { appFocus } from "./input/focus.ts";
import { isControl } from "./input/spots.ts";
import { alignClippedMarks } from "./outline/clipped.ts";
import { diff, type OutlineDiff } from "./outline/diff.ts";
import type { Line } from "./outline/line.ts";
import { outlineOf } from "./outline/walk.ts";
import type { Finding } from "./report.ts";
import { pageAddress } from "./snapshot.ts";
import { describeBackground, withoutBackground } from "./watch/background.ts";
import { keepLeftover } from "./watch/leftover.ts";
import type { Source } from "./watch/reactions.ts";
import { BETWEEN_STEPS, unfinished } from "./watch/settle.ts";
import { UnansweredInputs } from "./watch/unanswered.ts";
import type { Watch } from "./watch/watch.ts";

/** Work that leaves no trace while it runs, such as an import, gets this long before "no effect seen". */
const GRACE_MS = 150;

/** How the steps went. */
export interface Course {
  steps: number;
  begun: number;
  failed: boolean;
  /** All the steps ran, and one of them sent input. */
  expectsEffect: boolean;
}

export class Observation {
  readonly unanswered: UnansweredInputs;
  /** False if the page was too busy to go quiet after the last step. */
  quiet = true;
  /** The last input's element. */
  private target: Element | null = null;
  private watch: Watch;
  private host: Host;
  private inherited: Finding[] | undefined;
  private before: Line[] = [];
  /** From before the latest change that the page made by itself. */
  private interim: Line[] = [];
  private after: Line[] = [];
  private url = location.href;
  private title = document.title;
  private focus: Element | null;

  /** `inherited` is what the call saw in earlier documents, if it began in one. */
  constructor(watch: Watch, host: Host, inherited: Finding[] | undefined) {
    this.watch = watch;
    this.host = host;
    this.inherited = inherited;
    this.focus = appFocus(host);
    this.unanswered = new UnansweredInputs(watch, host);
  }

  /** Takes the outline that the report compares with, unless an earlier call's is given. */
  async begin(reported?: Line[]): Promise<Line[]> {
    // The walk of a large page yields, and a clock may tick meanwhile.
    this.watch.cover([document]);
    const outline = await this.outline();
    this.before = reported ?? outline;
    return outline;
  }

  /** `step` counts from 1. */
  beforeInput(step: number, action: Action, target: Element | null): void {
    this.unanswered.beforeInput(step, action, target);
    this.target = target;
    this.watch.traces.beforeInput(target && (closest(target, isControl) ?? target));
  }

  beforeInputOfOtherCall(): void {
    // This takes the dialogs so far, which are this call's to report.
    this.watch.events();
    this.unanswered.beforeInputOfOtherCall();
    this.watch.caveat({ kind: "otherCall" });
  }

  /** All but the changes of the outline. */
  seen(): Finding[] {
    const { inherited, watch, host } = this;
    if (!inherited) return watch.events();
    return [...inherited, { kind: "navigated", page: pageAddress(host) }, ...watch.events()];
  }

  /** What the next document's report starts with. */
  seenBeforeLeaving(): Finding[] {
    return [...this.watch.caveats.values(), ...this.seen(), ...this.unanswered.clicks()];
  }

  async outline(): Promise<Line[]> {
    const { lines, roots } = await outlineOf(this.host, elementsIn(document), true, this.watch.foreign);
    this.watch.cover(roots);
    return lines;
  }

  private async changes(): Promise<Finding[]> {
    const { host, target } = this;
    this.after = await this.outline();
    alignClippedMarks(this.before, this.after, this.watch.scrolledBoxes);
    const { foreign } = this.watch;
    const changed = await diff(foreign.unreported(this.before), foreign.unreported(this.after));
    if (changed) noteUnaskedChanges(changed, this.watch);
    const found: Finding[] = changed ? [{ kind: "outline", diff: changed }] : [];
    found.push(...this.watch.traces.transientTexts(!!changed, this.before));
    if (this.inherited) return found;
    const focus = appFocus(host);
    // That a clicked button takes the focus is no effect of the app's.
    const expected = areNested(focus, target);
    if (focus && focus !== this.focus && (!expected || (isEditable(focus) && !found.length))) {
      found.push({ kind: "focus", element: focus });
    }
    if (document.title !== this.title) found.unshift({ kind: "title", title: document.title });
    if (location.href !== this.url) found.unshift({ kind: "url", url: host.mask.url(location.href) });
    return found;
  }

  private noEffect(): Finding {
    const blindSpot = isTag(this.target, "canvas") ? "canvas" : document.hidden ? "hiddenTab" : undefined;
    return { kind: "noEffect", blindSpot, justLoaded: this.unanswered.cameJustAfterLoad() };
  }

  private changesBeside(background: Set<Source>): Promise<OutlineDiff | undefined> {
    const { before, interim, after } = this;
    return diff(...withoutBackground({ before, interim, after }, background));
  }

  /** Watches the page without input, if what has changed may be a clock or the like. Returns whether it did. */
  private async separateBackground(onlyStep: boolean): Promise<boolean> {
    const { unanswered } = this;
    const sources = unanswered.possibleBackground(onlyStep);
    if (!sources.length) return false;
    // What a hover shows by CSS alone is an effect, whatever else goes on.
    if (onlyStep && !unanswered.endsWithUnansweredClick && (await this.changesBeside(new Set(sources)))) return false;
    await unanswered.separateBackground(sources, async () => {
      this.interim = await this.outline();
    });
    return true;
  }

  /** The report of inputs that the app did not answer, on a page that changes by itself. */
  private async reportBesideBackground(): Promise<Finding[]> {
    const { unanswered } = this;
    const changed = await this.changesBeside(unanswered.background);
    const verdict: Finding[] = changed
      ? [{ kind: "outline", diff: changed }, ...unanswered.clicks(true)]
      : [this.noEffect()];
    return [...verdict, ...describeBackground(unanswered.background), ...this.seen()];
  }

  async report(course: Course): Promise<Finding[]> {
    const { watch, unanswered, inherited } = this;
    const { steps, begun, failed, expectsEffect } = course;
    await watch.foreign.gatherReports(course);
    let changes = await this.changes();
    const isInDoubt = (!changes.length && !this.seen().length) || (steps > 1 && unanswered.endsWithUnansweredClick);
    if (isInDoubt && expectsEffect) {
      await watch.pause(watch.traces.list().length ? GRACE_MS / 5 : GRACE_MS, true);
      this.quiet = await settleWithFrames(watch, { ...BETWEEN_STEPS, limit: GRACE_MS, leavesFrames: true });
      changes = await this.changes();
    }
    if (await this.separateBackground(steps === 1)) changes = await this.changes();
    if (unanswered.sawOnlyBackground && !inherited && !failed) return this.reportBesideBackground();

    const effects = [...this.seen(), ...changes];
    const pending = unfinished(watch, !effects.length);
    const hasLateTimer = [...watch.work.jobs].some((job) => job.kind === "timer" && job.caused && !job.slow);
    if ((pending.length || hasLateTimer) && !watch.passive && !this.host.browser?.frame)
      keepLeftover(watch, this.after, this.host, pending.length > 0);
    if (!this.quiet) pending.push({ kind: "neverQuiet" });
    if (!effects.length && begun) effects.push(...watch.traces.list());
    if (!effects.length && !pending.length && expectsEffect) return [this.noEffect()];
    const clicks = unanswered.isToldByOutline && !inherited && effects.length ? [] : unanswered.clicks();
    return [...effects, ...clicks, ...describeBackground(unanswered.background), ...pending];
  }
}
