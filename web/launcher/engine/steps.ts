// Prepares a step: waits until it can act, which is safe to repeat. Its caller then sends the input, once.

import type { Step } from "../../protocol/index.ts";
import { isAlive, rootsIn } from "../dom/tree.ts";
import { describe } from "./describe.ts";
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
}

export const sendsInput = (step: Step): step is InputStep => step.do !== "wait" && step.do !== "expect";

export const timeoutOf = (step: Step) => step.timeout ?? OWN_TIMEOUTS[step.do] ?? TARGET_MS;

const entersText = (step: Step) => step.do === "fill" || (step.do === "type" && !textOf(step).includes("\n"));

async function prepareWithoutTarget(step: InputStep, run: Run): Promise<Prepared> {
  const { withoutTarget } = HANDLERS[step.do];
  if (withoutTarget) return { element: null, send: () => withoutTarget(textOf(step), run) };
  const focus = appFocus(run.host);
  if (!focus) throw new Error("Nothing has the focus. Give the step a target.");
  return { element: focus, send: await run.until(() => inputOn(focus, step, run)) };
}

function prepareOnTarget(step: InputStep, run: Run): Promise<Prepared> {
  const attempt = async (admit: Admit) => {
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
  const { element, send } = await (hasTarget(step) ? prepareOnTarget : prepareWithoutTarget)(step, run);
  return { element, send: () => send().finally(() => noteInput(run.watch.work, entersText(step))) };
}

export const appRoots = ({ host }: Run) =>
  rootsIn().filter((root) => root !== host.ui.shadowRoot) as (Document | ShadowRoot)[];
