// Expectations over a document and its frames of other origins.

import type { Step } from "../../../protocol/index.ts";
import { count } from "../../dom/text.ts";
import { describe } from "../describe.ts";
import { Closed, type Frame, framesIn } from "../frames/foreign-frames.ts";
import { isLoading } from "../frames/settle.ts";
import { frameIsGone, isForeignRef, type Place, shownPlaces, targetInside } from "../frames/targets.ts";
import { wording } from "../locate.ts";
import type { Run } from "../run.ts";
import { expectsNoElement } from "./arguments.ts";
import { judgeTarget } from "./elements.ts";
import type { Mismatch } from "./mismatch.ts";
import type { Pending } from "./pending.ts";

/** The work of the frames that count. Asking also brings their requests and errors up to date. */
export async function pendingInFrames({ watch, timeout }: Run, isAbsence: boolean): Promise<Pending[]> {
  const unseen = (label: string) => (isAbsence ? [{ label, isDecisive: true }] : []);
  const ask = async (frame: Frame) => {
    const answer = await watch.foreign.ask(frame, { do: "pending", isAbsence, timeout });
    if (!(answer instanceof Closed)) return answer;
    return answer.kind === "stuck" ? unseen("a frame that does not respond") : [];
  };
  const loads = framesIn(watch.roots).some(isLoading) ? unseen("a frame's load") : [];
  return [...loads, ...(await Promise.all(watch.foreign.all().map(ask))).flat()];
}

async function judgeIn(frame: Frame | undefined, step: Step, run: Run): Promise<Mismatch | undefined> {
  if (!frame) return judgeTarget(step, run);
  const answer = await run.watch.foreign.ask(frame, { do: "judge", step });
  if (!(answer instanceof Closed)) return answer ?? undefined;
  if (expectsNoElement(step) && !answer.hidesContent) return undefined;
  return { found: `${describe(frame, run.host)} ${answer.cause}, so what it shows is unknown.`, isUnknown: true };
}

async function judgeAbsence(step: Step, run: Run): Promise<Mismatch | undefined> {
  const own = isForeignRef(step.ref, run.host) ? undefined : await judgeTarget(step, run);
  const judge = (frame: Frame) => {
    const inside = targetInside(frame, step, run.host);
    return inside && judgeIn(frame, { ...step, ref: undefined, ...inside }, run);
  };
  return own ?? (await Promise.all(run.watch.foreign.all().map(judge))).find(Boolean);
}

async function judgePresence(step: Step, run: Run): Promise<Mismatch | undefined> {
  const places = await shownPlaces({ ...step, nth: undefined }, run);
  const judge = ({ frame, target }: Place, more: Partial<Step>) =>
    judgeIn(frame, { ...step, ref: undefined, ...target, ...more }, run);
  const [first] = places;
  if (!first) return isForeignRef(step.ref, run.host) ? { found: frameIsGone(step.ref ?? "") } : judgeTarget(step, run);
  if (places.length === 1) return judge(first, { nth: step.nth });
  const total = places.reduce((sum, place) => sum + place.count, 0);
  const listed = places.flatMap((place) => place.listed).join(", ");
  if (step.count != null) {
    if (total !== step.count)
      return {
        found: `Expected ${count(step.count, "element")} with ${wording(step)}, but the page shows ${total}: ${listed}.`,
      };
    return (await Promise.all(places.map((place) => judge(place, { count: place.count })))).find(Boolean);
  }
  if (step.nth == null)
    return { found: `${wording(step)} is ambiguous: ${listed}. Add \`row\`, \`nth\` or \`count\`.`, isUnknown: true };
  let { nth } = step;
  for (const place of places) {
    if (nth < place.count) return judge(place, { nth });
    nth -= place.count;
  }
  return { found: `Expected ${wording(step)} to be visible, but there are only ${total}, and nth counts from 0.` };
}

export function judgeAnywhere(step: Step, run: Run): Promise<Mismatch | undefined> {
  if (!run.watch.foreign.all().length && !isForeignRef(step.ref, run.host)) return judgeTarget(step, run);
  return (expectsNoElement(step) ? judgeAbsence : judgePresence)(step, run);
}
