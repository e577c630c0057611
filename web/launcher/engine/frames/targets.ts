// Looks for a target in this document and in its frames of other origins, as if they were one page.

import type { Target } from "../../../protocol/index.ts";
import { FITS } from "../../dom/text.ts";
import { contains, selectorParts } from "../../dom/tree.ts";
import type { Host } from "../../host.ts";
import { describe, surroundings } from "../describe.ts";
import { bySelector, LISTED, matches, wording } from "../locate.ts";
import { liveElement } from "../refs.ts";
import { NotYet, type Run } from "../run.ts";
import { shownMatches } from "../wait.ts";
import type { Found } from "./answers.ts";
import { Closed, type Frame } from "./foreign-frames.ts";

/** The matches in one place. Without a frame, that is this document. */
export interface Place extends Found {
  frame?: Frame;
  /** The target as that place knows it. */
  target: Target;
}

/** Whether a ref is of another document's. Those of a frame begin with its name, as `f2e5` does. */
export function isForeignRef(ref: string | undefined, { browser }: Host): boolean {
  return !!browser && !!ref && (/^f\d+/.exec(ref)?.[0] ?? "") !== browser.frame;
}

/** What a frame is to look for, if the target can lie in it. */
export function targetInside(frame: Frame, target: Target, host: Host): Target | undefined {
  if (isForeignRef(target.ref, host)) return target;
  const { ref, ...rest } = target;
  const root = ref ? liveElement(ref, host) : undefined;
  if (root === null) return undefined;
  if (root && !(contains(root, frame) && (rest.selector || rest.text || rest.role || rest.name))) return undefined;
  const parts = selectorParts(rest.selector ?? "");
  for (let taken = parts.length - 1; taken > 0; taken--) {
    const outer = bySelector(parts.slice(0, taken).join(">>>"), host, root);
    if (outer.some((each) => contains(each, frame))) return { ...rest, selector: parts.slice(taken).join(">>>") };
  }
  return rest;
}

/** Each frame that has a match, and that of the target's ref. */
export async function placesInFrames(target: Target, { host, watch }: Run, onlyShown = false): Promise<Place[]> {
  const search = async (frame: Frame) => {
    const inside = targetInside(frame, target, host);
    const found = inside && (await watch.foreign.ask(frame, { do: "find", target: inside, onlyShown }));
    const holdsIt = found && !(found instanceof Closed) && (found.count || inside.ref);
    return holdsIt ? [{ ...found, frame, target: inside }] : [];
  };
  return (await Promise.all(watch.foreign.all().map(search))).flat();
}

async function ownPlace(target: Target, { host }: Run, onlyShown: boolean): Promise<Place> {
  const { elements, fit } = await (onlyShown ? shownMatches : matches)(target, host);
  const listed = elements.slice(0, LISTED).map((element) => describe(element, host) + surroundings(element));
  return { fit, count: elements.length, listed: host.mask.all(listed), target };
}

/** The places whose matches fit best, this document first. */
async function bestPlaces(target: Target, inFrames: Place[], run: Run, onlyShown = false): Promise<Place[]> {
  if (isForeignRef(target.ref, run.host)) return inFrames;
  const places = [await ownPlace(target, run, onlyShown), ...inFrames].filter((place) => place.count);
  const best = FITS.find((fit) => places.some((place) => place.fit === fit));
  return places.filter((place) => place.fit === best);
}

export const shownPlaces = async (target: Target, run: Run) =>
  bestPlaces(target, await placesInFrames(target, run, true), run, true);

const sumOf = (places: Place[]): Found => ({
  fit: places[0]?.fit ?? "exact",
  count: places.reduce((sum, place) => sum + place.count, 0),
  listed: places.flatMap((place) => place.listed).slice(0, LISTED),
});

/** For the document around this one. `null` if the target's ref is neither this document's nor a frame's below it. */
export async function findAnywhere(target: Target, run: Run, onlyShown: boolean): Promise<Found | null> {
  const places = await bestPlaces(target, await placesInFrames(target, run, onlyShown), run, onlyShown);
  return places.length || !isForeignRef(target.ref, run.host) ? sumOf(places) : null;
}

export const frameIsGone = (ref: string) => `${ref} is stale: its frame is gone or hidden. Take a new snapshot.`;

/** The frame that holds the one element that a target means. `undefined` leaves the search to `locate`. */
export async function locateInFrames(target: Target, run: Run): Promise<(Place & { frame: Frame }) | undefined> {
  const inFrames = await placesInFrames(target, run);
  if (target.ref && isForeignRef(target.ref, run.host)) {
    if (!inFrames[0]) throw new Error(frameIsGone(target.ref));
    return inFrames[0] as Place & { frame: Frame };
  }
  if (!inFrames.length) return undefined;
  const places = await bestPlaces(target, inFrames, run);
  const { count, listed } = sumOf(places);
  const list = listed.map((each, nth) => `\n  nth ${nth}: ${each}`).join("");
  const more = count > LISTED ? `\n  … ${count - LISTED} more` : "";
  if (count > 1 && target.nth == null)
    throw new Error(`${wording(target)} is ambiguous: ${count} matches. Use a ref or nth:${list}${more}`);
  let nth = target.nth ?? 0;
  for (const { frame, ...place } of places) {
    if (nth < place.count)
      return frame && { ...place, frame, target: { ...place.target, nth: place.count > 1 ? nth : undefined } };
    nth -= place.count;
  }
  throw new NotYet(`No match for ${wording(target)}; nth counts from 0:${list}${more}`);
}
