// The table of steps. Each first waits until it can act, which is safe to repeat, and then acts, once.

import type { Action, Step } from "../../protocol/index.ts";
import { firstWords, nameOf } from "../dom/aria.ts";
import { isTransparentText, stowedTest } from "../dom/stowed.ts";
import { closest, isAlive, isTag, isVisible, rectOf, rootsIn } from "../dom/tree.ts";
import { check, choose, selectOf } from "./input/choices.ts";
import { drag } from "./input/drag.ts";
import { fieldOf, fill, type } from "./input/fields.ts";
import { appFocus } from "./input/focus.ts";
import { parseChord } from "./input/key-names.ts";
import { pressOn } from "./input/keyboard.ts";
import { widgetFor } from "./input/mirror.ts";
import { destinationOf, navigate } from "./input/navigate.ts";
import { click, hover } from "./input/pointer.ts";
import { assertEnabled, reach } from "./input/reach.ts";
import { scroll } from "./input/scroll.ts";
import { upload } from "./input/upload.ts";
import { hasTarget, locate, matches, wording } from "./locate.ts";
import { describe } from "./outline/line.ts";
import { liveElement } from "./refs.ts";
import { type Check, NotYet, type Run } from "./run.ts";
import { AT_THE_END, settle } from "./watch/settle.ts";

const TARGET_MS = 3000;
const WAIT_MS = 10_000;
const WITHOUT_TARGET: Action[] = ["press", "type", "scroll", "navigate", "wait"];
const WITH_VALUE: Action[] = ["fill", "type", "press", "select", "upload", "navigate"];

export interface Prepared {
  element: Element | null;
  action: () => Promise<Check>;
}

export const timeoutOf = (step: Step) => step.timeout ?? (step.do === "wait" ? WAIT_MS : TARGET_MS);

const textOf = (step: Step) => String(step.value ?? "");

/** A mistake in any step is found before the first one runs. */
export function validate(step: Step, index: number): void {
  try {
    if (!hasTarget(step) && !WITHOUT_TARGET.includes(step.do))
      throw new Error("Give it a ref, selector, text or role.");
    if (step.value == null && WITH_VALUE.includes(step.do)) throw new Error("Give it a value.");
    if (step.do === "drag" && !hasTarget(step.to ?? {}) && !/^-?\d+, *-?\d+$/.test(textOf(step))) {
      throw new Error('Give it a target in `to`, or a distance in `value`, such as "120,0".');
    }
    if (step.do === "wait" && !hasTarget(step) && step.value != null && !(Number(step.value) >= 0)) {
      throw new Error("Its value is a time in ms. To wait for words, put them in `text`.");
    }
    if (step.do === "press") parseChord(textOf(step));
    if (step.do === "navigate") destinationOf(textOf(step));
  } catch (error) {
    throw new Error(`Step ${index + 1} (${step.do}) is not valid, so nothing ran. ${(error as Error).message}`);
  }
}

/** Text below the fold may be transparent only until it is scrolled to. */
const isFadedOut = (element: Element) =>
  !!closest(element, (outer) => isTransparentText(outer)) && rectOf(element).top < innerHeight;

async function wait(step: Step, run: Run): Promise<void> {
  const { host, watch } = run;
  await watch.standIn();
  if (!hasTarget(step)) {
    if (step.value == null) return void (await settle(watch, { ...AT_THE_END, limit: timeoutOf(step) }));
    const end = performance.now() + Number(step.value);
    while (performance.now() < end) await watch.pause(Math.min(end - performance.now(), 50));
    return;
  }
  await run.until(async () => {
    const all = step.gone && step.ref && !liveElement(step.ref, host) ? [] : await matches(step, host);
    const isStowed = stowedTest();
    const found = (step.nth == null ? all : all.slice(step.nth, step.nth + 1)).find(
      (element) => isVisible(element) && !isStowed(element) && !isFadedOut(element),
    );
    if (step.gone && found) throw new NotYet(`${describe(found, host)} is still there after ${timeoutOf(step)} ms.`);
    if (!step.gone && !found)
      throw new NotYet(`No visible element matches ${wording(step)} after ${timeoutOf(step)} ms.`);
    if (found) noteLooseMatch(found, step, run);
  });
}

