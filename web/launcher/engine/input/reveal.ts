// Brings a target into view as a person can, or says what keeps it out of sight.

import { type Clip, clippedBy, scrollToShow } from "../../dom/clipping.ts";
import { contains, isTag, isVisible, queryAll } from "../../dom/tree.ts";
import { describe, tagOf } from "../describe.ts";
import type { Run } from "../run.ts";
import { uncover } from "./uncover.ts";

const DIALOGS = "dialog:modal,[role=dialog],[role=alertdialog]";
/** Where in each box the target is put, until it is free of fixed headers and footers: 0 is the start, 1 the end. */
const PLACES = [0.5, 1, 0, 0.75, 0.25];

/** Scrolls until `isFree` holds for `part`, a rectangle of the element. If it never does, leaves that centred. */
export async function reveal(element: Element, part: () => DOMRect, isFree: () => unknown, run: Run): Promise<void> {
  await uncover(element, part, run);
  let moved = false;
  for (const share of [...PLACES, 0.5]) {
    moved = scrollToShow(element, part(), share) || moved;
    if (isFree() || clippedBy(element, part())) break;
  }
  // The scroll event must come first: it would close a menu that the click has opened.
  if (moved) await run.watch.nextFrame();
}

function causeOf({ box, isViewport, x, y }: Clip, element: Element): string {
  const hidden = x === y ? "overflow" : `overflow-${x === "hidden" ? "x" : "y"}`;
  if (x !== "hidden" && y !== "hidden")
    return `${isViewport ? "the page" : `<${tagOf(box)}>`}, beyond its scroll range`;
  if (!isViewport) return `<${tagOf(box)}>, which hides its ${hidden} (${box.clientWidth}×${box.clientHeight} px)`;
  const viewport = box.ownerDocument === document ? "the viewport" : "its frame";
  return `${viewport}, which does not scroll to it (${hidden}: hidden on the page, or position: fixed on or around <${tagOf(element)}>)`;
}

/** Says what keeps an element, or a rectangle of it, out of a person's sight, if a clip does. */
export function describeClipping(element: Element, run: Run, part?: DOMRect): string | undefined {
  const clip = clippedBy(element, part);
  if (!clip) return undefined;
  const name = describe(element, run.host);
  const isPageLocked = clip.y === "hidden" && (clip.isViewport || isTag(clip.box, "body"));
  const dialog = isPageLocked && queryAll(DIALOGS).findLast((each) => isVisible(each) && !contains(run.host.ui, each));
  if (dialog && !contains(dialog, element))
    return `${name} is out of view, and the page does not scroll while ${describe(dialog, run.host)} is open. Close that first.`;
  return `${name} is clipped by ${causeOf(clip, element)}. No person can scroll to it: open what holds it, or fix the layout.`;
}
