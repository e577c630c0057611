// The table of steps. Each first waits until it can act, which is safe to repeat, and then acts, once.

import type { Step, Target } from "../../protocol/index.ts";
import { firstWords, nameOf } from "../dom/aria.ts";
import { boundsOf, isCutOff } from "../dom/clipping.ts";
import { isTransparentText, stowedTest } from "../dom/stowed.ts";
import { closest, isAlive, isTag, isVisible, rectOf, rootsIn } from "../dom/tree.ts";
import { check, choose, selectOf, valuesAfterClick } from "./input/choices.ts";
import { type Destination, drag } from "./input/drag.ts";
import { fieldOf, fill, type } from "./input/fields.ts";
import { appFocus } from "./input/focus.ts";
import { flagsOf, parseModifiers } from "./input/key-names.ts";
import { pressOn } from "./input/keyboard.ts";
import { widgetFor } from "./input/mirror.ts";
import { holding } from "./input/modifiers.ts";
import { navigate } from "./input/navigate.ts";
import { click, hover } from "./input/pointer.ts";
import { aimOf, assertEnabled, parsePoint, reach } from "./input/reach.ts";
import { clipping } from "./input/reveal.ts";
import { scroll } from "./input/scroll.ts";
import { scrollTowards, uncover } from "./input/uncover.ts";
import { upload } from "./input/upload.ts";
import { hasTarget, locate, matches, wording } from "./locate.ts";
import { type Admit, admitAny, isWorkPending, noteInput, untilBestMatch } from "./loose-match.ts";
import { describe } from "./outline/line.ts";
import { filter } from "./pace.ts";
import { liveElement } from "./refs.ts";
import { type Check, NotYet, type Run } from "./run.ts";
import { textOf } from "./step-arguments.ts";
import { AT_THE_END, settle } from "./watch/settle.ts";

const TARGET_MS = 3000;
const WAIT_MS = 10_000;
/** How long a wait that has a loose match lets pending work bring the exact one. */
const BETTER_MATCH_MS = 2000;
/** How long a wait lets a clipped match come out by itself, as from a panel that unfolds. */
const UNFOLDING_MS = 500;
/** The history keeps no more of a call's arguments. */
const LOGGED_CHARS = 1500;

export interface Prepared {
  element: Element | null;
  action: () => Promise<Check>;
}

export const timeoutOf = (step: Step) => step.timeout ?? (step.do === "wait" ? WAIT_MS : TARGET_MS);

const entersText = (step: Step) => step.do === "fill" || (step.do === "type" && !textOf(step).includes("\n"));

const placeOf = ({ at }: Target) => (at ? parsePoint(at) : undefined);

/** Text below the fold may be transparent only until it is scrolled to. */
const isFadedOut = (element: Element) =>
  !!closest(element, (outer) => isTransparentText(outer)) && rectOf(element).top < innerHeight;

async function waitForTarget(step: Step, run: Run): Promise<void> {
  const { host } = run;
  const after = `after ${run.timeout} ms`;
  const shownMatches = async () => {
    const { elements, fit } = await matches(step, host);
    const isStowed = stowedTest();
    const picked = step.nth == null ? elements : elements.slice(step.nth, step.nth + 1);
    const isShown = (element: Element) => isVisible(element) && !isStowed(element) && !isFadedOut(element);
    return { shown: await filter(picked, isShown), fit };
  };
  if (step.gone) {
    return run.until(async () => {
      const [found] = step.ref && !liveElement(step.ref, host) ? [] : (await shownMatches()).shown;
      if (found) throw new NotYet(`${describe(found, host)} is still there ${after}.`);
    });
  }
  const start = performance.now();
  // A loose match that was seen counts, also if it has gone while an exact one was awaited.
  let seen: Element | undefined;
  await run.until(async () => {
    const { shown, fit } = await shownMatches();
    const [first] = shown;
    if (
      first &&
      shown.every((element) => isCutOff(element)) &&
      performance.now() - start >= Math.min(UNFOLDING_MS, run.timeout)
    )
      await scrollTowards(first, () => boundsOf(first), run);
    const found = shown.find((element) => !isCutOff(element));
    seen = found ?? seen;
    if (!seen)
      throw new NotYet((first && clipping(first, run)) ?? `No visible element matches ${wording(step)} ${after}.`);
    if (!(found && fit === "exact") && isWorkPending(run, start, Math.min(BETTER_MATCH_MS, run.timeout))) {
      throw new NotYet(`No element matches ${wording(step)} exactly ${after}.`);
    }
    noteLooseMatch(seen, step, run);
  });
}

async function wait(step: Step, run: Run): Promise<void> {
  const { watch } = run;
  await watch.standIn();
  if (hasTarget(step)) return waitForTarget(step, run);
  if (!textOf(step)) return void (await settle(watch, { ...AT_THE_END, limit: timeoutOf(step) }));
  const end = performance.now() + Number(step.value);
  while (performance.now() < end) await watch.pause(Math.min(end - performance.now(), 50));
}

