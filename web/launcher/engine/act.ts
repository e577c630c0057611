// Runs the steps of one call, in this document and in those that follow it.

import type { Step } from "../../protocol/index.ts";
import { pageAge } from "../core/document-load.ts";
import { closest } from "../dom/tree.ts";
import type { Call, Host } from "../host.ts";
import { appFocus } from "./input/focus.ts";
import { isControl } from "./input/reach.ts";
import { followItem } from "./items.ts";
import { hasTarget } from "./locate.ts";
import { Observation } from "./observation.ts";
import { describe, surroundings } from "./outline/line.ts";
import { tick } from "./pace.ts";
import type { Failure, Report } from "./report.ts";
import { printFailure, printFindings, printProgress, printReport } from "./report-text.ts";
import { type Check, NotYet, type Run, until } from "./run.ts";
import { pageAddress } from "./snapshot.ts";
import { textOf, validate } from "./step-arguments.ts";
import { type Prepared, prepare, timeoutOf } from "./steps.ts";
import type { Turn } from "./turns.ts";
import { type Leftover, takeLeftover } from "./watch/leftover.ts";
import { AT_THE_END, BETWEEN_STEPS, settle } from "./watch/settle.ts";
import { Watch } from "./watch/watch.ts";

/** What one document hands to the next. */
interface Carried {
  begun: number;
  seen: string[];
  /** How much of a `wait` for a time has passed. */
  waitedMs?: number;
}

const READ_BACK_MS = 1000;
const LOAD_MS = 5000;
/** A call's steps belong together, so it keeps its turn through a wait this short. */
const KEEPS_TURN_MS = 1000;
const SETS_VALUE = /^(fill|type|select|check|uncheck)$/;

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

export const runOf = (host: Host, watch: Watch, timeout: number, step?: number): Run => ({
  host,
  watch,
  timeout,
  note: (text) => watch.note({ kind: "sentence", text, step }),
  until: (attempt) => until(watch, timeout, attempt),
});

class Act {
  private steps: Step[];
  private host: Host;
  private call: Call;
  private turn: Turn;
  private carried: Carried | undefined;
  private watch: Watch;
  private observation: Observation;
  /** The steps whose input has been sent. They are never sent again. */
  private begun: number;
  private onlyWaits: boolean;
  /** What the call before left pending, if this one is to see it out. */
  private resumed: Leftover | undefined;
  /** When the running `wait` for a time began. */
  private waitingSince: number | undefined;
  /** Where the call had left the focus, if another call has sent input since. */
  private ownFocus: { element: Element | null } | undefined;
  /** For each ref of a later step, whether an earlier step has given its element to another item of a list. */
  private reused = new Map<string | null | undefined, () => boolean>();
  /** The values that were read back, for as long as no step could rightly change them. */
  private kept = new Map<Element | null, { index: number; check: () => void }>();

  constructor(steps: Step[], call: Call, host: Host, turn: Turn) {
    this.steps = steps;
    this.host = host;
    this.call = call;
    this.turn = turn;
    this.carried = (call.carried ?? undefined) as Carried | undefined;
    this.begun = this.carried?.begun ?? 0;
    this.watch = new Watch(host, call.signal);
    this.observation = new Observation(this.watch, host, this.carried?.seen);
    this.onlyWaits = steps.every((step) => step.do === "wait");
    const waitsForWork = steps.some((step) => !hasTarget(step) && step.value == null);
    const leftover = takeLeftover();
    this.resumed = this.onlyWaits && (leftover?.reported || waitsForWork) ? leftover : undefined;
    this.watch.passive = this.onlyWaits && !this.resumed;
    this.resumed?.handTo(this.watch);
    if (this.carried?.waitedMs) this.waitingSince = performance.now() - this.carried.waitedMs;
    call.carry((): Carried => {
      const waitedMs = this.waitingSince && performance.now() - this.waitingSince;
      return { begun: this.begun, seen: this.observation.seenBeforeLeaving(), waitedMs };
    });
    turn.onOtherInput = () => {
      // The dialogs so far are this call's to report.
      this.observation.seen();
      this.observation.unanswered.beforeInputOfOtherCall();
      this.watch.remarks.add("Another call acted on the page during a wait, so this report holds its effects too.");
      this.ownFocus ??= { element: appFocus(host) };
    };
    this.watch.onLeaving = () =>
      call.progress(printProgress(this.begun, steps.length, this.observation.seenBeforeLeaving()));
  }

  private async awaitLoad(limit: number): Promise<void> {
    const deadline = performance.now() + limit;
    while (document.readyState !== "complete" && performance.now() < deadline) await this.watch.pause(10);
  }

  private async arrive(): Promise<void> {
    this.watch.cover([document]);
    await this.awaitLoad(LOAD_MS);
    if (document.readyState !== "complete") this.watch.note("The page is still loading.");
    await settle(this.watch, this.begun < this.steps.length ? BETWEEN_STEPS : AT_THE_END);
  }

  private async begin(): Promise<void> {
    // The scripts that a new page is still loading may be those that attach its handlers.
    const needsHandlers = !this.onlyWaits && this.steps[0]?.do !== "navigate";
    if (needsHandlers && document.readyState !== "complete") await this.awaitLoad(LOAD_MS - pageAge());
    await this.observation.begin(this.resumed?.outline);
  }

