// Tells what a page does by itself from what an input did, by watching the page for a moment without input.

import { closest, contains } from "../../dom/tree.ts";
import { describe, type Line } from "../outline/line.ts";
import type { Source } from "./reactions.ts";
import type { Watch } from "./watch.ts";

/** A clock ticks once a second, and a busy or hidden tab makes it late. */
const LONGEST_GAP_MS = 1300;
/** Signs that are closer than this are one change. */
const SHORTEST_GAP_MS = 30;
/** One repeat may be the second half of an effect, as "Saved" is after "Saving". */
const REPEATS = 2;
/** An animation that an input started is over by then. */
const LASTS_MS = 900;
const POLL_MS = 50;
const LISTED = 3;

/** Those of `sources`, and of what else the page does meanwhile, that keep changing. This takes a second or more. */
export async function findBackground(sources: Source[], watch: Watch): Promise<Set<Source>> {
  const start = performance.now();
  const pending = new Map(sources.map((source) => [source, { repeats: 0, last: start }]));
  const background = new Set<Source>();
  watch.reactions.onSource = (source) => {
    const [seen, now] = [pending.get(source), performance.now()];
    if (!seen && !background.has(source) && now - start < LONGEST_GAP_MS)
      pending.set(source, { repeats: 0, last: now });
    if (!seen || now - seen.last < SHORTEST_GAP_MS) return;
    seen.last = now;
    if (++seen.repeats < REPEATS || now - start < LASTS_MS) return;
    pending.delete(source);
    background.add(source);
  };
  while (pending.size) {
    await watch.pause(POLL_MS);
    for (const [source, { last }] of pending) if (performance.now() - last > LONGEST_GAP_MS) pending.delete(source);
  }
  watch.reactions.onSource = undefined;
  return background;
}

const elementsOf = (background: Set<Source>) => [...background].filter((source) => typeof source !== "string");

const isBlock = (element: Element) => !getComputedStyle(element).display.startsWith("inline");

/** The outline without the lines that show what changes by itself. */
export function withoutBackground(lines: Line[], background: Set<Source>): Line[] {
  const changing = elementsOf(background);
  if (!changing.length) return lines;
  const showsOne = ({ element, role, name, text }: Line) => {
    // A line of text runs on through the inline elements beside its own.
    const extent = role === "text" ? (closest(element, isBlock) ?? element) : element;
    return changing.some((each) => contains(each, element) || ((name || text) && contains(extent, each)));
  };
  return lines.filter((line) => line.element.isConnected && !showsOne(line));
}

export function describeBackground(background: Set<Source>): string[] {
  const names = elementsOf(background).map((element) => describe(element));
  return names.length ? [`Changing also without input: ${names.slice(0, LISTED).join(", ")}`] : [];
}
