// What the findings about an element share.

import { parentOf } from "../dom/tree.ts";
import type { CssReport } from "./css/report.ts";

export interface Scene {
  element: Element;
  css: CssReport;
  /** Names an element that is to blame. The inspected one is "it". */
  name(element: Element): string;
}

/** The element and all around it, innermost first. */
export function lineage(element: Element): Element[] {
  const found = [];
  for (let outer: Element | null = element; outer; outer = parentOf(outer)) found.push(outer);
  return found;
}

/** Blames those of the properties that a rule of the page sets. */
export async function blameSet({ css }: Scene, element: Element, properties: string[]): Promise<string[]> {
  const declared = new Map(properties.toReversed().map((name) => [css.cascade.winner(element, name), name]));
  declared.delete(undefined);
  return Promise.all([...declared.values()].reverse().map((name) => css.blame(element, name)));
}

/** A pseudo-element of it that may lie over or under its content. */
export function overlayOf(outer: Element): string | undefined {
  return ["::after", "::before"].find((pseudo) => {
    const { content, position } = getComputedStyle(outer, pseudo);
    return content !== "none" && /absolute|fixed/.test(position);
  });
}
