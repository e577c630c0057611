// `check`, `uncheck` and `select`, for native controls and for those built with ARIA roles.

import { valueOf as fieldValue, roleOf } from "../../dom/aria.ts";
import { words } from "../../dom/roles.ts";
import { quote } from "../../dom/text.ts";
import { closest, contains, isTag, parentOf, queryAll } from "../../dom/tree.ts";
import { describe } from "../describe.ts";
import { followItem } from "../items.ts";
import { untilBestMatch } from "../loose-match.ts";
import { current } from "../refs.ts";
import type { Check, Run } from "../run.ts";
import { settle } from "../watch/settle.ts";
import { fireInputAndChange } from "./events.ts";
import { fill } from "./fields.ts";
import { focus } from "./focus.ts";
import type { ModifierFlags } from "./key-names.ts";
import { chooseListed, pick } from "./lists.ts";
import { widgetFor } from "./mirror.ts";
import { assertEnabled, controlOf, reach } from "./reach.ts";
import type { Spot } from "./spots.ts";

const TOGGLES = "input[type=checkbox],input[type=radio],[aria-checked],[aria-pressed]";
/** An app may leave `aria-checked` off these until they are checked. */
const CHECKABLE_ROLES = words("checkbox switch radio menuitemcheckbox menuitemradio option treeitem");

export function isOn(toggle: Element): boolean {
  if (isTag(toggle, "input")) return toggle.checked;
  const selected = roleOf(toggle) === "option" ? toggle.getAttribute("aria-selected") : null;
  return (toggle.getAttribute("aria-checked") ?? toggle.getAttribute("aria-pressed") ?? selected) === "true";
}

export const isMixed = (toggle: Element) =>
  (toggle as HTMLInputElement).indeterminate || toggle.matches("[aria-checked=mixed],[aria-pressed=mixed]");

/** What has the state: the toggle that the element is or lies in, else the only one inside it, else what its role says. */
export function toggleOf(element: Element): Element | undefined {
  const isCheckable = (outer: Element) => outer.hasAttribute("role") && CHECKABLE_ROLES.has(roleOf(outer));
  const around = closest(element, (outer) => controlOf(outer).matches(TOGGLES) || isCheckable(outer));
  if (around && controlOf(around).matches(TOGGLES)) return controlOf(around);
  // The toggles inside an item of a tree may be those of its children.
  const isOwn = (inner: Element) => !around || closest(parentOf(inner), isCheckable) === around;
  const inside = queryAll(`${TOGGLES},[role]`, element).filter((each) => each.matches(TOGGLES) || isCheckable(each));
  const stateful = inside.filter((each) => each.matches(TOGGLES) && isOwn(each));
  if (stateful.length === 1) return stateful[0];
  return around ?? (inside.length === 1 ? inside[0] : undefined);
}

export async function check(element: Element, spot: Spot, wanted: boolean, run: Run): Promise<Check> {
  const toggle = toggleOf(element);
  if (!toggle) throw new Error(`${describe(element, run.host)} is not a checkbox, radio or switch. Use click.`);
  const state = wanted ? "checked" : "unchecked";
  const name = describe(toggle, run.host);
  const wasMixed = isMixed(toggle);
  if (isOn(toggle) === wanted && !wasMixed) return void run.note({ kind: "toggledAlready", element: name, state });
  if (!wanted && toggle.matches("input[type=radio]"))
    throw new Error(`${name} cannot be unchecked. Check another of its group.`);
  assertEnabled(toggle, run.host);
  const isOthers = followItem(toggle);
  const isAround = contains(toggle, element) || !!closest(element, (outer) => controlOf(outer) === toggle);
  await run.driver.click(isAround ? spot : await run.until(() => reach(toggle, run)), run);
  if (wasMixed) {
    // The first click only settles a mixed state, on either side.
    await settle(run.watch);
    const settled = current(toggle);
    if (settled && isOn(settled) !== wanted) await run.driver.click(await run.until(() => reach(settled, run)), run);
  }
  return () => {
    const shown = current(toggle);
    if (!shown || (isOn(shown) === wanted && !(wasMixed && isMixed(shown)))) return;
    if (isOthers(shown)) return run.note({ kind: "toggleMoved", element: name });
    const doubt = shown.matches(TOGGLES) ? "" : " It has no aria-checked, so it may only fail to say so.";
    throw new Error(`${name} was clicked, but the app did not leave it ${state}.${doubt}`);
  };
}

