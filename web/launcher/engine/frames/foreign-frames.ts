// In aiti's browser, each frame of another origin has an engine of its own. This is the way to those of one document.

import type { FrameClosure, FrameTask, InFrameAnswer } from "../../../protocol/index.ts";
import { isForeignFrame, isVisible, rootsIn } from "../../dom/tree.ts";
import type { Host, OwnBrowser } from "../../host.ts";
import { describe } from "../describe.ts";
import type { Course } from "../observation.ts";
import { type Line, standIns } from "../outline/line.ts";
import type { Finding } from "../report.ts";
import type { Input } from "../watch/reactions.ts";
import type { Watch } from "../watch/watch.ts";
import type { Answer, Sightings, Values } from "./answers.ts";

export type Frame = HTMLIFrameElement;

/** Why a frame cannot be entered, in words that follow "It". */
export class Closed {
  readonly cause: string;
  readonly kind: FrameClosure;

  constructor({ cause, kind }: { cause: string; kind: FrameClosure }) {
    this.cause = cause;
    this.kind = kind;
  }

  /** The app may be showing something there. */
  get hidesContent(): boolean {
    return this.kind === "stuck" || this.kind === "ungranted";
  }
}

const NO_LAUNCHER = new Closed({
  kind: "noLauncher",
  cause: "is loading, or shows a document in which no script runs",
});

const numbers = new WeakMap<Element, number>();
let lookingUp: Promise<void> | undefined;

async function lookUpNumbers(browser: OwnBrowser): Promise<void> {
  const { answer, nodes } = await browser.askForNodes("foreignFrames");
  for (const [index, element] of nodes.entries())
    if (element) numbers.set(element as Element, (answer as number[])[index] as number);
}

export const framesIn = (roots: Iterable<ParentNode>) =>
  [...roots].flatMap((root) => [...root.querySelectorAll<Frame>("iframe,frame")]);

/** One for each call. With a `Watch`, the frames watch their own documents too. */
export class ForeignFrames {
  readonly sightings = new Map<Frame, Sightings>();
  private host: Host;
  private watch: Watch | undefined;
  private id = String(Math.random());
  /** As they were when first asked, since the app may remove them. */
  private names = new Map<Frame, string>();
  /** A frame that is stuck would cost its time limit again at each step. */
  private stuck = new Map<Frame, Closed>();

  /** The frame of each input that one has run. */
  private entered = new Map<Input | undefined, Frame>();
  /** Those whose own report tells how their outline changed. */
  private reporting = new Set<Element>();

  constructor(host: Host, watch?: Watch) {
    this.host = host;
    this.watch = watch;
  }

  /** Those that show. The human's tabs can enter none. */
  all(): Frame[] {
    if (!this.host.browser) return [];
    return framesIn(this.watch?.roots ?? rootsIn()).filter((frame) => isForeignFrame(frame) && isVisible(frame));
  }

  async ask<Task extends FrameTask>(frame: Frame, task: Task): Promise<Values[Task["do"]] | Closed> {
    const { watch, id } = this;
    const { browser } = this.host;
    if (browser && !numbers.has(frame)) {
      lookingUp ??= lookUpNumbers(browser).finally(() => {
        lookingUp = undefined;
      });
      await lookingUp;
    }
    const number = numbers.get(frame);
    if (!browser || !number || this.stuck.has(frame)) return this.stuck.get(frame) ?? NO_LAUNCHER;
    if (!this.names.has(frame)) this.names.set(frame, describe(frame, this.host));
    const request = {
      task,
      watch: watch
        ? {
            id,
            isPassive: watch.passive,
            isReplay: watch.isReplay,
            countsSince: watch.countsSince,
            hasBegun: this.sightings.has(frame),
          }
        : null,
    };
    const answer = (await browser.ask({ op: "inFrame", frame: number, request })) as InFrameAnswer;
    if ("closed" in answer) {
      const closed = new Closed(answer.closed);
      // The element gets a new number if it shows another origin again.
      numbers.delete(frame);
      if (closed.kind === "stuck") this.stuck.set(frame, closed);
      return closed;
    }
    const { value, sightings } = answer.value as unknown as Answer<Values[Task["do"]]>;
    if (sightings) this.note(frame, sightings);
    return value;
  }

  private note(frame: Frame, sightings: Sightings): void {
    const hasReacted = sightings.isInvolved && sightings.activity !== (this.sightings.get(frame)?.activity ?? 0);
    this.sightings.set(frame, sightings);
    if (!hasReacted || !this.watch) return;
    for (const row of sightings.requests) this.watch.requests.set(row.id, row);
    for (const text of sightings.errors) this.watch.errors.add(text);
    this.watch.activity++;
    if (this.entered.get(this.watch.reactions.inputs.at(-1)) !== frame) this.watch.reactions.noteAnswer();
  }

  /** Call as the step's input begins. */
  noteStepIn(frame: Frame): void {
    this.entered.set(this.watch?.reactions.inputs.at(-1), frame);
  }

  /** A frame judges the inputs that it has run, since only it can tell their effects from its own clocks. */
  async gatherReports({ steps, begun, failed }: Course): Promise<void> {
    if (!this.entered.size) return;
    this.watch?.reactions.weighSigns();
    const inputs = [...this.entered.keys()].filter((input) => !!input);
    const answered = inputs.filter((input) => input.answered || input.later.size).map(({ step }) => step);
    for (const input of inputs) input.answered = true;
    const gather = async (frame: Frame) => {
      const answer = await this.ask(frame, { do: "report", steps, begun, failed, answered });
      if (!(answer instanceof Closed)) this.reporting.add(frame);
    };
    await Promise.all([...new Set(this.entered.values())].map(gather));
  }

  /** The lines whose changes are this document's to tell. */
  unreported(lines: Line[]): Line[] {
    const { reporting } = this;
    return reporting.size
      ? lines.filter((line) => !reporting.has(standIns.get(line.element)?.frame as Element))
      : lines;
  }

  findings(): Finding[] {
    return [...this.sightings].flatMap(([frame, { lines }]): Finding | [] =>
      lines.length ? { kind: "inFrame", frame: this.names.get(frame) ?? "", lines } : [],
    );
  }

  stop(): void {
    for (const frame of this.sightings.keys()) this.ask(frame, { do: "end" }).catch(() => {});
  }
}
