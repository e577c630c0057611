// What changed between two outlines.

import { OVERLAYS } from "../../dom/roles.ts";
import { tagOf } from "../describe.ts";
import { each, filter } from "../pace.ts";
import { areSameStates, type Line, print } from "./line.ts";

export interface ChangedLine {
  line: Line;
  old: Line;
  /** If the line has moved: the line that it now follows, or `null` at the start of its parent. */
  movedAfter?: Line | null;
}

/** `depth` counts only the ancestors that appeared or went with the line. */
export type NestedLine = { line: Line; depth: number };

export interface OutlineDiff {
  changed: ChangedLine[];
  removed: NestedLine[];
  added: NestedLine[];
  /** How many controls look as before, but are new elements and so have new refs. */
  replaced: number;
}

/** Beyond this many new and lost lines it is another view, not the same one rendered anew. */
const MOST_REWRITTEN = 12;

const sameContent = (a: Line, b: Line) =>
  a.role === b.role && a.name === b.name && a.text === b.text && areSameStates(a.states, b.states);

/** Maps each new line to the old line that it continues. */
async function pair(before: Line[], after: Line[]): Promise<Map<Line, Line>> {
  const pairs = new Map<Line, Line>();
  let [old, fresh] = [before, after];
  const pairBy = async (keyOf: (line: Line) => unknown, fits: (a: Line, b: Line) => boolean) => {
    const waiting = new Map<unknown, Line[]>();
    await each(old.toReversed(), (line) => {
      const key = keyOf(line);
      if (!waiting.get(key)?.push(line)) waiting.set(key, [line]);
    });
    const taken = new Set<Line>();
    fresh = await filter(fresh, (line) => {
      const candidates = waiting.get(keyOf(line)) ?? [];
      const index = candidates.findLastIndex((candidate) => fits(candidate, line));
      if (index < 0) return true;
      const match = candidates.splice(index, 1)[0] as Line;
      pairs.set(line, match);
      taken.add(match);
      return false;
    });
    old = await filter(old, (line) => !taken.has(line));
  };
  await pairBy((line) => line.element, sameContent);
  await pairBy(
    (line) => line.element,
    (a, b) => a.role === b.role,
  );
  // An app that renders by replacing its HTML has new elements with the old content.
  await pairBy((line) => `${line.parent?.text}\n${print(line)}`, sameContent);
  // Or with new content in the same place, which only a line that has no like can be sure of.
  const placeOf = (line: Line) => [line.parent?.text, line.role, line.name, tagOf(line.element)].join("\n");
  if (old.length && fresh.length && old.length + fresh.length <= MOST_REWRITTEN) {
    const sides = [old.map(placeOf), fresh.map(placeOf)];
    const isAlone = (line: Line) => sides.every((side) => side.filter((place) => place === placeOf(line)).length === 1);
    await pairBy(placeOf, (_, line) => !line.children.length && line.role !== "listitem" && isAlone(line));
  }
  return pairs;
}

/** The fewest lines whose moves explain the new order: all but a longest increasing run of old positions. */
async function moved(before: Line[], kept: Line[], pairs: Map<Line, Line>): Promise<Set<Line>> {
  const positions = new Map<Line | undefined, number>();
  await each(before, (line, index) => positions.set(line, index));
  type RunEnd = { line: Line; position: number; previous: RunEnd | undefined };
  const ends: RunEnd[] = [];
  await each(kept, (line) => {
    const position = positions.get(pairs.get(line)) ?? 0;
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] as RunEnd).position < position) low = middle + 1;
      else high = middle;
    }
    ends[low] = { line, position, previous: ends[low - 1] };
  });
  const result = new Set(ends.length < kept.length ? kept : []);
  for (let end = ends.at(-1); end && result.size; end = end.previous) result.delete(end.line);
  return result;
}

/** For each line, the last one before it that is not deeper: its previous sibling, or else its parent. */
function predecessors(lines: Line[]): Map<Line, Line | undefined> {
  const found = new Map<Line, Line | undefined>();
  const open: Line[] = [];
  for (const line of lines) {
    while ((open.at(-1)?.depth ?? 0) > line.depth) open.pop();
    found.set(line, open.at(-1));
    open.push(line);
  }
  return found;
}

function nested(lines: Line[]): NestedLine[] {
  const depths = new Map<Line | null, number>();
  return lines.map((line) => {
    const depth = (depths.get(line.parent) ?? -1) + 1;
    depths.set(line, depth);
    return { line, depth };
  });
}

/** That a menu or dialog has closed says all about its content, and a wordless line adds nothing to its parent. */
function worthTelling(removed: NestedLine[]): NestedLine[] {
  const closed = new Set<Line | null>();
  return removed.filter(({ line, depth }) => {
    if (OVERLAYS.has(line.role) || closed.has(line.parent)) closed.add(line);
    return !closed.has(line.parent) && (line.name || line.text || !depth);
  });
}

/** A modal marks the page behind it as `aria-hidden`. That page has not gone, so it is compared too while one opens or closes. */
function comparable(before: Line[], after: Line[]): [Line[], Line[]] {
  const overlays = (lines: Line[]) => lines.filter((line) => OVERLAYS.has(line.role)).length;
  const withoutAriaHidden = (lines: Line[]) => lines.filter((line) => !line.ariaHidden);
  if (overlays(before) === overlays(after)) return [withoutAriaHidden(before), withoutAriaHidden(after)];
  const shown = new Set([...withoutAriaHidden(before), ...withoutAriaHidden(after)].map((line) => line.element));
  const everShown = (lines: Line[]) => lines.filter((line) => shown.has(line.element));
  return [everShown(before), everShown(after)];
}

/** Returns `undefined` if nothing has changed. */
export async function diff(earlier: Line[], later: Line[]): Promise<OutlineDiff | undefined> {
  const [all, allAfter] = comparable(earlier, later);
  // Most of a large page is untouched at both ends.
  const same = (a?: Line, b?: Line) => !!a && !!b && a.element === b.element && sameContent(a, b);
  let [head, tail] = [0, 0];
  while (same(all[head], allAfter[head])) head++;
  while (head + tail < Math.min(all.length, allAfter.length) && same(all.at(-1 - tail), allAfter.at(-1 - tail))) tail++;
  const before = all.slice(head, all.length - tail);
  const after = allAfter.slice(head, allAfter.length - tail);

  const pairs = await pair(before, after);
  const oldOf = (line: Line) => pairs.get(line) as Line;
  const kept = after.filter((line) => pairs.has(line));
  const moves: Set<Line | null> = await moved(before, kept, pairs);
  const previousOf = predecessors(moves.size ? allAfter : []);
  const changed = kept.flatMap((line): ChangedLine | [] => {
    const [old, previous = null] = [oldOf(line), previousOf.get(line)];
    const hasMoved = moves.has(line) && !moves.has(line.parent);
    if (hasMoved) return { line, old, movedAfter: previous === line.parent ? null : previous };
    return sameContent(old, line) ? [] : { line, old };
  });
  const survivors = new Set(pairs.values());
  const removed = worthTelling(nested(before.filter((line) => !survivors.has(line))));
  const added = nested(after.filter((line) => !pairs.has(line)));
  const replaced = kept.filter((line) => line.hasRef && oldOf(line).element !== line.element).length;
  return changed.length || removed.length || added.length || replaced
    ? { changed, removed, added, replaced }
    : undefined;
}
