// Ranks the declarations for an element as the browser does. The browser's own style sheet is out of a script's sight.

import { parentOf } from "../../dom/tree.ts";
import { type Match, matchesOf, UNSCOPED } from "./matching.ts";
import { isInherited, longhandsOf, physicalName, type Written, writtenIn } from "./properties.ts";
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

/** One instance serves one report, since sheets and elements change. */
export class Cascade {
  private trees = new Map<Tree, TreeRules>();
  private elements = new Map<Element, Declaration[]>();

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

  winner(element: Element, property: string): Declaration | undefined {
    return this.declarations(element).find((each) => isActive(each) && sets(each, property));
  }

  /** The element's own winner, or else that of the ancestor from which it inherits the value. */
  decider(element: Element, property: string): Declaration | undefined {
    const own = this.winner(element, property);
    const inherits = own?.value === "inherit" || (isInherited(property) && (!own || own.value === "unset"));
    const parent = parentOf(element);
    if (!inherits || parent?.ownerDocument !== element.ownerDocument) return own;
    // The browser's own sheet sets a button's font and a link's colour, which then differ from the parent's.
    const valueOn = (each: Element) => getComputedStyle(each).getPropertyValue(property);
    return valueOn(parent) === valueOn(element) ? (this.decider(parent, property) ?? own) : own;
  }

  private collect(element: Element): Declaration[] {
    const computed = getComputedStyle(element);
    const matches = matchesOf(element, (tree) => {
      const found = this.trees.get(tree) ?? rulesIn(tree);
      this.trees.set(tree, found);
      return found.rules;
    });
    const declared = (style: CSSStyleDeclaration, match?: Match) =>
      writtenIn(style).map((written): Declaration => {
        const properties = longhandsOf(written.name).map((name) => physicalName(name, computed));
        return { ...written, element, match, properties };
      });
    const inline = (element as Partial<HTMLElement>).style;
    const all = [
      ...matches.flatMap((match) => declared(match.rule.style, match)),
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
