// Tells what a page does by itself from what an input did, by watching the page for a moment without input.

import { closest, contains } from "../../dom/tree.ts";
import { describe } from "../describe.ts";
import { type Line, print } from "../outline/line.ts";
import type { Finding } from "../report.ts";
import { type Source, withoutNumbers } from "./reactions.ts";
import type { Watch } from "./watch.ts";

/** A clock ticks once a second, and a busy or hidden tab makes it late. */
const LONGEST_GAP_MS = 1300;
/** Signs that are closer than this are one change. */
const SHORTEST_GAP_MS = 30;
/** An animation that an input started is over by then. */
const LASTS_MS = 900;
const POLL_MS = 15;

/** What changes again after `notBefore` ms, among `sources` and whatever else has changed until then. */
async function changingAgain(sources: Iterable<Source>, watch: Watch, notBefore: number): Promise<Set<Source>> {
  const start = performance.now();
  const lastChange = new Map([...sources].map((source) => [source, start]));
  const changing = new Set<Source>();
  watch.reactions.onSource = (source) => {
    const now = performance.now();
    if (changing.has(source) || now - start < SHORTEST_GAP_MS) return;
    if (now - start < notBefore) lastChange.set(source, now);
    else if (lastChange.delete(source)) changing.add(source);
  };
  while (lastChange.size) {
    await watch.pause(POLL_MS);
    for (const [source, at] of lastChange) if (performance.now() - at > LONGEST_GAP_MS) lastChange.delete(source);
  }
  watch.reactions.onSource = undefined;
  return changing;
}

/**
 * Those of `sources`, and of what else the page does meanwhile, that keep changing. This takes a second or more.
 * One repeat may be the second half of an effect, as "Saved" is after "Saving", so it takes two, and runs
 * `betweenRepeats` between them.
 */
export async function findBackground(sources: Source[], watch: Watch, betweenRepeats: () => Promise<void>) {
  const repeating = await changingAgain(sources, watch, LASTS_MS);
  if (repeating.size) await betweenRepeats();
  return changingAgain(repeating, watch, 0);
}

const elementsOf = (background: Set<Source>) => [...background].filter((source) => typeof source !== "string");

const isBlock = (element: Element) => !getComputedStyle(element).display.startsWith("inline");

/** Whether a line shows one of these elements, or something inside one. */
function showsAny({ element, role, name, text }: Line, elements: Element[]): boolean {
  // A line of text runs on through the inline elements beside its own.
  const extent = role === "text" ? (closest(element, isBlock) ?? element) : element;
  return elements.some((each) => contains(each, element) || ((name || text) && contains(extent, each)));
}

/** The outlines from before the steps and from now, and one from before the background's latest change. */
export interface Outlines {
  before: Line[];
  interim: Line[];
  after: Line[];
}

/** The outlines before and after, without the lines that change by themselves. */
export function withoutBackground({ before, interim, after }: Outlines, background: Set<Source>): [Line[], Line[]] {
  const changing = elementsOf(background);
  const isInBackground = (line: Line) => !line.element.isConnected || showsAny(line, changing);
  const oldElements = new Set(before.map((line) => line.element));
  const earlier = Map.groupBy(interim.filter(isInBackground), (line) => print(line));
  // An app that redraws a whole view on a timer shows an input's effect there too, in the lines that then stay as they
  // are. An element that was added once and left alone is an item of a feed.
  const isSteady = (line: Line) =>
    earlier.get(print(line))?.some(({ element }) => element !== line.element || oldElements.has(element));
  const unsteady = new Set(after.filter((line) => isInBackground(line) && !isSteady(line)));
  const kept = after.filter((line) => !unsteady.has(line));

  const [keptElements, keptWords] = [
    new Set(kept.map((line) => line.element)),
    new Set(kept.map((line) => print(line))),
  ];
  const lost = before.filter((line) => isInBackground(line) && !keptWords.has(print(line)));
  // Each unsteady line takes the place of one old line, at best of the one that it resembles most.
  const replaced = new Set<Line>();
  const likenesses = [
    (old: Line, line: Line) => old.element === line.element,
    (old: Line, line: Line) => withoutNumbers(print(old)) === withoutNumbers(print(line)),
    (old: Line) => !keptElements.has(old.element),
  ];
  for (const isLike of likenesses) {
    for (const line of unsteady) {
      const old = lost.find((old) => !replaced.has(old) && isLike(old, line));
      if (old && unsteady.delete(line)) replaced.add(old);
    }
  }
  return [before.filter((line) => !replaced.has(line)), kept];
}

export function describeBackground(background: Set<Source>): Finding[] {
  const elements = elementsOf(background).map((element) => describe(element));
  return elements.length ? [{ kind: "background", elements }] : [];
}
