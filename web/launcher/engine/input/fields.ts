// `fill` and `type`, and reading the field back afterwards.

import { editorText, isSecret, roleOf, squeeze } from "../../dom/aria.ts";
import { editContextOf, isEditingHost } from "../../dom/roles.ts";
import { drawnText, isKeyCatcher } from "../../dom/shell.ts";
import { count, quote } from "../../dom/text.ts";
import { closest, isAlive, isTag, isVisible, queryAll } from "../../dom/tree.ts";
import type { Host } from "../../host.ts";
import { describe } from "../describe.ts";
import { followItem } from "../items.ts";
import { tick } from "../pace.ts";
import { current } from "../refs.ts";
import { type Check, NotYet, type Run } from "../run.ts";
import { settle } from "../watch/settle.ts";
import { isEditable, isTextField, paste, type TextField } from "./editing.ts";
import { fireInputAndChange, setValue } from "./events.ts";
import { appFocus } from "./focus.ts";
import { keyOf } from "./key-names.ts";
import { enterField } from "./keyboard.ts";
import { occurrences, PassedKeys } from "./passed-keys.ts";
import { assertEnabled, controlOf } from "./reach.ts";
import { isReformatted, lettersAndDigits } from "./reformatting.ts";

const FORMATS: Record<string, string> = {
  date: "2030-12-31",
  time: "23:59",
  "datetime-local": "2030-12-31T23:59",
  month: "2030-12",
  week: "2030-W52",
  color: "#ff8800",
  range: "50",
  number: "12.5",
};

const isField = (element: Element) =>
  isEditingHost(element) ||
  !!editContextOf(element) ||
  element.matches("textarea,select,input:not([type=button],[type=submit],[type=reset],[type=image],[type=hidden])");

/** The target itself, the control of its label, the editor around it, or the only field inside it. */
export function fieldOf(element: Element, host: Host, mustHoldText: boolean): Element {
  const label = closest(element, (outer) => isField(outer) || isTag(outer, "label"));
  let field = label && controlOf(label);
  if (!field || !isField(field)) {
    const inside = queryAll("*", element).filter(
      (each) => isField(each) && isVisible(each) && each.getAttribute("aria-hidden") !== "true",
    );
    // Keys move on by themselves through the parts of a date or a code.
    const inParts = inside.every((each) => roleOf(each) === "spinbutton" || (each as TextField).maxLength === 1);
    if (inside.length > 1 && inParts && mustHoldText) {
      throw new Error(`${describe(element)} has ${inside.length} parts. Use type, which starts at the first.`);
    }
    if (inside.length > 1 && !inParts)
      throw new Error(`${describe(element)} holds ${inside.length} fields. Target one of them.`);
    field = inside[0] ?? null;
  }
  if (!field) {
    // A game takes keys, and a grid's cell opens its editor on the first one.
    if (!mustHoldText && ((element as HTMLElement).tabIndex >= 0 || element.hasAttribute("tabindex"))) return element;
    const advice = { combobox: "Use select.", slider: "Use press with arrow keys, or drag." }[roleOf(element)];
    if (roleOf(element) === "textbox") throw new NotYet(`${describe(element, host)} is read-only.`);
    throw new Error(`${describe(element, host)} is not a text field. ${advice ?? "Target an input or an editor."}`);
  }
  if (isTag(field, "input") && field.type === "file") throw new Error(`${describe(field)} takes files. Use upload.`);
  assertEnabled(field, host);
  if ((field as TextField).readOnly || field.getAttribute("aria-readonly") === "true") {
    throw new NotYet(`${describe(field, host)} is read-only. If it has a list or a picker, use select or click.`);
  }
  return field;
}

function contentOf(field: Element): string {
  if (isKeyCatcher(field)) return drawnText(field);
  return isEditingHost(field) ? editorText(field) : ((field as TextField).value ?? "");
}

/** A long document's editor renders only the lines in view. */
function showsPartOf(field: Element, wanted: string, held: string): boolean {
  const lines = new Set(wanted.split("\n").map(squeeze));
  const shown = held.split("\n").map(squeeze).filter(Boolean);
  return (
    (isEditingHost(field) || isKeyCatcher(field)) &&
    shown.length >= 3 &&
    shown.length < lines.size &&
    shown.every((line) => lines.has(line))
  );
}

const holding = (field: Element, held: string) => (isSecret(field) ? "something else" : quote(held, 120));

