// Puts an agent's steps into the timeline, beside the human's.

import type { Step } from "../../protocol/index.ts";
import { FIELDS } from "../dom/roles.ts";
import { isSecret, MASK } from "../dom/secrets.ts";
import { newStepRow, withValue } from "../dom/step-rows.ts";
import { queryAll } from "../dom/tree.ts";
import type { Host } from "../host.ts";
import { describe, surroundings } from "./describe.ts";
import { appFocus } from "./input/focus.ts";
import { controlOf } from "./input/reach.ts";
import { hasTarget } from "./locate.ts";
import { textOf } from "./step-arguments.ts";

/** The target may be a field's label or wrapper, and what is typed after Tab or Enter may reach another field. */
function mayEnterSecret(step: Step, element: Element | null): boolean {
  const text = textOf(step);
  if (step.do === "type" && /[\t\n]./.test(text)) return true;
  const entersText =
    step.do === "fill" || step.do === "type" || (step.do === "press" && /^(Shift\+)?(.|Key.|Digit.)$/.test(text));
  return entersText && !!element && [controlOf(element), ...queryAll(FIELDS, element)].some(isSecret);
}

/** Call just before the step's input is sent. */
export function recordAgentStep(step: Step, element: Element | null, host: Host): void {
  const { value, dialog, ...rest } = step;
  const description = element ? host.mask.text(describe(element) + surroundings(element)) : "";
  const row = newStepRow("agent", { ...host.mask.all(rest), do: step.do, button: step.button }, description, host);
  if (step.ref || step.to?.ref || (element && !hasTarget(step))) row.notReplayable = "it has no lasting target";
  if (dialog) row.step.dialog = dialog === "accept" || dialog === "dismiss" ? dialog : MASK;
  if (step.do === "upload") {
    row.step.value = (value as { name: string }[]).map(({ name }) => host.mask.text(name));
    row.notReplayable = "a page knows a file's name, and not its path";
  } else if (mayEnterSecret(step, element ?? appFocus(host))) {
    row.step.value = MASK;
    row.notReplayable = "its text is masked";
  } else if (value != null) withValue(row, Array.isArray(value) ? value.map(String) : textOf(step), host);
  host.steps.add(row);
}
