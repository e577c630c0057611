import { scrollRangeOf } from "../../dom/clipping.ts";
import { words } from "../../dom/roles.ts";
import { isTag } from "../../dom/tree.ts";
import { ARIA_STATES, type State, type StateName } from "./line.ts";

const STATE_OF_ATTRIBUTE = new Map<string, StateName>(ARIA_STATES.map((name) => [`aria-${name}`, name]));
const WITH_NATIVE_STATES = words("input textarea select summary dialog video audio button fieldset");
const FORMATTED_INPUTS = /^(color|date|datetime-local|file|month|password|time|week)$/;

function nativeStates(element: Element): State[] {
  const states: State[] = [];
  if (isTag(element, "input") || isTag(element, "textarea") || isTag(element, "select")) {
    if (isTag(element, "input")) {
      if (FORMATTED_INPUTS.test(element.type)) states.push({ name: "type", value: element.type });
      if (element.type === "checkbox" && element.indeterminate) states.push({ name: "checked", value: "mixed" });
      else if (element.checked) states.push({ name: "checked" });
    }
    if ("readOnly" in element && element.readOnly) states.push({ name: "readonly" });
    if (element.required) states.push({ name: "required" });
    if (element.value && element.willValidate && !element.validity.valid) states.push({ name: "invalid" });
  } else if (isTag(element, "summary")) {
    return [{ name: element.parentElement?.hasAttribute("open") ? "expanded" : "collapsed" }];
  } else if (isTag(element, "dialog")) return element.matches(":modal") ? [{ name: "modal" }] : [];
  else if (isTag(element, "video") || isTag(element, "audio")) return element.paused ? [] : [{ name: "playing" }];
  if (element.matches(":disabled")) states.push({ name: "disabled" });
  return states;
}

export function statesOf(element: Element, role: string): State[] {
  const states = WITH_NATIVE_STATES.has(element.localName) ? nativeStates(element) : [];
  if (role === "heading" && /^h\d$/.test(element.localName) && !element.hasAttribute("aria-level")) {
    states.push({ name: "level", value: element.localName.slice(1) });
  }
  for (const attribute of element.getAttributeNames()) {
    const name = STATE_OF_ATTRIBUTE.get(attribute);
    if (!name || states.some((state) => state.name === name)) continue;
    if (name === "checked" && isTag(element, "input")) continue;
    const value = element.getAttribute(attribute) ?? "";
    if (value === "true") states.push({ name });
    else if (value === "false" && name === "expanded") states.push({ name: "collapsed" });
    else if (/^\w{1,12}$/.test(value) && value !== "false" && value !== "none") states.push({ name, value });
  }
  return states;
}

export const scrollsDown = (element: Element, style = getComputedStyle(element)) =>
  /^(auto|scroll)$/.test(style.overflowY) && element.scrollHeight > element.clientHeight + 1;

export const scrollPosition = (element: Element) => `${Math.round(element.scrollTop)}/${scrollRangeOf(element, "y")}`;
