// Finds the one element that a target means, or says why there is none.

import type { Target } from "../../protocol/index.ts";
import { firstWords, indexedLabels, nameOf, roleOf, shownText, UNRENDERED } from "../dom/aria.ts";
import { selectAll } from "../dom/lookup.ts";
import { CONTROLS, OVERLAYS } from "../dom/roles.ts";
import { FITS, type Fit, fitTest, holdsWords, quote, withoutSpaces } from "../dom/text.ts";
import { closest, elementsIn, isElement, isFrame, isVisible, queryAll, type Root, rootsIn } from "../dom/tree.ts";
import { collapsedOrOffscreenTest } from "../dom/visibility.ts";
import type { Host } from "../host.ts";
import { describe, surroundings } from "./describe.ts";
import { lettersAndDigits } from "./input/reformatting.ts";
import type { Admit } from "./loose-match.ts";
import { each, filter, sliceIsOver, tick } from "./pace.ts";
import { byRef } from "./refs.ts";
import { NotYet } from "./run.ts";

const LISTED = 8;
const LONG_TEXT = 5000;

export const hasTarget = ({ ref, selector, text, role, name }: Target) => !!(ref || selector || text || role || name);

export const wording = ({ ref, selector, text, role, name, nth, exact }: Target) =>
  Object.entries({ ref, selector, text, role, name, nth, exact: exact || null })
    .filter(([, value]) => value != null)
    .map(([key, value]) => `${key} ${typeof value === "string" ? quote(value) : value}`)
    .join(", ");

/** A test of what may match by role or text, for one search. */
export function findableTest(host: Host): (element: Element) => boolean {
  const isCollapsedOrOffscreen = collapsedOrOffscreenTest();
  const hidesFromSearch = (outer: Element) => outer === host.ui || outer.getAttribute("aria-hidden") === "true";
  return (element) => isVisible(element) && !closest(element, hidesFromSearch) && !isCollapsedOrOffscreen(element);
}

export const bySelector = (selector: string, host: Host, root?: Root) =>
  selectAll(selector, host, root, "To match by words, use text, or role and name.");

/** Exact matches, then those that differ in case, then substrings. */
export async function tiers<Item>(items: Item[], wanted: string, textsOf: (item: Item) => string[]): Promise<Item[][]> {
  const fitOf = fitTest(wanted);
  const found: Record<Fit, Item[]> = { exact: [], case: [], part: [] };
  await each(items, (item) => {
    const fit = fitOf(textsOf(item));
    if (fit) found[fit].push(item);
  });
  return FITS.map((fit) => found[fit]);
}

export const best = <Item>(ranked: Item[][]) => ranked.find((tier) => tier.length) ?? [];

export interface Matches {
  elements: Element[];
  /** How well the target's words match them. */
  fit: Fit;
}

/** The first of the `tiers` that has a match. With `exact`, only the very first counts. */
function bestFit(ranked: Element[][], exact: Target["exact"]): Matches {
  const rank = exact
    ? 0
    : Math.max(
        ranked.findIndex((tier) => tier.length),
        0,
      );
  return { elements: ranked[rank] ?? [], fit: FITS[rank] ?? "part" };
}

export async function withRole(
  test: (role: string, element: Element) => boolean,
  host: Host,
  root: Root,
): Promise<Element[]> {
  const all = rootsIn(root).flatMap((each) => [...each.querySelectorAll("*")]);
  const isFindable = findableTest(host);
  return filter(all, (element) => test(roleOf(element), element) && isFindable(element));
}

function named(elements: Element[], name: string): Promise<Element[][]> {
  const labels = indexedLabels();
  return tiers(elements, name, (element) => [nameOf(element, undefined, labels)]);
}