async function chooseNative(select: HTMLSelectElement, values: string[], run: Run): Promise<Check> {
  if (values.length > 1 && !select.multiple) throw new Error(`${describe(select)} takes one option only.`);
  assertEnabled(select, run.host);
  const chosen = await untilBestMatch(run, (admit) =>
    Promise.all(values.map((value) => pick([...select.options], value, (option) => option.label, run, admit))),
  );
  const disabled = chosen.find((option) => option.matches(":disabled"));
  if (disabled) throw new Error(`The option ${quote(disabled.label)} is disabled.`);
  const wanted = chosen
    .map((option) => option.value)
    .sort()
    .join("\n");
  const holds = (shown = select) =>
    [...shown.selectedOptions]
      .map((option) => option.value)
      .sort()
      .join("\n") === wanted;
  if (holds()) run.note({ kind: "heldAlready", element: describe(select) });
  focus(select);
  if (select.multiple) for (const option of select.options) option.selected = chosen.includes(option);
  else select.selectedIndex = chosen[0]?.index ?? -1;
  const isOthers = followItem(select);
  fireInputAndChange(select);
  return () => {
    const shown = current(select);
    if (!shown || holds(shown) || isOthers(shown)) return;
    throw new Error(
      `The app did not keep the choice: ${describe(shown, run.host)} holds ${quote(fieldValue(shown) ?? "")}.`,
    );
  };
}

/** Chooses in the widget, as a human does, and reads back both it and the select behind it. */
async function chooseDrawn(select: HTMLSelectElement, widget: Element, values: string[], run: Run): Promise<Check> {
  if (values.length > 1 && !select.multiple) throw new Error(`${describe(select)} takes one option only.`);
  // A widget may have options that it adds to the select only once they are chosen.
  const optionFor = (value: string) => pick([...select.options], value, (each) => each.label, run).catch(() => null);
  const options = await Promise.all(values.map(optionFor));
  const labels = values.map((value, index) => (options[index]?.value === value ? options[index].label : value));
  const isHeld = (label: string) => [...select.selectedOptions].some((option) => option.label === label);
  const isListed = (label: string) => [...select.options].some((option) => option.label === label);
  const missing = labels.filter((label) => !isHeld(label));
  if (!missing.length) run.note({ kind: "heldAlready", element: describe(select) });
  const checkWidget = await chooseListed(widget, missing, run, select);
  return () => {
    checkWidget?.();
    const [element, held] = [describe(select, run.host), quote(fieldValue(select) ?? "")];
    const shown = (fieldValue(select) ?? "").toLowerCase();
    const isKept = (label: string) => (isListed(label) ? isHeld(label) : shown.includes(label.toLowerCase()));
    if (select.isConnected && !labels.every(isKept))
      throw new Error(`The app did not keep the choice: ${element} holds ${held}.`);
    if (select.selectedOptions.length > values.length) run.note({ kind: "choicesRemain", element, held });
  };
}

/** Several options come as a list, or as a list written in JSON. */
function valuesOf(value: unknown): string[] {
  if (Array.isArray(value)) return value.map(String);
  try {
    return /^\["/.test(String(value)) ? valuesOf(JSON.parse(String(value))) : [String(value)];
  } catch {
    return [String(value)];
  }
}

/** The values that a select holds after a click on one of its options. */
export function valuesAfterClick(option: HTMLOptionElement, select: HTMLSelectElement, held: ModifierFlags): string[] {
  const selected = [...select.selectedOptions];
  let chosen = [option];
  if (select.multiple && held.shiftKey) {
    const ends = [selected[0]?.index ?? option.index, option.index];
    chosen = [...select.options].slice(Math.min(...ends), Math.max(...ends) + 1).filter((each) => !each.disabled);
  } else if (select.multiple && (held.ctrlKey || held.metaKey)) {
    chosen = option.selected ? selected.filter((each) => each !== option) : [...selected, option];
  }
  return chosen.map(({ value }) => value);
}

/** The element itself, the control of its label, or the only select in a wrapper. */
export function selectOf(element: Element): HTMLSelectElement | null {
  const control = controlOf(element);
  const inner = roleOf(control) ? [] : queryAll("select:not([aria-hidden=true])", control);
  const select = inner.length === 1 ? inner[0] : control;
  return isTag(select, "select") ? select : null;
}

export async function choose(element: Element, value: unknown, run: Run): Promise<Check> {
  const [control, select] = [controlOf(element), selectOf(element)];
  const widget = select && widgetFor(select);
  if (select && widget) return chooseDrawn(select, widget, valuesOf(value), run);
  if (select) return chooseNative(select, valuesOf(value), run);
  if (isTag(control, "input") && control.list) return fill(control, String(value), run);
  if (/^(button|link|checkbox|radio)$/.test(roleOf(control)) && !control.matches("[aria-haspopup],[aria-expanded]")) {
    throw new Error(`${describe(control, run.host)} has no list of options. Use click.`);
  }
  return chooseListed(control, valuesOf(value), run);
}
