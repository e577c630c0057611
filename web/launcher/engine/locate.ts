// Finds the one element that a target means, or says why there is none.

import type { Target } from "../../protocol/index.ts";
import { firstWords, nameOf, roleOf } from "../dom/aria.ts";
import { OVERLAYS } from "../dom/roles.ts";
import {
  bestFit,
  bySelector,
  findableTest,
  type Matches,
  ranked,
  roleTest,
  type Search,
  search,
} from "../dom/search.ts";
import { quote } from "../dom/text.ts";
import { isForeignFrame, isVisible, queryAll, type Root } from "../dom/tree.ts";
import { wayOut } from "../dom/way-out.ts";
import type { Host } from "../host.ts";
import { describe, surroundings } from "./describe.ts";
import { lettersAndDigits } from "./input/reformatting.ts";
import type { Admit } from "./loose-match.ts";
import { filter, sliceIsOver, tick } from "./pace.ts";
import { byRef } from "./refs.ts";
import { NotYet } from "./run.ts";

export { bySelector, findableTest };

export const LISTED = 8;

export const hasTarget = ({ ref, selector, text, role, name }: Target) => !!(ref || selector || text || role || name);

export const wording = ({ ref, selector, text, role, name, row, nth, exact }: Target) =>
  Object.entries({ ref, selector, text, role, name, row: row || null, nth, exact: exact || null })
    .filter(([, value]) => value != null)
    .map(([key, value]) => `${key} ${typeof value === "string" ? quote(value) : value}`)
    .join(", ");

/** Runs a search in slices, between which the page goes on. */
async function paced<Result>(searching: Search<Result>): Promise<Result> {
  for (let round = searching.next(); ; round = searching.next()) {
    if (round.done) return round.value;
    if (sliceIsOver(round.value)) await tick();
  }
}

/** Exact matches, then those that differ in case, then substrings. */
export const tiers = <Item>(items: Item[], wanted: string, textsOf: (item: Item) => string[]) =>
  paced(ranked(items, wanted, textsOf));

export const best = <Item>(tiered: Item[][]) => tiered.find((tier) => tier.length) ?? [];

export function withRole(
  test: (role: string, element: Element) => boolean,
  host: Host,
  root: Root,
): Promise<Element[]> {
  const isFindable = findableTest(host);
  return filter(queryAll("*", root), (element) => test(roleOf(element), element) && isFindable(element));
}

/** Every match. A ref given along with another kind of target is the place to search in. */
export async function matches(target: Target, host: Host): Promise<Matches> {
  const { ref, selector, text, role, name, row, exact } = target;
  if (!ref) return paced(search(target, host));
  const root = byRef(ref, host);
  if (!selector && !text && !role && !name) return { elements: [root], fit: "exact" };
  const found = await paced(search(target, host, root));
  // A snapshot prints a ref beside its role and name, and agents echo all three. The ref has said which is meant.
  if (found.elements.length || selector || row || !(role ? roleTest(role).fits(root) : name)) return found;
  return { ...bestFit(await tiers([root], name ?? text ?? "", (element) => [nameOf(element)]), exact), fit: "exact" };
}

function list(elements: Element[], host: Host, numbered: boolean): string {
  const rows = elements.slice(0, LISTED).map((element, index) => {
    const hidden = isVisible(element) ? "" : " (hidden)";
    return `\n  ${numbered ? `nth ${index}: ` : ""}${describe(element, host)}${surroundings(element)}${hidden}`;
  });
  return rows.join("") + (elements.length > LISTED ? `\n  … ${elements.length - LISTED} more` : "");
}

/** Advice for a target that was not found. It is costly, so it is worked out only once the wait is over. */
async function hints({ role }: Target, host: Host): Promise<string> {
  const foreign = !host.browser && queryAll("iframe").filter(isForeignFrame).some(findableTest(host));
  const frames = foreign ? ` It may be in a cross-origin frame. ${wayOut()}` : "";
  const hidesControls = (element: Element) =>
    isVisible(element) && element.querySelector("a,button,input,select,textarea");
  const isPageHidden = queryAll("body > [aria-hidden=true], body > * > [aria-hidden=true]").some(hidesControls);
  const overlay = isPageHidden && (await withRole((found) => OVERLAYS.has(found), host, document)).at(-1);
  if (overlay)
    return ` The page is covered by ${describe(overlay, host)}. Close that first to reach what is behind it.`;
  const others = role ? await withRole((found) => found === role, host, document) : [];
  return (
    frames + (others.length ? ` With that role:${list(others, host, false)}` : " Take a snapshot to see the page.")
  );
}

export async function locate(target: Target, host: Host, admit: Admit): Promise<Element> {
  const { elements: found, fit } = await matches(target, host);
  const [first] = found;
  const wanted = target.name ?? target.text;
  if (first && wanted && fit !== "exact") {
    // "Email" is all that "Email *" says.
    const hasSameWords = lettersAndDigits(nameOf(first) || firstWords(first)) === lettersAndDigits(wanted);
    await admit({ wanted, fit: hasSameWords ? "case" : fit, describe: () => describe(first, host) });
  }
  if (found.length > 1 && target.nth == null) {
    throw new Error(
      `${wording(target)} is ambiguous: ${found.length} matches. Use a ref or nth:${list(found, host, true)}`,
    );
  }
  const element = found[target.nth ?? 0];
  if (element) return element;
  if (found.length) throw new NotYet(`No match for ${wording(target)}; nth counts from 0:${list(found, host, true)}`);
  throw new NotYet(`No ${target.selector ? "" : "visible "}element matches ${wording(target)}.`, () =>
    hints(target, host),
  );
}