  /** While an agent only waits, a dialog is the human's. */
  private answerDialogs(step: Step | undefined): void {
    if (!this.watch.passive) this.turn.answerDialogsWith(step?.dialog ?? "accept");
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
        this.watch.note({ kind: "valueLost", step: index + 1, message: (error as Error).message });
      }
    }
  }

  /** Lets other calls act on the page until `waiting` is over. */
  private async stepAside(waiting: Promise<unknown>): Promise<void> {
    this.turn.release();
    await waiting.catch(() => {});
    await this.turn.take();
  }

  private async wait(step: Step, run: Run): Promise<Prepared> {
    let rest = step;
    if (!hasTarget(step) && textOf(step)) {
      // A navigation does not start the time anew.
      this.waitingSince ??= performance.now();
      rest = { ...step, value: Math.max(0, Number(step.value) - (performance.now() - this.waitingSince)) };
    }
    const waiting = prepare(rest, run);
    const isShort = !this.onlyWaits && (await Promise.race([waiting, this.host.sleep(KEEPS_TURN_MS)]));
    if (!isShort) await this.stepAside(waiting);
    this.waitingSince = undefined;
    return waiting;
  }

  /** Like a `wait`, a step that is long kept from its target lets other calls act, though only between its attempts. */
  private sharingTurn(run: Run): Run {
    const start = performance.now();
    const shared = async <Result>(attempt: () => Result | Promise<Result>) => {
      if (!this.watch.work.acting && performance.now() - start > KEEPS_TURN_MS) await this.stepAside(tick());
      return attempt();
    };
    return { ...run, until: (attempt) => run.until(() => shared(attempt)) };
  }

  private assertFocusKept(step: Step): void {
    const { ownFocus, host } = this;
    if (!ownFocus || hasTarget(step) || (step.do !== "type" && step.do !== "press")) return;
    if (appFocus(host) !== ownFocus.element)
      throw new Error("Another call has moved the focus during the wait. Give the step a target.");
  }

  private async step(step: Step, index: number): Promise<void> {
    const { host, watch, steps, observation } = this;
    const run = runOf(host, watch, timeoutOf(step), steps.length > 1 ? index + 1 : undefined);
    const isInput = step.do !== "wait";
    this.answerDialogs(step);
    this.assertFocusKept(step);
    const { element, action } = await (isInput ? prepare(step, this.sharingTurn(run)) : this.wait(step, run));
    if (element && this.reused.get(step.ref)?.()) {
      const now = describe(element) + surroundings(element);
      throw new Error(`${step.ref} is stale: the list has changed, and the app now uses its element for ${now}.`);
    }
    // A call that ran meanwhile may still be waiting, with an answer of its own.
    this.answerDialogs(step);
    if (SETS_VALUE.test(step.do) && !/[\n\t]/.test(step.do === "type" ? String(step.value) : ""))
      this.kept.delete(element);
    else if (isInput) this.kept.clear();
    if (isInput) {
      observation.unanswered.beforeInput(index + 1, step.do, element);
      observation.target = element;
      watch.traces.beforeInput(element && (closest(element, isControl) ?? element));
      this.ownFocus = undefined;
      this.turn.announceInput();
    }
    this.begun = index + 1;
    const awaitFrames = this.begun === steps.length && isInput ? watch.countFrames() : undefined;
    const check = await dispatch(watch, action);
    awaitFrames?.();
    const leavesFrames = !check && isInput;
    observation.quiet = await settle(
      watch,
      this.begun < steps.length ? BETWEEN_STEPS : { ...AT_THE_END, leavesFrames },
    );
    if (isInput) await observation.unanswered.afterSettling();
    await readBack(check, watch);
    if (check && SETS_VALUE.test(step.do)) this.kept.set(element, { index, check });
  }

  async run(): Promise<Report> {
    const { steps, watch, observation, onlyWaits } = this;
    let failure: Failure | undefined;
    try {
      this.answerDialogs(steps[this.begun - 1]);
      await (this.carried ? this.arrive() : this.begin());
      this.followItems();
      for (let index = this.begun; index < steps.length && !failure; index++) {
        const step = steps[index] as Step;
        await this.step(step, index).catch((error: Error) => {
          failure = { step: index + 1, action: step.do, message: error.message };
        });
      }
      watch.assertWanted();
      if (failure) {
        const text = printFailure(failure, steps.length);
        // A navigation from here on must not run the remaining steps.
        this.call.carry(() => ({ begun: steps.length, seen: observation.seenBeforeLeaving(), failure: text }));
      }
      this.recheck();
      const findings = await observation.report({
        steps: steps.length,
        begun: this.begun,
        failed: !!failure,
        onlyWaits,
      });
      return { steps: steps.length, failure, caveats: [...watch.remarks], findings };
    } finally {
      watch.stop();
    }
  }
}

export async function act({ steps }: { steps: Step[] }, call: Call, host: Host, turn: Turn): Promise<string> {
  const carried = call.carried as (Carried & { failure?: string }) | null | undefined;
  if (carried?.failure) {
    const arrival = printFindings([{ kind: "navigated", page: pageAddress(host) }], host);
    throw new Error([carried.failure, ...carried.seen, ...arrival].join("\n"));
  }
  steps.forEach(validate);
  const report = await new Act(steps, call, host, turn).run();
  if (report.failure) throw new Error(printReport(report, host));
  return printReport(report, host);
}
