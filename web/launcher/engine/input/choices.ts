// `check`, `uncheck` and `select`, for native controls and for those built with ARIA roles.

import { valueOf as fieldValue, nameOf, related, roleOf, shownText } from "../../dom/aria.ts";
import { closest, isAlive, isTag, queryAll } from "../../dom/tree.ts";
import { best, tiers, withRole } from "../locate.ts";
import { describe, quote } from "../outline/line.ts";
import { type Check, NotYet, type Run } from "../run.ts";
import { settle } from "../watch/settle.ts";
import { isTextField } from "./editing.ts";
import { fireInputAndChange } from "./events.ts";
import { fill } from "./fields.ts";
import { focus } from "./focus.ts";
import { click } from "./pointer.ts";
import { assertEnabled, controlOf, reach, type Spot } from "./reach.ts";

const TOGGLES = "input[type=checkbox],input[type=radio],[aria-checked],[aria-pressed],[role=checkbox],[role=switch]";
const LISTED = 20;

const isOn = (toggle: Element) =>
  isTag(toggle, "input")
    ? toggle.checked
    : (toggle.getAttribute("aria-checked") ?? toggle.getAttribute("aria-pressed")) === "true";

export async function check(element: Element, spot: Spot, wanted: boolean, run: Run): Promise<Check> {
  const around = closest(element, (outer) => controlOf(outer).matches(TOGGLES));
  const inside = around ? [] : queryAll(TOGGLES, element);
  const toggle = around ? controlOf(around) : inside.length === 1 ? inside[0] : null;
  if (!toggle) throw new Error(`${describe(element, run.host)} is not a checkbox, radio or switch. Use click.`);
  const state = wanted ? "checked" : "unchecked";
  const name = describe(toggle, run.host);
  if (isOn(toggle) === wanted) return void run.note(`${name} was ${state} already.`);
  if (!wanted && roleOf(toggle) === "radio")
    throw new Error(`${name} cannot be unchecked. Check another of its group.`);
  assertEnabled(toggle, run.host);
  await click(around ? spot : await run.until(() => reach(toggle, run)), run);
  return () => {
    if (isAlive(toggle) && isOn(toggle) !== wanted)
      throw new Error(`${name} was clicked, but the app did not leave it ${state}.`);
  };
}

async function pick<Option extends Element>(options: Option[], wanted: string, labelOf: (option: Option) => string) {
  const byValue = options.filter(
    (option) => (option.getAttribute("value") ?? option.getAttribute("data-value")) === wanted,
  );
  const [exact = [], ...looser] = await tiers(options, wanted, (option) => [labelOf(option)]);
  const found = best([byValue, exact, ...(wanted ? looser : [])]);
  const list = (some: Option[]) =>
    some
      .slice(0, LISTED)
      .map((option) => quote(labelOf(option), 40))
      .join(", ") + (some.length > LISTED ? ", …" : "");
  if (found.length > 1 && found !== byValue)
    throw new Error(`The option ${quote(wanted)} is ambiguous: ${list(found)}.`);
  if (found[0]) return found[0];
  throw new NotYet(
    `No option ${quote(wanted)}. ${options.length ? `There are: ${list(options)}.` : "No list of options is open."}`,
  );
}

async function chooseNative(select: HTMLSelectElement, values: string[], run: Run): Promise<Check> {
  if (values.length > 1 && !select.multiple) throw new Error(`${describe(select)} takes one option only.`);
  assertEnabled(select, run.host);
  const chosen = await run.until(() =>
    Promise.all(values.map((value) => pick([...select.options], value, (option) => option.label))),
  );
  const disabled = chosen.find((option) => option.matches(":disabled"));
  if (disabled) throw new Error(`The option ${quote(disabled.label)} is disabled.`);
  const wanted = chosen
    .map((option) => option.value)
    .sort()
    .join("\n");
  const holds = () =>
    [...select.selectedOptions]
      .map((option) => option.value)
      .sort()
      .join("\n") === wanted;
  if (holds()) run.note(`${describe(select)} held that already.`);
  focus(select);
  if (select.multiple) for (const option of select.options) option.selected = chosen.includes(option);
  else select.selectedIndex = chosen[0]?.index ?? -1;
  fireInputAndChange(select);
  return () => {
    if (!isAlive(select) || holds()) return;
    throw new Error(
      `The app did not keep the choice: ${describe(select, run.host)} holds ${quote(fieldValue(select) ?? "")}.`,
    );
  };
}

async function chooseListed(widget: Element, value: string, run: Run): Promise<Check> {
  const { host } = run;
  const optionsIn = (root: Element | Document) =>
    withRole((role) => /^(option|menuitem(radio|checkbox)?)$/.test(role), host, root);
  const trigger = roleOf(widget) ? widget : (queryAll("[role=combobox]", widget)[0] ?? widget);
  const isOpen = trigger.getAttribute("aria-expanded") === "true" || (await optionsIn(widget)).length > 0;
  const others = new Set(isOpen ? [] : await optionsIn(document));
  const options = async () => {
    const owners = [widget, ...related(trigger, "aria-controls"), ...related(trigger, "aria-owns")];
    const own = (await Promise.all(owners.map(optionsIn))).flat();
    return own.length ? [...new Set(own)] : (await optionsIn(document)).filter((option) => !others.has(option));
  };
  const find = async () => pick(await options(), value, (option) => nameOf(option));
  if (!isOpen) {
    await click(await run.until(() => reach(widget, run)), run);
    await settle(run.watch);
  }
  // A searchable list shows an option only once its name is typed.
  if (isTextField(trigger) && !trigger.readOnly && !(await find().catch(() => null))) {
    await fill(trigger, value, run);
    await settle(run.watch);
  }
  const [option, spot] = await run.until(async () => {
    const found = await find();
    assertEnabled(found, host);
    return [found, await reach(found, run)] as const;
  });
  const name = nameOf(option);
  const isMarked = () => isAlive(option) && option.matches("[aria-selected=true],[aria-checked=true]");
  if (isMarked() && option.closest("[aria-multiselectable=true]"))
    return void run.note(`${quote(name)} was selected already.`);
  await click(spot, run);
  return () => {
    const shown = isAlive(widget) && roleOf(widget) !== "listbox" ? `${fieldValue(trigger)} ${shownText(widget)}` : "";
    if (!isMarked() && !shown.includes(name))
      run.note(`Clicked the option ${quote(name)}, but the control does not show it as chosen.`);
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

export async function choose(element: Element, value: unknown, run: Run): Promise<Check> {
  const control = controlOf(element);
  const inner = roleOf(control) ? [] : queryAll("select:not([aria-hidden=true])", control);
  const select = inner.length === 1 ? inner[0] : control;
  if (isTag(select, "select")) return chooseNative(select, valuesOf(value), run);
  if (isTag(control, "input") && control.list) return fill(control, String(value), run);
  if (/^(button|link|checkbox|radio)$/.test(roleOf(control)) && !control.matches("[aria-haspopup],[aria-expanded]")) {
    throw new Error(`${describe(control, run.host)} has no list of options. Use click.`);
  }
  let verify: Check;
  for (const each of valuesOf(value)) {
    verify = await chooseListed(control, each, run);
    await settle(run.watch);
  }
  return verify;
}
