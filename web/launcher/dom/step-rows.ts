// The timeline's entry for a step, the human's or an agent's.

import type { Step } from "../../protocol/index.ts";
import type { Host, StepEntry } from "../host.ts";
import { clip } from "./text.ts";

const VALUE_CHARS = 4000;

export const newStepRow = (by: StepEntry["by"], step: Step, element: string, host: Host): StepEntry => ({
  type: "step",
  id: crypto.getRandomValues(new Uint32Array(2)).join("-"),
  ts: host.steps.now(),
  by,
  step,
  element,
  notices: [],
});

/** Sets the step's value, masked and cut. A step whose value lost something cannot be replayed. */
export function withValue(row: StepEntry, value: string | string[], host: Host): void {
  const kept = (text: string) => host.mask.text(clip(text, VALUE_CHARS));
  row.step.value = Array.isArray(value) ? value.map(kept) : kept(value);
  if (String(row.step.value) !== String(value)) row.notReplayable ??= "a part of its value is masked or cut";
}
