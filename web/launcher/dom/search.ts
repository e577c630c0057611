// Every element that a target means. The engine finds a step's element with it, and the recorder proves a target.

import type { Target } from "../../protocol/index.ts";
import type { Host } from "../host.ts";
import { indexedLabels, nameOf, shownText, UNRENDERED } from "./aria.ts";
import { selectAll } from "./lookup.ts";
import { CONTROLS, mayBeTextbox, mayHaveRole, roleOf } from "./roles.ts";
import { ownTextOf, rowOf, rowsNamedBy } from "./rows.ts";
import { shadowOf } from "./shadow.ts";
import { FITS, type Fit, fitTest, holdsWords, withoutSpaces } from "./text.ts";
import { closest, elementsIn, isElement, isVisible, type Root, rootsIn } from "./tree.ts";
import { collapsedOrOffscreenTest } from "./visibility.ts";

const LONG_TEXT = 5000;
const MANY_PARTS = 50;
const TESTED_LETTERS = 200;

/** Yields wherever its caller may pause, with `true` after a costly round. */
export type Search<Result> = Generator<boolean, Result>;

export interface Matches {
  elements: Element[];
  /** How well the target's words match them. */
  fit: Fit;
}

/** Where one search looks. */
interface Scope {
  roots: Root[];
  /** An element among `roots` may match itself. */
  includesRoots: boolean;
  isFindable(element: Element): boolean;
}

/** A test of what may match by role or text, for one search. */
export function findableTest(host: Host): (element: Element) => boolean {
  const isCollapsedOrOffscreen = collapsedOrOffscreenTest();
  const hidesFromSearch = (outer: Element) => outer === host.ui || outer.getAttribute("aria-hidden") === "true";
  return (element) => isVisible(element) && !closest(element, hidesFromSearch) && !isCollapsedOrOffscreen(element);
}

export const bySelector = (selector: string, host: Host, root?: Root) =>
  selectAll(selector, host, root, "To match by words, use text, or role and name.");

export function* filtered<Item>(items: Iterable<Item>, test: (item: Item) => unknown): Search<Item[]> {
  const kept = [];
  for (const item of items) {
    if (test(item)) kept.push(item);
    yield false;
  }
  return kept;
}

/** Exact matches, then those that differ in case, then substrings. */
export function* ranked<Item>(items: Item[], wanted: string, textsOf: (item: Item) => string[]): Search<Item[][]> {
  const fitOf = fitTest(wanted);
  const found: Record<Fit, Item[]> = { exact: [], case: [], part: [] };
  for (const item of items) {
    const fit = fitOf(textsOf(item));
    if (fit) found[fit].push(item);
    yield false;
  }
  return FITS.map((fit) => found[fit]);
}

/** The first tier that has a match. With `exact`, only the very first counts. */
export function bestFit(tiers: Element[][], exact: Target["exact"]): Matches {
  const firstFilled = tiers.findIndex((tier) => tier.length);
  const rank = exact ? 0 : Math.max(firstFilled, 0);
  return { elements: tiers[rank] ?? [], fit: FITS[rank] ?? "part" };
}

function elementsOf({ roots, includesRoots }: Scope, selector: string): Element[] {
  const found: Element[] = [];
  for (const root of roots) {
    if (includesRoots && isElement(root) && root.matches(selector)) found.push(root);
    // A long list is copied much faster by index than by its iterator.
    const inside = root.querySelectorAll(selector);
    for (let at = 0, { length } = inside; at < length; at++) found.push(inside[at] as Element);
  }
  // One row may lie in another.
  return includesRoots ? [...new Set(found)] : found;
}

/** With none of these on it or in it, a control's name is made of its own text, less the hidden parts. */
const NAMED_OTHERWISE = "[id],[aria-label],[aria-labelledby],[title],[alt],[placeholder],label *,:not(a,button)";
const NAMING_PARTS = "[aria-label],[alt],[role],:not(span,b,i,em,strong,svg,path)";

/** Rules most of a large page's buttons out by their markup, since a name needs computed styles. */
function mayBeNamedTest(name: string): (element: Element) => boolean {
  const wanted = withoutSpaces(name);
  const letters = [...new Set(wanted)];
  return (element) => {
    const label = element.getAttribute("aria-label");
    if (label?.trim() && !element.hasAttribute("aria-labelledby")) return withoutSpaces(label) === wanted;
    const { textContent } = element;
    if (!textContent.trim() || letters.every((letter) => textContent.includes(letter))) return true;
    return element.matches(NAMED_OTHERWISE) || !!(element.firstElementChild && element.querySelector(NAMING_PARTS));
  };
}

/** Names come before visibility, which costs more and is then tested for the few that match. */
function* named(elements: Element[], name: string, exact: Target["exact"], scope: Scope): Search<Element[][]> {
  const labels = indexedLabels();
  const possible = exact ? yield* filtered(elements, mayBeNamedTest(name)) : elements;
  const tiers = yield* ranked(possible, name, (element) => [nameOf(element, undefined, labels)]);
  const findable = [];
  for (const tier of exact ? tiers.slice(0, 1) : tiers) findable.push(yield* filtered(tier, scope.isFindable));
  return findable;
}

/** Whether a text may hold this one, but for spaces and case. It makes no copy of a long list's text. */
function holdsTest(text: string): (whole: string) => boolean {
  const letters = [...withoutSpaces(text)]
    .slice(0, TESTED_LETTERS)
    .map((letter) => letter.replace(/[$()*+./?[\\\]^{|}]/, "\\$&"));
  const pattern = new RegExp(letters.join("\\s*"), "iu");
  return (whole) => pattern.test(whole);
}

