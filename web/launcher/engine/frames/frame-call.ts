// A frame's part in one call of steps: what it watches, the steps that it runs, and what it has to report.

import type { FrameTask, FrameWatch, RequestRow } from "../../../protocol/index.ts";
import { rootsIn } from "../../dom/tree.ts";
import { watchUnreadBodies } from "../../dom/unread-bodies.ts";
import type { Host } from "../../host.ts";
import { isLoopback } from "../../window/addresses.ts";
import { recordAgentStep, recordTextsShown } from "../agent-steps.ts";
import { pendingInFrames } from "../expect/frames.ts";
import { mayBring, mayTakeBack, type Pending } from "../expect/pending.ts";
import { takeOverLoad } from "../expect/traffic.ts";
import { driverOf } from "../input/driver-of.ts";
import { Observation } from "../observation.ts";
import type { Line } from "../outline/line.ts";
import { ReadBack } from "../read-back.ts";
import type { Finding } from "../report.ts";
import { printFindings } from "../report-text.ts";
import { dispatch, runOf } from "../run.ts";
import type { InputStep } from "../step-handlers.ts";
import { prepare } from "../steps.ts";
import type { Input } from "../watch/reactions.ts";
import { AT_THE_END, awaitLoad, BETWEEN_STEPS, drainTasks, LOAD_MS, settle, unfinished } from "../watch/settle.ts";
import { Watch } from "../watch/watch.ts";
import type { Sightings, StepState } from "./answers.ts";
import { askParent } from "./parent.ts";
import { settleWithFrames } from "./settle.ts";

/** What a document leaves to the next in this frame. */
type Left = { id: string } & Pick<Sightings, "lines" | "requests" | "errors">;

const withoutBodies = ({ id, ts, kind, method, url, status, error, redirectedTo }: RequestRow) =>
  ({ id, ts, kind, method, url, status, error, redirectedTo }) as RequestRow;

export class FrameCall {
  readonly watch: Watch;
  private host: Host;
  private stopped = new AbortController();
  private observation: Observation;
  private readBack: ReadBack;
  private left: Left | undefined;
  private reported: Finding[] | undefined;
  private isInvolved: boolean;
  private hasAwaitedLoad = false;
  /** They began before the call, which waits for them and does not count them. */
  private earlierRequests = new Set<string>();

  constructor({ id, isPassive, isReplay, countsSince, hasBegun }: FrameWatch, host: Host) {
    const left = host.kept.leftInFrame as Left | undefined;
    this.host = host;
    this.left = left?.id === id ? left : undefined;
    // An expectation is about the whole app, and a frame on this machine is part of that.
    this.isInvolved = hasBegun || (countsSince !== null && (!location.hostname || isLoopback(location)));
    this.watch = new Watch(host, driverOf(host), this.stopped.signal);
    this.watch.passive = isPassive;
    this.watch.isReplay = isReplay;
    this.watch.countsSince = countsSince;
    if (countsSince !== null) {
      const countsLoad = performance.timeOrigin >= countsSince;
      takeOverLoad(this.watch, host, countsLoad);
      if (!countsLoad) this.earlierRequests = new Set(this.watch.requests.keys());
    }
    this.watch.activity = hasBegun ? performance.timeOrigin : 0;
    this.watch.cover(rootsIn() as (Document | ShadowRoot)[]);
    this.watch.onLeaving = () => {
      this.isInvolved = true;
      const { lines, requests, errors } = this.sightings();
      host.kept.leftInFrame = { id, lines, requests, errors } satisfies Left;
    };
    if (!isPassive) watchUnreadBodies(host);
    this.observation = new Observation(this.watch, host, hasBegun ? [] : undefined);
    this.readBack = new ReadBack(this.watch);
    const involve = () => {
      this.isInvolved = true;
    };
    for (const type of ["message", "resize"]) addEventListener(type, involve, { signal: this.stopped.signal });
  }

  /** What a frame does that nothing has reached, such as an advertisement, is none of the call's effects. */
  sightings(): Sightings {
    const { watch, host, isInvolved, left } = this;
    if (!isInvolved) return { isInvolved, activity: watch.activity, lines: [], requests: [], errors: [] };
    const findings = this.reported ?? [...this.observation.seen(), ...unfinished(watch, false)];
    // The document around the frame lists these with its own.
    const own = findings.filter(({ kind }) => kind !== "requests" && kind !== "consoleErrors");
    const lines = [...(left?.lines ?? []), ...printFindings([...watch.caveats.values(), ...own], host)];
    const sent = [...watch.requests.values()].filter(({ id }) => !this.earlierRequests.has(id));
    const requests = [...(left?.requests ?? []), ...sent.map(withoutBodies)];
    const errors = [...(left?.errors ?? []), ...watch.errors];
    const answers = requests.filter((row) => row.status !== null).length;
    const activity = watch.activity + requests.length + answers + errors.length;
    return { isInvolved, activity, ...host.mask.all({ lines, requests, errors }) };
  }

  /** With `isFirst`, it is the one that the frame's report compares with. */
  async outline(isFirst: boolean): Promise<Line[]> {
    return isFirst ? this.observation.begin() : this.observation.outline();
  }

  async report({ answered, ...course }: Extract<FrameTask, { do: "report" }>): Promise<void> {
    const { inputs } = this.watch.reactions;
    const isAnswered = ({ step }: Input) => answered.includes(step);
    for (const input of inputs.filter(isAnswered)) input.answered = true;
    this.readBack.noteLostValues(course.begun);
    const expectsEffect = !course.failed && !inputs.some(isAnswered);
    this.reported = await this.observation.report({ ...course, expectsEffect });
    recordTextsShown(this.reported, this.host);
  }

  async pending(isAbsence: boolean, timeout: number): Promise<Pending[]> {
    const run = runOf(this.host, this.watch, timeout);
    await drainTasks(this.watch);
    const below = await pendingInFrames(run, isAbsence);
    if (this.watch.leaving || document.readyState === "loading") return [{ label: "a frame's load", isDecisive: true }];
    return this.isInvolved ? [...(isAbsence ? mayBring(run, true) : mayTakeBack(run)), ...below] : below;
  }

  async settle(isLast: boolean): Promise<void> {
    if (!this.hasAwaitedLoad) await awaitLoad(this.watch, LOAD_MS - performance.now());
    this.hasAwaitedLoad = true;
    this.observation.quiet = await settleWithFrames(this.watch, isLast && this.isInvolved ? AT_THE_END : BETWEEN_STEPS);
  }

  async runStep({ step, timeout, number }: Extract<FrameTask, { do: "step" }>): Promise<StepState> {
    const { watch, host, observation, readBack } = this;
    const run = runOf(host, watch, timeout, number ?? undefined);
    const { element, send, isInFrame } = await prepare(step as InputStep, run);
    await askParent({ wants: "start" });
    this.isInvolved = true;
    host.dialogs.answerWith(step.dialog ?? "accept");
    readBack.beforeInput(step, element);
    observation.beforeInput(number ?? 1, step.do, element);
    if (!isInFrame) recordAgentStep(step, element, host);
    const check = await host.browser?.takingInput(() => dispatch(watch, send));
    await settle(watch);
    await observation.unanswered.afterSettling();
    await readBack.afterInput(step, number ?? 1, element, check);
    return { wants: "nothing" };
  }

  stop(): void {
    this.stopped.abort();
    this.watch.stop();
    this.host.dialogs.answerWith(null);
  }
}
