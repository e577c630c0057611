// A handler for each kind of step that sends input. It does what is safe to repeat, and returns the input unsent.

import type { Action, Step, Target } from "../../protocol/index.ts";
import { isTag, isVisible } from "../dom/tree.ts";
import { describe } from "./describe.ts";
import { check, choose, selectOf, valuesAfterClick } from "./input/choices.ts";
import { type Destination, parsePath, Route } from "./input/drag.ts";
import { fieldOf, fill, type } from "./input/fields.ts";
import { appFocus } from "./input/focus.ts";
import { flagsOf, parseModifiers } from "./input/key-names.ts";
import { pressOn } from "./input/keyboard.ts";
import { widgetFor } from "./input/mirror.ts";
import { navigate } from "./input/navigate.ts";
import { assertEnabled, reach } from "./input/reach.ts";
import { describeClipping } from "./input/reveal.ts";
import { resize } from "./input/screen.ts";
import { scroll } from "./input/scroll.ts";
import { choosing, toggling } from "./input/setting.ts";
import { aimOf, parsePoint, type Spot } from "./input/spots.ts";
import { uncover } from "./input/uncover.ts";
import { upload } from "./input/upload.ts";
import { locate } from "./locate.ts";
import { type Admit, admitAny, noteLooseMatch } from "./loose-match.ts";
import { type Check, NotYet, type Run, type SendInput } from "./run.ts";
import { textOf } from "./step-arguments.ts";

/** The history keeps no more of a call's arguments. */
const LOGGED_CHARS = 1500;

/** Throws `NotYet` while the element cannot take the step. */
type OnElement = (element: Element, step: Step, run: Run, admit: Admit) => Promise<SendInput>;

interface Handler {
  onElement?: OnElement;
  /** Without this, a step that has no target goes to the element that has the focus. */
  withoutTarget?: (text: string, run: Run) => Promise<Check>;
  takesDisabled?: boolean;
}

export type InputStep = Step & { do: Exclude<Action, "wait" | "expect"> };

const placeOf = ({ at }: Target) => (at ? parsePoint(at) : undefined);

const buttonOf = (step: Step) => step.button ?? "left";

async function dragDestinationOf(step: Step, run: Run, admit: Admit): Promise<Destination> {
  if (!step.to) return parsePath(textOf(step));
  const [element, at] = [await locate(step.to, run.host, admit), placeOf(step.to)];
  if (!isVisible(element)) throw new NotYet(`The destination, ${describe(element, run.host)}, is hidden.`);
  // A destination that cannot be reached is refused before the button goes down.
  const aim = () => aimOf(element, at, run.host);
  await uncover(element, aim, run);
  const clipped = describeClipping(element, run, aim());
  if (clipped) throw new NotYet(`The destination, ${clipped}`);
  noteLooseMatch(element, step.to, run);
  return { element, at };
}

/** Reaches the element, for an input of the pointer that is sent with the step's modifiers held. */
async function withPointer(element: Element, step: Step, run: Run, send: (spot: Spot) => Promise<Check>) {
  const spot = await reach(element, run, placeOf(step));
  const held = parseModifiers(step.modifiers);
  const fallback = element.ownerDocument.body ?? element;
  return () => (held.length ? run.driver.holding(held, fallback, run, () => send(spot)) : send(spot));
}

/** Reaches the element, and returns the field that takes the step's keys. */
async function fieldForKeys(element: Element, step: Step, run: Run): Promise<Element> {
  const text = textOf(step);
  const field = step.do === "press" ? element : fieldOf(element, run.host, step.do === "fill");
  // Keys reach the focus whatever lies over it.
  if (field !== appFocus(run.host) && !isTag(element, "body")) await reach(element, run);
  // What is typed after Tab or Enter may reach another field.
  const staysInField = step.do !== "type" || !/[\t\n]./.test(text);
  if (staysInField && text.length <= LOGGED_CHARS && !run.host.mask.isSecret(field)) run.host.allowInHistory(text);
  return field;
}

/** A native select that a library has hidden and draws anew. */
function mirroredSelect(element: Element) {
  const select = selectOf(element);
  const widget = select && widgetFor(select);
  return select && widget ? { select, widget } : undefined;
}

const onClick: OnElement = async (element, step, run) => {
  const list = isTag(element, "option") && buttonOf(step) === "left" && element.closest("select");
  if (!list) return withPointer(element, step, run, (spot) => run.driver.click(spot, run, 1, buttonOf(step)));
  const value = valuesAfterClick(element, list, flagsOf(parseModifiers(step.modifiers)));
  return inputOn(list, { do: "select", value }, { ...run, knowsValues: true });
};

const onDoubleClick: OnElement = (element, step, run) =>
  withPointer(element, step, run, (spot) => run.driver.click(spot, run, 2, buttonOf(step)));

const onDrag: OnElement = async (element, step, run, admit) => {
  const to = await dragDestinationOf(step, run, admit);
  return withPointer(element, step, run, (spot) => run.driver.drag(new Route(spot, to, run), buttonOf(step), run));
};

const onCheck: OnElement = async (element, step, run) => {
  const spot = await reach(element, run);
  return () => check(element, spot, step.do === "check", run);
};

const onSelect: OnElement = async (element, step, run) => {
  const mirrored = mirroredSelect(element);
  await reach(mirrored?.widget ?? element, run);
  return () => choose(mirrored?.select ?? element, step.value, run);
};

const onFill: OnElement = async (element, step, run, admit) => {
  if (mirroredSelect(element)) return onSelect(element, step, run, admit);
  const [field, text] = [await fieldForKeys(element, step, run), textOf(step)];
  if (isTag(field, "select")) return () => choose(field, step.value, run);
  if (!field.matches("input[type=checkbox],input[type=radio]")) return () => fill(field, text, run);
  return inputOn(...(field.matches("[type=radio]") ? choosing : toggling)(field, text), run);
};

const onKeys =
  (send: (field: Element, text: string, run: Run) => Promise<Check>): OnElement =>
  async (element, step, run) => {
    const field = await fieldForKeys(element, step, run);
    return () => send(field, textOf(step), run);
  };

const onHover: OnElement = (element, step, run) =>
  withPointer(element, step, run, (spot) => run.driver.hover(spot, run));

export const HANDLERS: Record<InputStep["do"], Handler> = {
  click: { onElement: onClick },
  dblclick: { onElement: onDoubleClick },
  hover: { onElement: onHover, takesDisabled: true },
  drag: { onElement: onDrag },
  check: { onElement: onCheck },
  uncheck: { onElement: onCheck },
  select: { onElement: onSelect },
  fill: { onElement: onFill },
  type: { onElement: onKeys(type) },
  press: { onElement: onKeys(pressOn), withoutTarget: (chord, run) => pressOn(null, chord, run) },
  upload: { onElement: async (element, step, run) => () => upload(element, step.value, run) },
  scroll: {
    onElement: async (element, step, run) => () => scroll(element, textOf(step), run),
    withoutTarget: (amount, run) => scroll(null, amount, run),
    takesDisabled: true,
  },
  navigate: { withoutTarget: navigate },
  resize: { withoutTarget: resize },
};

/** Throws `NotYet` while the element cannot take the step. */
export async function inputOn(element: Element, step: InputStep, run: Run, admit = admitAny): Promise<SendInput> {
  const { onElement, takesDisabled } = HANDLERS[step.do];
  if (!onElement) throw new Error(`${step.do} does not use a target.`);
  if (!takesDisabled) assertEnabled(element, run.host);
  return onElement(element, step, run, admit);
}