/** The elements whose markup holds the text, outer ones first. */
function* holding(text: string, roots: Root[]): Search<Element[]> {
  const holds = holdsTest(text);
  const holders = new Set<Element>();
  const stack = roots.flatMap((each) => (isElement(each) ? [each] : elementsIn(each))).reverse();
  for (let element = stack.pop(); element; element = stack.pop()) {
    const { textContent } = element;
    yield textContent.length > LONG_TEXT;
    if (!holds(textContent) || UNRENDERED.has(element.localName) || element.localName === "option") continue;
    holders.add(element);
    for (let child = element.lastElementChild; child; child = child.previousElementSibling) stack.push(child);
  }
  return [...holders];
}

function textsOf(element: Element): string[] {
  const [shown, ownText] = [shownText(element), ownTextOf(element)];
  return shadowOf(element) && !holdsWords(shown, ownText) ? [shown] : [shown, ownText];
}

/** The innermost visible elements that show the text. */
function* showing(text: string, { roots, isFindable }: Scope): Search<Element[]> {
  const needle = withoutSpaces(text).toLowerCase();
  const outer = new Set<Element>();
  const isCollapsedOrOffscreen = collapsedOrOffscreenTest();
  const innermost = yield* filtered((yield* holding(text, roots)).reverse(), (element) => {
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

function* byText(text: string, exact: Target["exact"], scope: Scope): Search<Matches> {
  const shown = yield* ranked(yield* showing(text, scope), text, textsOf);
  if (shown[0]?.length) return bestFit(shown, exact);
  // A field or an icon button shows no text of its own, but has a name.
  const nameable = yield* filtered(elementsOf(scope, "*"), (element) => {
    const role = roleOf(element);
    return CONTROLS.has(role) || role === "img" || (!role && element.matches("[aria-label],[title]"));
  });
  const names = yield* named(nameable, text, exact, scope);
  return bestFit(
    shown.map((tier, rank) => (tier.length ? tier : (names[rank] ?? []))),
    exact,
  );
}

/** The rows in which an element has this as its whole text. A part would let "Order 1" stand for "Order 12". */
function* rowsShowing(text: string, { roots, isFindable }: Scope): Search<Set<Element>> {
  const wanted = withoutSpaces(text);
  const isWhole = (holder: Element) =>
    holder.firstElementChild
      ? !holder.getElementsByTagName("*")[MANY_PARTS] &&
        [holder.textContent, ownTextOf(holder)].some((words) => withoutSpaces(words) === wanted)
      : withoutSpaces(holder.textContent) === wanted;
  const holders = yield* filtered(yield* holding(text, roots), (holder) => isWhole(holder) && isFindable(holder));
  return new Set(holders.flatMap(rowsNamedBy));
}

/** The test of a target's `role`. Without one, an element with any role fits. */
export function roleTest(role: Target["role"]): { candidates: string; fits(element: Element): boolean } {
  const wanted = role === "image" ? "img" : role?.toLowerCase();
  if (!wanted) return { candidates: "*", fits: (element) => !!roleOf(element) };
  const mayFit = wanted === "textbox" ? mayBeTextbox : () => true;
  return { candidates: mayHaveRole(wanted), fits: (element) => mayFit(element) && roleOf(element) === wanted };
}

/** Every match below `root`. The target's `ref` and `nth` are its caller's to apply. */
export function* search(
  target: Target,
  host: Host,
  root: Root = document,
  findRoots = () => rootsIn(root),
): Search<Matches> {
  const { selector, text, role, name, row, exact } = target;
  const isFindable = findableTest(host);
  let scope: Scope = { roots: selector && !row ? [] : findRoots(), includesRoots: false, isFindable };
  let isInRow = (_element: Element) => true;
  if (row) {
    const rows = yield* rowsShowing(row, scope);
    const roots = [...rows].flatMap((each) => rootsIn(each));
    const inside = new Set(elementsOf({ roots, includesRoots: true, isFindable }, "*"));
    isInRow = (element) => inside.has(element) && rows.has(rowOf(element) as Element);
    scope = { roots, includesRoots: true, isFindable: (element) => isInRow(element) && isFindable(element) };
  }
  if (text && !selector && !role && !name) return yield* byText(text, exact, scope);
  // The outline's words for what has no role.
  if ((role === "generic" || role === "text") && !selector && (name || text))
    return yield* byText(name || text || "", exact, scope);

  const { candidates, fits } = roleTest(role);
  let elements = selector ? bySelector(selector, host, root).filter(isInRow) : elementsOf(scope, candidates);
  // Either test rules most of a large page out, and the name's costs less.
  if (name && exact && candidates !== "*") elements = yield* filtered(elements, mayBeNamedTest(name));
  if (role || !selector) elements = yield* filtered(elements, fits);
  if (!name && (role || text)) elements = yield* filtered(elements, scope.isFindable);
  const found: Matches = name ? bestFit(yield* named(elements, name, exact, scope), exact) : { elements, fit: "exact" };
  if (!text) return found;
  const showingIt = bestFit(yield* ranked(found.elements, text, (each) => [shownText(each), nameOf(each)]), exact);
  return { ...showingIt, fit: found.fit === "exact" ? showingIt.fit : found.fit };
}