/** What each field last made of a text. A second fill with that text changes nothing, and is still no refusal. */
const lastReformatted = new WeakMap<Element, { wanted: string; held: string }>();

/** What an editor draws has more in it than its text, such as a prompt or a hint. */
function drawsInPlaceOfOld(field: Element, wanted: string, before: string, held: string): boolean {
  const [given, old, kept] = [lettersAndDigits(wanted), lettersAndDigits(before), lettersAndDigits(held)];
  const keepsOld = !!old && kept.length >= given.length + old.length && kept.includes(old);
  return isKeyCatcher(field) && held !== before && !!given && kept.includes(given) && !keepsOld;
}

const adviceOn = (field: Element) =>
  isEditable(field) ? "It may limit the input, or need single keys (type)." : "Check its min, max and step.";

function readBack(filled: Element, wanted: string, before: string, run: Run): Check {
  const isOthers = followItem(filled);
  return () => {
    const field = current(filled);
    if (!field) return run.note({ kind: "fieldGone" });
    const held = contentOf(field);
    if (held === wanted)
      return before === held ? run.note({ kind: "heldAlready", element: describe(field) }) : undefined;
    // What an editor draws shows neither blank lines nor the spaces that end a line.
    if (isKeyCatcher(field) && squeeze(held) === squeeze(wanted)) return;
    const last = lastReformatted.get(field);
    const isRepeat = last?.wanted === wanted && last.held === held;
    if (isRepeat || isReformatted({ wanted, before, held }) || drawsInPlaceOfOld(field, wanted, before, held)) {
      lastReformatted.set(field, { wanted, held });
      return run.note({ kind: "reformatted", held: holding(field, held) });
    }
    if (showsPartOf(field, wanted, held)) return run.note({ kind: "partlyRendered" });
    if (isOthers(field)) return run.note({ kind: "fieldMoved" });
    const isAdded = isKeyCatcher(field) && occurrences(held, wanted) > occurrences(before, wanted);
    const advice = isAdded
      ? "It added the text to the old, as a terminal does. Do not enter it again."
      : adviceOn(field);
    throw new Error(
      `The app did not keep the text: ${describe(field, run.host)} holds ${holding(field, held)}${held === before ? ", as before" : ""}. ${advice}`,
    );
  };
}

function assertFits(field: TextField, text: string): void {
  const example = FORMATS[field.type];
  if (example && text) {
    const trial = Object.assign(document.createElement("input"), { type: field.type, value: text });
    const parses = field.type === "color" ? /^#[\da-f]{6}$/i.test(text) : trial.value !== "";
    if (!parses || (field.type === "range" && Number.isNaN(Number(text)))) {
      throw new Error(`${quote(text)} does not fit a ${field.type} input. Write it like ${example}.`);
    }
  }
  if (isTextField(field) && field.maxLength >= 0 && text.length > field.maxLength) {
    throw new Error(`${describe(field)} takes at most ${field.maxLength} characters (maxlength), not ${text.length}.`);
  }
}

async function enter(field: Element, run: Run): Promise<void> {
  const entered = appFocus(run.host) !== field;
  if (!(await enterField(field)))
    throw new Error(`${describe(field, run.host)} did not keep the focus. A dialog may hold it.`);
  // Masks and editors place their caret a moment after the focus.
  if (entered) await settle(run.watch);
}

type AfterKey = (key: string, rest: string, wasCancelled: boolean) => void;

async function pressAll(text: string, run: Run, afterEach?: AfterKey): Promise<void> {
  for (const { segment, index } of new Intl.Segmenter().segment(text)) {
    const isEnter = /^[\r\n]+$/.test(segment);
    const allowed = await run.driver.press(keyOf(isEnter ? "Enter" : segment === "\t" ? "Tab" : segment), run);
    // An editor may draw its new line only with the next frame.
    await (isEnter ? settle(run.watch) : tick());
    await run.watch.runHeldFrames();
    run.watch.assertWanted();
    afterEach?.(segment, text.slice(index + segment.length), !allowed);
  }
}

async function fillEditor(editor: Element, text: string, run: Run): Promise<void> {
  // Only the editor's own "select all" covers the lines that it has not rendered.
  await run.driver.selectAll(editor, run);
  await settle(run.watch);
  if (!text) return void (await run.driver.press(keyOf("Backspace"), run));
  // Pasted lines escape automatic indentation, and an Enter that would send a chat message.
  if ((text.includes("\n") || isKeyCatcher(editor)) && (await paste(editor, { "text/plain": text }))) return;
  await run.driver.insertText(editor, text, run);
}

