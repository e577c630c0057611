// Which rules select an element: those of its own tree, and those that cross a shadow boundary.

import { attempt } from "../../core/natives.ts";
import { shadowOf, slotOf } from "../../dom/shadow.ts";
import { closest, windowOf } from "../../dom/tree.ts";
import type { Rule, Scope, Tree } from "./rules.ts";
import { bracketed, specificity, splitAt } from "./selectors.ts";

export interface Match {
  rule: Rule;
  /** The most specific of the rule's selectors that match. */
  selector: string;
  specificity: number;
  /** The tree that has the rule: negative for those around the element's own, positive for those inside. */
  depth: number;
  /** How many levels above the element its `@scope` begins. */
  scopeDistance: number;
  isActive: boolean;
}

interface Reach {
  tree: Tree;
  depth: number;
  selects(selector: string): boolean;
}

export const UNSCOPED = 1e6;

export const treeOf = (node: Node) => node.getRootNode() as Tree;
const hostOf = (node: Node): Element | undefined => (treeOf(node) as ShadowRoot).host;

/** From inside its shadow tree, only `:host` and its kin select a host. */
function selectsHost(host: Element, selector: string): boolean {
  const [opening, name, opens] = /^:(host-context|host|is|where)(\()?/.exec(selector) ?? [];
  if (!opening) return false;
  const argument = opens ? bracketed(selector, opening.length) : "*";
  const rest = selector.slice(opening.length + (opens ? argument.length + 1 : 0));
  if (rest && !selectsHost(host, rest)) return false;
  if (name === "host") return host.matches(argument);
  if (name === "host-context") return !!closest(host, (outer) => outer.matches(argument));
  return splitAt(",", argument).some((each) => selectsHost(host, each));
}

function selectsSlotted(element: Element, slot: Element, selector: string): boolean {
  const [, before, argument] = /^(.*)::slotted\((.*)\)$/s.exec(selector) ?? [];
  return !!argument && slot.matches(`${before}:where(*)`) && element.matches(argument);
}

function selectsPart(element: Element, host: Element, names: string[], selector: string): boolean {
  const [, before, wanted, after] = /^(.*)::part\(([^)]*)\)(.*)$/s.exec(selector) ?? [];
  const isNamed = wanted?.split(/\s+/).every((name) => names.includes(name));
  return !!isNamed && host.matches(`${before}:where(*)`) && element.matches(`*${after}`);
}

/** The names under which a host passes these parts on to the tree around its own. */
function exportedParts(host: Element, names: string[]): string[] {
  return (host.getAttribute("exportparts") ?? "").split(",").flatMap((pair) => {
    const [inner = "", outer = inner] = pair.split(":").map((name) => name.trim());
    return names.includes(inner) ? [outer] : [];
  });
}

/** Whether a selector of this tree selects the element, with `root` as its `:scope`. */
function selectsFrom(root: Element | undefined, element: Element, selector: string, tree: Tree): boolean {
  const { host } = tree as Partial<ShadowRoot>;
  const resolved = host && root === host ? selector.replaceAll(":scope", ":host") : selector;
  if (element === host) return selectsHost(host, resolved);
  if (!root || root === host || root === element) return element.matches(resolved);
  return [...root.querySelectorAll(selector)].includes(element);
}

/** The elements of `line` at which the innermost scope begins, provided that it has not ended above the first. */
function scopeRoots(line: Element[], scopes: Scope[], tree: Tree): Element[] {
  const { starts, ends, owner } = scopes.at(-1) as Scope;
  const outerRoots = scopes.length > 1 ? scopeRoots(line, scopes.slice(0, -1), tree) : [undefined];
  const selectsAny = (root: Element | undefined, element: Element, selectors: string[]) =>
    selectors.some((selector) => selectsFrom(root, element, selector, tree));
  return line.filter(
    (root, level) =>
      outerRoots.some((outer) => (starts.length ? selectsAny(outer, root, starts) : root === owner)) &&
      !line.slice(0, level + 1).some((inner) => selectsAny(root, inner, ends)),
  );
}

