// Runs the steps of one call, in this document and in those that follow it, and reports what was observed.

import type { Step } from "../../protocol/index.ts";
import { closest, contains, elementsIn, isTag } from "../dom/tree.ts";
import type { Call, Host } from "../host.ts";
import { isEditable } from "./input/editing.ts";
import { appFocus } from "./input/focus.ts";
import { isControl } from "./input/reach.ts";
import { followItem } from "./items.ts";
import { hasTarget } from "./locate.ts";
import { diff } from "./outline/diff.ts";
import { count, describe, type Line, surroundings } from "./outline/line.ts";
import { outlineOf } from "./outline/walk.ts";
import { events, shortUrl } from "./report.ts";
import { type Check, NotYet, type Run, until } from "./run.ts";
import { whereabouts } from "./snapshot.ts";
import { prepare, timeoutOf, validate } from "./steps.ts";
import { Leftover } from "./watch/leftover.ts";
import { AT_THE_END, BETWEEN_STEPS, settle, unfinished } from "./watch/settle.ts";
import { Watch } from "./watch/watch.ts";

/** What one document hands to the next. */
interface Carried {
  begun: number;
  seen: string[];
}

/** Work that leaves no trace while it runs, such as an import, gets this long before "no effect seen". */
const GRACE_MS = 150;
const READ_BACK_MS = 1000;
const LOAD_MS = 5000;
const SETS_VALUE = /^(fill|type|select|check|uncheck)$/;
const IF_UNTRUSTED = "If the app takes only trusted input, ask the human.";

export async function dispatch(watch: Watch, action: () => Promise<Check>): Promise<Check> {
  watch.assertWanted();
  watch.work.acting = true;
  try {
    return await action();
  } finally {
    watch.work.acting = false;
  }
}

/** An app may take its time to show a value, by means that cannot be watched. */
async function readBack(check: Check, watch: Watch): Promise<void> {
  if (!check) return;
  await until(watch, READ_BACK_MS, () => {
    try {
      check();
    } catch (error) {
      throw new NotYet((error as Error).message);
    }
  });
}

export const runOf = (host: Host, watch: Watch, timeout: number, prefix = ""): Run => ({
  host,
  watch,
  timeout,
  note: (text) => watch.note(prefix + text),
  until: (attempt) => until(watch, timeout, attempt),
});

let leftover: Leftover | undefined;

class Act {
  private steps: Step[];
  private host: Host;
  private call: Call;
  private carried: Carried | undefined;
  private watch: Watch;
  /** The steps whose input has been sent. They are never sent again. */
  private begun: number;
  private before: Line[] = [];
  private after: Line[] = [];
  private onlyWaits: boolean;
  /** What the call before left pending, if this one is to see it out. */
  private resumed: Leftover | undefined;
  private url = location.href;
  private title = document.title;
  private focus: Element | null;
  private target: Element | null = null;
  private quiet = true;
  /** For each ref of a later step, whether an earlier step has given its element to another item of a list. */
  private reused = new Map<string | null | undefined, () => boolean>();
  /** The values that were read back, for as long as no step could rightly change them. */
  private kept = new Map<Element | null, { index: number; check: () => void }>();

  constructor(steps: Step[], call: Call, host: Host) {
    this.steps = steps;
    this.host = host;
    this.call = call;
    this.carried = (call.carried ?? undefined) as Carried | undefined;
    this.begun = this.carried?.begun ?? 0;
    this.watch = new Watch(host, call.signal);
    this.onlyWaits = steps.every((step) => step.do === "wait");
    const waitsForWork = steps.some((step) => !hasTarget(step) && step.value == null);
    this.resumed = this.onlyWaits && (leftover?.reported || waitsForWork) ? leftover : undefined;
    this.watch.passive = this.onlyWaits && !this.resumed;
    leftover?.forget();
    leftover = undefined;
    this.resumed?.handTo(this.watch);
    this.focus = appFocus(host);
    call.carry((): Carried => ({ begun: this.begun, seen: this.seen() }));
    this.watch.onLeaving = () => {
      const ran = `${this.begun} of ${count(steps.length, "step")} ran, then the page began to navigate.`;
      call.progress([ran, ...this.seen()].join("\n"));
    };
  }

  private seen(): string[] {
    const arrival = this.carried ? [...this.carried.seen, `navigated: ${whereabouts(this.host)}`] : [];
    return [...arrival, ...events(this.watch, this.host)];
  }

  private async outline(): Promise<Line[]> {
    const { lines, roots } = await outlineOf(this.host, elementsIn(document), true);
    this.watch.cover(roots);
    return lines;
  }

  private async arrive(): Promise<void> {
    this.watch.cover([document]);
    const deadline = performance.now() + LOAD_MS;
    while (document.readyState !== "complete" && performance.now() < deadline) await this.watch.pause(10);
    if (document.readyState !== "complete") this.watch.note("The page is still loading.");
    await settle(this.watch, this.begun < this.steps.length ? BETWEEN_STEPS : AT_THE_END);
  }

  /** While an agent only waits, a dialog is the human's. */
  private answerDialogs(step: Step | undefined): void {
    this.host.dialogs.answerWith(this.watch.passive ? null : (step?.dialog ?? "accept"));
  }

  private followItems(): void {
    for (const { ref, do: action } of this.steps.slice(1)) {
      const element = ref && action !== "wait" && !this.reused.has(ref) && this.host.byRef(ref);
      if (ref && element && typeof element !== "string") this.reused.set(ref, followItem(element));
    }
  }

