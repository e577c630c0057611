// Holds an expectation against its target, as the page is now.

import type { Step } from "../../../protocol/index.ts";
import { valueOf as fieldValue, isSecret, nameOf, shownText, squeeze } from "../../dom/aria.ts";
import { ownTextOf } from "../../dom/rows.ts";
import { roleTest } from "../../dom/search.ts";
import { count, fitTest, holdsWords, quote } from "../../dom/text.ts";
import { isTag, queryAll } from "../../dom/tree.ts";
import type { Host } from "../../host.ts";
import { describe, surroundings } from "../describe.ts";
import { controlOf } from "../input/reach.ts";
import { matches, wording } from "../locate.ts";
import { noteLooseMatch } from "../loose-match.ts";
import { filter } from "../pace.ts";
import { liveElement } from "../refs.ts";
import type { Run } from "../run.ts";
import { expectsNoElement } from "./arguments.ts";
import type { Mismatch } from "./mismatch.ts";
import { saysWords } from "./patterns.ts";
import { sightTest, visibleText } from "./sight.ts";
import { statesHeldBy } from "./states.ts";

const LISTED = 4;
const QUOTED_CHARS = 200;

const named = (element: Element, host: Host) => describe(element, host) + surroundings(element);

const listed = (elements: Element[], host: Host) =>
  elements
    .slice(0, LISTED)
    .map((element) => named(element, host))
    .join(", ") + (elements.length > LISTED ? ", …" : "");

/** A search leaves out what is hidden from assistive technology, such as the page behind a modal. A person still sees it. */
function behindAriaHidden({ ref, selector, text, role, name, row, exact }: Step): Element[] {
  if (ref || (selector && !text && !role && !name && !row)) return [];
  const says = (words: string | undefined, element: Element) => {
    const fit = words ? fitTest(words)([nameOf(element), shownText(element)]) : "exact";
    return exact ? fit === "exact" : !!fit;
  };
  const isInRow = (element: Element) =>
    !row || holdsWords((element.closest("li,tr,article,[role=row],[role=listitem]") ?? document.body).textContent, row);
  const { fits } = roleTest(role);
  return queryAll("[aria-hidden=true], [aria-hidden=true] *").filter((element) => {
    if (selector && !element.matches(selector.split(">>>").at(-1) ?? selector)) return false;
    if (role ? !fits(element) : !selector && !ownTextOf(element).trim()) return false;
    return says(text, element) && says(name, element) && isInRow(element);
  });
}

async function judgeAbsence(step: Step, { host }: Run): Promise<Mismatch | undefined> {
  if (step.ref && !liveElement(step.ref, host)) return;
  const { elements, fit } = await matches(step, host);
  const sightOf = sightTest();
  const shown = await filter(new Set([...elements, ...behindAriaHidden(step)]), (each) => sightOf(each) === "shown");
  const left = shown.slice(step.nth ?? 0);
  if (!left.length) return;
  const hint = fit === "exact" || !elements.length ? "" : " It matches loosely; `exact` asks for the very words.";
  return { found: `Expected ${wording(step)} to be gone, but the page shows ${listed(left, host)}.${hint}` };
}

function judgeText(step: Step, element: Element, host: Host): Mismatch | undefined {
  const control = controlOf(element);
  const isLabel = control !== element && fieldValue(control) !== undefined;
  const holder = isLabel ? control : element;
  if (isSecret(holder) && (step.value || step.contains))
    throw new Error(`${describe(holder, host)} is a secret field, so aiti does not compare what it holds.`);
  const held = fieldValue(holder);
  const text = squeeze(held ?? visibleText(holder));
  const spellings = isTag(holder, "select") ? [text, holder.value] : [text];
  const but = `but it ${held === undefined ? "shows" : "holds"} ${quote(text, QUOTED_CHARS)}.`;
  if (step.value != null && !spellings.includes(squeeze(String(step.value))))
    return { found: `Expected ${wording(step)} to have ${quote(String(step.value), QUOTED_CHARS)}, ${but}` };
  if (step.contains != null && !text.includes(squeeze(step.contains)))
    return { found: `Expected ${wording(step)} to contain ${quote(step.contains, QUOTED_CHARS)}, ${but}` };
}

function judgeOne(step: Step, element: Element, host: Host): Mismatch | undefined {
  const states = step.state ? statesHeldBy(element) : [];
  if (step.state && !states.includes(step.state))
    return { found: `Expected ${named(element, host)} to be ${step.state}, but it is ${states.join(", ")}.` };
  return step.value != null || step.contains != null ? judgeText(step, element, host) : undefined;
}

async function judgePresence(step: Step, run: Run): Promise<Mismatch | undefined> {
  const { host } = run;
  const { elements, fit } = await matches(step, host);
  const sightOf = sightTest();
  const isSeen = (element: Element) =>
    step.value === "" ? sightOf(element) !== "hidden" : sightOf(element) === "shown";
  const saysAll = (element: Element) => {
    const [name, text] = [nameOf(element), step.text ? visibleText(element, sightOf) : ""];
    // The search reads an element's markup, which may hold words that are transparent.
    const isOwnName = !!step.text && !holdsWords(element.textContent, step.text);
    const says = (whole: string, words: string) =>
      fitTest(words)([whole]) === "exact" || saysWords(whole, squeeze(words));
    if (step.name && fit !== "exact" && !says(name || shownText(element), step.name)) return false;
    return (
      !step.text ||
      [text, ownTextOf(element), isOwnName ? name || shownText(element) : ""].some((whole) =>
        says(whole, step.text ?? ""),
      )
    );
  };
  const seen = await filter(elements, isSeen);
  const shown = await filter(seen, saysAll);
  if (step.count != null && shown.length !== step.count) {
    const which = shown.length ? `: ${listed(shown, host)}` : "";
    return {
      found: `Expected ${count(step.count, "element")} with ${wording(step)}, but the page shows ${shown.length}${which}.`,
    };
  }
  if (step.count == null && step.nth == null && shown.length > 1) {
    const found = `${wording(step)} is ambiguous: ${listed(shown, host)}. Add \`row\`, \`nth\` or \`count\`.`;
    return { found, isUnknown: true };
  }
  const picked = step.count == null ? shown.slice(step.nth ?? 0).slice(0, 1) : shown;
  if (!picked.length) {
    const instead = shown.length
      ? `there are only ${shown.length}, and nth counts from 0`
      : seen.length
        ? `the page has only other words: ${listed(seen, host)}`
        : elements.length
          ? `it is in the DOM only, where nobody sees it: ${listed(elements, host)}`
          : "no visible element matches";
    return { found: `Expected ${wording(step)} to be visible, but ${instead}.` };
  }
  for (const element of picked) {
    const mismatch = judgeOne(step, element, host);
    if (mismatch) return mismatch;
  }
  if (fit !== "exact" && picked[0]) noteLooseMatch(picked[0], step, run);
}

export const judgeTarget = (step: Step, run: Run) => (expectsNoElement(step) ? judgeAbsence : judgePresence)(step, run);
