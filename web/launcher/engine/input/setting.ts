// The input that gives a field of any kind a value.

import { nameOf, roleOf } from "../../dom/aria.ts";
import { isTag } from "../../dom/tree.ts";
import type { InputStep } from "../step-handlers.ts";
import { radioGroup } from "./focus.ts";

export type FieldStep = [Element, InputStep];

const ON = /^(true|checked|1|on|yes)$/i;
const OFF = /^(false|unchecked|0|off|no|)$/i;

const isCalled = (control: Element, value: string) =>
  [control.getAttribute("value"), nameOf(control)].some((name) => name && name.toLowerCase() === value.toLowerCase());

function groupOf(radio: Element): Element[] {
  if (isTag(radio, "input")) return radioGroup(radio);
  return [...(radio.closest("[role=radiogroup]")?.querySelectorAll("[role=radio]") ?? [radio])];
}

/** `true` means this very button. Any other value may name one of its group, as "no" and "1" often do. */
export function choosing(radio: Element, value: string): FieldStep {
  const group = groupOf(radio);
  const named = value === "true" ? radio : group.find((each) => isCalled(each, value));
  if (named || ON.test(value)) return [named ?? radio, { do: "check" }];
  if (OFF.test(value)) return [radio, { do: "uncheck" }];
  const names = group.slice(0, 20).map((each) => JSON.stringify(nameOf(each) || each.getAttribute("value")));
  throw new Error(`No radio button of this group is ${JSON.stringify(value)}. There are: ${names.join(", ")}.`);
}

export function toggling(box: Element, value: string): FieldStep {
  if (OFF.test(value)) return [box, { do: "uncheck" }];
  if (ON.test(value) || isCalled(box, value)) return [box, { do: "check" }];
  throw new Error(`This field is on or off, so it cannot be ${JSON.stringify(value)}. Pass true or false.`);
}

export function setting(field: Element, value: string): FieldStep {
  const role = roleOf(field);
  if (role.endsWith("radio")) return choosing(field, value);
  if (/checkbox|switch/.test(role)) return toggling(field, value);
  const firstRadio = role === "radiogroup" && field.querySelector("[role=radio],input[type=radio]");
  if (firstRadio) return choosing(firstRadio, value);
  const chosen = isTag(field, "select") || (/combobox|listbox/.test(role) && !isTag(field, "input"));
  return [field, { do: chosen ? "select" : "fill", value }];
}