  /** An optimistic update may be taken back while the later steps run. */
  private recheck(): void {
    for (const { index, check } of this.kept.values()) {
      try {
        if (index + 1 < this.begun) check();
      } catch (error) {
        this.watch.note(`step ${index + 1} no longer holds: ${(error as Error).message}`);
      }
    }
  }

  private async step(step: Step, index: number): Promise<void> {
    const { host, watch, steps } = this;
    const run = runOf(host, watch, timeoutOf(step), steps.length > 1 ? `step ${index + 1}: ` : "");
    this.answerDialogs(step);
    const { element, action } = await prepare(step, run);
    if (element && this.reused.get(step.ref)?.()) {
      const now = describe(element) + surroundings(element);
      throw new Error(`${step.ref} is stale: the list has changed, and the app now uses its element for ${now}.`);
    }
    this.target = element;
    if (SETS_VALUE.test(step.do) && !/[\n\t]/.test(step.do === "type" ? String(step.value) : ""))
      this.kept.delete(element);
    else if (step.do !== "wait") this.kept.clear();
    watch.traces.beforeInput(element && (closest(element, isControl) ?? element));
    this.begun = index + 1;
    const awaitFrames = this.begun === steps.length && step.do !== "wait" ? watch.countFrames() : undefined;
    const check = await dispatch(watch, action);
    awaitFrames?.();
    const leavesFrames = !check && step.do !== "wait";
    this.quiet = await settle(watch, this.begun < steps.length ? BETWEEN_STEPS : { ...AT_THE_END, leavesFrames });
    await readBack(check, watch);
    if (check && SETS_VALUE.test(step.do)) this.kept.set(element, { index, check });
  }

  private async changes(): Promise<string[]> {
    const { host, target } = this;
    this.after = await this.outline();
    const lines = await diff(this.before, this.after, host);
    lines.push(...this.watch.traces.fleeting(lines, this.before));
    const focus = appFocus(host);
    // That a clicked button takes the focus is no effect of the app's.
    const expected = target && focus && (contains(focus, target) || contains(target, focus));
    if (focus && focus !== this.focus && !this.carried && (!expected || (isEditable(focus) && !lines.length))) {
      lines.push(`focus: ${describe(focus, host)}`);
    }
    if (!this.carried && document.title !== this.title) lines.unshift(`title: ${JSON.stringify(document.title)}`);
    if (!this.carried && location.href !== this.url) lines.unshift(`url: ${shortUrl(host.mask.url(location.href))}`);
    return lines;
  }

  private async observed(failed: boolean): Promise<string[]> {
    const { watch } = this;
    let changes = await this.changes();
    if (!changes.length && !this.seen().length && !failed && !this.onlyWaits) {
      await watch.pause(watch.traces.list().length ? GRACE_MS / 5 : GRACE_MS, true);
      this.quiet = await settle(watch, { ...BETWEEN_STEPS, limit: GRACE_MS, leavesFrames: true });
      changes = await this.changes();
    }
    const lines = [...this.seen(), ...changes];
    const pending = unfinished(watch, !lines.length);
    const hasLateTimer = [...watch.work.jobs].some((job) => job.kind === "timer" && job.caused && !job.slow);
    if ((pending.length || hasLateTimer) && !watch.passive)
      leftover = new Leftover(watch, this.after, this.host, pending.length > 0);
    if (!this.quiet) pending.push("Stopped waiting: the page never went quiet.");
    const traces = lines.length || !this.begun ? [] : watch.traces.list();
    if (traces.length) lines.push(`The outline is unchanged, but ${traces.join("; ")}.`);
    if (lines.length || pending.length || failed || this.onlyWaits) return [...lines, ...pending];
    if (isTag(this.target, "canvas")) return ["no effect seen outside the canvas; a screenshot shows its pixels"];
    return [
      document.hidden
        ? "no effect seen (the tab is hidden, so what reacts to layout has not run)"
        : `no effect seen. ${IF_UNTRUSTED}`,
    ];
  }

  async run(): Promise<string> {
    const { steps, host, watch } = this;
    let failure = "";
    try {
      this.answerDialogs(steps[this.begun - 1]);
      if (this.carried) await this.arrive();
      else this.before = await this.outline();
      this.before = this.resumed?.outline ?? this.before;
      this.followItems();
      for (let index = this.begun; index < steps.length && !failure; index++) {
        const step = steps[index] as Step;
        await this.step(step, index).catch((error: Error) => {
          const rest = index + 1 < steps.length ? "\nThe steps after it did not run." : "";
          failure = `Step ${index + 1} of ${steps.length} (${step.do}) failed: ${error.message}${rest}`;
        });
      }
      watch.assertWanted();
      if (failure) {
        // A navigation from here on must not run the remaining steps.
        this.call.carry(() => ({ begun: steps.length, seen: this.seen(), failure }));
      }
      this.recheck();
      const observed = await this.observed(!!failure);
      const report = [failure || `${count(steps.length, "step")} done`, ...watch.remarks, ...observed];
      if (failure) throw new Error(report.join("\n").toWellFormed());
      return report.join("\n").toWellFormed();
    } finally {
      watch.stop();
      host.dialogs.answerWith(null);
    }
  }
}

export async function act({ steps }: { steps: Step[] }, call: Call, host: Host): Promise<string> {
  const carried = call.carried as (Carried & { failure?: string }) | null | undefined;
  if (carried?.failure)
    throw new Error([carried.failure, ...carried.seen, `navigated: ${whereabouts(host)}`].join("\n"));
  steps.forEach(validate);
  return new Act(steps, call, host).run();
}
