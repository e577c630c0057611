// Which arguments each step takes. A mistake in any step is found before the first one runs.

import type { Action, Step, Target } from "../../protocol/index.ts";
import { checkExpect, EXPECT_OPTIONS } from "./expect/arguments.ts";
import { parsePath } from "./input/drag.ts";
import { parseChord, parseModifiers } from "./input/key-names.ts";
import { navigationTarget } from "./input/navigate.ts";
import { assertScrollAmount } from "./input/scroll.ts";
import { parsePoint } from "./input/spots.ts";
import { hasTarget } from "./locate.ts";

const OPTIONS = ["value", "to", "gone", "button", "modifiers", "at", ...EXPECT_OPTIONS] as const;
type Option = (typeof OPTIONS)[number];

interface Usage {
  target: "required" | "optional" | "none";
  takes: Option[];
  needsValue?: boolean;
  /** What an agent that gives this step a `value` probably wants. */
  insteadOfValue?: string;
}

const CLICK: Usage = {
  target: "required",
  takes: ["button", "modifiers", "at"],
  insteadOfValue: 'For another button use button: "right"; to hold keys, modifiers: "Control".',
};
const TOGGLE: Usage = { target: "required", takes: [], insteadOfValue: "check turns it on, and uncheck turns it off." };
const SETS_VALUE: Usage = { target: "required", takes: ["value"], needsValue: true };

/** Every step also takes `timeout` and `dialog`. */
const USAGES: Record<Action, Usage> = {
  click: CLICK,
  dblclick: CLICK,
  hover: { target: "required", takes: ["modifiers", "at"] },
  drag: { target: "required", takes: ["to", "value", "button", "modifiers", "at"] },
  check: TOGGLE,
  uncheck: TOGGLE,
  fill: SETS_VALUE,
  select: SETS_VALUE,
  upload: SETS_VALUE,
  type: { ...SETS_VALUE, target: "optional" },
  press: { ...SETS_VALUE, target: "optional" },
  navigate: { ...SETS_VALUE, target: "none" },
  resize: { ...SETS_VALUE, target: "none" },
  scroll: { target: "optional", takes: ["value"] },
  wait: { target: "optional", takes: ["value", "gone"] },
  expect: { target: "optional", takes: ["value", "gone", ...EXPECT_OPTIONS] },
};

/** Some models fill in every argument. These values ask for nothing, so any step may carry them. */
const NEUTRAL: Partial<Record<Option, unknown>> = { value: "", gone: false, button: "left", count: 0, errors: 0 };

const isGiven = (step: Step, option: Option) => step[option] != null && step[option] !== NEUTRAL[option];

export const textOf = (step: Step) => String(step.value ?? "");

function refuseUnused(step: Step, { takes, insteadOfValue }: Usage): void {
  const unused = OPTIONS.find((option) => isGiven(step, option) && !takes.includes(option));
  if (!unused) return;
  const users = Object.entries(USAGES).flatMap(([action, usage]) => (usage.takes.includes(unused) ? action : []));
  const advice =
    unused === "modifiers" && step.do === "press"
      ? "Put them in its value, as in Control+a."
      : (unused === "value" && insteadOfValue) || `That is for ${users.join(", ")}.`;
  throw new Error(`It does not use \`${unused}\`. ${advice}`);
}

function checkTarget(target: Target): void {
  if (target.exact && !target.text && !target.name) throw new Error("`exact` needs a `text` or a `name` to apply to.");
  if (target.nth && !hasTarget(target)) throw new Error("`nth` needs a selector, text or role to pick from.");
  if (target.row && !hasTarget({ ...target, ref: undefined }))
    throw new Error("`row` needs a selector, text or role to pick from.");
  if (target.at) parsePoint(target.at);
}

function checkDrag(step: Step): void {
  if (step.to && isGiven(step, "value")) throw new Error("Give it `to` or a distance in `value`, not both.");
  if (step.to && hasTarget(step.to)) checkTarget(step.to);
  else parsePath(textOf(step));
}

function checkWait(step: Step): void {
  if (step.gone && !hasTarget(step)) throw new Error("`gone` needs a target: what should go.");
  if (!isGiven(step, "value")) return;
  if (hasTarget(step))
    throw new Error("With a target it does not use `value`. Words go in `text`, a limit in `timeout`.");
  if (!(Number(step.value) >= 0)) throw new Error("Its value is a time in ms. To wait for words, put them in `text`.");
}

function checkStep(step: Step): void {
  const usage = USAGES[step.do];
  if (usage.target === "required" && !hasTarget(step)) throw new Error("Give it a ref, selector, text or role.");
  if (usage.target === "none" && hasTarget(step))
    throw new Error(`It does not use a target.${step.do === "navigate" ? " To follow a link, click it." : ""}`);
  refuseUnused(step, usage);
  checkTarget(step);
  if (step.value == null && usage.needsValue) throw new Error("Give it a value.");
  const takesList = Array.isArray(step.value) && (step.do === "select" || step.do === "upload");
  if (step.value && typeof step.value === "object" && !takesList) throw new Error("Give its value as one text.");
  parseModifiers(step.modifiers);
  if (step.do === "drag") checkDrag(step);
  if (step.do === "wait") checkWait(step);
  if (step.do === "expect") checkExpect(step);
  if (step.do === "scroll") assertScrollAmount(textOf(step));
  if (step.do === "press") parseChord(textOf(step));
  if (step.do === "navigate") navigationTarget(textOf(step));
}

export function validate(step: Step, index: number): void {
  try {
    checkStep(step);
  } catch (error) {
    throw new Error(`Step ${index + 1} (${step.do}) is not valid, so nothing ran. ${(error as Error).message}`);
  }
}
