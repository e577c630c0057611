import { isTag } from "../../dom/tree.ts";

const FLAGS = ["checked", "pressed", "selected", "expanded", "disabled", "readonly", "required", "invalid", "busy"];
const ARIA_STATES = new Set([...FLAGS, "current", "modal", "sort", "level"].map((state) => `aria-${state}`));
const FORMATTED_INPUTS = /^(color|date|datetime-local|file|month|password|time|week)$/;

function nativeStates(element: Element): string {
  let states = "";
  if (isTag(element, "input") || isTag(element, "textarea") || isTag(element, "select")) {
    if (isTag(element, "input")) {
      if (FORMATTED_INPUTS.test(element.type)) states += ` [type=${element.type}]`;
      if (element.type === "checkbox" && element.indeterminate) states += " [checked=mixed]";
      else if (element.checked) states += " [checked]";
    }
    if ("readOnly" in element && element.readOnly) states += " [readonly]";
    if (element.required) states += " [required]";
    if (element.value && element.willValidate && !element.validity.valid) states += " [invalid]";
  } else if (isTag(element, "summary")) {
    return element.parentElement?.hasAttribute("open") ? " [expanded]" : " [collapsed]";
  } else if (isTag(element, "dialog")) return element.matches(":modal") ? " [modal]" : "";
  else if (isTag(element, "video") || isTag(element, "audio")) return element.paused ? "" : " [playing]";
  else if (!isTag(element, "button") && !isTag(element, "fieldset")) return "";
  return element.matches(":disabled") ? `${states} [disabled]` : states;
}

export function statesOf(element: Element, role: string): string {
  let states = nativeStates(element);
  if (role === "heading" && /^h\d$/.test(element.localName) && !element.hasAttribute("aria-level")) {
    states += ` [level=${element.localName[1]}]`;
  }
  for (const attribute of element.getAttributeNames()) {
    if (!ARIA_STATES.has(attribute)) continue;
    const [state, value] = [attribute.slice("aria-".length), element.getAttribute(attribute) ?? ""];
    if (states.includes(`[${state}`) || (state === "checked" && isTag(element, "input"))) continue;
    if (value === "true") states += ` [${state}]`;
    else if (value === "false") states += state === "expanded" ? " [collapsed]" : "";
    else if (/^\w{1,12}$/.test(value) && value !== "none") states += ` [${state}=${value}]`;
  }
  return states;
}

export const scrollsDown = (element: Element, style = getComputedStyle(element)) =>
  /^(auto|scroll)$/.test(style.overflowY) && element.scrollHeight > element.clientHeight + 1;

export const scrollPosition = (element: Element) =>
  `${Math.round(element.scrollTop)}/${element.scrollHeight - element.clientHeight}`;
