// The element that is most like a target that has no match. It is only told, and never used in the target's place.

import type { Step } from "../../../protocol/index.ts";
import { firstWords, nameOf, roleOf } from "../../dom/aria.ts";
import { CONTROLS } from "../../dom/roles.ts";
import { ownTextOf } from "../../dom/rows.ts";
import type { Host } from "../../host.ts";
import { describe, surroundings } from "../describe.ts";
import { hasTarget, matches, withRole } from "../locate.ts";
import { each } from "../pace.ts";

const LEAST_LIKENESS = 0.45;
const SAME_ROLE_BONUS = LEAST_LIKENESS;

function pairsOf(text: string): Set<string> {
  const letters = [
    ...` ${text
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, " ")
      .trim()} `,
  ];
  return new Set(letters.slice(1).map((letter, index) => letters[index] + letter));
}

/** Dice's coefficient: from 0 to 1. */
function likeness(wanted: Set<string>, text: string): number {
  const pairs = pairsOf(text);
  return (2 * [...pairs].filter((pair) => wanted.has(pair)).length) / (pairs.size + wanted.size);
}

const markupOf = (element: Element) =>
  [...element.attributes].flatMap(({ name, value }) =>
    /^(id|class|name|data-.*)$/.test(name) ? [value, `${name} ${value}`] : [],
  );

export async function nearestMatch(step: Step, host: Host): Promise<string | undefined> {
  if (!hasTarget(step) || step.ref || step.gone || step.count === 0) return;
  const found = await matches(step, host).catch(() => undefined);
  if (!found || (found.elements.length && found.fit === "exact")) return;
  const words = step.name ?? step.text;
  const wanted = pairsOf(words ?? step.selector ?? step.row ?? "");
  const textsOf = (element: Element) =>
    words ? [nameOf(element) || firstWords(element)] : step.selector ? markupOf(element) : [surroundings(element)];
  const mayBeMeant = (role: string, element: Element) =>
    role === step.role || CONTROLS.has(role) || (words ? !!ownTextOf(element).trim() : element.hasAttributes());
  let best: { element?: Element; score: number } = { score: LEAST_LIKENESS };
  await each(await withRole(mayBeMeant, host, document), (element) => {
    const bonus = roleOf(element) === step.role ? SAME_ROLE_BONUS : 0;
    const score = bonus + Math.max(0, ...textsOf(element).map((text) => likeness(wanted, text)));
    if (score > best.score || (!best.element && score === best.score)) best = { element, score };
  });
  return best.element && describe(best.element) + surroundings(best.element);
}