export async function fill(field: Element, given: string, run: Run): Promise<Check> {
  const isMoment = isTag(field, "input") && field.type === "datetime-local";
  const text = isMoment ? given.replace(" ", "T").replace(/(T\d\d:\d\d):00$/, "$1") : given.replace(/\r\n?/g, "\n");
  const before = contentOf(field);
  const native = isTag(field, "input") || isTag(field, "textarea") ? field : null;
  if (native) assertFits(native, text);
  const check = readBack(field, text, before, run);
  await enter(field, run);
  // A part of a date takes its digits one by one, and each visit starts it afresh.
  if (!native && text && roleOf(field) === "spinbutton") await pressAll(text, run);
  else if (!native || isKeyCatcher(field)) await fillEditor(field, text, run);
  else if (isTextField(field)) await run.driver.replaceText(field, text, run);
  else {
    setValue(native, text);
    fireInputAndChange(native);
  }
  return check;
}

/** What typing leaves of a field's text: all but the selection. Not known for an editor. */
function unselectedText(field: Element): string {
  if (!isTextField(field) || isKeyCatcher(field) || field.selectionStart === null) return "";
  return field.value.slice(0, field.selectionStart) + field.value.slice(field.selectionEnd ?? 0);
}

/** Adds text at the caret, key by key. */
export async function type(field: Element, text: string, run: Run): Promise<Check> {
  // The parts of a date or time input take no scripted keys.
  if (isTag(field, "input") && field.type !== "number" && FORMATS[field.type]) return fill(field, text, run);
  await enter(field, run);
  const [before, unselected] = [contentOf(field), unselectedText(field)];
  const name = describe(field);
  const passed = isKeyCatcher(field) || !lettersAndDigits(before) ? new PassedKeys(field, run) : undefined;
  let [changed, cancelled, last] = [false, true, text];
  const afterKey: AfterKey = (key, rest, wasCancelled) => {
    const held = contentOf(field);
    changed ||= held !== before;
    cancelled &&= wasCancelled;
    passed?.afterKey(wasCancelled);
    // What came before Enter or Tab may rightly be elsewhere, and so may a tag that a comma or a space has ended.
    const ends = /[\r\n\t]/.test(key) || (!lettersAndDigits(key) && !held && changed);
    if (ends) last = rest;
    if (ends || !rest || appFocus(run.host) || !isEditable(field)) return;
    const cause = isAlive(field) ? "lost the focus" : "was replaced by the app, and so lost the focus,";
    throw new Error(`${name} ${cause} with ${count(rest.length, "character")} left to type. Use fill.`);
  };
  try {
    await pressAll(text, run, afterKey);
    // A terminal may draw the keys only with the next frame.
    if (passed && !changed) await settle(run.watch);
  } finally {
    passed?.stop();
  }
  // The text may rightly be elsewhere once the app has moved the focus on.
  const isDatePart = roleOf(field) === "spinbutton" && !isTag(field, "input");
  if (!last || !isEditable(field) || isDatePart || appFocus(run.host) !== field) return undefined;
  return () => {
    if (!isAlive(field)) return;
    const held = contentOf(field);
    // Text that the field had before does not count as typed.
    const gained = (view: (text: string) => string) =>
      !view(last) ||
      occurrences(view(held), view(last)) > occurrences(view(last === text ? unselected : ""), view(last));
    if ((changed || held !== before) && gained(squeeze)) return;
    if (held !== before && gained(lettersAndDigits)) {
      return run.note({ kind: "reformatted", held: holding(field, held) });
    }
    const keepsNothing = isKeyCatcher(field) || (!changed && held === before);
    if (keepsNothing && passed?.isEchoed(last)) return run.note({ kind: "keysShownElsewhere" });
    if (keepsNothing && passed?.wentUnseen()) {
      return run.note({ kind: "keysHandled" });
    }
    const doubt = cancelled ? " It cancelled every key: if it may have used them, look before typing them again." : "";
    throw new Error(
      `The app did not keep all of the text: ${describe(field, run.host)} holds ${holding(field, held)}.${doubt}`,
    );
  };
}
