// A frame's part in one call of steps: what it watches, the steps that it runs, and what it has to report.

import type { FrameWatch, RequestRow, Step } from "../../../protocol/index.ts";
import { rootsIn } from "../../dom/tree.ts";
import { watchUnreadBodies } from "../../dom/unread-bodies.ts";
import type { Host } from "../../host.ts";
import { recordAgentStep } from "../agent-steps.ts";
import { pendingInFrames } from "../expect/frames.ts";
import { mayBring, mayTakeBack, type Pending } from "../expect/pending.ts";
import { driverOf } from "../input/driver-of.ts";
import { ReadBack } from "../read-back.ts";
import type { Finding } from "../report.ts";
import { printFindings } from "../report-text.ts";
import { dispatch, runOf } from "../run.ts";
import { pageAddress } from "../snapshot.ts";
import type { InputStep } from "../step-handlers.ts";
import { prepare } from "../steps.ts";
import { AT_THE_END, awaitLoad, BETWEEN_STEPS, drainTasks, LOAD_MS, settle, unfinished } from "../watch/settle.ts";
import { UnansweredInputs } from "../watch/unanswered.ts";
import { Watch } from "../watch/watch.ts";
import type { Sightings, StepState } from "./answers.ts";
import { askParent } from "./parent.ts";
import { settleWithFrames } from "./settle.ts";

/** What a document leaves to the next in this frame. */
type Left = { id: string; lines: string[] };

export class FrameCall {
  readonly watch: Watch;
  private host: Host;
  private stopped = new AbortController();
  private unanswered: UnansweredInputs;
  private inherited: string[] | undefined;
  private isInvolved: boolean;
  private hasAwaitedLoad = false;

  constructor({ id, isPassive, isReplay, hasBegun }: FrameWatch, host: Host) {
    const left = host.kept.leftInFrame as Left | undefined;
    this.host = host;
    this.inherited = hasBegun ? (left?.id === id ? left.lines : []) : undefined;
    this.isInvolved = hasBegun;
    this.watch = new Watch(host, driverOf(host), this.stopped.signal);
    this.watch.passive = isPassive;
    this.watch.isReplay = isReplay;
    this.watch.activity = hasBegun ? performance.timeOrigin : 0;
    this.watch.cover(rootsIn() as (Document | ShadowRoot)[]);
    this.watch.onLeaving = () => {
      this.isInvolved = true;
      host.kept.leftInFrame = { id, lines: this.lines([]) } satisfies Left;
    };
    if (!isPassive) watchUnreadBodies(host);
    this.unanswered = new UnansweredInputs(this.watch, host);
    const involve = () => {
      this.isInvolved = true;
    };
    for (const type of ["message", "resize"]) addEventListener(type, involve, { signal: this.stopped.signal });
  }

  private lines(pending: Finding[]): string[] {
    const { watch, host, inherited } = this;
    const arrival: Finding[] = inherited ? [{ kind: "navigated", page: pageAddress(host) }] : [];
    const events = watch.events().filter(({ kind }) => kind !== "requests" && kind !== "consoleErrors");
    const findings = [...arrival, ...watch.caveats.values(), ...events, ...pending];
    return [...(inherited ?? []), ...host.mask.all(printFindings(findings, host))];
  }

  /** What a frame does that nothing has reached, such as an advertisement, is none of the call's effects. */
  sightings(): Sightings {
    const { watch, isInvolved } = this;
    const lines = isInvolved ? this.lines(unfinished(watch, false)) : [];
    const rows = isInvolved ? [...watch.requests.values()] : [];
    const requests = rows.map(({ id, ts, kind, method, url, status, error }) => ({
      id,
      ts,
      kind,
      method,
      url,
      status,
      error,
    }));
    const errors = isInvolved ? [...watch.errors] : [];
    const activity = watch.activity + rows.length + rows.filter((row) => row.status !== null).length + errors.length;
    return { isInvolved, activity, lines, ...this.host.mask.all({ requests: requests as RequestRow[], errors }) };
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
    await settleWithFrames(this.watch, isLast && this.isInvolved ? AT_THE_END : BETWEEN_STEPS);
  }

  async runStep(step: Step, timeout: number): Promise<StepState> {
    const { watch, host, unanswered } = this;
    const { element, send, isInFrame } = await prepare(step as InputStep, runOf(host, watch, timeout));
    await askParent({ wants: "start" });
    this.isInvolved = true;
    host.dialogs.answerWith(step.dialog ?? "accept");
    unanswered.beforeInput(1, step.do, element);
    watch.traces.beforeInput(element);
    if (!isInFrame) recordAgentStep(step, element, host);
    const check = await (host.browser?.takingInput(() => dispatch(watch, send)) ?? undefined);
    await settle(watch);
    await unanswered.afterSettling();
    await new ReadBack(watch).afterInput(step, 1, element, check);
    return { wants: "nothing", isAnswered: !watch.reactions.awaitingAnswer };
  }

  stop(): void {
    this.stopped.abort();
    this.watch.stop();
    this.host.dialogs.answerWith(null);
  }
}