/** Throws `NotYet` while the element cannot take the step. */
export async function actionOn(element: Element, step: Step, run: Run): Promise<Prepared["action"]> {
  const text = textOf(step);
  if (step.do === "scroll") return () => scroll(element, text, run);
  if (step.do !== "hover") assertEnabled(element, run.host);
  if (step.do === "upload") return () => upload(element, step.value, run);
  const option = isTag(element, "option") ? element.closest("select") : null;
  if (option && step.do === "click")
    return actionOn(
      option,
      { do: "select", value: (element as HTMLOptionElement).value },
      { ...run, knowsValues: true },
    );
  const select = step.do === "select" || step.do === "fill" ? selectOf(element) : null;
  const widget = select && widgetFor(select);
  if (select && widget) return reach(widget, run).then(() => () => choose(select, step.value, run));

  const byKeyboard = step.do === "fill" || step.do === "type" || step.do === "press";
  if (byKeyboard) {
    const field = step.do === "press" ? element : fieldOf(element, run.host, step.do === "fill");
    // Keys reach the focus whatever lies over it.
    if (field !== appFocus(run.host) && !isTag(element, "body")) await reach(element, run);
    if (step.do === "press") return () => pressOn(field, text, run);
    if (step.do === "type") return () => type(field, text, run);
    if (isTag(field, "select")) return () => choose(field, step.value, run);
    if (!field.matches("input[type=checkbox],input[type=radio]")) return () => fill(field, text, run);
    if (!/^(true|false)$/.test(text)) throw new Error(`${describe(field)} holds no text. Use check or uncheck.`);
    return actionOn(field, { do: text === "true" ? "check" : "uncheck" }, run);
  }
  const spot = await reach(element, run);
  if (step.do === "hover") return () => hover(spot);
  if (step.do === "select") return () => choose(element, step.value, run);
  if (step.do === "check" || step.do === "uncheck") return () => check(element, spot, step.do === "check", run);
  if (step.do !== "drag") return () => click(spot, run, step.do === "dblclick" ? 2 : 1);
  const to = hasTarget(step.to ?? {}) ? await locate(step.to ?? {}, run.host) : null;
  if (to && !isVisible(to)) throw new NotYet(`The destination, ${describe(to, run.host)}, is hidden.`);
  return () => drag(spot, to ?? text.split(",").map(Number), run);
}

/** A substring may have matched something that the agent did not mean. */
function noteLooseMatch(element: Element, step: Step, run: Run): void {
  const wanted = (step.name ?? step.text)?.toLowerCase();
  if (!wanted || step.ref || step.selector) return;
  if (nameOf(element).toLowerCase() !== wanted && firstWords(element).toLowerCase() !== wanted) {
    run.watch.remarks.add(`${JSON.stringify(step.name ?? step.text)} matched ${describe(element)}`);
  }
}

export async function prepare(step: Step, run: Run): Promise<Prepared> {
  const text = textOf(step);
  const untargeted = (action: Prepared["action"]) => ({ element: null, action });
  if (step.do === "wait") return wait(step, run).then(() => untargeted(async () => undefined));
  if (step.do === "navigate") return untargeted(() => navigate(text, run));
  if (!hasTarget(step)) {
    if (step.do === "scroll") return untargeted(() => scroll(null, text, run));
    if (step.do === "press") return untargeted(() => pressOn(null, text, run));
    const focus = appFocus(run.host);
    if (!focus) throw new Error("Nothing has the focus. Give the step a target.");
    return { element: focus, action: await run.until(() => actionOn(focus, step, run)) };
  }
  return run.until(async () => {
    const element = await locate(step, run.host);
    const root = element.getRootNode() as Document | ShadowRoot;
    if (isAlive(element) && !run.watch.roots.has(root)) run.watch.cover(appRoots(run));
    const action = await actionOn(element, step, run);
    if (!isAlive(element)) throw new NotYet(`The app keeps replacing ${describe(element)}.`);
    noteLooseMatch(element, step, run);
    return { element, action };
  });
}

export const appRoots = ({ host }: Run) =>
  rootsIn().filter((root) => root !== host.ui.shadowRoot) as (Document | ShadowRoot)[];
