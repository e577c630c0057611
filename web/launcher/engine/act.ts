// Runs the steps of one call, in this document and in those that follow it.

import type { ActRequest, ActResult, Replay, Step } from "../../protocol/index.ts";
import { pageAge } from "../core/document-load.ts";
import type { Call, Host } from "../host.ts";
import { recordAgentStep, recordTextsShown } from "./agent-steps.ts";
import { assertSomethingToCount } from "./expect/arguments.ts";
import { expectation, Unmet } from "./expect/index.ts";
import { nearestMatch } from "./expect/nearest.ts";
import { type CarriedTraffic, Traffic } from "./expect/traffic.ts";
import { settleWithFrames } from "./frames/settle.ts";
import { driverOf } from "./input/driver-of.ts";
import { appFocus } from "./input/focus.ts";
import { followRefs } from "./items.ts";
import { hasTarget } from "./locate.ts";
import { Observation } from "./observation.ts";
import { ReadBack } from "./read-back.ts";
import type { Failure, Finding, Report } from "./report.ts";
import { abridge, printFindings, printProgress, printReport } from "./report-text.ts";
import { dispatch, type Run, runOf } from "./run.ts";
import { pageAddress } from "./snapshot.ts";
import { textOf, validate } from "./step-arguments.ts";
import type { InputStep } from "./step-handlers.ts";
import { prepare, sendsInput, timeoutOf } from "./steps.ts";
import { KEEPS_TURN_MS, sharingTurn, type Turn } from "./turns.ts";
import { wait } from "./wait.ts";
import { type Leftover, takeLeftover } from "./watch/leftover.ts";
import { AT_THE_END, awaitLoad, BETWEEN_STEPS, LOAD_MS } from "./watch/settle.ts";
import { Watch } from "./watch/watch.ts";

/** What one document hands to the next. */
interface Carried {
  begun: number;
  seen: PackedFinding[];
  /** How much of a `wait` for a time has passed. */
  waitedMs?: number;
  traffic?: CarriedTraffic;
  /** A step has failed, so the next document only reports. */
  failure?: Failure;
}

/** The handover masks each string, and a password may be a word such as "download". So the kind travels as a key. */
type PackedFinding = Record<string, object>;

const pack = (finding: Finding): PackedFinding => ({ [finding.kind]: abridge(finding) });

const unpack = (packed: PackedFinding) =>
  Object.entries(packed).map(([kind, fields]) => ({ ...fields, kind }) as Finding);

/** A call sends input, or only waits: to see out what the call before it left pending, or beside the human. */
type Mode = { kind: "act" } | { kind: "resume"; leftover: Leftover } | { kind: "observe" };

function modeOf(steps: Step[]): Mode {
  const leftover = takeLeftover();
  if (steps.some(sendsInput)) return { kind: "act" };
  const waitsForWork = steps.some((step) => step.do === "expect" || (!hasTarget(step) && step.value == null));
  return leftover && (leftover.reported || waitsForWork) ? { kind: "resume", leftover } : { kind: "observe" };
}

class Act {
  private steps: Step[];
  private host: Host;
  private call: Call;
  private turn: Turn;
  private mode: Mode;
  private watch: Watch;
  private observation: Observation;
  private readBack: ReadBack;
  private replay: Replay | undefined;
  /** Only in a call that has an expectation. */
  private traffic: Traffic | undefined;
  /** How many steps have sent their input. They are never sent again. */
  private begun: number;
  /** When the running `wait` for a time began. */
  private waitingSince: number | undefined;
  /** Where the call had left the focus, if another call has sent input since. */
  private ownFocus: { element: Element | null } | undefined;

