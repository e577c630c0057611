// Ranks the declarations for an element as the browser does. The browser's own style sheet is out of a script's sight.

import { parentOf } from "../../dom/tree.ts";
import type { Copies } from "./foreign-sheets.ts";
import { type Match, matchesOf, UNSCOPED } from "./matching.ts";
import { inheritsUnasked, isInherited, longhandsOf, physicalName, type Written, writtenIn } from "./properties.ts";
import { rulesIn, type Tree, type TreeRules } from "./rules.ts";

export interface Declaration extends Written {
  element: Element;
  /** Absent for the `style` attribute. */
  match?: Match;
  /** The physical longhands that it sets. */
  properties: string[];
}

const UNLAYERED = 1e6;
const LAYER_LEVELS = 8;

/** The criteria of the cascade, first to last. The higher number wins. */
function rankOf({ important, match }: Declaration): number[] {
  const sign = important ? -1 : 1;
  if (!match) return [Number(important), 0, 1];
  const { rule, depth, specificity, scopeDistance } = match;
  const layers = Array.from({ length: LAYER_LEVELS }, (_, level) => sign * (rule.layer.places[level] ?? UNLAYERED));
  return [Number(important), -sign * depth, 0, ...layers, specificity, UNSCOPED - scopeDistance, rule.order];
}

function strongestFirst(one: number[], other: number[]): number {
  const level = one.findIndex((value, index) => value !== other[index]);
  return level < 0 ? 0 : (other[level] ?? 0) - (one[level] ?? 0);
}

export const isActive = ({ match }: Declaration) => match?.isActive ?? true;

export const sets = ({ properties }: Declaration, property: string) =>
  properties.includes(property) || (properties[0] === "all" && !property.startsWith("--") && property !== "direction");

/** Unlike `getComputedStyle`, the typed value keeps `currentcolor` as it is inherited. */
const typedValue = (element: Element, property: string) =>
  String(element.computedStyleMap?.().get(property) ?? getComputedStyle(element).getPropertyValue(property));

/** A `line-height` of 1.5 is inherited as such, and comes to other pixels at each size of font. */
const hasValueOf = (parent: Element, element: Element, property: string) =>
  property === "line-height" || typedValue(parent, property) === typedValue(element, property);

/** One instance serves one report, since sheets and elements change. */
export class Cascade {
  private trees = new Map<Tree, TreeRules>();
  private elements = new Map<Element, Declaration[]>();

  constructor(private copies?: Copies) {}

  /** The addresses of the sheets that may hold rules which this cascade lacks. */
  get unreadable(): string[] {
    return [...this.trees.values()].flatMap((tree) => tree.unreadable);
  }

  /** Every declaration that selects the element, strongest first, also those whose conditions fail. */
  declarations(element: Element): Declaration[] {
    const found = this.elements.get(element) ?? this.collect(element);
    this.elements.set(element, found);
    return found;
  }

  /** The rules that select the element, in their order within each tree, also those whose conditions fail. */
  matches(element: Element): Match[] {
    return matchesOf(element, (tree) => {
      const found = this.trees.get(tree) ?? rulesIn(tree, this.copies);
      this.trees.set(tree, found);
      return found.rules;
    });
  }

  /** The strongest declaration, and after a `revert-layer` the one that it yields to. */
  winners(element: Element, property: string): Declaration[] {
    const found: Declaration[] = [];
    for (const each of this.declarations(element)) {
      if (!isActive(each) || !sets(each, property)) continue;
      if (found.some(({ match }) => match?.rule.layer === each.match?.rule.layer)) continue;
      found.push(each);
      if (each.value !== "revert-layer") break;
    }
    return found;
  }

  winner(element: Element, property: string): Declaration | undefined {
    return this.winners(element, property).at(-1);
  }

  /** The element's own winners, and then those of the ancestors from which it inherits the value. */
  deciders(element: Element, property: string): Declaration[] {
    const own = this.winners(element, property);
    const [value = "revert", parent] = [own.at(-1)?.value, parentOf(element)];
    if (parent?.ownerDocument !== element.ownerDocument) return own;
    const inherits =
      value === "inherit" ||
      (value === "unset" && isInherited(property)) ||
      (value === "currentcolor" && property === "color") ||
      // An attribute, or a rule of the browser that is not listed, shows in a value that differs from the parent's.
      (value.startsWith("revert") && inheritsUnasked(element, property) && hasValueOf(parent, element, property));
    return inherits ? [...own, ...this.deciders(parent, property)] : own;
  }

  decider(element: Element, property: string): Declaration | undefined {
    return this.deciders(element, property).at(-1);
  }

  private collect(element: Element): Declaration[] {
    const { writingMode, direction } = getComputedStyle(element);
    const declared = (style: CSSStyleDeclaration, match?: Match) =>
      writtenIn(style).map((written): Declaration => {
        const properties = longhandsOf(written.name).map((name) => physicalName(name, { writingMode, direction }));
        return { ...written, element, match, properties };
      });
    const inline = (element as Partial<HTMLElement>).style;
    const all = [
      ...this.matches(element).flatMap((match) => declared(match.rule.style, match)),
      ...(inline?.cssText ? declared(inline) : []),
    ];
    // Within one block the later declaration wins.
    return all
      .reverse()
      .map((declaration) => ({ declaration, rank: rankOf(declaration) }))
      .sort((one, other) => strongestFirst(one.rank, other.rank))
      .map(({ declaration }) => declaration);
  }
}