/** How many levels above the element is the nearest root of a scope from which the selector selects it. */
function distanceInScope(element: Element, selector: string, scopes: Scope[], tree: Tree): number | undefined {
  const { host } = tree as Partial<ShadowRoot>;
  const line = [];
  for (let outer: Element | null = element; outer && outer !== host; outer = outer.parentElement) line.push(outer);
  if (host) line.push(host);
  const root = scopeRoots(line, scopes, tree).find((each) => selectsFrom(each, element, selector, tree));
  return root && line.indexOf(root);
}

function reachesOf(element: Element): Reach[] {
  const reaches: Reach[] = [{ tree: treeOf(element), depth: 0, selects: (selector) => element.matches(selector) }];
  let names = [...element.part];
  for (let outer = hostOf(element); outer && names.length; outer = hostOf(outer)) {
    const [host, parts] = [outer, names];
    const selects = (selector: string) => selectsPart(element, host, parts, selector);
    reaches.push({ tree: treeOf(host), depth: -reaches.length, selects });
    names = exportedParts(host, names);
  }
  for (let inner = slotOf(element); inner; inner = slotOf(inner)) {
    const slot = inner;
    const selects = (selector: string) => selectsSlotted(element, slot, selector);
    reaches.push({ tree: treeOf(slot), depth: reaches.length, selects });
  }
  const tree = shadowOf(element);
  if (tree) reaches.push({ tree, depth: reaches.length, selects: (selector) => selectsHost(element, selector) });
  return reaches;
}

/** Selects the element alone in its tree, so that the browser restyles no other. */
function placeOf(element: Element): string {
  const { parentElement, localName } = element;
  let number = 1;
  for (let before = element.previousElementSibling; before; before = before.previousElementSibling) number++;
  if (!parentElement && !hostOf(element)) return ":root";
  return `${parentElement ? placeOf(parentElement) : ":host"} > ${CSS.escape(localName)}:nth-child(${number})`;
}

/**
 * No API evaluates a container query, so a rule under the same query is adopted for the length of one read. It sets
 * `page`, which is not inherited, starts no transition and changes nothing on a screen.
 */
function containersHold(element: Element, containers: string[]): boolean {
  const [probe, tree] = [new (windowOf(element).CSSStyleSheet)(), treeOf(element)];
  const queries = containers.map((condition) => `@container ${condition} {`).join("");
  probe.replaceSync(`${queries} ${placeOf(element)} { page: aiti-probe !important }`);
  tree.adoptedStyleSheets.push(probe);
  try {
    return getComputedStyle(element).getPropertyValue("page") === "aiti-probe";
  } finally {
    tree.adoptedStyleSheets.pop();
  }
}

export function matchesOf(element: Element, rulesIn: (tree: Tree) => Rule[]): Match[] {
  const matches: Match[] = [];
  // In quirks mode a class matches in any case.
  const classes = new Set([...element.classList].map((name) => name.toLowerCase()));
  const probed = new Map<string, boolean>();
  const holds = (containers: string[]) => {
    const key = containers.join("{");
    if (!probed.has(key)) probed.set(key, containersHold(element, containers));
    return probed.get(key) === true;
  };
  for (const { tree, depth, selects } of reachesOf(element)) {
    const distanceOf = (selector: string, { scopes }: Rule) =>
      scopes.length ? distanceInScope(element, selector, scopes, tree) : selects(selector) ? UNSCOPED : undefined;
    for (const rule of rulesIn(tree)) {
      if (rule.neededClass && !classes.has(rule.neededClass.toLowerCase())) continue;
      const [best] = rule.selectors
        .flatMap((selector) => {
          const scopeDistance = attempt(() => distanceOf(selector, rule));
          return scopeDistance === undefined ? [] : [{ selector, scopeDistance, specificity: specificity(selector) }];
        })
        .sort((one, other) => other.specificity - one.specificity);
      if (!best) continue;
      const isActive = rule.isActive && (!rule.containers.length || holds(rule.containers));
      matches.push({ ...best, rule, depth, isActive });
    }
  }
  return matches;
}