  constructor({ steps, replay }: ActRequest, call: Call, host: Host, turn: Turn) {
    const carried = call.carried as Carried | null | undefined;
    this.steps = steps;
    this.replay = replay;
    this.host = host;
    this.call = call;
    this.turn = turn;
    this.begun = carried?.begun ?? 0;
    if (carried?.waitedMs) this.waitingSince = performance.now() - carried.waitedMs;
    this.watch = new Watch(host, driverOf(host), call.signal);
    this.observation = new Observation(this.watch, host, carried?.seen.flatMap(unpack));
    this.readBack = new ReadBack(this.watch);
    this.mode = modeOf(steps);
    this.watch.passive = this.mode.kind === "observe" && !replay;
    this.watch.isReplay = !!replay;
    if (this.mode.kind === "resume") this.mode.leftover.handTo(this.watch);
    if (steps.some((step) => step.do === "expect"))
      this.traffic = new Traffic(this.watch, host, carried?.traffic, !!carried?.traffic || !!replay?.fromLoad);
    call.carry(() => this.handOver());
    this.watch.onLeaving = () =>
      call.progress(printProgress(this.begun, steps.length, this.observation.seenBeforeLeaving(), host));
    turn.onOtherInput = () => {
      this.observation.beforeInputOfOtherCall();
      this.ownFocus ??= { element: appFocus(host) };
    };
  }

  private handOver(): Carried {
    const waitedMs = this.waitingSince && performance.now() - this.waitingSince;
    const seen = this.observation.seenBeforeLeaving().map(pack);
    return { begun: this.begun, seen, waitedMs, traffic: this.traffic?.handOver() };
  }

  private async begin(): Promise<void> {
    // The scripts that a new page is still loading may be those that attach its handlers.
    const needsHandlers = this.mode.kind === "act" && this.steps[0]?.do !== "navigate";
    if (needsHandlers && document.readyState !== "complete") await awaitLoad(this.watch, LOAD_MS - pageAge());
    if (this.replay?.fromLoad) await this.resumeAfterNavigation();
    if (this.host.closedRoots?.declared) await this.host.closedRoots.declared;
    await this.observation.begin(this.mode.kind === "resume" ? this.mode.leftover.outline : undefined);
  }

  private async resumeAfterNavigation(): Promise<void> {
    this.watch.cover([document]);
    await awaitLoad(this.watch, LOAD_MS);
    await this.host.closedRoots?.declared;
    if (document.readyState !== "complete") this.watch.note({ kind: "stillLoading" });
    await settleWithFrames(this.watch, this.begun < this.steps.length ? BETWEEN_STEPS : AT_THE_END);
  }

  /** While an agent only observes, a dialog is the human's. */
  private answerDialogs(step: Step | undefined): void {
    if (this.mode.kind !== "observe") this.turn.answerDialogsWith(step?.dialog ?? "accept");
  }

  private assertFocusKept(step: Step): void {
    const { ownFocus, host } = this;
    if (!ownFocus || hasTarget(step) || (step.do !== "type" && step.do !== "press")) return;
    if (appFocus(host) !== ownFocus.element)
      throw new Error("Another call has moved the focus during the wait. Give the step a target.");
  }

  private async settleAfterStep(leavesFrames: boolean): Promise<void> {
    const limits = this.begun < this.steps.length ? BETWEEN_STEPS : { ...AT_THE_END, leavesFrames };
    this.observation.quiet = await settleWithFrames(this.watch, limits);
  }

  private async runWait(step: Step, run: Run): Promise<void> {
    let rest = step;
    if (!hasTarget(step) && textOf(step)) {
      // A navigation does not start the time anew.
      this.waitingSince ??= performance.now();
      rest = { ...step, value: Math.max(0, Number(step.value) - (performance.now() - this.waitingSince)) };
    }
    const traffic = step.do === "expect" ? this.traffic : undefined;
    const waiting = (traffic ? expectation(step, run, traffic) : wait(rest, run)).then(() => true);
    const isShort = this.mode.kind === "act" && (await Promise.race([waiting, this.host.sleep(KEEPS_TURN_MS)]));
    if (!isShort) await this.turn.stepAside(waiting);
    this.waitingSince = undefined;
    await waiting;
    // A call that ran meanwhile may still be waiting, with an answer of its own.
    this.answerDialogs(step);
    this.begun++;
    this.watch.assertWanted();
    if (!traffic) await this.settleAfterStep(false);
  }