async function destinationOf(step: Step, run: Run, admit: Admit): Promise<Destination> {
  if (!step.to) {
    const [x = 0, y = 0] = textOf(step).split(",").map(Number);
    return { distance: { x, y } };
  }
  const [element, at] = [await locate(step.to, run.host, admit), placeOf(step.to)];
  if (!isVisible(element)) throw new NotYet(`The destination, ${describe(element, run.host)}, is hidden.`);
  // A destination that cannot be reached is refused before the button goes down.
  const aim = () => aimOf(element, at, run.host);
  await uncover(element, aim, run);
  const clipped = clipping(element, run, aim());
  if (clipped) throw new NotYet(`The destination, ${clipped}`);
  noteLooseMatch(element, step.to, run);
  return { element, at };
}

/** `click`, `dblclick`, `hover` and `drag`. */
async function pointerAction(element: Element, step: Step, run: Run, admit: Admit): Promise<Prepared["action"]> {
  const to = step.do === "drag" ? await destinationOf(step, run, admit) : undefined;
  const spot = await reach(element, run, placeOf(step));
  const button = step.button ?? "left";
  const input = () => {
    if (to) return drag(spot, to, button, run);
    return step.do === "hover" ? hover(spot) : click(spot, run, step.do === "dblclick" ? 2 : 1, button);
  };
  const held = parseModifiers(step.modifiers);
  return held.length ? () => holding(held, element.ownerDocument.body ?? element, run, input) : input;
}

/** Throws `NotYet` while the element cannot take the step. */
export async function actionOn(element: Element, step: Step, run: Run, admit = admitAny): Promise<Prepared["action"]> {
  const text = textOf(step);
  if (step.do === "scroll") return () => scroll(element, text, run);
  if (step.do !== "hover") assertEnabled(element, run.host);
  if (step.do === "upload") return () => upload(element, step.value, run);
  const list = isTag(element, "option") ? element.closest("select") : null;
  if (list && step.do === "click" && (step.button ?? "left") === "left") {
    const value = valuesAfterClick(element as HTMLOptionElement, list, flagsOf(parseModifiers(step.modifiers)));
    return actionOn(list, { do: "select", value }, { ...run, knowsValues: true });
  }
  const select = step.do === "select" || step.do === "fill" ? selectOf(element) : null;
  const widget = select && widgetFor(select);
  if (select && widget) return reach(widget, run).then(() => () => choose(select, step.value, run));

  const byKeyboard = step.do === "fill" || step.do === "type" || step.do === "press";
  if (byKeyboard) {
    const field = step.do === "press" ? element : fieldOf(element, run.host, step.do === "fill");
    // Keys reach the focus whatever lies over it.
    if (field !== appFocus(run.host) && !isTag(element, "body")) await reach(element, run);
    // What is typed after Tab or Enter may reach another field.
    const staysInField = step.do !== "type" || !/[\t\n]./.test(text);
    if (staysInField && text.length <= LOGGED_CHARS && !run.host.mask.isSecret(field)) run.host.allowInHistory(text);
    if (step.do === "press") return () => pressOn(field, text, run);
    if (step.do === "type") return () => type(field, text, run);
    if (isTag(field, "select")) return () => choose(field, step.value, run);
    if (!field.matches("input[type=checkbox],input[type=radio]")) return () => fill(field, text, run);
    if (!/^(true|false)$/.test(text)) throw new Error(`${describe(field)} holds no text. Use check or uncheck.`);
    return actionOn(field, { do: text === "true" ? "check" : "uncheck" }, run);
  }
  if (step.do !== "select" && step.do !== "check" && step.do !== "uncheck")
    return pointerAction(element, step, run, admit);
  const spot = await reach(element, run);
  if (step.do === "select") return () => choose(element, step.value, run);
  return () => check(element, spot, step.do === "check", run);
}

/** A substring may have matched something that the agent did not mean. */
function noteLooseMatch(element: Element, step: Target, run: Run): void {
  const wanted = (step.name ?? step.text)?.toLowerCase();
  if (!wanted || step.ref || step.selector) return;
  if (nameOf(element).toLowerCase() !== wanted && firstWords(element).toLowerCase() !== wanted) {
    run.watch.remarks.add(`${JSON.stringify(step.name ?? step.text)} matched ${describe(element)}`);
  }
}

async function findAction(step: Step, run: Run): Promise<Prepared> {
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
  const attempt = async (admit: Admit) => {
    const element = await locate(step, run.host, admit);
    const root = element.getRootNode() as Document | ShadowRoot;
    if (isAlive(element) && !run.watch.roots.has(root)) run.watch.cover(appRoots(run));
    const action = await actionOn(element, step, run, admit);
    if (!isAlive(element)) throw new NotYet(`The app keeps replacing ${describe(element)}.`);
    noteLooseMatch(element, step, run);
    return { element, action };
  };
  return untilBestMatch(run, attempt, entersText(step));
}

export async function prepare(step: Step, run: Run): Promise<Prepared> {
  const { element, action } = await findAction(step, run);
  if (step.do === "wait") return { element, action };
  return { element, action: () => action().finally(() => noteInput(run.watch.work, entersText(step))) };
}

export const appRoots = ({ host }: Run) =>
  rootsIn().filter((root) => root !== host.ui.shadowRoot) as (Document | ShadowRoot)[];