/** The innermost visible elements that show the text. */
async function showing(text: string, host: Host, root: Root): Promise<Element[]> {
  const needle = withoutSpaces(text).toLowerCase();
  const holders: Element[] = [];
  const stack = rootsIn(root)
    .flatMap((each) => (isElement(each) ? [each] : elementsIn(each)))
    .reverse();
  for (let element = stack.pop(); element; element = stack.pop()) {
    if (UNRENDERED.has(element.localName) || element.localName === "option") continue;
    const { textContent } = element;
    if (sliceIsOver(textContent.length > LONG_TEXT)) await tick();
    if (!withoutSpaces(textContent).toLowerCase().includes(needle)) continue;
    holders.push(element);
    for (let child = element.lastElementChild; child; child = child.previousElementSibling) stack.push(child);
  }
  const outer = new Set<Element>();
  const [isFindable, isCollapsedOrOffscreen] = [findableTest(host), collapsedOrOffscreenTest()];
  const innermost = await filter(holders.reverse(), (element) => {
    if (outer.has(element)) return false;
    // Collapsed text counts in the text of all that is around it, which must not match in its place.
    if (!isFindable(element) && !(isVisible(element) && isCollapsedOrOffscreen(element))) return false;
    if (!textsOf(element).some((shown) => holdsWords(shown, text) || withoutSpaces(shown).toLowerCase() === needle))
      return false;
    const yields = (above: Element) => !isCollapsedOrOffscreen(element) || !holdsWords(ownTextOf(above), text);
    for (let above = element.parentElement; above && !outer.has(above) && yields(above); above = above.parentElement)
      outer.add(above);
    return !isCollapsedOrOffscreen(element);
  });
  return innermost.reverse();
}

const ownTextOf = (element: Element) =>
  [...element.childNodes].flatMap((node) => (node.nodeType === Node.TEXT_NODE ? node.nodeValue : [])).join(" ");

function textsOf(element: Element): string[] {
  const [shown, ownText] = [shownText(element), ownTextOf(element)];
  return element.shadowRoot && !holdsWords(shown, ownText) ? [shown] : [shown, ownText];
}

async function byText(text: string, exact: Target["exact"], host: Host, root: Root): Promise<Matches> {
  const shown = await tiers(await showing(text, host, root), text, textsOf);
  if (shown[0]?.length) return bestFit(shown, exact);
  // A field or an icon button shows no text of its own, but has a name.
  const mayBeNamed = (role: string, element: Element) =>
    CONTROLS.has(role) || role === "img" || (!role && element.matches("[aria-label],[title]"));
  const names = await named(await withRole(mayBeNamed, host, root), text);
  return bestFit(
    shown.map((tier, rank) => (tier.length ? tier : (names[rank] ?? []))),
    exact,
  );
}

/** Every match. A ref given along with another kind of target is the place to search in. */
export async function matches(target: Target, host: Host): Promise<Matches> {
  const { ref, selector, text, role, name, exact } = target;
  const root = ref ? byRef(ref, host) : document;
  if (ref && !selector && !text && !role && !name) return { elements: [root as Element], fit: "exact" };
  if (text && !selector && !role && !name) return byText(text, exact, host, root);
  // The outline's words for what has no role.
  if ((role === "generic" || role === "text") && !selector && (name || text))
    return byText(name || text || "", exact, host, root);
  const wanted = role === "image" ? "img" : role?.toLowerCase();
  const fits = (found: string) => (wanted ? found === wanted : !!found);
  let elements = selector ? bySelector(selector, host, root) : await withRole(fits, host, root);
  if (selector && (role || name || text)) elements = elements.filter(findableTest(host));
  if (selector && role) elements = elements.filter((element) => fits(roleOf(element)));
  let found: Matches = name ? bestFit(await named(elements, name), exact) : { elements, fit: "exact" };
  if (text) {
    const showingIt = bestFit(await tiers(found.elements, text, (each) => [shownText(each), nameOf(each)]), exact);
    found = { ...showingIt, fit: found.fit === "exact" ? showingIt.fit : found.fit };
  }
  // A snapshot prints a ref beside its role and name, and agents echo all three. The ref has said which is meant.
  if (ref && !found.elements.length && !selector && (!role || fits(roleOf(root as Element)))) {
    const own = await tiers([root as Element], name ?? text ?? "", (element) => [nameOf(element)]);
    return { ...bestFit(own, exact), fit: "exact" };
  }
  return found;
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
  const foreign = queryAll("iframe").some(
    (frame) => isFrame(frame) && !frame.contentDocument && findableTest(host)(frame),
  );
  const frames = foreign ? " It may be in a cross-origin frame, which only the human can use (user_confirm)." : "";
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
