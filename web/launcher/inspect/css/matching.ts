// Which rules select an element: those of its own tree, and those that cross a shadow boundary.

import { attempt } from "../../core/natives.ts";
import { closest, parentOf, windowOf } from "../../dom/tree.ts";
import type { Rule, Tree } from "./rules.ts";
import { bracketed, specificity } from "./selectors.ts";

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
  selects(selector: string, rule: Rule): boolean;
}

export const UNSCOPED = 1e6;

const treeOf = (node: Node) => node.getRootNode() as Tree;
const hostOf = (node: Node): Element | undefined => (treeOf(node) as ShadowRoot).host;

function selectsHost(host: Element, selector: string): boolean {
  const [opening, ofContext, opens] = /^:host(-context)?(\()?/.exec(selector) ?? [];
  if (!opening) return false;
  if (!opens) return selector === opening;
  const argument = bracketed(selector, opening.length);
  if (selector !== `${opening}${argument})`) return false;
  return ofContext ? !!closest(host, (outer) => outer.matches(argument)) : host.matches(argument);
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

/** The nearest element at which the scope begins, provided that it has not ended above this element. */
function scopeRoot(element: Element, { start, end, parentStyleSheet }: CSSScopeRule): Element | undefined {
  const root = start ? element.closest(start) : parentStyleSheet?.ownerNode?.parentElement;
  if (!root?.contains(element)) return undefined;
  return end && [...root.querySelectorAll(end)].some((limit) => limit.contains(element)) ? undefined : root;
}

function selectsOwn(element: Element, selector: string, { scope, neededClass }: Rule): boolean {
  if (neededClass && !element.classList.contains(neededClass)) return false;
  if (!scope) return element.matches(selector);
  const root = scopeRoot(element, scope);
  return root === element ? root.matches(selector) : [...(root?.querySelectorAll(selector) ?? [])].includes(element);
}

function reachesOf(element: Element): Reach[] {
  const reaches: Reach[] = [{ tree: treeOf(element), depth: 0, selects: (...rule) => selectsOwn(element, ...rule) }];
  let names = [...element.part];
  for (let outer = hostOf(element); outer && names.length; outer = hostOf(outer)) {
    const [host, parts] = [outer, names];
    const selects = (selector: string) => selectsPart(element, host, parts, selector);
    reaches.push({ tree: treeOf(host), depth: -reaches.length, selects });
    names = exportedParts(host, names);
  }
  for (let inner = element.assignedSlot; inner; inner = inner.assignedSlot) {
    const slot = inner;
    const selects = (selector: string) => selectsSlotted(element, slot, selector);
    reaches.push({ tree: treeOf(slot), depth: reaches.length, selects });
  }
  const tree = element.shadowRoot;
  if (tree) reaches.push({ tree, depth: reaches.length, selects: (selector) => selectsHost(element, selector) });
  return reaches;
}

/**
 * No API evaluates a container query, so a rule under the same query is adopted for the length of one read. It sets
 * `page`, which is not inherited, starts no transition and changes nothing on a screen.
 */
function containersHold(element: Element, tree: Tree, selector: string, containers: string[]): boolean {
  const probe = new (windowOf(element).CSSStyleSheet)();
  const queries = containers.map((condition) => `@container ${condition} {`).join("");
  probe.replaceSync(`${queries} ${selector} { page: aiti-probe !important }`);
  tree.adoptedStyleSheets.push(probe);
  try {
    return getComputedStyle(element).getPropertyValue("page") === "aiti-probe";
  } finally {
    tree.adoptedStyleSheets.pop();
  }
}

function distanceToScope(element: Element, { scope }: Rule): number {
  if (!scope) return UNSCOPED;
  const root = scopeRoot(element, scope);
  let distance = 0;
  for (let outer: Element | null = element; outer && outer !== root; outer = parentOf(outer)) distance++;
  return distance;
}

export function matchesOf(element: Element, rulesIn: (tree: Tree) => Rule[]): Match[] {
  const matches: Match[] = [];
  for (const { tree, depth, selects } of reachesOf(element)) {
    for (const rule of rulesIn(tree)) {
      const selecting = rule.selectors.filter((selector) => attempt(() => selects(selector, rule)));
      const [selector] = selecting.sort((one, other) => specificity(other) - specificity(one));
      if (!selector) continue;
      const isActive =
        rule.isActive &&
        (!rule.containers.length || containersHold(element, tree, rule.scope ? "*" : selector, rule.containers));
      const scopeDistance = distanceToScope(element, rule);
      matches.push({ rule, selector, specificity: specificity(selector), depth, scopeDistance, isActive });
    }
  }
  return matches;
}
