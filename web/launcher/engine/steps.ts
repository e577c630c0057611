// Prepares a step: waits until it can act, which is safe to repeat. Its caller then sends the input, once.

import type { Step } from "../../protocol/index.ts";
import { isAlive, isForeignFrame, rootsIn } from "../dom/tree.ts";
import { describe } from "./describe.ts";
import { inputInFrame } from "./frames/enter.ts";
import { locateInFrames } from "./frames/targets.ts";
import { appFocus } from "./input/focus.ts";
import { hasTarget, locate } from "./locate.ts";
import { type Admit, noteInput, noteLooseMatch, untilBestMatch } from "./loose-match.ts";
import { NotYet, type Run, type SendInput } from "./run.ts";
import { textOf } from "./step-arguments.ts";
import { HANDLERS, type InputStep, inputOn } from "./step-handlers.ts";

const TARGET_MS = 3000;
const OWN_TIMEOUTS: Partial<Record<Step["do"], number>> = { wait: 10_000, expect: 5000 };
interface Prepared {
  element: Element | null;
  send: SendInput;
  /** The element is a frame of another origin, whose own engine has the step. */
  isInFrame?: boolean;
}

export const sendsInput = (step: Step): step is InputStep => step.do !== "wait" && step.do !== "expect";

export const timeoutOf = (step: Step) => step.timeout ?? OWN_TIMEOUTS[step.do] ?? TARGET_MS;

const entersText = (step: Step) => step.do === "fill" || (step.do === "type" && !textOf(step).includes("\n"));

async function prepareWithoutTarget(step: InputStep, run: Run): Promise<Prepared> {
  const { withoutTarget } = HANDLERS[step.do];
  const focus = appFocus(run.host);
  if (run.host.browser && focus && isForeignFrame(focus) && (step.do === "type" || step.do === "press")) {
    const send = await run.until(() => inputInFrame(focus as HTMLIFrameElement, step, run));
    return { element: focus, send, isInFrame: true };
  }
  if (withoutTarget) return { element: null, send: () => withoutTarget(textOf(step), run) };
  if (!focus) throw new Error("Nothing has the focus. Give the step a target.");
  return { element: focus, send: await run.until(() => inputOn(focus, step, run)) };
}

/** Returns nothing if the target is not in a frame of another origin. */
async function prepareInFrame(step: InputStep, run: Run): Promise<Prepared | undefined> {
  const [from, to] = [await locateInFrames(step, run), step.to && (await locateInFrames(step.to, run))];
  if (step.to && from?.frame !== to?.frame)
    throw new NotYet(
      "The target and the destination are not in one frame. No drag leaves a cross-origin frame, or enters one.",
    );
  if (!from) return undefined;
  const inside = { ...step, ref: undefined, ...from.target, to: to?.target };
  return { element: from.frame, send: await inputInFrame(from.frame, inside, run), isInFrame: true };
}

function prepareOnTarget(step: InputStep, run: Run): Promise<Prepared> {
  const attempt = async (admit: Admit) => {
    const inFrame = run.host.browser && (await prepareInFrame(step, run));
    if (inFrame) return inFrame;
    const element = await locate(step, run.host, admit);
    const root = element.getRootNode() as Document | ShadowRoot;
    if (isAlive(element) && !run.watch.roots.has(root)) run.watch.cover(appRoots(run));
    const send = await inputOn(element, step, run, admit);
    if (!isAlive(element)) throw new NotYet(`The app keeps replacing ${describe(element)}.`);
    noteLooseMatch(element, step, run);
    return { element, send };
  };
  return untilBestMatch(run, attempt, entersText(step));
}

export async function prepare(step: InputStep, run: Run): Promise<Prepared> {
  const { send, ...prepared } = await (hasTarget(step) ? prepareOnTarget : prepareWithoutTarget)(step, run);
  return { ...prepared, send: () => send().finally(() => noteInput(run.watch.work, entersText(step))) };
}

export const appRoots = ({ host }: Run) =>
  rootsIn().filter((root) => root !== host.ui.shadowRoot) as (Document | ShadowRoot)[];
