// Finds a target as a step does, and else among the elements that are hidden.

import type { Target } from "../../protocol/index.ts";
import { indexedLabels, nameOf, UNRENDERED } from "../dom/aria.ts";
import { type Matches, roleTest } from "../dom/search.ts";
import { FITS, holdsWords, withoutSpaces } from "../dom/text.ts";
import { closest, contains, elementsIn, isVisible, queryAll, type Root, rootsIn } from "../dom/tree.ts";
import { describe, surroundings, tagOf } from "../engine/describe.ts";
import { rowText } from "../engine/items.ts";
import { bySelector, matches, tiers, wording } from "../engine/locate.ts";
import { filter } from "../engine/pace.ts";
import { byRef } from "../engine/refs.ts";
import type { Host } from "../host.ts";

const LISTED = 8;
const NAMEABLE = "input,select,textarea,img,[aria-label],[aria-labelledby],[title]";

/** Goes down only where the markup holds the text, which spares nearly all of a large page. */
function innermostHolding(needle: string, root: Root): Element[] {
  const holdsText = (element: Element) => withoutSpaces(element.textContent).toLowerCase().includes(needle);
  const below = (parent: Root): Element[] =>
    elementsIn(parent)
      .filter(holdsText)
      .flatMap((holder) => {
        const inner = below(holder);
        return inner.length ? inner : [holder];
      });
  return rootsIn(root).flatMap(below);
}

/** A hidden element shows no text and may have no name, so its markup stands in for both. */
async function matchesIfShown({ ref, selector, text, role, name, row, exact }: Target, host: Host): Promise<Matches> {
  const root = ref ? byRef(ref, host) : document;
  const wanted = name ?? text;
  const needle = withoutSpaces(wanted ?? "").toLowerCase();
  const mayHaveName = (element: Element) => element.matches(NAMEABLE);
  const ofRole = role ? roleTest(role) : undefined;
  const possible = selector
    ? bySelector(selector, host, root)
    : ofRole
      ? queryAll(ofRole.candidates, root)
      : [...new Set([...innermostHolding(needle, root), ...queryAll(NAMEABLE, root)])];
  const fits = (element: Element) =>
    (ofRole?.fits(element) ?? true) &&
    !closest(element, (outer) => UNRENDERED.has(outer.localName)) &&
    (!row || holdsWords(rowText(element), row));
  const elements = await filter(possible, fits);
  if (!wanted) return { elements, fit: "exact" };
  const labels = indexedLabels();
  const ranked = await tiers(elements, wanted, (element) => [
    element.textContent,
    ...(mayHaveName(element) ? [nameOf(element, undefined, labels)] : []),
    ...[...labels(element)].map((label) => label.textContent),
  ]);
  const rank = exact ? 0 : ranked.findIndex((tier) => tier.length);
  return { elements: ranked[rank] ?? [], fit: FITS[rank] ?? "part" };
}

async function candidates(target: Target, host: Host): Promise<Element[]> {
  const shown = await matches(target, host);
  const isEnough = shown.elements.length > (target.nth ?? 0);
  if (isEnough && shown.fit === "exact") return shown.elements;
  const all = await matchesIfShown(target, host);
  const isBetter = isEnough ? FITS.indexOf(all.fit) < FITS.indexOf(shown.fit) : all.elements.length > 0;
  return isBetter ? all.elements.filter((element) => !contains(host.ui, element)) : shown.elements;
}

export async function findTarget(target: Target, host: Host): Promise<Element> {
  const found = await candidates(target, host);
  const element = found[target.nth ?? 0];
  if (element && (found.length === 1 || target.nth != null)) return element;
  if (!found.length) {
    throw new Error(
      `No element matches ${wording(target)}, shown or hidden. If the app has not rendered it, inspect what should hold it.`,
    );
  }
  const rows = found.slice(0, LISTED).map((each, index) => {
    const hidden = isVisible(each) ? "" : ` <${tagOf(each)}> (hidden)`;
    return `\n  nth ${index}: ${describe(each, host)}${surroundings(each)}${hidden}`;
  });
  const more = found.length > LISTED ? `\n  … ${found.length - LISTED} more` : "";
  throw new Error(`${wording(target)} has ${found.length} matches. Use a ref, or nth from 0:${rows.join("")}${more}`);
}
