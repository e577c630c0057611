// Input goes through the engine of `page_act`, so that both wait for the same things and fail for the same reasons.

import type { Step } from "../../protocol/index.ts";
import { roleOf } from "../dom/aria.ts";
import { isTag } from "../dom/tree.ts";
import type { Call, Host, Operations } from "../host.ts";

interface Carried {
  steps: Step[];
  engine: unknown;
}

/**
 * Returns the engine's report. If an earlier document began the steps, `plan` is not asked again: its elements are gone.
 */
export async function act(call: Call, host: Host, plan: () => Step[]): Promise<string> {
  const carried = call.carried as Carried | undefined;
  const steps = carried?.steps ?? plan();
  const { operations } = await host.load<{ operations: Required<Operations> }>("engine");
  const carry: Call["carry"] = (save) => call.carry((): Carried => ({ steps, engine: save() }));
  return (await operations.act({ steps } as never, { ...call, carried: carried?.engine, carry }, host)) as string;
}

/** The step that gives a field of any kind this value. */
export function settingStep(field: Element, value: string, host: Host): Step {
  const ref = host.refOf(field);
  const role = roleOf(field);
  if (/checkbox|radio|switch/.test(role)) return { do: /^(false|0|off|no|)$/i.test(value) ? "uncheck" : "check", ref };
  const chosen = isTag(field, "select") || (/combobox|listbox/.test(role) && !isTag(field, "input"));
  return { do: chosen ? "select" : "fill", ref, value };
}