  private async runInput(step: InputStep, run: Run, assertRefKept: ReturnType<typeof followRefs>): Promise<void> {
    const { watch, observation, readBack } = this;
    this.assertFocusKept(step);
    const { element, send, isInFrame } = await prepare(step, sharingTurn(run, this.turn));
    if (element) assertRefKept(step, element);
    // A call that ran meanwhile may still be waiting, with an answer of its own.
    this.answerDialogs(step);
    readBack.beforeInput(step, element);
    observation.beforeInput(this.begun + 1, step.do, element);
    this.ownFocus = undefined;
    this.turn.announceInput();
    this.traffic?.beforeInput();
    // Only the frame knows whether its field is secret.
    if (!isInFrame) recordAgentStep(step, element, this.host);
    this.begun++;
    this.host.browser?.beginStep({ number: this.begun, dismisses: step.dialog === "dismiss" });
    const awaitFrames = this.begun === this.steps.length ? watch.countFrames() : undefined;
    const check = await dispatch(watch, send);
    awaitFrames?.();
    await this.settleAfterStep(!check);
    await observation.unanswered.afterSettling();
    await readBack.afterInput(step, this.begun, element, check);
  }

  /** Runs the steps that have not begun, up to the first that fails. */
  private async runSteps(): Promise<Failure | undefined> {
    const { steps, host, watch } = this;
    const assertRefKept = followRefs(steps.slice(1), host);
    for (const step of steps.slice(this.begun)) {
      const stepNumber = this.begun + 1;
      try {
        const run = runOf(host, watch, timeoutOf(step), steps.length > 1 ? stepNumber : undefined);
        this.answerDialogs(step);
        await (sendsInput(step) ? this.runInput(step, run, assertRefKept) : this.runWait(step, run));
      } catch (error) {
        const { message } = error as Error;
        const isSought = this.begun < stepNumber && (this.replay || step.do === "expect");
        const nearest = isSought ? await nearestMatch(step, host) : undefined;
        return { step: stepNumber, action: step.do, unmet: error instanceof Unmet, message, nearest };
      }
    }
  }

  async run(): Promise<Report> {
    const { watch, observation, call } = this;
    const steps = this.steps.length;
    try {
      this.answerDialogs(this.steps[this.begun - 1]);
      await (call.carried ? this.resumeAfterNavigation() : this.begin());
      const failure = await this.runSteps();
      watch.assertWanted();
      // A navigation from here on must not run the remaining steps.
      if (failure) call.carry((): Carried => ({ ...this.handOver(), failure }));
      // Nobody reads what changed in a check that passed, and finding that out may take seconds.
      if (this.replay && !failure) return { steps, caveats: [...watch.caveats.values()], findings: [] };
      this.readBack.noteLostValues(this.begun);
      const expectsEffect = !failure && this.mode.kind === "act";
      const findings = await observation.report({ steps, begun: this.begun, failed: !!failure, expectsEffect });
      if (this.mode.kind !== "observe") recordTextsShown(findings, this.host);
      return { steps, failure, caveats: [...watch.caveats.values()], findings };
    } finally {
      watch.stop();
    }
  }
}

function resultOf(report: Report, { replay }: ActRequest, host: Host): ActResult {
  const { failure, caveats, findings } = report;
  const seen = replay ? printFindings([...caveats, ...findings], host).map((line) => line.toWellFormed()) : [];
  if (failure) return { report: printReport(report, host), failure, seen };
  return replay ? { seen } : printReport(report, host);
}

export async function act(request: ActRequest, call: Call, host: Host, turn: Turn): Promise<ActResult> {
  const { steps, replay } = request;
  const carried = call.carried as Carried | null | undefined;
  if (carried?.failure) {
    const findings: Finding[] = [...carried.seen.flatMap(unpack), { kind: "navigated", page: pageAddress(host) }];
    return resultOf({ steps: steps.length, failure: carried.failure, caveats: [], findings }, request, host);
  }
  steps.forEach(validate);
  if (!replay) assertSomethingToCount(steps);
  return resultOf(await new Act(request, call, host, turn).run(), request, host);
}
