// What changed between two outlines: `+` appeared, `-` went, `~` changed or moved.

import type { Host } from "../../host.ts";
import { each, filter } from "../pace.ts";
import { clip, costOf, count, indent, type Line, OVERLAYS, print, quote, surroundings, tagOf } from "./line.ts";

const BUDGET = { changed: 250, added: 450, removed: 120 };
/** Beyond this many new and lost lines it is another view, not the same one rendered anew. */
const MOST_REWRITTEN = 12;

const sameContent = (a: Line, b: Line) =>
  a.role === b.role && a.name === b.name && a.text === b.text && a.states === b.states;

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
    const [olds, news] = [Map.groupBy(old, placeOf), Map.groupBy(fresh, placeOf)];
    const isAlone = (line: Line) => olds.get(placeOf(line))?.length === 1 && news.get(placeOf(line))?.length === 1;
    await pairBy(placeOf, (_, line) => !line.children.length && line.role !== "listitem" && isAlone(line));
  }
  return pairs;
}

/** The fewest lines whose moves explain the new order: all but a longest increasing run of old positions. */
async function moved(before: Line[], kept: Line[], pairs: Map<Line, Line>): Promise<Set<Line>> {
  const positions = new Map<Line | undefined, number>();
  await each(before, (line, index) => positions.set(line, index));
  type Link = { line: Line; position: number; previous: Link | undefined };
  const ends: Link[] = [];
  await each(kept, (line) => {
    const position = positions.get(pairs.get(line)) ?? 0;
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] as Link).position < position) low = middle + 1;
      else high = middle;
    }
    ends[low] = { line, position, previous: ends[low - 1] };
  });
  const result = new Set(ends.length < kept.length ? kept : []);
  for (let link = ends.at(-1); link && result.size; link = link.previous) result.delete(link.line);
  return result;
}

function capped(lines: Line[], budget: number, verb: string, show: (line: Line) => string): string[] {
  const printed = [];
  let left = budget;
  for (const line of lines) {
    left -= costOf(line);
    if (left < 0 && printed.length)
      return [...printed, `… ${count(lines.length - printed.length, "more line")} ${verb}`];
    printed.push(show(line));
  }
  return printed;
}

function depthWithin(line: Line, group: Set<Line | null>): number {
  let depth = 0;
  for (let outer = line.parent; outer && group.has(outer); outer = outer.parent) depth++;
  return depth;
}

function formerly(old: Line, line: Line): string {
  const lost = (old.states.match(/\[.*?\]/g) ?? []).filter((state) => !line.states.includes(state));
  if (old.name !== line.name) lost.unshift(quote(old.name, 40));
  if (old.text !== line.text && old.text) lost.push(quote(old.text, 40));
  return lost.length ? ` (was ${lost.join(" ")})` : "";
}

/** A modal veils the page behind it. That page has not gone, so it is compared too while one opens or closes. */
function comparable(before: Line[], after: Line[]): [Line[], Line[]] {
  const overlays = (lines: Line[]) => lines.filter((line) => OVERLAYS.has(line.role)).length;
  const unveiled = (lines: Line[]) => lines.filter((line) => !line.veiled);
  if (overlays(before) === overlays(after)) return [unveiled(before), unveiled(after)];
  const shown = new Set([...unveiled(before), ...unveiled(after)].map((line) => line.element));
  const everShown = (lines: Line[]) => lines.filter((line) => shown.has(line.element));
  return [everShown(before), everShown(after)];
}

export async function diff(earlier: Line[], later: Line[], host: Host): Promise<string[]> {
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
  const hasMoved = (line: Line) => moves.has(line) && !moves.has(line.parent);
  const changed = kept.filter((line) => hasMoved(line) || !sameContent(oldOf(line), line));
  const added = new Set<Line | null>(after.filter((line) => !pairs.has(line)));
  const survivors = new Set(pairs.values());
  const removed = new Set<Line | null>(before.filter((line) => !survivors.has(line)));
  const replaced = kept.filter((line) => line.hasRef && oldOf(line).element !== line.element).length;

  const place = (line: Line) => {
    const previous = allAfter.slice(0, allAfter.indexOf(line)).findLast((other) => other.depth <= line.depth);
    if (!previous || previous === line.parent) return " (moved to the start)";
    return ` (moved after ${quote(previous.name || previous.text || previous.role, 40)})`;
  };
  const context = (line: Line) => (line.name || line.text ? "" : surroundings(line.element));
  // That a menu or dialog has closed says all about its content.
  const closed = new Set<Line | null>();
  const gone = ([...removed] as Line[]).filter((line) => {
    if (OVERLAYS.has(line.role) || closed.has(line.parent)) closed.add(line);
    return !closed.has(line.parent) && (line.name || line.text || !removed.has(line.parent));
  });
  return [
    ...capped(changed, BUDGET.changed, "changed", (line) => {
      return `~ ${print(line, host)}${context(line)}${formerly(oldOf(line), line)}${hasMoved(line) ? place(line) : ""}`;
    }),
    ...capped(
      gone,
      BUDGET.removed,
      "went",
      (line) => `- ${indent(depthWithin(line, removed))}${clip(print(line), 100)}`,
    ),
    ...capped([...added] as Line[], BUDGET.added, "appeared; page_snapshot shows them", (line) => {
      return `+ ${indent(depthWithin(line, added))}${print(line, host)}`;
    }),
    ...(replaced ? [`Rendered anew, with new refs: ${count(replaced, "element")}.`] : []),
  ];
}
